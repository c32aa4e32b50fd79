"""Whether rows with no named time are a series, or only sorted."""

from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd

from modelsearch.arrays import Flags, Floats
from modelsearch.data.rows import Rows
from modelsearch.fitting.residuals import Residuals, durbin_watson_score, is_sorted

# One-sided at 1%.
_AUTOCORRELATED_Z = 2.326
_MOSTLY, _FEWEST_STEPS = 0.9, 20


def is_series(residuals: Residuals, columns: Sequence[str]) -> bool:
    """Neighbouring residuals are alike, and sorting by the response or by these columns does not explain it."""
    if not residuals.solution.deviance or residuals.df_residual < 3 or is_sorted(residuals.observed):
        return False
    if durbin_watson_score(residuals)[1] > -_AUTOCORRELATED_Z:
        return False
    if columns and _sorted_among_equals(residuals, columns):
        return False
    within = _same_block(residuals.rows, columns)
    steps = np.diff(residuals.observed)[within]
    ordered = max(np.mean(steps >= 0), np.mean(steps <= 0)) >= _MOSTLY
    if within.all():  # A series may grow steadily too, but then its predictors change smoothly.
        return not (ordered and np.var(np.diff(residuals.fitted)) > np.var(residuals.fitted))
    return not ordered and _alike_within(residuals.weighted, within)


def sorted_numbers(rows: Rows, columns: Iterable[str]) -> list[str]:
    """A curve in one of these that a model misses leaves smooth residuals too."""
    return [name for name in columns if not rows.is_categorical(name) and is_sorted(rows.columns[name])]


def _sorted_among_equals(residuals: Residuals, columns: Sequence[str]) -> bool:
    """Whether rows with the same predictors are in order of the response, as after sorting by a fit's residuals."""
    frame = pd.DataFrame({name: residuals.rows.columns[name] for name in columns})
    steps = pd.Series(residuals.observed).groupby([frame[name] for name in frame], observed=True).diff()
    rises, falls = (steps > 0).sum(), (steps < 0).sum()
    return bool(min(rises, falls) == 0 and rises + falls >= _FEWEST_STEPS)


def _same_block(rows: Rows, columns: Iterable[str]) -> Flags:
    """For each row but the last, whether the next has the same values in every column that the file is sorted by."""
    within = np.ones(len(rows) - 1, np.bool_)
    waiting = [np.asarray(getattr(rows.columns[name], "codes", rows.columns[name])) for name in columns]
    while True:
        finer = (_split(within, values) for values in waiting)
        if not (found := [split for split in finer if split is not None]):
            return within
        within = max(found, key=np.sum)


def _split(within: Flags, values: Floats) -> Flags | None:
    """The finer blocks, if in each block the rows with one value stand together, two or more on average."""
    finer = within & (values[1:] == values[:-1])
    if finer.sum() == within.sum() or 2 * (finer.sum() + 1) < len(values):
        return None
    starts = np.flatnonzero(np.append(True, ~finer))
    runs = np.column_stack([np.cumsum(np.append(0, ~within))[starts], values[starts]])
    return finer if len(np.unique(runs, axis=0)) == len(runs) else None


def _alike_within(values: Floats, within: Flags) -> bool:
    """Against random order in each block, where a product of neighbours averages -1/size of a square."""
    blocks = np.cumsum(np.append(0, ~within))
    sizes = np.bincount(blocks)
    centred = values - (np.bincount(blocks, values) / sizes)[blocks]
    squares = np.bincount(blocks, centred**2)
    excess = (centred[1:] * centred[:-1])[within].sum() + np.sum(squares / sizes)
    variance = np.sum(squares**2 * np.maximum(sizes - 2, 0) / sizes**2)
    return bool(variance > 0 and excess > _AUTOCORRELATED_Z * np.sqrt(variance))
