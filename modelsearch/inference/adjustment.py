"""What the intervals of a searched model allow for, beyond the errors of its own coefficients."""

from dataclasses import dataclass

from modelsearch.inference.held_out import HeldOutErrors
from modelsearch.model.equation import Equation

Numbers = tuple[float, ...]


@dataclass(frozen=True)
class Rival:
    """A shape that the model may have missed. Its fit moves the parameters by `score` times `direction`.

    `direction` is the move for one standard error, and `weight` is the rival's Akaike weight against the model.
    """

    direction: Numbers
    score: float
    weight: float


@dataclass(frozen=True)
class LeftOut:
    """The test of a predictor beside the model's terms, and the model's column for which it can stand in."""

    column: str
    p: float | None
    refitted: bool
    stands_in_for: str | None


@dataclass(frozen=True)
class RateError:
    """The refit's standard error for a rate of carry-over, and how far its own rate lies from the model's."""

    column: str
    std_error: float
    shift: float


@dataclass(frozen=True, repr=False)
class Adjustment:
    """`refit` has the model's terms, then the omitted predictors straight, then the `variants`, then the `rivals`.

    Its covariance is robust, on `df` degrees of freedom. `shift` leads from the model's parameters to those
    of the refit, and each of `departures` towards the fit without a doubtful term. `projections` give each added
    term's regression on the earlier ones, which stands in where a row lacks it. `averaged` are the equations behind
    --average; by default `refit`, whose own parameters are the average over the neighbouring models.
    """

    refit: Equation
    df: int
    shift: Numbers = ()
    departures: tuple[Numbers, ...] = ()
    projections: tuple[Numbers, ...] = ()
    variants: tuple[int, ...] = ()  # The number of the term that each repeats at the next rate of carry-over.
    rivals: tuple[Rival, ...] = ()
    left_out: tuple[LeftOut, ...] = ()
    rates: tuple[RateError, ...] = ()
    errors: HeldOutErrors | None = None
    averaged: tuple[Equation, ...] = ()
    searched: bool = True  # A named model allows only for the rates of carry-over that were fitted.
