"""Predictors that are the response again, on another scale."""

from collections.abc import Callable, Iterator, Mapping

import numpy as np
import pandas as pd

from modelsearch.arrays import Floats

_SCALES: dict[str, Callable[[Floats], Floats]] = {
    "in other units": lambda y: y,
    "as its logarithm": np.log,
    "as the logarithm of 1 more": np.log1p,
    "as its root": np.sqrt,
    "as its square": np.square,
    "as its exponential": np.exp,
    "as its reciprocal": np.reciprocal,
    "as its logit": lambda y: np.log(y / (1 - y)),
}
_FEWEST_VALUES, _MOST_ROWS = 10, 2_000
# Coarse numbers agree to rounding without being the same, so the share left unexplained must be small too.
_MOST_UNEXPLAINED = 1e-4
_SINGLE_PRECISION = 2e-7


def restating_columns(response: Floats, predictors: Mapping[str, Floats]) -> Iterator[tuple[str, str]]:
    """Each predictor that is, to within rounding, a line in the response on some scale; with that scale."""
    step = max(len(response) // _MOST_ROWS, 1)
    if len(y := response[::step]) < _FEWEST_VALUES:
        return
    with np.errstate(all="ignore"):
        scaled, rounded = (
            np.array([scale(one) for scale in _SCALES.values()]) for one in (y, y + rounding(y))
        )
        everywhere, blurs, ranks = (
            _centred(scaled),
            np.asarray(abs(rounded - scaled), float),
            pd.Series(y).rank().to_numpy(),
        )
        ranks = np.array([ranks, np.isfinite(ranks).sum() + 1 - ranks])
        for name, values in predictors.items():
            known = np.isfinite(values[::step]) & np.isfinite(y)
            at = slice(None) if known.all() else known
            if len(x := values[::step][at]) < _FEWEST_VALUES:
                continue
            scale = _agreeing(x, everywhere if at is not known else _centred(scaled[:, at]), blurs[:, at])
            scale = scale or "as its rank" * bool((np.abs(x - ranks[:, at]) < 1).all(axis=1).any())
            if scale and min(len(pd.unique(x)), len(pd.unique(y[at]))) >= _FEWEST_VALUES:
                yield name, scale


def rounding(values: Floats) -> Floats:
    """How far each may be from its true value, by the decimals that they all have."""
    known = values[np.isfinite(values)]
    slack = _SINGLE_PRECISION * np.abs(known)
    decimals = next((d for d in range(7) if (np.abs(known.round(d) - known) <= slack).all()), np.inf)
    return np.asarray(0.5 * 10.0**-decimals + _SINGLE_PRECISION * np.abs(values))


def _centred(values: Floats) -> Floats:
    return np.asarray(values - values.mean(axis=-1, keepdims=True))


def _agreeing(x: Floats, scaled: Floats, blurs: Floats) -> str:
    """The first scale on which `x` is a line in the response, or none. `scaled` is centred."""
    dx = _centred(x)
    total, products = dx @ dx, scaled @ dx
    slopes = products / np.einsum("ij,ij->i", scaled, scaled)
    for at in np.flatnonzero(total - slopes * products <= _MOST_UNEXPLAINED * total).tolist():
        left = np.sum(np.square(dx - slopes[at] * scaled[at]))
        if left <= _MOST_UNEXPLAINED * total < np.inf and left <= np.sum(
            np.square(rounding(x) + abs(slopes[at]) * blurs[at])
        ):
            return list(_SCALES)[at]
    return ""
