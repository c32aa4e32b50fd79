"""A model's coefficients, with their tests, intervals and ratios."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from modelsearch.model.allowance import two_sided_p
from modelsearch.terms import INTERCEPT

if TYPE_CHECKING:
    from modelsearch.model.fitted import Model


@dataclass(frozen=True)
class Coefficient:
    """In a searched model, the interval and `p_adjusted` allow for the search. An exact fit has no uncertainty."""

    term: str
    estimate: float
    std_error: float | None = None
    t: float | None = None
    p: float | None = None
    ci_low: float | None = None
    ci_high: float | None = None
    standardised: float | None = None
    p_adjusted: float | None = None


class Ratio(NamedTuple):
    term: str
    ratio: float
    ratio_low: float
    ratio_high: float


def coefficients_of(model: "Model") -> Iterator[Coefficient]:
    estimates, errors = (values.tolist() for values in model.equation.printed_coefficients())
    names = [INTERCEPT, *model.terms][-len(estimates) :]
    betas = [None] * len(names) if model.equation.intercept is None else [None, *model.standardised]
    reach, allowance = model.reach(model.confidence), model.allowance
    robust = allowance.std_errors if allowance and allowance.std_errors else errors
    for name, estimate, error, other, beta in zip(names, estimates, errors, robust, betas, strict=True):
        if model.likelihood and name in model.likelihood.unbounded:
            yield Coefficient(name, estimate)
        elif not error:
            yield Coefficient(name, estimate, standardised=beta)
        else:
            t, wider = estimate / error, max(error, other)
            ends = estimate - reach * wider, estimate + reach * wider
            adjusted = allowance.p(estimate / wider) if allowance else None
            yield Coefficient(name, estimate, error, t, two_sided_p(t, model.freedom), *ends, beta, adjusted)


def ratios_of(coefficients: Iterable[Coefficient]) -> tuple[Ratio, ...]:
    with np.errstate(over="ignore"):
        return tuple(
            Ratio(row.term, *np.exp([row.estimate, row.ci_low, row.ci_high]).tolist())
            for row in coefficients
            if row.ci_low is not None and row.ci_high is not None
        )
