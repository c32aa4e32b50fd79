"""Columns made from time that are no predictors themselves, but that a search or a check may try."""

import numpy as np
import pandas as pd

from modelsearch.data.dataset import Dataset
from modelsearch.data.time.replay import Derived
from modelsearch.expressions import WAVES

# Closer together near 1, where the total effect 1 / (1 - rate) changes fast.
TRIED_RATES = (0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.75, 0.8, 0.85, 0.9)
FITTED_RATES = tuple(step / 20 for step in range(20))
# A column that stays within this ratio of its lowest value is a level, such as a price, and not a flow.
_FLOW_RANGE = 1.5
_FEWEST_STEPS = 24
_MOST_CELLS = 20_000_000
_DAYS_FOR_A_SEASON = 540


def rates_to_fit(derived: tuple[Derived, ...]) -> list[Derived]:
    return [Derived.of("adstock", one.source, rate) for one in derived if one.fitted for rate in FITTED_RATES]


def carry_overs(dataset: Dataset, frame: pd.DataFrame, derived: tuple[Derived, ...]) -> list[Derived]:
    """For each predictor that could be a spend, and whose earlier values the user has not settled."""
    settled = {one.source for one in derived if one.needs_history}
    sources = [name for name in dataset.predictors if name not in settled and _is_flow(frame[name])]
    if (
        frame[dataset.time].nunique() < _FEWEST_STEPS
        or len(sources) * len(TRIED_RATES) * len(frame) > _MOST_CELLS
    ):
        return []
    return [Derived.of("adstock", source, rate) for source in sources for rate in TRIED_RATES]


def trend_and_season(
    column: str, times: np.typing.NDArray[np.generic], derived: tuple[Derived, ...]
) -> list[Derived]:
    """Unless the user has added them. `times` are distinct and in order."""
    kinds = {one.kind for one in derived}
    features = [] if "trend" in kinds else [Derived("trend", "trend", column)]
    if "season" in kinds or times.dtype.kind != "M":
        return features
    days = np.diff(times) / np.timedelta64(1, "D")
    if days.sum() < _DAYS_FOR_A_SEASON or np.median(days) > 100:
        return features
    harmonics = (1, 2) if np.median(days) < 40 else (1,)
    return features + [Derived.of(kind, column, harmonic) for harmonic in harmonics for kind in WAVES]


def _is_flow(values: pd.Series) -> bool:
    if values.dtype != np.float64 or values.isna().any():
        return False
    return bool(values.min() >= 0 and values.max() > _FLOW_RANGE * values.min() and values.nunique() > 2)
