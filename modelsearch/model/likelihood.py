"""Named terms fitted by maximum likelihood, for a yes/no or count response."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.linalg import lapack

from modelsearch.arrays import Floats
from modelsearch.data.rows import Rows
from modelsearch.design.columns import term_columns
from modelsearch.design.encoding import Product
from modelsearch.design.learning import Design
from modelsearch.glm.irls import LikelihoodFit, fit_likelihood, separating_columns
from modelsearch.model.equation import Equation
from modelsearch.model.solution import Solution

# A deviance of 0 would mark an exact fit, which has no uncertainty. Counts always have some.
_LEAST_DEVIANCE = 1e-100


@dataclass(frozen=True)
class Likelihood:
    """`dispersion` multiplies the covariance. The `separating` terms foretell `separated_rows` without error."""

    log_likelihood: float
    pearson: float
    dispersion: float
    separating: tuple[str, ...] = ()
    separated_rows: int = 0

    @classmethod
    def of(cls, solution: Solution, rows: Rows) -> "Likelihood | None":
        fit, equation = solution.likelihood, solution.equation
        if fit is None:
            return None
        plain = cls(fit.log_likelihood, fit.pearson, fit.dispersion)
        if not fit.separated:
            return plain
        kept = int(equation.intercept is not None)
        places = separating_columns(equation.regressors(rows)[1 - kept :], fit, kept)
        terms = tuple(str(equation.encoding.term(equation.products[place - kept])) for place in places)
        return replace(plain, separating=terms, separated_rows=int(fit.separated_rows.sum()))


def solve_likelihood(
    design: Design, products: Sequence[Product], means: Floats, origins: Floats, intercept: bool
) -> Solution:
    """For independent terms, whose columns are taken about `means`."""
    columns, first = np.ones((len(products) + 1, len(design.response))), int(not intercept)
    term_columns(products, design.deviations, design.encoding.origins, out=columns[1:])
    columns[1:] -= means[:, None]
    fit = fit_likelihood(columns[first:], design.outcome)
    parameters, inverse_root = np.zeros(len(columns)), np.zeros((len(columns), len(columns)))
    parameters[first:], inverse_root[first:, first:] = fit.coefficients, lapack.dtrtri(fit.factor)[0]
    encoding, renumbered = design.encoding.narrowed(products)
    equation = Equation(
        replace(encoding, distribution=fit.distribution),
        renumbered,
        float(parameters[0] - parameters[1:] @ (means + origins)) if intercept else None,
        tuple(parameters.tolist()),
        tuple(means.tolist()),
        tuple(map(tuple, (inverse_root * np.sqrt(fit.dispersion)).tolist())),
    )
    deviance, null = max(fit.deviance, _LEAST_DEVIANCE), max(_null_deviance(fit, intercept), _LEAST_DEVIANCE)
    standardised = parameters[1:] * columns[1:].std(axis=1, ddof=1)
    return Solution(
        equation, deviance, null, inverse_root, tuple(standardised.tolist()), fit.df_residual, fit
    )


def _null_deviance(fit: LikelihoodFit, intercept: bool) -> float:
    """At the fit's own theta, as in R."""
    outcome, ones = fit.outcome, np.ones((1, len(fit.linear)))
    if not intercept:
        return outcome.deviance(0 * ones[0] if outcome.offset is None else outcome.offset)
    return (
        fit.deviance
        if len(fit.coefficients) == 1
        else fit_likelihood(ones, outcome, fit_theta=False).deviance
    )
