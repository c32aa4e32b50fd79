"""Named terms fitted by maximum likelihood, for a yes/no or count response."""

from dataclasses import dataclass, replace
from itertools import compress

import numpy as np
from scipy.linalg import lapack

from modelsearch.arrays import Floats
from modelsearch.data.rows import Rows
from modelsearch.design.learning import Design
from modelsearch.families.distributions import Distribution
from modelsearch.fitting.irls import LikelihoodFit, fit_likelihood, separating_columns
from modelsearch.fitting.solution import Factored, Goodness, Solution
from modelsearch.terms import INTERCEPT

# A deviance of 0 would mark an exact fit, which has no uncertainty. Counts always have some.
_LEAST_DEVIANCE = 1e-100


@dataclass(frozen=True)
class LikelihoodSolution(Solution):
    fit: LikelihoodFit

    @property
    def dispersion(self) -> float:
        return self.fit.dispersion

    @property
    def separated(self) -> bool:
        return self.fit.separated

    def working(self, design: Design, linear: Floats) -> tuple[Floats, Floats | None, Floats]:
        return self.fit.fitted, self.fit.working_weights, self.fit.working_residuals

    def goodness(self, rows: Rows, shared: Distribution | None = None) -> Goodness:
        fit, equation = self.fit, self.equation
        first, compared = int(equation.intercept is None), self.deviance
        if shared and shared != fit.distribution:
            outcome = replace(fit.outcome, distribution=shared)
            compared = fit_likelihood(equation.regressors(rows)[first:], outcome, fit_theta=False).deviance
        figures = fit.dispersion, fit.pearson, -2 * fit.log_likelihood, compared
        plain = Goodness(self.deviance, self.null_deviance, self.df_residual, *figures)
        plain = replace(plain, estimator="firth" * fit.outcome.firth)
        if not fit.separated:
            return plain
        columns = equation.regressors(rows)
        names = [INTERCEPT, *(str(equation.encoding.term(product)) for product in equation.products)]
        places = separating_columns(columns[first:], fit, 1 - first)
        # Each row's part in each coefficient's variance. An unbounded one has it all from the separated rows.
        root = self.inverse_root
        parts = (equation.printed_contrasts().T @ root @ (root.T @ columns)) ** 2 * fit.working_weights
        unbounded = 2 * parts[:, fit.separated_rows].sum(axis=1) > parts.sum(axis=1)
        return replace(
            plain,
            separating=tuple(names[place + first] for place in places),
            separated_rows=int(fit.separated_rows.sum()),
            unbounded=tuple(compress(names, unbounded)),
        )


def solve_likelihood(terms: Factored, *, polish: bool) -> Solution:
    """It always ends at full accuracy."""
    columns = terms.regressors()
    fit = fit_likelihood(columns[int(not terms.intercept) :], terms.design.outcome)
    whitening = lapack.dtrtri(fit.factor)[0]
    equation, inverse_root = terms.equation(fit.coefficients, whitening * np.sqrt(fit.dispersion), whitening)
    equation = replace(equation, encoding=replace(equation.encoding, distribution=fit.distribution))
    deviance, null = (
        max(fit.deviance, _LEAST_DEVIANCE),
        max(_null_deviance(fit, terms.intercept), _LEAST_DEVIANCE),
    )
    standardised = np.array(equation.parameters[1:]) * columns[1:].std(axis=1, ddof=1)
    return LikelihoodSolution(
        equation, deviance, null, inverse_root, tuple(standardised.tolist()), fit.df_residual, fit
    )


def _null_deviance(fit: LikelihoodFit, intercept: bool) -> float:
    """At the fit's own theta, as in R."""
    outcome, ones = replace(fit.outcome, firth=False), np.ones((1, len(fit.linear)))
    if not intercept:
        return outcome.deviance(0 * ones[0] if outcome.offset is None else outcome.offset)
    return (
        fit.deviance
        if len(fit.coefficients) == 1
        else fit_likelihood(ones, outcome, fit_theta=False).deviance
    )


def likelihood_of(solution: Solution) -> LikelihoodFit:
    """For what only an iterative distribution asks for."""
    assert isinstance(solution, LikelihoodSolution)
    return solution.fit
