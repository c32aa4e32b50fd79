"""A model's effects, averaged over rows. Each is worked out when it is first asked for."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from math import isfinite, nan

import numpy as np
import pandas as pd

from modelsearch.data.rows import Rows
from modelsearch.decisions.focal import SEASON, Focals, Move
from modelsearch.decisions.marginals import Marginal, Step, contrasts, pictured, proportional, slope
from modelsearch.decisions.scenarios import Scenarios
from modelsearch.fitted.model import Model
from modelsearch.inference.uncertainty import Interval, Quantity
from modelsearch.model.inputs import ColumnSummary
from modelsearch.reading.cells.dates import MONTHS

MOST_CURVES, MOST_LEVELS, MOST_INTERACTIONS = 12, 40, 4
_CURVE_POINTS, _CURVE_EFFORT = 21, 0.02
_MOST_PAIRED, _MOST_SLICES = 6, 4
_LEAST_RETURN = 0.15  # As a share of the curve's height.


@dataclass(frozen=True)
class Curve:
    """The mean prediction with one column at each of these values in every row."""

    column: str
    values: tuple[float | str, ...]
    outcomes: tuple[Interval, ...]


@dataclass(frozen=True)
class Slice:
    """One column's effects and curve, with another at `value` in every row."""

    value: float | str
    marginals: tuple[Marginal, ...]
    curve: Curve


@dataclass(frozen=True)
class Interaction:
    column: str
    other: str
    slices: tuple[Slice, ...]


@dataclass(frozen=True)
class Turn:
    """Where a curve peaks, or else bottoms out, to within `spacing`."""

    place: float
    spacing: float
    peaks: bool


