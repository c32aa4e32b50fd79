"""Rows whose lagged response is itself a prediction."""

import numpy as np
import pandas as pd

from modelsearch.arrays import Ints
from modelsearch.data.rows import Rows
from modelsearch.data.time.replay import TimeFeatures


def earlier_rows(time: TimeFeatures, rows: Rows, steps: int) -> Ints:
    """For each row, the position of the one that is these steps before it in its series, or -1."""
    history = time.history(pd.DataFrame(rows.columns, copy=False))
    return np.nan_to_num(history.lagged(np.arange(len(rows), dtype=float), steps), nan=-1).astype(np.int64)
