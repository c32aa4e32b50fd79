"""Whether residuals are alike within groups, in their level or in their slope on some term."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import special

from modelsearch.arrays import Floats
from modelsearch.data.membership import Groups
from modelsearch.design.columns import term_columns
from modelsearch.design.encoding import Product
from modelsearch.design.learning import Design

_LEVELS_DIFFER, _SLOPES_DIFFER = 0.05, 0.01
_MOST_ROWS, _MOST_CELLS = 20_000, 4_000_000


class Intraclass(NamedTuple):
    """Lower confidence bounds on the factor by which groups multiply a variance. Above 1, it is significant."""

    level: float
    slope: float


def intraclass(design: Design, products: Sequence[Product], groups: Groups, *, curved: bool) -> Intraclass:
    """Of the residuals of these terms, and if `curved` of their squares too: a missed curve hides what is alike."""
    most = min(_MOST_ROWS, _MOST_CELLS // (len(products) + 1))
    kept = groups.sample(most, np.random.default_rng(0))
    groups, weights = (
        groups.take(kept),
        np.ones(len(kept)) if design.weights is None else design.weights[kept],
    )
    fitted = products if 2 * len(products) < len(kept) else ()
    terms = term_columns(fitted, design.deviations[:, kept], design.encoding.origins)
    if curved and 10 * len(fitted) < len(kept):
        inside = terms[groups.within_share(terms) > 0.5]
        terms = np.vstack([terms, (inside - inside.mean(axis=1, keepdims=True)) ** 2])
    intercepts = (
        design.absorbed.take(kept) if design.absorbed else Groups(np.zeros(len(kept), np.int64), weights)
    )
    roots = np.sqrt(weights)
    largest = np.linalg.norm(terms * roots, axis=1)
    terms, response = (intercepts.within(values) * roots for values in (terms, design.response[kept]))
    terms = _varying(terms, 1e-12 * largest)
    residuals = response - np.linalg.lstsq(terms.T, response, rcond=1e-9)[0] @ terms
    if residuals @ residuals <= 1e-20 * (response @ response):
        return Intraclass(0.0, 0.0)

    pairing = np.ones(groups.count)
    levels = groups.sums(residuals * roots)
    if levels @ levels <= 1e-12 * (residuals**2 @ weights):
        # Each group has its own intercept, which by itself leaves scores this much alike.
        pairing = groups.sizes / np.maximum(groups.sizes - 1, 1)
        terms = _varying(Groups(groups.codes, weights).within(terms / roots) * roots, 1e-6)
    slopes = _least_inflation(terms * residuals, groups, pairing, _SLOPES_DIFFER / max(len(terms), 1))
    level = _least_inflation((residuals * roots)[None], groups, pairing, _LEVELS_DIFFER)
    return Intraclass(level, slopes)


def _varying(terms: Floats, least: Floats | float) -> Floats:
    norms = np.linalg.norm(terms, axis=1)
    return np.asarray(terms[norms > least] / norms[norms > least, None])


def _least_inflation(scores: Floats, groups: Groups, pairing: Floats, tail: float) -> float:
    """The squared group sums over the sum of squares is about chi-squared over its degrees of freedom."""
    scores = scores / np.maximum(np.abs(scores).max(axis=1, keepdims=True), 1e-300)
    squares = groups.sums(scores**2) * pairing
    totals = np.maximum(squares.sum(axis=1), 1e-100)
    pairs = (squares**2 - groups.sums(scores**4) * pairing**2).sum(axis=1)
    df = totals**2 / np.maximum(pairs, 1e-9 * totals**2)
    ratios = (groups.sums(scores) ** 2).sum(axis=1) / totals
    return float(np.max(ratios * df / special.chdtri(df, tail), initial=0.0))