class Effects:
    """With `typical`, the rows are one invented row, and changes have always been in force."""

    def __init__(self, focals: Focals, rows: Rows, level: float, *, typical: bool = False) -> None:
        self.focals, self.model, self.rows, self.level, self.typical = (
            focals,
            focals.model,
            rows,
            level,
            typical,
        )

    @classmethod
    def of(cls, model: Model, rows: Rows) -> "Effects":
        return cls(Focals(model), rows, model.confidence)

    @cached_property
    def scenarios(self) -> Scenarios:
        return Scenarios(self.focals, self.rows, self.level, settled=self.typical)

    @cached_property
    def before(self) -> Interval:
        """The mean prediction."""
        return self.scenarios.outcome(self.scenarios.expected)

    @cached_property
    def marginals(self) -> tuple[Marginal, ...]:
        """For the model's columns, then for those that only its refit has."""
        return tuple(row for focal in self._predicting(self.focals.names) for row in self.marginals_of(focal))

    @property
    def unchosen(self) -> list[Marginal]:
        """For the columns that neither the model nor its refit has."""
        return [
            Marginal(name, level, Interval(0.0, nan, nan), reference=column.mode or None)
            for name, column in self.focals.offered.items()
            if name not in self.focals.names
            for level in (
                [other for other in column.levels if other != column.mode] if column.levels else [None]
            )
        ]

    @cached_property
    def ranked(self) -> list[str]:
        """The model's columns, from the one that moves its predictions most."""
        focals = [*self.focals.used, SEASON] if self.focals.has_season else self.focals.used
        return sorted(self._predicting(focals), key=lambda focal: -self.scenarios.influence(focal))

    @cached_property
    def swing(self) -> Marginal:
        """The smooth season's highest month in place of its lowest."""
        months = self._months
        low, *_, high = sorted(months, key=lambda month: months[month].estimate)
        return Marginal(SEASON, high, self._few.difference(months[high] - months[low]), reference=low)

    def share_of(self, contrast: Marginal) -> Interval | None:
        """A contrast between two levels, or the season's swing, in proportion."""
        levels = str(contrast.reference), str(contrast.level)
        if contrast.column not in self.focals.used:
            return self._few.share(*(self._months[month] for month in levels))
        return self._free.share(*(self._free.effect([Move.to(contrast.column, level)]) for level in levels))

    @cached_property
    def pairs(self) -> tuple[Marginal, ...]:
        """Every contrast, for the categories that have a few levels but more than two."""
        few = (name for name, column in self.focals.used.items() if 2 < len(column.levels) <= _MOST_PAIRED)
        return tuple(row for focal in few for row in contrasts(self._free, focal, None))

    @cached_property
    def curves(self) -> tuple[Curve, ...]:
        return tuple(self.curve(focal) for focal in self.ranked[:MOST_CURVES])

    @cached_property
    def interactions(self) -> tuple[Interaction, ...]:
        """Those of the most influential columns. The one with more values runs along the curve."""
        partners, columns = self.focals.partners, self.focals.used
        pairs = (
            sorted((a, b), key=self.ranked.index)
            for a in self.ranked
            if a in columns
            for b in partners[a]
            if b in columns
        )
        found = []
        for pair in list(dict.fromkeys(map(tuple, pairs)))[:MOST_INTERACTIONS]:
            focal, other = sorted(pair, key=lambda name: -len(values_of(columns[name])))
            slices = [(value, [Move.to(other, value)]) for value in self._few_values(columns[other])]
            parts = (Slice(v, self._given(focal, moves), self.curve(focal, moves)) for v, moves in slices)
            found.append(Interaction(focal, other, tuple(parts)))
        return tuple(found)

    def step(self, focal: str) -> Step:
        return pictured(self._free, focal)

    def curve(self, focal: str, given: Sequence[Move] = ()) -> Curve:
        few, before = self._few, self.scenarios.expected
        points = {}
        column = self.focals.used.get(focal)
        for value in values_of(column) if column else self._months:
            effect = few.effect([*given, Move.to(focal, value)]) if column else self._months[str(value)]
            if isfinite(effect.estimate):
                outcome = replace(effect, misses=0.0) + replace(before, misses=0.0)
                points[value] = few.outcome(outcome)
        return Curve(focal, tuple(points), tuple(points.values()))

    def turn(self, focal: str) -> Turn | None:
        """For a curve that comes well back, and clearly so on both sides, which no one step describes."""
        curve, few = self.curve(focal), self._few
        values, heights = np.array(curve.values), np.array([one.estimate for one in curve.outcomes])
        for sign in (1, -1) if len(values) > 2 else ():
            top = int(np.argmax(sign * heights))
            if (sign * (heights[top] - heights[[0, -1]])).min() > _LEAST_RETURN * np.ptp(heights):
                places = np.linspace(values[top - 1], values[top + 1], _CURVE_POINTS)
                near = {at: few.effect([Move.to(focal, at)]) for at in places}
                place = max(near, key=lambda at: sign * near[at].estimate)
                ends = (few.effect([Move.to(focal, end)]) for end in values[[0, -1]])
                clear = all(few.interval(near[place] - end).is_clear for end in ends)
                if clear and self._rows_turn(focal, place, sign):
                    spacing = min(values[1] - values[0], place - values[0], values[-1] - place)
                    return Turn(float(place), float(spacing), sign > 0)
        return None

    def marginals_of(self, focal: str) -> list[Marginal]:
        scenarios, column = self._free, self.focals.columns[focal]
        if column.levels:
            return contrasts(scenarios, focal, self._reference(focal))
        row = Marginal(focal, None, scenarios.interval(slope(scenarios, focal)))
        if self.focals.has_delays(focal) and not self.typical:
            row = replace(row, at_once=scenarios.interval(slope(scenarios, focal, at_once=True)))
        # A percentage change means nothing for a quantity that can be negative.
        measured = column.low >= 0 and column.switch is None
        if measured and focal != "trend" and focal in self.focals.used and self.before.estimate > 0:
            row = replace(
                row, elasticity=scenarios.interval(proportional(scenarios, focal) / scenarios.expected)
            )
        return [row]

    def _rows_turn(self, focal: str, place: float, sign: int) -> bool:
        """Whether the real rows' own slopes change sign there, as in accumulated local effects (Apley and Zhu 2020).

        A curve gives every row every value, and so can turn only where correlated predictors never meet.
        """
        column, runs = self.focals.used[focal], self._few.runs
        slopes = sign * self._few.play([Move(focal, shift=1e-6 * (column.high - column.low))]).by_row
        below = runs.rows.columns[focal] < place
        return bool(slopes[runs.real & below].sum() > 0 > slopes[runs.real & ~below].sum())

    @cached_property
    def floored(self) -> bool:
        """Whether some prediction stops at 0."""
        return self.model.equation.link.has_floor and bool((self.scenarios.predictions == 0).any())

    @cached_property
    def _free(self) -> Scenarios:
        """An effect is that of the equation, and so of its coefficients, even where predictions stop at 0."""
        if not self.model.equation.link.has_floor:
            return self.scenarios
        return Scenarios(self.focals, self.rows, self.level, settled=self.typical, floor=False)

    @cached_property
    def _few(self) -> Scenarios:
        return Scenarios(self.focals, self.rows, self.level, _CURVE_EFFORT, settled=True)

    @cached_property
    def _months(self) -> dict[str, Quantity]:
        return {month: self._in_month(month) for month in months_in(self.focals, self.rows)}

    def _in_month(self, month: str) -> Quantity:
        """The effect of giving every row the waves of the middle of this month."""
        rows, waves = len(self._few.runs.rows), waves_in(self.focals, month)
        return self._few.replacing({name: np.full(rows, value) for name, value in waves.items()}).effect

    def _predicting(self, focals: Iterable[str]) -> list[str]:
        """An exposure's effect is assumed, not found."""
        return [focal for focal in focals if focal != self.model.equation.encoding.bare_exposure]

    def _given(self, focal: str, moves: list[Move]) -> tuple[Marginal, ...]:
        if self.focals.columns[focal].levels:
            return tuple(contrasts(self._free, focal, self._reference(focal), moves)[:_MOST_PAIRED])
        return (Marginal(focal, None, self._free.interval(slope(self._free, focal, moves))),)

    def _reference(self, focal: str) -> str:
        """The level that every row has, if there is one."""
        cells = self.rows.columns[focal]
        return str(cells[0]) if (cells.codes == cells.codes[0]).all() else self.focals.reference(focal)

    def _few_values(self, column: ColumnSummary) -> Sequence[float | str]:
        if column.levels or column.switch is not None:
            return values_of(column)[:_MOST_SLICES]
        cells = self.scenarios.runs.rows.columns[column.name][self.scenarios.runs.real]
        found = np.unique(np.nanquantile(cells, [0.1, 0.5, 0.9], method="nearest"))
        return list((found if len(found) > 1 else np.array([column.low, column.high])).tolist())


