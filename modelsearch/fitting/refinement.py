"""Iterative refinement of a least-squares fit, with residuals in twice the working precision.

A number is a pair (high, low) whose sum is its value. The error-free sum and product are Knuth's
and Dekker's.
"""

from collections.abc import Sequence
from math import fsum
from typing import Any, TypeAlias

import numpy as np

from modelsearch.arrays import Floats
from modelsearch.design.encoding import Product
from modelsearch.design.learning import Design

Pair: TypeAlias = tuple[Any, Any]

_EPSILON = float(np.finfo(float).eps)
_GOOD_ENOUGH = 1e-10
_MOST_PASSES = 5
_BLOCK_ROWS = 2**13


def needs_refinement(
    inverse: Floats, norms: Floats, slopes: Floats, sse: float, centres: Floats, intercept: float | None
) -> bool:
    """Whether first-order error bounds leave any coefficient with fewer than ten digits."""
    sensitivity = np.sqrt(np.einsum("ij,ij->i", inverse, inverse))
    exposure = norms[-1] + np.abs(slopes) @ norms[:-1] + np.sqrt(sse) * (sensitivity @ norms[:-1])
    errors = _EPSILON * exposure * sensitivity
    if intercept is not None and (errors + _EPSILON * np.abs(slopes)) @ np.abs(centres) > _GOOD_ENOUGH * abs(
        intercept
    ):
        return True
    return bool((errors > _GOOD_ENOUGH * np.abs(slopes)).any())


def refine(
    design: Design,
    products: Sequence[Product],
    inverse_root: Floats,
    centres: Floats,
    slopes: Floats,
    intercept: float,
) -> tuple[Floats, float, float]:
    """Correct by the semi-normal equations. Returns the slopes, the intercept and SSE."""
    sse = 0.0
    for _ in range(_MOST_PASSES):
        gradient, squares = _gradient(design, products, centres, slopes, intercept)
        reachable = inverse_root.T @ gradient
        step = inverse_root @ reachable
        slopes, intercept = slopes + step[1:], intercept + float(step[0] - step[1:] @ centres)
        sse = max(squares - float(reachable @ reachable), 0.0)
        if (np.abs(step[1:]) <= 1e-13 * np.abs(slopes)).all():
            break
    return slopes, intercept, sse


def _gradient(
    design: Design, products: Sequence[Product], centres: Floats, slopes: Floats, intercept: float
) -> tuple[Floats, float]:
    """The weighted sums of the residuals times 1 and times each centred term, and of their squares."""
    parts: list[list[float]] = [[] for _ in range(len(products) + 1)]
    squares = 0.0
    for start in range(0, len(design.response), _BLOCK_ROWS):
        rows = slice(start, start + _BLOCK_ROWS)
        terms = [_term(design, product, rows) for product in products]
        residuals = _two_sum(design.response[rows], -intercept)
        for term, slope in zip(terms, slopes, strict=True):
            residuals = _add(residuals, _multiply(term, (-slope, 0.0)))
        weighted = residuals if design.weights is None else _multiply(residuals, (design.weights[rows], 0.0))
        squares += float(weighted[0] @ residuals[0])
        centred = (_add(term, (-centre, 0.0)) for term, centre in zip(terms, centres, strict=True))
        for sums, summands in zip(
            parts, [weighted, *(_multiply(term, weighted) for term in centred)], strict=True
        ):
            sums += _total(summands)
    return np.array([fsum(sums) for sums in parts]), squares


def _term(design: Design, product: Product, rows: slice) -> Pair:
    first, *others = (_two_sum(design.deviations[v, rows], design.encoding.origins[v]) for v in product)
    for factor in others:
        first = _multiply(first, factor)
    return first


def _total(values: Pair) -> list[float]:
    """Rounded to a common grid the high parts add up exactly, and what that leaves is small."""
    grid = 2.0 ** np.frexp(np.abs(values[0]).max() * 2 * _BLOCK_ROWS)[1]
    coarse = (values[0] + grid) - grid
    return [float(coarse.sum()), float(((values[0] - coarse) + values[1]).sum())]


def _two_sum(a: Any, b: Any) -> Pair:
    total = a + b
    from_b = total - a
    return total, (a - (total - from_b)) + (b - from_b)


def _halves(a: Any) -> Pair:
    scaled = a * (2.0**27 + 1)
    high = scaled - (scaled - a)
    return high, a - high


def _add(a: Pair, b: Pair) -> Pair:
    high, low = _two_sum(a[0], b[0])
    return _two_sum(high, low + a[1] + b[1])


def _multiply(a: Pair, b: Pair) -> Pair:
    product = a[0] * b[0]
    (a_high, a_low), (b_high, b_low) = _halves(a[0]), _halves(b[0])
    error = ((a_high * b_high - product) + a_high * b_low + a_low * b_high) + a_low * b_low
    return _two_sum(product, error + a[0] * b[1] + a[1] * b[0])
