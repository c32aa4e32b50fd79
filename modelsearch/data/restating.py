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
    y = response[::step]
    with np.errstate(all="ignore"):
        scales = {name: (scale(y), abs(scale(y + rounding(y)) - scale(y))) for name, scale in _SCALES.items()}
        ranks = [pd.Series(sign * y).rank().to_numpy() for sign in (1, -1)]
        for name, values in predictors.items():
            x = values[::step]
            known = np.isfinite(x) & np.isfinite(y)
            if min(len(pd.unique(x[known])), len(pd.unique(y[known]))) >= _FEWEST_VALUES:
                fitting = (
                    one for one, (z, blur) in scales.items() if _agrees(x[known], z[known], blur[known])
                )
                ranked = any((np.abs(x - rank)[known] < 1).all() for rank in ranks)
                if scale := next(fitting, "as its rank" * ranked):
                    yield name, scale


def rounding(values: Floats) -> Floats:
    """How far each may be from its true value, by the decimals that they all have."""
    known = values[np.isfinite(values)]
    decimals = next((d for d in range(7) if np.allclose(known.round(d), known, _SINGLE_PRECISION, 0)), np.inf)
    return np.asarray(0.5 * 10.0**-decimals + _SINGLE_PRECISION * np.abs(values))


def _agrees(x: Floats, z: Floats, blur: Floats) -> bool:
    dx, dz = x - x.mean(), z - z.mean()
    slope = dx @ dz / (dz @ dz)
    left = np.sum(np.square(dx - slope * dz))
    return bool(
        left <= _MOST_UNEXPLAINED * (dx @ dx) < np.inf
        and left <= np.sum(np.square(rounding(x) + abs(slope) * blur))
    )
