"""The model's predictions for rows as they were and as changed, from which every effect is a difference."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from math import ceil, log, sqrt

import numpy as np

from modelsearch.arrays import Floats
from modelsearch.data.rows import Rows
from modelsearch.decisions.levers import Columns, Levers, Move
from modelsearch.decisions.runs import Runs
from modelsearch.decisions.uncertainty import Quantity, uncertainty_of
from modelsearch.model.variation import Predicted, Predictions

_CELLS, _FEWEST_ROWS, _MOST_ROWS = 5_000_000, 2_000, 100_000
_RERUN_CELLS, _FEWEST_RERUN_ROWS, _MOST_RERUN_ROWS = 150_000, 200, 1_000
# Carry-over is followed until this share is left. Feedback that lasts longer than the limit has no long run.
_NEGLIGIBLE, _NEGLIGIBLE_IN_RERUNS, _MOST_PERSISTENCE = 1e-8, 1e-3, 0.99
_MOST_ITERATIONS = 30


@dataclass(frozen=True)
class Impact:
    """A change's `effect` per row, the change in each row's prediction, and the columns that it moved."""

    effect: Quantity
    by_row: Floats
    columns: Columns


class Scenarios:
    """`effort` scales the number of rows used. If `settled`, a change has always been in force."""

    def __init__(
        self, levers: Levers, rows: Rows, level: float, effort: float = 1.0, *, settled: bool = False
    ) -> None:
        model, reruns = levers.model, levers.reruns
        width = len(model.equation.parameters) + len(model.equation.smearing)
        most = int(effort * np.clip(_CELLS / width, _FEWEST_ROWS, _MOST_ROWS))
        self.levers, self.settles, self._settled = levers, True, settled
        if settled or not (levers.carried or levers.feedback):
            self.runs = Runs.unordered(rows, most)
        else:
            self.runs = Runs.of(rows, levers, self._tail(rows), most)
        self._predictions = Predictions(model.equation, self.runs.rows)
        self._each = np.full(len(self.runs.rows), 1 / self.runs.size)
        self._real = np.where(self.runs.real, self._each, 0.0)
        columns = len(reruns.basis.products) + 1 if reruns else 1
        most = int(np.clip(_RERUN_CELLS / columns, _FEWEST_RERUN_ROWS, _MOST_RERUN_ROWS) * max(effort, 0.15))
        self._uncertainty = uncertainty_of(model, level, reruns, most)
        self.interval = self._uncertainty.interval
        self.is_sampled = self.runs.size < len(rows) or bool(reruns and most < len(self.runs.rows))

    @property
    def predictions(self) -> Floats:
        return self._predictions.base.values

    @cached_property
    def expected(self) -> Quantity:
        """The mean prediction for the rows as they are."""
        base = self._predictions.base
        return self._mean(np.where(self.runs.real, base.values, 0.0), self._deviations(base, self._real))

    def effect(self, moves: list[Move], *, at_once: bool = False) -> Quantity:
        """Per row: in the long run, or in the row in which the change is made."""
        return self.play(moves, at_once=at_once).effect

    def play(self, moves: list[Move], *, at_once: bool = False) -> Impact:
        if self._settled and not at_once:
            return self.replacing(self.levers.held(self.runs.rows, moves))
        columns = self.runs.changed(moves, self.levers, at_once=at_once)
        return self.replacing(columns) if at_once or not self.levers.feedback else self._fed_back(columns)

    def replacing(self, columns: Columns) -> Impact:
        """The effect of new values in some columns, which lead to nothing further."""
        after = self._predictions.at(columns)
        return self._outcome(after, self._deviations(after, self._each) - self._base_deviations, columns)

    def influence(self, lever: str) -> float:
        """How far a prediction typically moves when its row takes the lever from another row."""
        rows = self.runs.rows
        other = np.random.default_rng(0).permutation(len(rows))
        names = self.levers.columns_of(lever)
        after = self._predictions.at({name: rows.columns[name][other] for name in names})
        return sqrt(np.nan_to_num(after.values - self.predictions) ** 2 @ self._real)

    def _fed_back(self, columns: Columns) -> Impact:
        """Newton's method for the path on which each row's change reaches the later ones as a lag."""
        runs, base = self.runs, self._predictions.base
        path = np.zeros(len(runs.rows))
        for _ in range(_MOST_ITERATIONS):
            lags = {f.name: base.rows.columns[f.name] + runs.carried(f, path) for f in self.levers.feedback}
            after = self._predictions.at(columns | lags)
            rates, gap = (
                self._rates(self._predictions, after, columns | lags),
                after.values - base.values - path,
            )
            if not np.abs(gap).max() > 1e-10 * np.abs(path).max() + 1e-14 * np.abs(base.values).max():
                break
            path += runs.accumulated(rates, gap)
        weights = runs.accumulated(rates, self._each, backward=True)
        deviations = self._deviations(after, weights) - self._deviations(base, weights)
        return self._outcome(after, deviations, columns | lags)

    def _rates(self, predictions: Predictions, at: Predicted, columns: Columns) -> Mapping[int, Floats]:
        """How much of a change in the response is passed on by each of its lags."""
        rates: dict[int, Floats] = {}
        for feature in self.levers.feedback:
            lag, values, column = (
                int(feature.amount),
                at.rows.columns[feature.name],
                self.levers.columns[feature.name],
            )
            step = 1e-7 * (column.high - column.low)
            raised = predictions.at(columns | {feature.name: values + step})
            rates[lag] = rates.get(lag, 0.0) + (raised.values - at.values) / step
        return rates

    def _tail(self, rows: Rows) -> int:
        """The steps that a change takes to die away."""
        features = self.levers.carried.values()
        rates_of = (self.levers.model.inputs.features, features)
        persistence, slowest = (
            max((f.amount for f in some if f.kind == "adstock"), default=0.0) for some in rates_of
        )
        lags = [int(f.amount) for f in (*features, *self.levers.feedback) if f.kind == "lag"]
        if self.levers.feedback:
            some = Predictions(self.levers.model.equation, Runs.unordered(rows, _FEWEST_ROWS).rows)
            rates = self._rates(some, some.base, {})
            polynomial = [1.0, *(-float(np.mean(rates.get(lag, 0.0))) for lag in range(1, max(rates) + 1))]
            root = float(np.abs(np.roots(np.nan_to_num(polynomial))).max())
            self.settles = root ** max(rates) < _MOST_PERSISTENCE
            if not self.settles:
                return 0
            persistence = max(persistence, root, 0.1)
        limits = (persistence, _NEGLIGIBLE), (slowest, _NEGLIGIBLE_IN_RERUNS)
        fading = max((ceil(log(left) / log(rate)) for rate, left in limits if rate), default=0)
        return max(lags, default=0) + min(fading, 5_000)

    @cached_property
    def _base_deviations(self) -> Floats:
        return self._deviations(self._predictions.base, self._each)

    def _deviations(self, predicted: Predicted, weights: Floats) -> Floats:
        return self._uncertainty.deviations(self._predictions, predicted, weights)

    def _outcome(self, after: Predicted, deviations: Floats, columns: Columns) -> Impact:
        by_row = after.values - self.predictions
        return Impact(self._mean(by_row, deviations), by_row, columns)

    def _mean(self, by_row: Floats, deviations: Floats) -> Quantity:
        runs = self.runs
        estimate, unseen = float(by_row.sum()) / runs.size, 1 - runs.size / runs.count
        if not unseen:
            return Quantity(estimate, deviations)
        misses = np.bincount(runs.owners, by_row - estimate * runs.real).astype(np.float64)
        return Quantity(estimate, deviations, misses * (sqrt(unseen) / runs.size))
