"""Predictions as a few columns change, and how they would differ in another sample."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from modelsearch.arrays import Floats, Ints
from modelsearch.data.rows import Rows
from modelsearch.design.columns import term_columns
from modelsearch.model.equation import Equation


@dataclass(frozen=True)
class Predicted:
    """`values` are `Equation.expected` of the rows. Of the `terms` that were touched, only the `live` are not 0."""

    rows: Rows
    values: Floats
    linear: Floats
    terms: Ints
    live: list[int]
    columns: Floats


class Predictions:
    """An equation on some rows. A change costs only the terms that it touches, however many there are."""

    def __init__(self, equation: Equation, rows: Rows) -> None:
        self.rows, self._equation = rows, equation
        self._parameters, self._means = np.array(equation.parameters), np.array([0.0, *equation.term_means])
        self._regressors, self._linear = equation.regressors(rows), equation.linear(rows)
        self._variables: dict[str, dict[int, str | None]] = defaultdict(dict)
        self._terms: dict[int, list[int]] = defaultdict(list)
        for variable, (position, level) in enumerate(equation.encoding.variables):
            for name in equation.encoding.predictors[position].columns:
                self._variables[name][variable] = level
        for term, product in enumerate(equation.products, 1):
            for variable in product:
                self._terms[variable].append(term)
        self._rest: tuple[list[str], Ints, Floats] | None = None
        self._summed: tuple[Floats, Floats] | None = None

    @cached_property
    def base(self) -> Predicted:
        return self.at({})

    def at(self, changed: Mapping[str, Any]) -> Predicted:
        equation, rows = self._equation, Rows({**self.rows.columns, **changed}, self.rows.numbers)
        terms, rest = self._without(list(changed))
        live = sorted({term for variable in self._present(changed) for term in self._terms[variable]})
        with np.errstate(all="ignore"):
            columns = self._columns(live, rows)
            linear = rest + self._parameters[live] @ columns
            if equation.encoding.exposure in changed:
                linear += equation.offset(rows) - equation.offset(self.rows)
            values = equation.mean_response(linear)
        if equation.guard:
            free, own = replace(equation, guard=None), values.copy()
            values = equation.guard.apply(lambda part: own if part is rows else free.expected(part), rows)
        return Predicted(rows, values, linear, terms, live, columns)

    def gradient(self, predicted: Predicted, weights: Floats) -> Floats:
        """Of the weighted sum of the predictions, in the parameters."""
        slopes = response_slopes(self._equation, predicted.linear)
        weights = weights if slopes is None else weights * slopes
        if self._summed is None or self._summed[0] is not weights:
            self._summed = weights, self._regressors @ weights
        gradient = self._summed[1].copy()
        gradient[predicted.terms] = -self._means[predicted.terms] * weights.sum()
        gradient[predicted.live] += predicted.columns @ weights
        return gradient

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
                seen = set(cells.categories[np.flatnonzero(np.bincount(cells.codes))])
            yield from (v for v, level in self._variables[name].items() if level is None or level in seen)

    def _columns(self, terms: list[int], rows: Rows) -> Floats:
        encoding, products = self._equation.encoding, [self._equation.products[term - 1] for term in terms]
        places = {v: place for place, v in enumerate(sorted({v for product in products for v in product}))}
        deviations = np.empty((len(places), len(rows)))
        for variable, place in places.items():
            position, level = encoding.variables[variable]
            predictor = encoding.predictors[position]
            if level is None:
                deviations[place] = replace(encoding, predictors=(predictor,)).deviations(rows)[0]
            else:
                cells = rows.columns[predictor.name]
                deviations[place] = level in cells.categories and cells.codes == cells.categories.get_loc(
                    level
                )
        renumbered = [tuple(places[v] for v in product) for product in products]
        return term_columns(renumbered, deviations, encoding.origins[list(places)])


def response_slopes(equation: Equation, linear: Floats) -> Floats | None:
    """How fast each prediction moves with the linear predictor; None where they are the same thing."""
    step = 1e-6 * (np.abs(linear) + abs(equation.parameters[0])) + 1e-300
    with np.errstate(all="ignore"):
        if (above := equation.mean_response(raised := linear + step)) is raised:
            return None
        return np.asarray((above - equation.mean_response(linear - step)) / (2 * step))
