"""Columns made from time that are no predictors themselves, but that a search or a check may try."""

from dataclasses import replace

import numpy as np
import pandas as pd

from modelsearch.data.dataset import Dataset
from modelsearch.data.time.cycles import SEASONS, cycles_in
from modelsearch.data.time.replay import Derived
from modelsearch.expressions import WAVES
from modelsearch.names import matches

# Closer together near 1, where the total effect 1 / (1 - rate) changes fast.
TRIED_RATES = (0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.75, 0.8, 0.85, 0.9)
FITTED_RATES = tuple(step / 20 for step in range(20))
# A column that stays within this ratio of its lowest value is a level, such as a price, and not a flow.
_FLOW_RANGE = 1.5
_PRICE_RANGE, _OFFERS = 5.0, 12
_FEWEST_STEPS = 24
_MOST_CELLS = 20_000_000
# A cycle must come round so often to be tried. A season may have so many waves, with over four steps to the shortest.
_REPEATS, HARMONICS = 1.48, (1, 2, 3, 4, 6, 9, 12)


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


def first_lags(dataset: Dataset, frame: pd.DataFrame, derived: tuple[Derived, ...]) -> list[Derived]:
    """For what may borrow from the next step, as a price cut does."""
    settled = {one.source for one in derived if one.needs_history}
    sources = [name for name in dataset.predictors if name not in settled and _is_price_or_deal(frame[name])]
    enough = frame[dataset.time].nunique() >= _FEWEST_STEPS and len(sources) * len(frame) <= _MOST_CELLS
    return [replace(Derived.of("lag", name, 1), tried=True) for name in sources if enough]


def season_named(cycle: str, column: str) -> Derived:
    """It is called `season` if the time column has the cycle's name."""
    return Derived(
        "season" if matches(cycle, [column]) else cycle, "season", column, float(len(SEASONS[cycle]))
    )


def trend_and_season(
    column: str, times: np.typing.NDArray[np.generic], derived: tuple[Derived, ...]
) -> list[Derived]:
    """Unless the user has added them. `times` are distinct and in order."""
    kinds = {one.kind for one in derived}
    features = [] if "trend" in kinds else [Derived("trend", "trend", column)]
    given = {12.0 if one.amount == 4 else one.amount for one in derived if one.kind == "season"}
    for cycle in cycles_in(times, _REPEATS):
        yearly = cycle in ("month", "quarter")
        if (12.0 if yearly else len(SEASONS[cycle])) in given:
            continue
        features.append(season_named(cycle, column))
        if yearly:
            steps = 365.25 / np.median(np.diff(times) / np.timedelta64(1, "D"))
            most = max(one for one in HARMONICS if one == 1 or 4 * one < steps)
            features += [
                Derived.of(kind, column, harmonic) for harmonic in range(1, most + 1) for kind in WAVES
            ]
    return features


def _is_flow(values: pd.Series) -> bool:
    return bool(
        _moves_both_ways(values)
        and values.min() >= 0
        and values.max() > _FLOW_RANGE * values.min()
        and values.nunique() > 2
    )


def _is_price_or_deal(values: pd.Series) -> bool:
    """It stays near its level, or is one of a few offers."""
    return _moves_both_ways(values) and (
        values.max() <= _PRICE_RANGE * values.min() or values.nunique() <= _OFFERS
    )


def _moves_both_ways(values: pd.Series) -> bool:
    """Unlike a row counter or a trend."""
    if values.dtype != np.float64 or values.isna().any():
        return False
    return not (values.is_monotonic_increasing or values.is_monotonic_decreasing)
