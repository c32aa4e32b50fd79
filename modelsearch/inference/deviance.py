"""Analysis of deviance by term."""

from dataclasses import dataclass, replace

from scipy import special

from modelsearch.fitting.irls import fit_likelihood
from modelsearch.fitting.likelihood import likelihood_of
from modelsearch.fitting.residuals import Residuals
from modelsearch.inference.anova import term_positions


@dataclass(frozen=True)
class DevianceTest:
    """The likelihood-ratio test of what a term, or a whole category, adds to the terms that do not contain it."""

    term: str
    df: int
    deviance: float
    chi_squared: float
    p: float


def deviance_by_term(residuals: Residuals) -> tuple[DevianceTest, ...]:
    """At the whole model's theta and dispersion, as in R's car::Anova."""
    fit, equation = likelihood_of(residuals.solution), residuals.solution.equation
    columns, first = equation.regressors(residuals.rows), int(equation.intercept is None)
    outcome = replace(fit.outcome, firth=False)  # Deviances are finite even where estimates are not.
    deviances = {} if fit.outcome.firth else {frozenset[int](): fit.deviance}

    def without(positions: frozenset[int]) -> float:
        if positions not in deviances:
            kept = [at for at in range(first, len(columns)) if at - 1 not in positions]
            start = None if fit.separated else fit.linear
            deviances[positions] = (
                fit_likelihood(columns[kept], outcome, start, fit_theta=False).deviance
                if kept
                else residuals.solution.null_deviance
            )
        return deviances[positions]

    tests = []
    for term, own, containing in term_positions(equation):
        gain = max(without(frozenset([*own, *containing])) - without(frozenset(containing)), 0.0)
        statistic = gain / fit.dispersion
        tests.append(
            DevianceTest(term, len(own), gain, statistic, float(special.chdtrc(len(own), statistic)))
        )
    return tuple(tests)
