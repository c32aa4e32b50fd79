"""Predictions for some rows as a few columns change, and their sums as quantities that have an interval."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from modelsearch.arrays import Floats, Ints
from modelsearch.data.rows import Rows
from modelsearch.inference.uncertainty import Quantity, Uncertainty


@dataclass(frozen=True)
class Predicted:
    """`values` are `Equation.expected` of the rows. Of the `terms` that were touched, only the `live` are not 0."""

    rows: Rows
    values: Floats
    slopes: Floats
    terms: Ints
    live: list[int]
    columns: Floats


class Predictions:
    """A change costs only the terms that it touches, however many there are. They are numbered as in the refit."""

    def __init__(self, uncertainty: Uncertainty, rows: Rows, *, floor: bool = True) -> None:
        self.rows, self._uncertainty = rows, uncertainty
        self._equation = uncertainty.equation if floor else uncertainty.equation.without_floor()
        refit = uncertainty.refit
        self._parameters = np.zeros(len(refit.parameters))
        self._parameters[: len(self._equation.parameters)] = self._equation.parameters
        self._means, self._groups = np.array([0.0, *refit.term_means]), uncertainty.groups_of(rows)
        with np.errstate(all="ignore"):
            regressors = refit.regressors(rows)
            self._linear, self._gradients = self._equation.linear(rows), uncertainty.filled(regressors, rows)
        self._known = ~np.isnan(regressors)
        self._regressors = regressors if self._known.all() else np.where(self._known, regressors, 0.0)
        self._variables: dict[str, dict[int, str | None]] = defaultdict(dict)
        self._terms: dict[int, list[int]] = defaultdict(list)
        for variable, (position, level) in enumerate(refit.encoding.variables):
            for name in refit.encoding.predictors[position].columns:
                self._variables[name][variable] = level
        for term, product in enumerate(refit.products, 1):
            for variable in product:
                self._terms[variable].append(term)
        self._rest: tuple[list[str], Ints, Floats] | None = None
        self._summed: tuple[Floats, Floats] | None = None
        self._taken: tuple[Ints, Floats, Floats] | None = None

    @cached_property
    def base(self) -> Predicted:
        return self.at({})

    def at(self, changed: Mapping[str, Any]) -> Predicted:
        equation, refit, rows = self._equation, self._uncertainty.refit, self.rows.with_columns(changed)
        terms, rest = self._without(list(changed))
        live = sorted({term for variable in self._present(changed) for term in self._terms[variable]})
        with np.errstate(all="ignore"):
            columns = refit.columns(rows, [refit.products[term - 1] for term in live])
            added = slice(np.searchsorted(live, len(equation.parameters)), None)
            # What only the interval needs may be missing, or not exist out there. It then stays as it was.
            usable = np.isfinite(columns[added]) & self._known[live[added]]
            if not usable.all():
                before = self._regressors[live[added]] + self._means[live[added], None]
                columns[added] = np.where(usable, columns[added], before)
            linear = rest + self._parameters[live] @ columns
            if equation.encoding.exposure in changed:
                linear += equation.offset(rows) - equation.offset(self.rows)
            return Predicted(
                rows, equation.link.mean(linear), equation.link.slopes(linear), terms, live, columns
            )

    def total(self, predicted: Predicted, weights: Floats) -> Quantity:
        """The weighted sum of the predictions."""
        pulls = weights * predicted.slopes
        if self._summed is None or not np.array_equal(self._summed[0], pulls):
            self._summed = pulls, self._gradients @ pulls
        return Quantity(
            float(predicted.values @ weights),
            self._summed[1] + self.moves(predicted, pulls),
            np.bincount(self._groups, pulls, len(self._uncertainty.group_variances)).astype(np.float64),
            float(self._equation.held_back(predicted.rows) @ pulls),
        )

    def moves(self, predicted: Predicted, weights: Floats) -> Floats:
        """The weighted sum of each term's change."""
        terms, known = predicted.terms, self._taken
        if known is None or known[0] is not terms or not np.array_equal(known[1], weights):
            taken = np.zeros(len(self._parameters))
            taken[terms] = self._regressors[terms] @ weights + self._means[terms] * weights.sum()
            self._taken = known = terms, weights, taken
        moves = -known[2]
        moves[predicted.live] += predicted.columns @ weights
        return moves

    def _without(self, names: list[str]) -> tuple[Ints, Floats]:
        """The terms that hold these columns, and the linear predictor with those terms at their origins."""
        if self._rest is None or self._rest[0] != names:
            held = {term for name in names for v in self._variables[name] for term in self._terms[v]}
            terms = np.array(sorted(held), dtype=np.int64)
            own = (
                self._parameters[terms] @ self._regressors[terms]
                + self._parameters[terms] @ self._means[terms]
            )
            self._rest = names, terms, self._linear - own
        return self._rest[1:]

    def _present(self, changed: Mapping[str, Any]) -> Iterator[int]:
        """The changed columns' variables, less the dummies of levels that no row has."""
        for name, cells in changed.items():
            seen = set()
            if not isinstance(cells, np.ndarray):
                seen = set(cells.categories[np.flatnonzero(np.bincount(cells.codes + 1)[1:])])
            yield from (v for v, level in self._variables[name].items() if level is None or level in seen)