def months_in(focals: Focals, rows: Rows | None) -> list[str]:
    """Those that the rows have, since a smooth season says nothing of the others."""
    dates = rows.columns.get(focals.time.column, ()) if focals.time and rows else ()
    seen = [MONTHS[month - 1] for month in np.unique(pd.DatetimeIndex(dates).dropna().month)]
    return seen if seen[1:] else list(MONTHS)


def waves_in(focals: Focals, month: str) -> dict[str, float]:
    """The smooth season's columns in the middle of this month."""
    assert focals.time is not None
    day = pd.DataFrame({focals.time.column: [pd.Timestamp(2001, MONTHS.index(month) + 1, 16)]})
    found = replace(focals.time, derived=tuple(focals.waves.values())).replay(day)
    return {name: float(found[name].iloc[0]) for name in focals.waves}


def marginal_table(marginals: Sequence[Marginal]) -> pd.DataFrame:
    rows = [
        [
            row.column,
            row.level,
            row.effect.estimate,
            row.effect.low,
            row.effect.high,
            row.elasticity.estimate if row.elasticity else nan,
        ]
        for row in marginals
    ]
    return pd.DataFrame(rows, columns=["column", "level", "effect", "ci_low", "ci_high", "elasticity"])


def values_of(column: ColumnSummary) -> Sequence[float | str]:
    if column.levels:
        return column.levels[:MOST_LEVELS]
    return list(np.linspace(column.low, column.high, _CURVE_POINTS if column.switch is None else 2).tolist())
