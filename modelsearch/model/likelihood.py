"""Named terms fitted by maximum likelihood, for a yes/no or count response."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import compress

import numpy as np
from scipy.linalg import lapack

from modelsearch.arrays import Floats
from modelsearch.data.rows import Rows
from modelsearch.design.columns import term_columns
from modelsearch.design.encoding import Product
from modelsearch.design.learning import Design
from modelsearch.glm.distributions import Distribution, NegativeBinomial
from modelsearch.glm.irls import LikelihoodFit, fit_likelihood, separating_columns
from modelsearch.model.equation import Equation
from modelsearch.model.solution import Solution
from modelsearch.names import listed
from modelsearch.terms import INTERCEPT

# A deviance of 0 would mark an exact fit, which has no uncertainty. Counts always have some.
_LEAST_DEVIANCE = 1e-100


@dataclass(frozen=True)
class Likelihood:
    """`dispersion` multiplies the covariance. `compared_deviance` is at the theta that all compared models share.

    The `separating` terms foretell `separated_rows` without error, so the `unbounded` coefficients have no estimate.
    """

    log_likelihood: float
    pearson: float
    dispersion: float
    compared_deviance: float
    separating: tuple[str, ...] = ()
    separated_rows: int = 0
    unbounded: tuple[str, ...] = ()

    @classmethod
    def of(cls, solution: Solution, rows: Rows, shared: Distribution | None = None) -> "Likelihood | None":
        fit, equation = solution.likelihood, solution.equation
        if fit is None:
            return None
        first, compared = int(equation.intercept is None), solution.sse
        if isinstance(shared, NegativeBinomial) and shared != fit.distribution:
            outcome = replace(fit.outcome, distribution=shared)
            compared = fit_likelihood(equation.regressors(rows)[first:], outcome, fit_theta=False).deviance
        plain = cls(fit.log_likelihood, fit.pearson, fit.dispersion, compared)
        if not fit.separated:
            return plain
        columns = equation.regressors(rows)
        names = [INTERCEPT, *(str(equation.encoding.term(product)) for product in equation.products)]
        places = separating_columns(columns[first:], fit, 1 - first)
        # Each row's part in each coefficient's variance. An unbounded one has it all from the separated rows.
        root = solution.inverse_root
        parts = (equation.printed_contrasts().T @ root @ (root.T @ columns)) ** 2 * fit.working_weights
        unbounded = 2 * parts[:, fit.separated_rows].sum(axis=1) > parts.sum(axis=1)
        return replace(
            plain,
            separating=tuple(names[place + first] for place in places),
            separated_rows=int(fit.separated_rows.sum()),
            unbounded=tuple(compress(names, unbounded)),
        )

    def warning(self, target: str, rows: int) -> str | None:
        if not self.separated_rows:
            return None
        where = f"all {rows:,}" if self.separated_rows == rows else f"{self.separated_rows:,} of the {rows:,}"
        several = len(self.separating) > 1
        subject = (
            f"{listed(self.separating) or 'the intercept'} {'together foretell' if several else 'foretells'}"
        )
        return (
            f"Separation: {subject} "
            f"{target} without error in {where} rows, so there is no finite estimate for {listed(self.unbounded)}. "
            f"Leave {'one of them' if several else 'it'} out, merge a rare level with another, or add rows. "
            "A predictor may also be derived from the response."
        )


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
