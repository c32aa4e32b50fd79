"""A model's adjustment, from one refit with the omitted predictors added."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy import special

from modelsearch.arrays import Floats
from modelsearch.data.rows import row_blocks
from modelsearch.design.columns import term_columns, term_origins
from modelsearch.design.encoding import Product
from modelsearch.design.predictors import Categorical, Numeric, Predictor
from modelsearch.design.shapes import Plain
from modelsearch.expressions import WAVES
from modelsearch.fitting.residuals import Residuals
from modelsearch.inference.adjustment import Adjustment, LeftOut, Numbers, RateError, Rival
from modelsearch.inference.akaike import Choices, doubts, weight_with
from modelsearch.inference.extension import DEPENDENT, Added, ExtendedFit, Extension, padded
from modelsearch.inference.neighbours import Neighbours
from modelsearch.inference.omitted import Omitted, omitted_predictors
from modelsearch.inference.stand_ins import StandIns
from modelsearch.model.equation import Equation
from modelsearch.model.extrapolation import guard_for
from modelsearch.study.dependence import Dependence
from modelsearch.study.study import Study

_MOST_ADDED = 100
_CELLS_AT_ONCE = 8_000_000
_LEAST_WEIGHT = 0.02


class _Term(NamedTuple):
    """`centres` are the absorbed groups' distances from `mean`, and `projection` is as in `Adjustment`."""

    product: Product
    mean: float
    centres: Floats
    projection: Floats


def adjustment_for(study: Study, residuals: Residuals, choices: Choices | None) -> Adjustment:
    """A named model has no `choices`, and is refitted only for its rates of carry-over."""
    refit = _Refit(study, residuals)
    omitted = omitted_predictors(residuals, study) if choices else ()
    offered = {one.name: one for one in study.design.encoding.predictors}
    predictors = {one: added for one in omitted if (added := refit.add_predictor(offered[one.predictor]))}
    for feature in _calendar(study, residuals.solution.equation) if choices else ():
        refit.add_predictor(Numeric.learn(Plain(feature), study.rows, False))
    features = study.inputs.narrowed(residuals.solution.equation.encoding).features
    rates = {
        one.source: refit.add_rate(one.name) for one in features if one.is_estimated(searched=bool(choices))
    }
    dependence = study.dependence
    if study.options.errors == "newey-west" and not dependence.panel:
        dependence = Dependence(serial=True)
    elif not choices:  # A named model has the errors that were asked for.
        dependence = replace(dependence, serial=False)
    fit = ExtendedFit(refit.extension, dependence)
    doubted, additions, rivals = list[Floats](), [], list[Rival]()
    if choices:
        doubted = doubts(residuals.solution, choices, fit.covariance[: fit.own, : fit.own])
        for directions in map(fit.beside_the_model, predictors.values()):
            weight = weight_with(fit.statistic(directions), directions.shape[1], choices.predictors)
            additions.append(weight * fit.gains @ directions @ directions.T @ fit.moves)
        rivals = refit.add_rivals(fit, refit.neighbours.curves_and_products())
    size, stand_ins = refit.size, StandIns(fit, residuals.solution.equation)
    return Adjustment(
        refit.equation(fit, sum((padded(move, size) for move in (*doubted, *additions)), np.zeros(size))),
        fit.df,
        _numbers(padded(fit.gains @ fit.moves, size)),
        tuple(_numbers(padded(move, size)) for move in doubted),
        tuple(_numbers(term.projection) for term in refit.terms),
        tuple(refit.variants),
        tuple(replace(one, direction=_numbers(padded(np.array(one.direction), size))) for one in rivals),
        tuple(
            refit.left_out(fit, stand_ins, one, predictors.get(one), rivals)
            for one in omitted
            if one.p is not None
        ),
        tuple(
            RateError(source, float(np.linalg.norm(along @ fit.root)), float(along @ fit.gains))
            for source, rate in rates.items()
            if rate is not None and (along := fit.moves[:, : len(rate)] @ rate).any()
        ),
        searched=bool(choices),
    )


