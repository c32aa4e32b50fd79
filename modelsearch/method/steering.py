"""What users bring to the search, turned into the arrays that the kernels read."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from modelsearch.arrays import Floats
from modelsearch.design.columns import mean_slopes
from modelsearch.design.encoding import Encoding, Product
from modelsearch.design.learning import Design
from modelsearch.design.predictors import Numeric
from modelsearch.design.products import resolve_terms, variables_of
from modelsearch.errors import ModelSearchError
from modelsearch.method.pool import Pool
from modelsearch.method.rules import TIE
from modelsearch.method.state import Constraints, in_step_order
from modelsearch.terms import Factor, Term


@dataclass(frozen=True)
class Steering:
    """`signs` pairs a predictor, or one level of it, with +1 or -1. `lags` pairs one with each of its lags."""

    keep: tuple[Term, ...] = ()
    hierarchy: bool = False
    whole_factors: bool = True
    signs: tuple[tuple[Factor, int], ...] = ()
    vif: float | None = None
    lags: tuple[tuple[str, str], ...] = ()


def forced_products(steering: Steering, encoding: Encoding) -> tuple[Product, ...]:
    """The kept terms, with those that the other options tie to them.

    Names were checked against all rows, so one that fails here is just absent from a resample.
    """
    forced: set[Product] = set()
    for term in steering.keep:
        if steering.whole_factors:
            term = term.without_levels()
        try:
            forced.update(resolve_terms([term], encoding))
        except ModelSearchError:
            continue
    if steering.hierarchy:
        forced.update(*map(_divisors, list(forced)))
    return tuple(sorted(forced))


def build_constraints(steering: Steering, design: Design, pool: Pool, norms: Floats) -> Constraints | None:
    """`norms` are the centred norms of the scaled term columns."""
    if steering == Steering(whole_factors=False) or (
        steering == Steering() and len(set(pool.owners)) == len(pool.owners)
    ):
        return None
    kept = set(forced_products(steering, design.encoding))
    forced = np.array([product in kept for product in pool.products], np.bool_)
    keys = pool.owners if steering.whole_factors else pool.products
    members: dict[tuple[int, ...], list[int]] = {}
    for number, key in enumerate(keys):
        members.setdefault(key, []).append(number)
    needs = [
        [number for divisor in _divisors(key) for number in members.get(divisor, ())]
        if steering.hierarchy
        else []
        for key in keys
    ]
    return Constraints(
        forced=forced,
        group=np.array([members[key][0] for key in keys], np.uint16),
        grouped=len(members) < len(keys),
        need_starts=np.cumsum([0, *map(len, needs)]).astype(np.uint32),
        needs=np.array([number for needed in needs for number in needed], np.uint16),
        locking=bool(kept) or any(needs),
        slopes=signed_slopes(steering, design, pool.products) / np.where(norms > 0, norms, 1.0),
        vif_limit=(steering.vif or 0.0) * (1 + TIE),  # A VIF that ties with the limit is not above it.
        step_order=in_step_order(forced),
    )


def _divisors(product: tuple[int, ...]) -> set[tuple[int, ...]]:
    return {part for size in range(1, len(product)) for part in combinations(product, size)}


def signed_slopes(steering: Steering, design: Design, products: Sequence[Product]) -> Floats:
    """Directions are stated on the original scales, which only the inverse transform reverses.

    An effect is a lasting one, so it includes the predictor's lags.
    """
    encoding = design.encoding
    rows = []
    for factor, sign in steering.signs:
        try:
            variables = variables_of(factor, encoding)
        except ModelSearchError:
            continue
        for column in (encoding.response, encoding.predictors[encoding.variables[variables[0]][0]]):
            if isinstance(column, Numeric) and column.transform and not column.transform.increasing:
                sign = -sign
        values = design.deviations + encoding.origins[:, None]
        lags = {lag for name, lag in steering.lags if name == factor.name}
        lagged = [
            v for v, (owner, _) in enumerate(encoding.variables) if encoding.predictors[owner].name in lags
        ]
        for variable in variables:
            slopes, sizes = np.zeros((2, len(products)))
            for one in (variable, *lagged):
                unit = 2.0 ** (encoding.exponents[variable] - encoding.exponents[one])
                slopes += unit * mean_slopes(products, one, values, design.weights)
                sizes += unit * mean_slopes(products, one, abs(values), design.weights)
            # The mean of a centred predictor is rounding, which has no direction.
            rows.append(np.where(abs(slopes) > TIE * sizes, sign * slopes, 0.0))
    return np.array(rows).reshape(len(rows), len(products))
