"""Matching levels and groups with known ones."""

import re
from collections.abc import Sequence
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
import pandas as pd

from modelsearch.arrays import Ints
from modelsearch.reading.cells.levels import level_key
from modelsearch.reading.cells.texts import cell_text

_PLAIN = re.compile(r"[A-Za-z0-9_-]+")


def labelled(cells: Any) -> tuple[Ints, list[str]]:
    """Each cell's position among the distinct labels, or -1 where it is missing, and those labels."""
    codes, distinct = pd.factorize(cells)
    return codes, [one if isinstance(one, str) else cell_text(one) for one in distinct.tolist()]


@lru_cache(maxsize=2**16)
def _key(label: str) -> str:
    """Most labels are plain, and there can be very many."""
    return label.lower() if _PLAIN.fullmatch(label) else level_key(label)


class LabelIndex:
    def __init__(self, known: Sequence[str]) -> None:
        self._known = pd.Index(known, dtype=object)

    def positions(self, labels: Sequence[str]) -> Ints:
        """Each label's position among the known ones, however it is spelt, or -1 if it is none or several."""
        positions = np.asarray(self._known.get_indexer(labels))
        unmatched = np.flatnonzero(positions < 0)
        positions[unmatched] = [self._keys.get(_key(labels[at]), -1) for at in unmatched.tolist()]
        return positions

    @cached_property
    def _keys(self) -> dict[str, int]:
        keys: dict[str, int] = {}
        for position, key in enumerate(map(_key, self._known)):
            keys[key] = -1 if key in keys else position
        return keys