def _calendar(study: Study, equation: Equation) -> list[str]:
    """The trend and the year's first wave, where the model has neither: a predictor may stand in for them."""
    used = [study.inputs.derived(name) for name in equation.encoding.columns]
    if all(one and not one.needs_history for one in used):
        return []
    yearly = any(
        one and (one.kind in WAVES or (one.kind == "season" and one.amount in (4, 12))) for one in used
    )
    wanted = (
        one
        for one in study.timed
        if one.kind == "trend" or (one.kind in WAVES and one.amount == 1 and not yearly)
    )
    return [one.name for one in wanted if one not in used]


class _Refit:
    """The terms that are added to a model, in the order that `Adjustment` gives."""

    def __init__(self, study: Study, residuals: Residuals) -> None:
        self._study, self._residuals, self._own = study, residuals, residuals.solution.equation
        self.neighbours, self.extension = Neighbours(study, self._own), Extension(residuals)
        rows = self._own.encoding.distribution.effective_rows(
            residuals.observed[residuals.rows.in_completion(0)]
        )
        self._room = min(min(residuals.df_residual, rows - len(self._own.parameters)) // 2, _MOST_ADDED)
        self.terms: list[_Term] = []
        self.variants: list[int] = []

    @property
    def size(self) -> int:
        return len(self._own.parameters) + len(self.terms)

    def add_predictor(self, predictor: Predictor) -> Added | None:
        """None if the terms so far determine any of it, or under half of the degrees of freedom would be left."""
        width = len(predictor.levels) if isinstance(predictor, Categorical) else 1
        if len(self.terms) + width > self._room:
            return None
        columns, terms = self._columns(self.neighbours.straight(predictor))
        if added := self.extension.add(columns, np.eye(self.size + width)[self.size :]):
            self.terms += terms
            self.neighbours.refitted += [predictor] * (predictor in self._study.design.encoding.predictors)
        return added

    def add_rate(self, column: str) -> Floats | None:
        """The fit's derivative in the rate, as in nonlinear least squares. It gives the rate in the parameters."""
        step, moved = self.neighbours.at_next_rate(column)
        slopes, own = np.array(self._own.parameters)[list(moved)] / step, self._own.products
        columns, terms = self._columns(list(moved.values()))
        derivative = slopes @ (columns - self._columns([own[number - 1] for number in moved])[0])
        parameters = np.append(np.zeros(self.size), slopes)
        parameters[list(moved)] = -slopes
        room = self._residuals.df_residual > len(self.terms) + 1
        if not (room and self.extension.add(derivative[None], parameters[None])):
            return None
        rate = np.append(np.zeros(self.size), slopes / (slopes @ slopes))
        self.terms += terms
        self.variants += moved
        return rate

    def add_rivals(self, fit: ExtendedFit, products: Sequence[Product]) -> list[Rival]:
        """Each is fitted by itself. A product needs some weight to be kept. A return on spend needs every curve."""
        found, rivals = list(self._tried(fit, products)), []
        for term, error, score in found:
            weight = weight_with(score**2, 1, len(found))
            if weight > _LEAST_WEIGHT or len(set(term.product)) == 1:
                direction = np.append(padded(-term.projection, self.size), 1.0) * error
                rivals.append(Rival(_numbers(direction), score, weight))
                self.terms.append(term)
        return rivals

    def left_out(
        self,
        fit: ExtendedFit,
        stand_ins: StandIns,
        omitted: Omitted,
        added: Added | None,
        rivals: Sequence[Rival],
    ) -> LeftOut:
        """Its p is the lowest: beside the model, beside all the others, or in a rival that outweighs the model."""
        classical = fit.independent and self._residuals.rows.draws is None and not self._own.encoding.sampled
        if added is None:
            return LeftOut(omitted.predictor, omitted.p if classical else None, False, None)
        tests = [fit.p(fit.beside_the_model(added)), fit.p(fit.beside_the_rest(added.parameters))]
        tests += [omitted.p] if classical and omitted.p is not None else []
        encoding = self.neighbours.encoding
        for term, rival in zip(self.terms[::-1], rivals[::-1], strict=False):
            if rival.weight > 0.5 and omitted.predictor in encoding.columns_in(term.product):
                tests.append(float(special.fdtrc(1, fit.df, rival.score**2)))
        column, p = stand_ins.stood_in_for(added), min(tests)
        # The report's classical test takes imputed values as known. Where it disagrees, neither answer is claimed.
        imputed = self._residuals.rows.draws is not None
        disputed = imputed and omitted.p is not None and omitted.p <= self._study.options.alpha < p
        return LeftOut(
            omitted.predictor, None if disputed else p, True, column and self._study.inputs.source(column)
        )

    def equation(self, fit: ExtendedFit, move: Floats) -> Equation:
        """With the model's parameters after this move."""
        own, intercepts = self._own, self._own.intercepts
        encoding, products = self.neighbours.encoding.narrowed(
            [*own.products, *(one.product for one in self.terms)]
        )
        if intercepts:
            added = tuple(_numbers(term.centres) for term in self.terms)
            intercepts = replace(intercepts, centres=intercepts.centres + added)
            values = intercepts.offsets.values - move[1:] @ intercepts.centres_at(
                np.arange(len(intercepts.variances))
            )
            intercepts = replace(intercepts, offsets=replace(intercepts.offsets, values=_numbers(values)))
        fitted = products[len(own.products) : fit.moves.shape[1] - 1]
        return replace(
            own,
            encoding=encoding,
            products=products,
            parameters=_numbers(padded(np.array(own.parameters), self.size) + move),
            term_means=(*own.term_means, *(term.mean for term in self.terms)),
            covariance_root=tuple(map(_numbers, padded(fit.root.T @ fit.moves, self.size).T)),
            guard=own.guard + (guard_for(encoding, fitted, self._study.rows) if own.guard else ()),
            intercepts=intercepts,
        )

    def _tried(self, fit: ExtendedFit, products: Sequence[Product]) -> Iterator[tuple[_Term, float, float]]:
        """Each term that adds something to the refit, with its standard error and its t."""
        step = max(_CELLS_AT_ONCE // len(fit.errors), 1)
        for start in range(0, len(products) if fit.df_residual > 2 else 0, step):
            yield from self._tried_together(fit, products[start : start + step])

    def _tried_together(
        self, fit: ExtendedFit, products: Sequence[Product]
    ) -> Iterator[tuple[_Term, float, float]]:
        columns, means, centres = self._centred(products)
        sizes, overlaps = np.einsum("ij,ij->i", columns, columns), columns @ fit.basis.T
        for part in row_blocks(len(fit.errors)):
            columns[:, part] -= overlaps @ fit.basis[:, part]
        squares, sums = np.einsum("ij,ij->i", columns, columns), columns @ fit.residuals
        variances = fit.covariance_of(columns, fit.errors).diagonal()
        errors = np.sqrt(np.maximum(variances, squares * fit.least_variance))
        for at in np.flatnonzero(squares > DEPENDENT * sizes).tolist():
            term = _Term(products[at], float(means[at]), centres[at], overlaps[at] @ fit.moves)
            yield term, float(errors[at] / squares[at]), float(sums[at] / errors[at])

    def _columns(self, products: Sequence[Product]) -> tuple[Floats, list[_Term]]:
        (columns, means, centres), basis = self._centred(products), self._residuals.basis
        projections = columns @ basis.T @ self.extension.moves[: len(basis), : len(self._own.parameters)]
        return columns, list(map(_Term, products, means.tolist(), centres, projections))

    def _centred(self, products: Sequence[Product]) -> tuple[Floats, Floats, Floats]:
        """Centred and weighted as the model's own terms are, with their means and the groups' centres."""
        residuals, (encoding, renumbered) = self._residuals, self.neighbours.encoding.narrowed(products)
        columns = np.empty((len(products), len(residuals.rows)))
        for part in row_blocks(len(residuals.rows)):
            deviations = encoding.deviations(residuals.rows.take(part))
            term_columns(renumbered, deviations, encoding.origins, out=columns[:, part])
        means = np.average(columns, axis=1, weights=self._study.design.weights)
        means = -term_origins(renumbered, encoding.origins) if self._own.intercept is None else means
        columns -= means[:, None]
        centres = np.zeros((len(products), 0))
        if groups := residuals.absorbed:
            centres = groups.means(columns)
            columns -= centres[:, groups.codes]
        columns *= residuals.root_weights
        return columns, means, centres


def _numbers(values: Floats) -> Numbers:
    return tuple(values.tolist())
