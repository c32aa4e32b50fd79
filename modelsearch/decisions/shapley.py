"""Shapley values: each predictor's mean contribution to a change, over all orders of changing them."""

from collections import defaultdict
from itertools import combinations
from math import comb

import numpy as np

from modelsearch.arrays import Floats
from modelsearch.data.rows import Rows
from modelsearch.decisions.focal import predictor_focals
from modelsearch.design.columns import term_origins
from modelsearch.design.encoding import Product
from modelsearch.errors import ModelSearchError
from modelsearch.fitted.model import Model

_MOST_PAIRS = 10_000_000


def shapley_values(model: Model, before: Rows, after: Rows) -> dict[str, float]:
    """Each focal's part, averaged over every pairing of a row before with a row after.

    A Shapley value is a sum over terms, so only the few focals within each term need be permuted.
    """
    equation, encoding = model.equation, model.equation.encoding

    def values(rows: Rows, factors: Product) -> Floats:
        if not factors:
            return np.ones(len(rows))
        return np.asarray(equation.columns(rows, [factors])[0] + term_origins([factors], encoding.origins))

    focals = predictor_focals(model)
    owners = [focals[position] for position, _ in encoding.variables]
    secants = _secants(model, before, after)
    parts = dict.fromkeys(owners, 0.0)
    for product, slope in zip(model.equation.products, model.equation.parameters[1:], strict=True):
        held = defaultdict(list)
        for variable in product:
            held[owners[variable]].append(variable)
        for moved in (group for size in range(len(held) + 1) for group in combinations(held, size)):
            left = values(before, tuple(v for v in product if owners[v] not in moved))
            right = values(after, tuple(v for v in product if owners[v] in moved))
            worth = slope * (
                left.mean() * right.mean() if secants is None else left @ secants @ right / secants.size
            )
            for focal in held:
                others_moved = len(moved) - (focal in moved)
                weight = 1 / (len(held) * comb(len(held) - 1, others_moved))
                parts[focal] += float(weight * worth if focal in moved else -weight * worth)
    if encoding.exposure and secants is not None:
        change = np.log(after.columns[encoding.exposure] / before.columns[encoding.exposure][:, None])
        parts[encoding.exposure] = parts.get(encoding.exposure, 0.0) + float(np.mean(secants * change))
    return parts


def _secants(model: Model, before: Rows, after: Rows) -> Floats | None:
    """Each pair's change in the prediction per unit of the linear predictor; None if that is always 1."""
    equation = model.equation
    start, end = equation.linear(before), equation.linear(after)
    low, high = equation.link.mean(start), equation.link.mean(end)
    if np.array_equal(start, low) and np.array_equal(end, high):
        return None
    if len(before) * len(after) > _MOST_PAIRS:
        raise ModelSearchError(
            f"With a transformed, yes/no or count response, or predictions that stop at 0, dueto compares at "
            f"most {_MOST_PAIRS:,} pairs of rows, and these periods have {len(before) * len(after):,}. "
            "Choose shorter periods."
        )
    run, slopes = end - start[:, None], equation.link.slopes(start)
    flat = np.abs(run) <= 1e-9 * np.abs(start[:, None])
    return np.where(flat, slopes[:, None], (high - low[:, None]) / np.where(flat, 1.0, run))
