"""The settings of the eight steps, and the statuses that they end in."""

from dataclasses import dataclass
from typing import TypeVar

from modelsearch.arrays import Ints

Count = TypeVar("Count", int, Ints)

FEWEST_ROWS = 5
FEWEST_SHUFFLES = 19
TIE = 1e-10
DEPENDENT_NORM = 1e-7
# A Newton step that moves no row's linear predictor by 1 proves that the maximum exists: the residuals that it
# leaves keep their signs and are orthogonal to every column, which by Stiemke's lemma rules separation out.
STILL_MOVING = 0.5

STATUSES = (
    "selected",
    "no_terms_left",
    "too_many_terms",
    "global_test_failed",
    "wald_test_failed",
    "too_few_rows_per_term",
    "sign_disagrees",
    "separated",
)
(
    SELECTED,
    NO_TERMS_LEFT,
    TOO_MANY_TERMS,
    GLOBAL_TEST_FAILED,
    WALD_TEST_FAILED,
    TOO_FEW_ROWS_PER_TERM,
    SIGN_DISAGREES,
    SEPARATED,
) = range(len(STATUSES))
# Only where nothing but the winner is wanted: a parent that cannot give it, and one that such a parent contains.
OUTCLASSED, SKIPPED = len(STATUSES), len(STATUSES) + 1


@dataclass(frozen=True)
class Rules:
    threshold: float = 0.95
    alpha: float = 0.05
    rows_per_term: float = 5.0


def residual_df(rows: int, terms: Count) -> Count:
    """The residual degrees of freedom of a model with an intercept."""
    return rows - terms - 1


def most_terms(rows: int) -> int:
    """The largest k with 2(k + 1) < n, where all eight criteria are defined."""
    return max((rows - 1) // 2 - 1, 0)


def exact_fit_limit(total_squares: float, raw_squares: float) -> float:
    """The SSE at or below which a fit is exact, from the response's centred and raw sums of squares."""
    return max(1e-20 * total_squares, 1e-28 * raw_squares)
