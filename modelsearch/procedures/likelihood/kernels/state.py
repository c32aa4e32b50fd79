"""What the likelihood kernels read and write."""

from typing import NamedTuple

import numpy as np

from modelsearch.arrays import Flags, Floats, Ints
from modelsearch.method.algebra.lanes import LANES, aligned_zeros, padded
from modelsearch.method.algebra.wide_lanes import WIDEST
from modelsearch.method.compiling import inlined

ROWS_AT_ONCE = 512  # A few weighted columns of this length stay in the nearest cache.
# The rows of `Observations.outcome`, of `Fit.rows` and of `Fit.figures`.
EVENTS, TRIALS, OFFSET, SATURATED = range(4)
LINEAR, WEIGHTS, RESIDUALS, ANCHOR, ANCHOR_WEIGHTS = range(5)
DEVIANCE, PEARSON, DRIFT, ERROR, LAST_DRIFT, LEAST_PIVOT = range(6)


class Observations(NamedTuple):
    """`columns` are the problem's terms row by row, then the intercept. Rows up to `length` have no trials.

    A row's log-likelihood is events * linear - trials * b(linear), prior weights included, where b is
    log(1 + exp) if `logistic` and else exp. With theta fixed, a negative binomial has the logistic form.
    Any deviance below `separating_deviance` proves separation, as does the presence of a `separating` term.
    `critical` has the chi-square's critical values by degrees of freedom.
    """

    rows: int
    cases: int  # Fewer than the rows where imputations are stacked.
    length: int
    columns: Floats
    outcome: Floats
    logistic: bool
    quasi: bool
    null_intercept: float
    null_deviance: float
    rounding: float  # In a deviance.
    least_gain: float  # A step that moves some row far for less than this shows separation.
    separating_deviance: float
    separating: Flags
    effective_rows: int
    critical: Floats


class Fit(NamedTuple):
    """The model `terms[: k + 1]`, whose first is the intercept, on its way to the maximum.

    `matrix` holds minus the inverse information at an anchor, and the coefficients that are best on the
    quadratic approximation there. DRIFT is the furthest that they move any row from the anchor, and ERROR
    bounds their distance from the maximum, in standard errors. Both are 0 once rounding allows no better.
    """

    terms: Ints
    matrix: Floats
    block: Floats
    vectors: Floats
    rows: Floats
    weighted: Floats
    figures: Floats


def new_fit(data: Observations, terms: Ints, largest: int) -> Fit:
    side = padded(largest + 1, WIDEST) + LANES
    terms[0] = len(data.columns) - 1
    return Fit(
        terms=terms,
        matrix=aligned_zeros(side + 2, side),
        block=aligned_zeros(side + 2, side),
        vectors=np.zeros((3, side)),
        rows=aligned_zeros(5, data.length),
        weighted=aligned_zeros(4, ROWS_AT_ONCE),
        figures=np.zeros(6),
    )


@inlined
def deviance(fit: Fit) -> float:
    return float(fit.figures[DEVIANCE])


@inlined
def least_deviance(fit: Fit) -> float:
    """The maximum of the likelihood has no less."""
    return float(fit.figures[DEVIANCE] - fit.figures[ERROR] ** 2)


@inlined
def dispersion(data: Observations, fit: Fit, k: int) -> float:
    return max(float(fit.figures[PEARSON]) / (data.cases - k - 1), 1.0) if data.quasi else 1.0


@inlined
def relative_error(data: Observations, fit: Fit) -> float:
    """In a standard error. No weight changes by more than the factor exp(drift), and so no variance does."""
    drift = float(fit.figures[DRIFT])
    share = drift / 2 + drift * drift
    return 2 * share + float(fit.figures[ERROR]) if data.quasi else share
