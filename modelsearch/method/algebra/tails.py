"""The upper tail of the F distribution. Cached kernels cannot call scipy's."""

from math import exp, lgamma, log, log1p

from modelsearch.method.compiling import kernel


@kernel
def log_f_tail(statistic: float, numerator: float, denominator: float) -> float:
    """log P(F > statistic), from the incomplete beta function's continued fraction (DLMF 8.17.22)."""
    ratio = statistic * numerator / denominator
    if not ratio > 0.0:
        return 0.0
    a, b, x = denominator / 2, numerator / 2, 1 / (1 + ratio)
    log_front = lgamma(a + b) - lgamma(a) - lgamma(b) + b * log(ratio) - (a + b) * log1p(ratio)
    mirrored = x > (a + 1) / (a + b + 2)
    if mirrored:
        a, b, x = b, a, ratio / (1 + ratio)
    # Wallis's recurrence, two steps at a time, scaled so that the latest denominator is 1.
    fraction, earlier, earlier_below = 1 - (a + b) * x / (a + 1), 1.0, 1.0
    for m in range(1, 5_000):
        even = m * (b - m) * x / ((a + 2 * m - 1) * (a + 2 * m))
        odd = -(a + m) * (a + b + m) * x / ((a + 2 * m) * (a + 2 * m + 1))
        above, below = fraction + even * earlier, 1 + even * earlier_below
        scale = 1 / (below + odd)
        fraction, earlier, earlier_below = (above + odd * fraction) * scale, above * scale, below * scale
        if abs(fraction * earlier_below - earlier) < 1e-15 * abs(earlier):
            break
    log_tail = log_front - log(a * fraction)
    return log1p(-exp(log_tail)) if mirrored else log_tail
