"""Splitting a budget. Each channel's spend is multiplied by a factor in every row, so its timing is kept."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np
import scipy  # Its larger parts load on first use.

from modelsearch.arrays import Floats
from modelsearch.decisions.focal import Move
from modelsearch.decisions.population import MissingRowsError, fitted_rows
from modelsearch.decisions.question import Situation
from modelsearch.decisions.scenarios import Scenarios
from modelsearch.errors import ModelSearchError
from modelsearch.fitted.model import Model
from modelsearch.inference.uncertainty import Interval, Quantity
from modelsearch.optimizing.saturation import Saturation
from modelsearch.options import opt

ROOM = 0.3
_POINTS, _NUDGE, _MOST_ROWS = 13, 0.01, 20_000
_SIZES = (0.8, 0.9, 1.0, 1.1, 1.2)


class _Gains(Protocol):
    """Of the response over all the rows, for each channel's factor."""

    def expected(self, factors: Floats) -> float: ...
    def interval(self, factors: Floats, less: Floats | None = None) -> Interval: ...


class _ByEquation:
    def __init__(self, situation: Situation, level: float) -> None:
        self._names, self._count = situation.spends, len(situation.rows)
        self.scenarios = Scenarios(situation.focals, situation.rows, level, spends=situation.spends)

    def expected(self, factors: Floats) -> float:
        return self._effect(factors).estimate

    def interval(self, factors: Floats, less: Floats | None = None) -> Interval:
        effect = self._effect(factors)
        return self.scenarios.interval(effect if less is None else effect - self._effect(less))

    def _effect(self, factors: Floats) -> Quantity:
        return self.scenarios.effect(list(map(Move, self._names, factors.tolist()))) * self._count


class _ByCurves:
    """A posterior allows for the optimiser's optimism by itself, whichever split is chosen."""

    def __init__(self, curves: Saturation, situation: Situation, level: float, most: float) -> None:
        grid = np.linspace(0, np.sqrt(most), 4 * _POINTS) ** 2
        gains = curves.gains(situation.focals.model, situation.rows, grid)
        self._draws = [scipy.interpolate.CubicSpline(grid, one) for one in gains]
        self._means = [scipy.interpolate.CubicSpline(grid, one.mean(axis=1)) for one in gains]
        self._tails = [(1 - level) / 2, (1 + level) / 2]

    def expected(self, factors: Floats) -> float:
        return float(sum(curve(one) - curve(1.0) for curve, one in zip(self._means, factors, strict=True)))

    def interval(self, factors: Floats, less: Floats | None = None) -> Interval:
        starts = np.ones(len(factors)) if less is None else less
        draws = sum(
            curve(one) - curve(start) for curve, one, start in zip(self._draws, factors, starts, strict=True)
        )
        return Interval(float(np.mean(draws)), *np.quantile(draws, self._tails).tolist())


class Channel(NamedTuple):
    """Totals over the rows. A `marginal` return is the response for each further 1 spent, today and at the best."""

    column: str
    today: float
    best: float
    bound: str
    marginal: Interval
    marginal_at_best: Interval
    spends: tuple[float, ...]
    gains: tuple[Interval, ...]


@dataclass(frozen=True, repr=False)
class Split:
    """`by_budget` has the best gain at other budgets. `seasonal` is None if the model's own terms gave the curves."""

    channels: tuple[Channel, ...]
    gain: Interval
    before: Interval
    by_budget: dict[float, Interval]
    seasonal: tuple[str, ...] | None

    @property
    def to_test(self) -> str:
        """The channel whose uncertainty puts the most at stake."""
        return max(
            self.channels, key=lambda one: one.today * np.nan_to_num(one.marginal.high - one.marginal.low)
        ).column


def saturation_for(model: Model, names: list[str]) -> Saturation | None:
    """A searched model's shapes are only the simplest that fit, which an optimiser would exploit."""
    if (
        not model.searched
        or model.distribution.iterative
        or model.target in model.inputs.carried
        or model.exact
    ):
        return None
    rows = fitted_rows(model)
    spent = all(rows.columns[name].min() >= 0 < np.ptp(rows.columns[name]) for name in names)
    return Saturation.of(model, rows, names) if spent and len(rows) <= _MOST_ROWS else None


def marginal_returns(situation: Situation, level: float) -> dict[str, Interval]:
    """Over every curve that the data allow; none if the model's own terms are to be trusted, or are all there is."""
    try:
        curves = saturation_for(situation.focals.model, situation.spends) if situation.has_real_rows else None
    except MissingRowsError:
        return {}
    totals = np.array([situation.rows.columns[name].sum() for name in situation.spends])
    if curves is None or not (totals > 0).all():
        return {}
    gains, ones = _ByCurves(curves, situation, level, 1 + ROOM), np.ones(len(totals))
    return {name: _marginal(gains, ones, at, totals) for at, name in enumerate(situation.spends)}


