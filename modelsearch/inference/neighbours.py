"""The terms that a model lacks, but that its intervals allow for."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations
from typing import Any

import numpy as np

from modelsearch.design.encoding import Encoding, Product
from modelsearch.design.predictors import Categorical, Numeric, Predictor
from modelsearch.design.shapes import Bend, Indicator, Plain, Shape, Transformed
from modelsearch.model.equation import Equation
from modelsearch.study.study import Study

_MOST_CURVED, _MOST_PAIRED = 16, 10
_USUAL_RATE = 0.5


class Neighbours:
    """Each method adds predictors to `encoding`, after the model's own, and gives products of them."""

    def __init__(self, study: Study, equation: Equation) -> None:
        self._study, self._equation = study, equation
        self._predictors = list(equation.encoding.predictors)
        self._count = len(equation.encoding.variables)
        self.refitted = list(self._predictors)  # Those that may get a rival shape.

    @property
    def encoding(self) -> Encoding:
        return replace(self._equation.encoding, predictors=tuple(self._predictors))

    def straight(self, predictor: Predictor) -> list[Product]:
        return [(variable,) for variable in self._added(predictor)]

    def at_next_rate(self, column: str) -> tuple[float, dict[int, Product]]:
        """The step to this adstock's next rate, and by number each term that holds it, at that rate."""
        encoding, feature = self._equation.encoding, self._study.inputs.derived(column)
        assert feature is not None
        others = (one for one in self._study.timed if one.source == feature.source and one.kind == "adstock")
        # A higher rate leaves no row at 0, which a logarithm could not take.
        nearest = min(
            (one for one in others if abs(one.amount - feature.amount) > 0.01),
            key=lambda one: (one.amount < feature.amount, abs(one.amount - feature.amount)),
        )
        other: dict[str, Any] = {"column": nearest.name}
        moved = {}
        for variable, (position, _) in enumerate(encoding.variables):
            own = encoding.predictors[position]
            if isinstance(own, Numeric) and own.columns == (column,):
                (moved[variable],) = self._added(replace(own, shape=replace(own.shape, **other)))
        return nearest.amount - feature.amount, {
            number: tuple(sorted(moved.get(variable, variable) for variable in product))
            for number, product in enumerate(self._equation.products, 1)
            if moved.keys() & product
        }

    def curves_and_products(self) -> list[Product]:
        """Each leading predictor straight, squared and carried over; and the products of two."""
        firsts = {one.columns: one for one in reversed(self.refitted)}
        curves: list[Product] = []
        factors = []
        for predictor in list(reversed(firsts.values()))[:_MOST_CURVED]:
            if isinstance(predictor, Categorical):
                factors += self._added(predictor) if len(predictor.levels) == 1 else []
                continue
            shape = predictor.shape
            shape = Plain(shape.column) if isinstance(shape, Bend | Indicator) else shape
            factors.append(centred := self._centred(shape))
            others = [(self._centred(one),) for one in self._of_a_spend(shape)]
            curves += [(centred,), *others, *([] if others[1:] else [(centred, centred)])]
        return [*curves, *combinations(factors[:_MOST_PAIRED], 2)]

    def _of_a_spend(self, shape: Shape) -> Sequence[Shape]:
        """Its carry-over, and a root in place of its square: what it contributes depends on its curve near 0."""
        if not isinstance(shape, Plain | Transformed):
            return []
        stocks = [
            one
            for one in self._study.timed
            if one.kind == "adstock" and shape.column in (one.source, one.name)
        ]
        if not stocks or self._study.rows.columns[shape.column].min() < 0:
            return []
        usual, root = (
            min(stocks, key=lambda one: abs(one.amount - _USUAL_RATE)),
            Transformed.of(shape.column, "sqrt"),
        )
        return [replace(shape, column=usual.name), *([] if shape == root else [root])]

    def _centred(self, shape: Shape) -> int:
        values = shape.values(self._study.rows)
        middle = float(values.mean())
        return self._added(Numeric(shape.name, shape, middle, middle, int(np.frexp(np.ptp(values))[1])))[0]

    def _added(self, predictor: Predictor) -> list[int]:
        first = self._count
        self._count += len(predictor.levels) if isinstance(predictor, Categorical) else 1
        self._predictors.append(predictor)
        return list(range(first, self._count))
