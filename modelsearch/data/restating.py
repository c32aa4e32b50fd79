"""Predictors that are the response again, on another scale."""

from collections.abc import Callable, Iterator, Mapping
from itertools import pairwise
from typing import Any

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
_FEWEST_BANDED = 100  # With fewer rows, real groups too often just fail to overlap.
_AT_A_CUT = 3  # The values on each side of a cut that show how dense the response is there.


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


def banding_columns(response: Floats, predictors: Mapping[str, Any]) -> Iterator[str]:
    """Each predictor whose values are bands of the response, as an age group is of age.

    Real groups that never overlap thin out toward a gap between them. A cut goes through the thick of the values.
    """
    step = max(len(response) // _MOST_ROWS, 1)
    order = np.argsort(response[::step])[: np.isfinite(response[::step]).sum()]
    for name, values in predictors.items():
        if len(pd.unique(values[: 2 * _FEWEST_VALUES])) > _FEWEST_VALUES + 1:  # One may be a gap.
            continue
        codes, levels = pd.factorize(values[::step][order])
        y, codes = response[::step][order][codes >= 0], codes[codes >= 0]
        cuts = np.flatnonzero(np.diff(codes)) + 1
        if not 0 < len(cuts) == len(levels) - 1 < _FEWEST_VALUES or (y[cuts] == y[cuts - 1]).any():
            continue
        if len(y) >= _FEWEST_BANDED and any(
            _is_cut(low, high) for low, high in pairwise(map(np.unique, np.split(y, cuts)))
        ):
            yield name


def _is_cut(low: Floats, high: Floats) -> bool:
    """Whether neither side sees a gap, and values lie as close across the border as is usual within a band."""
    sides = low[-_FEWEST_VALUES:], high[:_FEWEST_VALUES]
    if min(map(len, sides)) < _AT_A_CUT or high[0] - low[-1] > min(map(np.ptp, sides)):
        return False
    across, steps = high[_AT_A_CUT - 1] - low[-_AT_A_CUT], 2 * _AT_A_CUT - 1
    spans = (band[steps:] - band[:-steps] for band in (low, high) if len(band) >= _FEWEST_VALUES)
    return any(across <= np.median(within) * (1 + 1e-9) for within in spans)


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
