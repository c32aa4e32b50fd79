"""What the intervals of a searched model allow for."""

from dataclasses import dataclass
from math import expm1, log, log1p

from scipy import special

from modelsearch.errors import ModelSearchError
from modelsearch.model.held_out import HeldOutErrors
from modelsearch.model.reruns import Reruns


@dataclass(frozen=True, repr=False)
class Allowance:
    """Each coefficient is treated as the most extreme of `comparisons` independent ones (Šidák's rule).

    `std_errors`, where known, are the printed coefficients' under uneven spread and dependent rows, on
    `freedom` degrees of freedom. `reruns` give the intervals of predictions and effects, and `errors` those of
    new observations. Without them, these are the classical ones with the coefficients' wider multiplier.
    """

    comparisons: float
    freedom: int
    std_errors: tuple[float, ...] = ()
    reruns: Reruns | None = None
    errors: HeldOutErrors | None = None
    searched: bool = True  # A named model allows only for the rates of carry-over that were fitted.

    def p(self, t: float) -> float:
        single = two_sided_p(t, self.freedom)
        return -expm1(self.comparisons * log1p(-single)) if single < 1 else 1.0


def two_sided_p(t: float, freedom: int | None) -> float:
    """Without `freedom`, t is z."""
    return 2 * float(special.ndtr(-abs(t)) if freedom is None else special.stdtr(freedom, -abs(t)))


def critical_t(freedom: int | None, level: float, comparisons: float = 1.0) -> float:
    if not 0 < level < 1:
        raise ModelSearchError(f"--level is a share between 0 and 1, such as 0.95, not {level}.")
    tail = 1 - level if comparisons == 1 else -expm1(log(level) / comparisons)
    return -float(special.ndtri(tail / 2) if freedom is None else special.stdtrit(freedom, tail / 2))


def comparisons_for(multiplier: float, freedom: int, level: float) -> float:
    """The number of comparisons at which `critical_t` is this multiplier; at least 1."""
    single = max(2 * float(special.stdtr(freedom, -multiplier)), 1e-12)
    return max(log(level) / log1p(-min(single, 0.5)), 1.0)
