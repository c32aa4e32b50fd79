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
    fraction, upper, lower = 1.0, 1.0, 0.0
    for step in range(1, 10_000):
        m = step // 2
        top = -(a + m) * (a + b + m) if step & 1 else m * (b - m)
        part = top * x / ((a + step - 1) * (a + step))
        lower = 1 / (1 + part * lower)
        upper = 1 + part / upper
        fraction *= upper * lower
        if step & 1 and abs(upper * lower - 1) < 1e-15:
            break
    log_tail = log_front - log(a * fraction)
    return log1p(-exp(log_tail)) if mirrored else log_tail
