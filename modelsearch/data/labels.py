"""Matching the groups of new rows with those that a model knows."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from modelsearch.arrays import Ints
from modelsearch.reading.cells.levels import level_key
from modelsearch.reading.cells.texts import cell_text


def labelled(cells: Any) -> tuple[Ints, list[str]]:
    """Each cell's position among the distinct labels, or -1 where it is missing, and those labels."""
    codes, distinct = pd.factorize(cells)
    return codes, [one if isinstance(one, str) else cell_text(one) for one in distinct.tolist()]


def label_positions(known: Sequence[str], labels: Sequence[str]) -> Ints:
    """Each label's position in `known`, however it is spelt, or -1."""
    positions = np.asarray(pd.Index(known).get_indexer(labels))
    if len(unmatched := np.flatnonzero(positions < 0)):
        keys = {level_key(label): position for position, label in enumerate(known)}
        positions[unmatched] = [keys.get(level_key(labels[at]), -1) for at in unmatched.tolist()]
    return positions
