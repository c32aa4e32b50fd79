"""exp and log1p on several values at a time, to within a few units of rounding, and the chi-square tail."""

from math import erfc, exp, factorial, log, pi, sqrt
from typing import Any

from llvmlite import ir

from modelsearch.method.algebra.lanes import (
    add_product,
    lanewise,
    subtract_product,
    where_less,
)
from modelsearch.method.algebra.wide_lanes import WIDE_LANES, repeat
from modelsearch.method.compiling import inlined, kernel

# Adding this rounds to a whole number, and leaves a double's biased exponent for it in the lowest bits.
_ROUNDER = 1.5 * 2**52 + 1023
_LOG_TWO, _LOG_TWO_REST = log(2), 2.3190468138462996e-17
_LOG_TWO_HEAD = round(_LOG_TWO * 2**32) / 2**32  # Its whole multiples are exact.
_LOG_TWO_TAIL = _LOG_TWO - _LOG_TWO_HEAD + _LOG_TWO_REST
_EXP_SERIES = tuple(1 / factorial(power) for power in range(12, -1, -1))
_ATANH_SERIES = tuple(2 / power for power in range(19, 0, -2))


def _shift_to_exponent(builder: Any, rounded: Any) -> Any:
    words = ir.VectorType(ir.IntType(64), WIDE_LANES)
    return builder.bitcast(
        builder.shl(builder.bitcast(rounded, words), words([52] * WIDE_LANES)), rounded.type
    )


def _horner(series: tuple[float, ...]) -> Any:
    def emit(builder: Any, x: Any) -> Any:
        value = x.type([series[0]] * WIDE_LANES)
        for coefficient in series[1:]:
            product = builder.fmul(value, x, flags=("contract",))
            value = builder.fadd(product, x.type([coefficient] * WIDE_LANES), flags=("contract",))
        return value

    return lanewise(emit)


_power_of_two, _small_exp = lanewise(_shift_to_exponent), _horner(_EXP_SERIES)
_small_atanh = _horner(_ATANH_SERIES)


@inlined
def exponential(x: Any) -> Any:
    """For x within 700 of 0."""
    rounded = add_product(repeat(_ROUNDER), x, repeat(1 / _LOG_TWO))
    twos = rounded - repeat(_ROUNDER)
    rest = subtract_product(subtract_product(x, twos, repeat(_LOG_TWO_HEAD)), twos, repeat(_LOG_TWO_TAIL))
    return _small_exp(rest) * _power_of_two(rounded)


@inlined
def log_one_plus(x: Any) -> Any:
    """For x from 0 to 1. Above 0.414 it is log 2 + log((1 + x) / 2), whose series is as short."""
    halved = where_less(x, repeat(0.414), repeat(0.0), repeat(1.0))
    ratio = (x - halved) / (x + halved + repeat(2.0))
    return add_product(halved * repeat(_LOG_TWO), ratio, _small_atanh(ratio * ratio))


@kernel
def log_chi_square_tail(statistic: float, df: int) -> float:
    """From the finite sums for whole degrees of freedom (Abramowitz and Stegun 26.4.4 and 26.4.5)."""
    half = min(statistic / 2, 700.0)
    tail = erfc(sqrt(half)) if df & 1 else 0.0
    part = exp(-half) * (2 * sqrt(half / pi) if df & 1 else 1.0)
    for freedom in range(2 + (df & 1), df + 1, 2):
        tail += part
        part *= 2 * half / freedom
    return min(log(tail), 0.0)
