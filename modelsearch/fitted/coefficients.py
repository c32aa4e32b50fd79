"""A model's coefficients, with their tests, intervals and ratios."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from modelsearch.fitted.estimates import Estimates
from modelsearch.inference.uncertainty import Margins, critical_value, two_sided_p
from modelsearch.terms import INTERCEPT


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


def coefficients_of(model: Estimates) -> Iterator[Coefficient]:
    estimates, errors = (values.tolist() for values in model.equation.printed_coefficients())
    names = [INTERCEPT, *model.terms][-len(estimates) :]
    betas = [None] * len(names) if model.equation.intercept is None else [None, *model.standardised]
    uncertainty = model.uncertainty
    margins = Margins(*(part[-len(names) :] for part in uncertainty.of_coefficients()))
    own = (
        model.clusters.dfs[-len(names) :]
        if model.clusters and model.clusters.dfs
        else [model.df] * len(names)
    )
    dfs = (
        [uncertainty.df] * len(names) if uncertainty.dfs is None else uncertainty.dfs[-len(names) :].tolist()
    )
    lows, highs = (
        estimates + margins.ends(np.array([critical_value(df, model.confidence) for df in dfs]))
    ).tolist()
    with np.errstate(all="ignore"):
        criticals = margins.critical_at_0(np.array(estimates))
    for at, (name, estimate, error, beta) in enumerate(zip(names, estimates, errors, betas, strict=True)):
        if name in model.goodness.unbounded:
            yield Coefficient(name, estimate)
        elif not error or own[at] == 0:
            yield Coefficient(name, estimate, standardised=beta)
        else:
            t, adjusted = (
                estimate / error,
                two_sided_p(criticals[at], dfs[at]) if model.adjustment else None,
            )
            p = two_sided_p(t, own[at])
            yield Coefficient(name, estimate, error, t, p, lows[at], highs[at], beta, adjusted)


def ratios_of(coefficients: Iterable[Coefficient]) -> tuple[Ratio, ...]:
    with np.errstate(over="ignore"):
        return tuple(
            Ratio(row.term, *np.exp([row.estimate, row.ci_low, row.ci_high]).tolist())
            for row in coefficients
            if row.ci_low is not None and row.ci_high is not None
        )
