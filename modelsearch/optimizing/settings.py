"""The best settings of some columns, the same in every row, and among the combinations that the rows have."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial, reduce
from itertools import product
from operator import add
from typing import TypeAlias

import numpy as np
import pandas as pd
import scipy  # Its larger parts load on first use.

from modelsearch.arrays import Floats
from modelsearch.data.rows import Rows
from modelsearch.decisions.effects import MOST_CURVES, Curve, values_of
from modelsearch.decisions.focal import Move
from modelsearch.decisions.question import Situation
from modelsearch.decisions.runs import sample
from modelsearch.errors import ModelSearchError
from modelsearch.inference.predictions import Predictions
from modelsearch.inference.uncertainty import Interval, Quantity
from modelsearch.optimizing.region import Region
from modelsearch.options import opt

Settings: TypeAlias = dict[str, float | str]
# From settings to each row's weight in the mean: 1, or its margin.
Margins: TypeAlias = Callable[[Rows], Floats]
_MOST_ROWS, _MOST_COMBINATIONS, _TRIED, _STEP = 2_000, 200, 60, 0.02
_CURVE_POINTS = 21


@dataclass(frozen=True, repr=False)
class Optimum:
    """`places` are the intervals of the numbers at a peak. `edge` says what stopped the search, if anything did."""

    settings: Settings
    today: Settings
    predicted: Interval
    gain: Interval
    places: dict[str, Interval]
    edge: str
    curves: Callable[[], list[Curve]]  # Along each setting, with the others at their best.


class Objective:
    """The mean over the rows of each prediction times its margin, once the settings have always been in force."""

    def __init__(self, situation: Situation, margins: Margins | None = None) -> None:
        self.focals, self._margins = situation.focals, margins
        self.rows = situation.rows.take(sample(len(situation.rows), _MOST_ROWS))
        self._predictions = Predictions(self.focals.model.uncertainty, self.rows)

    def value(self, settings: Settings) -> float:
        found = self._predictions.at(self._held(settings))
        return float(found.values @ self._weights(found.rows))

    def quantity(self, settings: Settings) -> Quantity:
        found = self._predictions.at(self._held(settings))
        return self._predictions.total(found, self._weights(found.rows))

    def _held(self, settings: Settings) -> dict[str, object]:
        return self.focals.held(self.rows, [Move.to(*one) for one in settings.items()])

    def _weights(self, rows: Rows) -> Floats:
        return (self._margins(rows) if self._margins else np.ones(len(rows))) / len(rows)


def best_settings(
    objective: Objective,
    known: Rows,
    names: Sequence[str],
    goal: float,
    bounds: Mapping[str, tuple[float, float]],
    level: float,
    *,
    is_mean: bool = True,
) -> Optimum:
    """`goal` is a target, or plus or minus infinity. The settings stay among those of the `known` rows."""
    columns = objective.focals.columns
    levelled = [
        name
        for name in names
        if (columns[name].levels or columns[name].switch is not None) and name not in bounds
    ]
    numbers = [name for name in names if name not in levelled]
    frame = pd.DataFrame({name: known.columns[name] for name in names})
    parts = dict(list(frame.groupby(levelled, observed=True))) if levelled else {(): frame}
    if len(parts) > _MOST_COMBINATIONS:
        raise ModelSearchError(
            f"{opt.vary} has {len(parts):,} combinations of levels, and takes {_MOST_COMBINATIONS}. Name fewer."
        )
    size = abs(columns[objective.focals.model.target].high) or 1.0

    def loss(settings: Settings) -> float:
        value = objective.value(settings)
        found = ((value - goal) / size) ** 2 if np.isfinite(goal) else -np.sign(goal) * value / size
        return float(np.nan_to_num(found, nan=1e12))

    def loss_at(fixed: Settings, region: Region, point: Floats) -> float:
        return loss(fixed | region.settings(point))

    found = []
    for levels, part in parts.items():
        own = part if len(part.drop_duplicates()) > 2 * len(numbers) else frame
        region, fixed = Region.of(own[numbers], bounds), dict(zip(levelled, levels, strict=True))
        point = _lowest(partial(loss_at, fixed, region), region, _TRIED if len(parts) < 20 else 8)
        found.append((fixed, region, point))
    fixed, region, point = min(found, key=lambda one: loss_at(*one))
    settings, uncertainty = fixed | region.settings(point), objective.focals.model.uncertainty
    best, edge = objective.quantity(settings), region.edge(point)

    def outcome(mean: Quantity) -> Interval:
        return uncertainty.of_mean(mean, level) if is_mean else uncertainty.of_change(mean, level, names)

    def curve(name: str) -> Curve:
        values = [*dict.fromkeys([*values_of(columns[name]), settings[name]])]
        if name in numbers:
            values = np.linspace(
                *bounds.get(name, (columns[name].low, columns[name].high)), _CURVE_POINTS
            ).tolist()
        return Curve(
            name, tuple(values), tuple(outcome(objective.quantity(settings | {name: one})) for one in values)
        )

    gain = uncertainty.of_change(best - objective.quantity({}), level, names)
    peaked = numbers and not edge and np.isinf(goal)
    places = _places(objective, fixed, region, point, level) if peaked else {}
    today: Settings = {name: _usual(objective.rows, name) for name in names}
    chosen = {name: settings[name] for name in names}
    return Optimum(
        chosen, today, outcome(best), gain, places, edge, lambda: [*map(curve, names[:MOST_CURVES])]
    )


def _lowest(loss: Callable[[Floats], float], region: Region, tried: int) -> Floats:
    """The best few of some points are polished, since a curve may have several peaks."""
    if not region.names:
        return np.zeros(0)
    starts = sorted(region.points(tried), key=loss)[:3]
    size = abs(loss(starts[0]) - loss(region.points(tried).mean(axis=0))) or 1.0
    found = [starts[0]]
    for start in starts:
        one = scipy.optimize.minimize(
            lambda at: loss(at) / size,
            start,
            method="SLSQP",
            jac="3-point",
            bounds=[(0, 1)] * len(start),
            constraints=region.constraints,
            tol=1e-12,
        )
        found += [np.clip(one.x, 0, 1)] * region.holds(one.x)
    return np.asarray(min(found, key=loss))


def _places(
    objective: Objective, fixed: Settings, region: Region, point: Floats, level: float
) -> dict[str, Interval]:
    """By the delta method: a peak moves by the error of its slopes, over its curvature."""
    steps, count = _STEP * np.eye(len(point)), len(point)

    def at(move: Floats) -> Settings:
        return fixed | region.settings(point + move)

    slopes = [
        (objective.quantity(at(step)) - objective.quantity(at(-step))) * (1 / (2 * _STEP)) for step in steps
    ]
    corners = [
        [
            sum(
                s * t * objective.value(at(s * steps[a] + t * steps[b]))
                for s, t in product((1, -1), repeat=2)
            )
            for b in range(count)
        ]
        for a in range(count)
    ]
    curvature, places = np.array(corners) / (2 * _STEP) ** 2, {}
    values = np.linalg.eigvalsh(np.nan_to_num(curvature))
    if values[0] * values[-1] <= 1e-12 * np.abs(values).max() ** 2:
        return {}
    for name, pulls, width in zip(
        region.names, -np.linalg.inv(curvature), region.highs - region.lows, strict=True
    ):
        moved = reduce(add, (slope * float(pull * width) for slope, pull in zip(slopes, pulls, strict=True)))
        moved = replace(moved, held_back=0.0).at(float(region.settings(point)[name]))
        places[name] = objective.focals.model.uncertainty.of_change(moved, level, region.names)
    return places


def _usual(rows: Rows, name: str) -> float | str:
    cells = pd.Series(rows.columns[name])
    return str(cells.mode()[0]) if rows.is_categorical(name) else float(cells.mean())
