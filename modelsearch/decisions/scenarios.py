"""The model's predictions for rows as they were and as changed, from which every effect is a difference."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from math import ceil, log, sqrt

import numpy as np

from modelsearch.arrays import Floats
from modelsearch.data.rows import Rows
from modelsearch.decisions.focal import Columns, Focals, Move
from modelsearch.decisions.runs import Runs
from modelsearch.inference.predictions import Predicted, Predictions
from modelsearch.inference.uncertainty import Interval, Quantity

_CELLS, _FEWEST_ROWS, _MOST_ROWS = 5_000_000, 2_000, 100_000
# Carry-over is followed until this share is left. Feedback that lasts longer than the limit has no long run.
_NEGLIGIBLE, _NEGLIGIBLE_IN_INTERVALS, _MOST_PERSISTENCE = 1e-8, 1e-3, 0.99
_MOST_ITERATIONS = 30


@dataclass(frozen=True)
class Impact:
    """A change's `effect` per row, the change in each row's prediction, and the columns that it moved."""

    effect: Quantity
    by_row: Floats
    columns: Columns


class Scenarios:
    """`effort` scales the number of rows used. If `settled`, a change has always been in force.

    The intervals of changes allow for any curve or carry-over in the `spends`. Without `floor`, the equation is
    followed below 0.
    """

    def __init__(
        self,
        focals: Focals,
        rows: Rows,
        level: float,
        effort: float = 1.0,
        *,
        settled: bool = False,
        spends: Sequence[str] = (),
        floor: bool = True,
    ) -> None:
        model, smearing = focals.model, focals.model.equation.smearing
        width = len(model.uncertainty.refit.parameters) + (len(smearing.shares) if smearing else 0)
        most = int(effort * np.clip(_CELLS / width, _FEWEST_ROWS, _MOST_ROWS))
        self.focals, self.settles, self._settled, self._level = focals, True, settled, level
        undated = len(rows) > 1 and (
            focals.time is None or focals.time.column not in rows.columns
        )  # Only the intervals looked back.
        if settled or undated or not (focals.carried or focals.feedback):
            self.runs = Runs.unordered(rows, most)
        else:
            self.runs = Runs.of(rows, focals, self._tail(rows), most)
        self._predictions = Predictions(model.uncertainty, self.runs.rows, floor=floor)
        encoding = model.equation.encoding  # A survey's weights and trials say how many each row stands for.
        counted = encoding.weights if encoding.sampled or encoding.distribution.of_trials else None
        sizes = np.nan_to_num(self.runs.rows.columns.get(counted or "", np.ones(len(self.runs.rows))))
        sizes = sizes if sizes[self.runs.real].any() else np.ones(len(sizes))
        self._each = sizes / sizes[self.runs.real].sum()
        self._real = np.where(self.runs.real, self._each, 0.0)
        self._curves = [name for focal in spends for name in focals.columns_of(focal)]
        self.is_sampled = self.runs.size < len(rows)

    @property
    def predictions(self) -> Floats:
        return self._predictions.base.values

    @cached_property
    def expected(self) -> Quantity:
        """The mean prediction for the rows as they are."""
        base = self._predictions.base
        return self._mean(
            np.where(self.runs.real, base.values, 0.0), self._predictions.total(base, self._real)
        )

    def interval(self, change: Quantity) -> Interval:
        return self.focals.model.uncertainty.of_change(change, self._level, self._curves)

    def difference(self, change: Quantity) -> Interval:
        """Of two mean predictions, which cannot differ by more than their limits do."""
        low, high = self.focals.model.equation.link.limits
        return self.interval(change).within(low - high, high - low)

    def share(self, before: Quantity, after: Quantity) -> Interval | None:
        """From one change to another, in proportion. It is taken as a logarithm, so a fall stays under 100%."""
        start, end = (self.expected + change for change in (before, after))
        if not (start.estimate > 0 and end.estimate > 0):
            return None
        found = self.interval(replace(end.log() - start.log(), terms=after.terms - before.terms))
        with np.errstate(over="ignore"):
            return Interval(*np.expm1([found.estimate, found.low, found.high]).tolist())

    def outcome(self, mean: Quantity) -> Interval:
        return self.focals.model.uncertainty.of_mean(mean, self._level)

    def effect(self, moves: list[Move], *, at_once: bool = False) -> Quantity:
        """Per row: in the long run, or in the row in which the change is made."""
        return self.play(moves, at_once=at_once).effect

    def play(self, moves: list[Move], *, at_once: bool = False) -> Impact:
        if self._settled and not at_once:
            return self.replacing(self.focals.held(self.runs.rows, moves))
        columns = self.runs.changed(moves, self.focals, at_once=at_once)
        return self.replacing(columns) if at_once or not self.focals.feedback else self._fed_back(columns)

    def replacing(self, columns: Columns) -> Impact:
        """The effect of new values in some columns, which lead to nothing further."""
        after = self._predictions.at(columns)
        return self._impact(after, self._predictions.total(after, self._each) - self._base, after, columns)

    def influence(self, focal: str) -> float:
        """How far a prediction typically moves when its row takes the focal from another row."""
        rows = self.runs.rows
        other = rows.by_place[np.random.default_rng(0).permutation(len(rows))][rows.places]
        names = self.focals.columns_of(focal)
        after = self._predictions.at({name: rows.columns[name][other] for name in names})
        return sqrt(np.nan_to_num(after.values - self.predictions) ** 2 @ self._real)

    def _fed_back(self, columns: Columns) -> Impact:
        """Newton's method for the path on which each row's change reaches the later ones as a lag."""
        runs, base = self.runs, self._predictions.base
        path, predictors = np.zeros(len(runs.rows)), self.focals.model.equation.encoding.predictors
        curved = {one.columns[0] for one in predictors if getattr(one, "transform", None)}
        positive = [one.name for one in self.focals.feedback if one.name in curved]
        least, closing = np.inf, True
        for early in np.arange(_MOST_ITERATIONS) < 5:
            lags = {f.name: base.rows.columns[f.name] + runs.carried(f, path) for f in self.focals.feedback}
            # A row that was far below its mean cannot lose all that the mean does, and still have a logarithm.
            lags |= {name: np.maximum(lags[name], base.rows.columns[name] / 100) for name in positive}
            after = self._predictions.at(columns | lags)
            rates, gap = (
                self._rates(self._predictions, after, columns | lags),
                after.values - base.values - path,
            )
            if not np.abs(gap).max() > 1e-10 * np.abs(path).max() + 1e-14 * np.abs(base.values).max():
                break
            # Far from the path, rates above 1 would compound into a step that overshoots without bound.
            steady = {lag: np.clip(rate, -1.0, 1.0) for lag, rate in rates.items()}
            # Where even that does not close the gap, each step just passes the change on to the next row.
            least, closing = min(least, np.abs(gap).max()), closing and np.abs(gap).max() < 10 * least
            path += runs.accumulated(steady if early else rates, gap) if closing else gap
        weights = runs.accumulated(rates, self._each, backward=True)
        change = self._predictions.total(after, weights) - self._predictions.total(base, weights)
        return self._impact(after, change, self._predictions.at(columns), columns | lags)

    def _rates(self, predictions: Predictions, at: Predicted, columns: Columns) -> Mapping[int, Floats]:
        """How much of a change in the response is passed on by each of its lags."""
        rates: dict[int, Floats] = {}
        for feature in self.focals.feedback:
            lag, values, column = (
                int(feature.amount),
                at.rows.columns[feature.name],
                self.focals.columns[feature.name],
            )
            step = 1e-7 * (column.high - column.low)
            raised = predictions.at(columns | {feature.name: values + step})
            rates[lag] = rates.get(lag, 0.0) + (raised.values - at.values) / step
        return rates

    def _tail(self, rows: Rows) -> int:
        """The steps that a change takes to die away."""
        features = self.focals.carried.values()
        rates_of = (self.focals.model.inputs.features, features)
        persistence, slowest = (
            max((f.amount for f in some if f.kind == "adstock"), default=0.0) for some in rates_of
        )
        lags = [int(f.amount) for f in (*features, *self.focals.feedback) if f.kind == "lag"]
        if self.focals.feedback:
            some = Predictions(self.focals.model.uncertainty, Runs.unordered(rows, _FEWEST_ROWS).rows)
            rates = self._rates(some, some.base, {})
            polynomial = [1.0, *(-float(np.mean(rates.get(lag, 0.0))) for lag in range(1, max(rates) + 1))]
            root = float(np.abs(np.roots(np.nan_to_num(polynomial))).max())
            self.settles = root ** max(rates) < _MOST_PERSISTENCE
            if not self.settles:
                return 0
            persistence = max(persistence, root, 0.1)
        limits = (persistence, _NEGLIGIBLE), (slowest, _NEGLIGIBLE_IN_INTERVALS)
        fading = max((ceil(log(left) / log(rate)) for rate, left in limits if rate), default=0)
        return max(lags, default=0) + min(fading, 5_000)

    @cached_property
    def _base(self) -> Quantity:
        return self._predictions.total(self._predictions.base, self._each)

    def _impact(self, after: Predicted, change: Quantity, direct: Predicted, columns: Columns) -> Impact:
        """`direct` is `after` without any feedback."""
        by_row, terms = after.values - self.predictions, self._predictions.moves(direct, self._each)
        terms[0] = self.focals.model.equation.encoding.exposure in columns  # That is no one term's doing.
        return Impact(self._mean(by_row, replace(change, terms=terms)), by_row, columns)

    def _mean(self, by_row: Floats, quantity: Quantity) -> Quantity:
        runs = self.runs
        estimate, unseen = float(by_row @ self._each), 1 - runs.size / runs.count
        if not unseen:
            return quantity.at(estimate)
        misses = np.bincount(runs.owners, by_row - estimate * runs.real).astype(np.float64)
        return replace(quantity, estimate=estimate, misses=misses * (sqrt(unseen) / runs.size))