def best_split(
    situation: Situation, level: float, budget: float | None, bounds: Mapping[str, tuple[float, float]]
) -> Split:
    names, model, count = situation.spends, situation.focals.model, len(situation.rows)
    totals = np.array([situation.rows.columns[name].sum() for name in names])
    for name in names:
        if not situation.rows.columns[name].min() >= 0 < situation.rows.columns[name].sum():
            raise ModelSearchError(
                f"{opt.spend(name)} needs amounts from 0 up, and some spend in these rows to scale."
            )
    budget = budget or float(totals.sum())

    def limits(amount: float) -> Floats:
        usual = amount / totals.sum() * np.array([1 - ROOM, 1 + ROOM])
        return np.array(
            [
                np.maximum(bounds[name], 0) / total if name in bounds else usual
                for name, total in zip(names, totals, strict=True)
            ]
        )

    def allows(amount: float) -> bool:
        least, most = totals @ limits(amount)
        return bool(least * (1 - 1e-9) <= amount <= most * (1 + 1e-9))

    if not allows(budget):
        least, most = totals @ limits(budget)
        raise ModelSearchError(
            f"The bounds allow {least:,.6g} to {most:,.6g}, and the budget is {budget:,.6g}. Change {opt.bounds} or "
            f"{opt.budget}."
        )
    try:
        curves = saturation_for(model, names)
    except MissingRowsError as cause:
        raise ModelSearchError(
            f"A searched model's budget is split on the rows that were fitted, and {cause}. Search again."
        ) from None
    own, most = _ByEquation(situation, level), max(limits(budget * _SIZES[-1]).max(), 1 + ROOM) + _NUDGE
    gains: _Gains = _ByCurves(curves, situation, level, most) if curves else own
    best, ends, channels = _solved(gains, totals, budget, limits(budget)), limits(budget), []
    for at, name in enumerate(names):
        line = np.linspace(min(ends[at, 0], 1 - ROOM), max(ends[at, 1], 1 + ROOM), _POINTS)
        curve = tuple(gains.interval(np.where(np.arange(len(names)) == at, one, 1.0)) for one in line)
        bound = (
            "lower" if best[at] <= ends[at, 0] + 1e-6 else "upper" if best[at] >= ends[at, 1] - 1e-6 else ""
        )
        slopes = _marginal(gains, np.ones(len(names)), at, totals), _marginal(gains, best, at, totals)
        channels.append(
            Channel(
                name,
                float(totals[at]),
                float(totals[at] * best[at]),
                bound,
                *slopes,
                tuple((line * totals[at]).tolist()),
                curve,
            )
        )
    others = (budget * size for size in _SIZES if allows(budget * size))
    by_budget = {
        one: gains.interval(best if one == budget else _solved(gains, totals, one, limits(one)))
        for one in others
    }
    before = model.uncertainty.of_mean(own.scenarios.expected, level).times(count)
    return Split(tuple(channels), by_budget[budget], before, by_budget, curves.seasonal if curves else None)


def _marginal(gains: _Gains, factors: Floats, at: int, totals: Floats) -> Interval:
    step = _NUDGE * (np.arange(len(factors)) == at)
    low = np.maximum(factors - step, 0.0)
    return gains.interval(factors + step, low).times(1 / float((factors + step - low) @ totals))


def _solved(gains: _Gains, totals: Floats, budget: float, limits: Floats) -> Floats:
    """From the middle of the bounds, and from each channel's upper one, since a curve need not be concave."""
    rooms = limits[:, 1] - limits[:, 0]
    spare = np.clip((budget - totals @ limits[:, 0]) / max(float(totals @ rooms), 1e-300), 0, 1)
    middle = limits[:, 0] + spare * rooms
    starts = [middle, *np.where(np.eye(len(totals), dtype=np.bool_), limits[:, 1], middle)]
    values = [gains.expected(one) for one in starts]
    size = float(np.nan_to_num(np.ptp(values))) or abs(values[0]) or 1.0
    spent = scipy.optimize.LinearConstraint(totals / budget, 1, 1)
    found = [middle]
    for start in starts if rooms.any() else ():
        one = scipy.optimize.minimize(
            lambda factors: -np.nan_to_num(gains.expected(factors) / size, nan=-1e6),
            start,
            method="SLSQP",
            bounds=limits,
            constraints=spent,
            tol=1e-10,
        )
        found += [np.clip(one.x, *limits.T)] * bool(abs(totals @ one.x / budget - 1) < 1e-7)
    return np.asarray(
        max(
            found,
            key=lambda factors: round(float(np.nan_to_num(gains.expected(factors) / size, nan=-1e6)), 9),
        )
    )
