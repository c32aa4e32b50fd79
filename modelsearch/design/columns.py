"""Term columns, formed by expanding about the end of each predictor's range that is nearest 0."""

from collections.abc import Sequence
from math import prod

import numpy as np

from modelsearch.arrays import Floats
from modelsearch.design.encoding import Product


def term_origins(products: Sequence[Product], origins: Floats) -> Floats:
    """Each term's value with every variable at its origin."""
    values = origins.tolist()
    return np.array([prod(values[variable] for variable in product) for product in products], dtype=float)


def term_columns(
    products: Sequence[Product], deviations: Floats, origins: Floats, out: Floats | None = None
) -> Floats:
    """One row per term: its value less its value at the origins.

    With t = T + dt and x = X + dx, t x - T X = dt x + T dx. Both parts have one sign, so nothing
    cancels: a predictor whose spread is tiny beside its size keeps its digits, and so does one with
    huge outliers, which an expansion about the mean would lose.
    """
    columns = np.empty((len(products), deviations.shape[1])) if out is None else out
    values = deviations + origins[:, None]
    starts = origins.tolist()
    known: dict[Product, tuple[Floats, float]] = {
        (variable,): pair for variable, pair in enumerate(zip(deviations, starts, strict=True))
    }
    for product, column in zip(products, columns, strict=True):
        if len(product) == 1:
            column[:] = deviations[product[0]]
        for length in range(2 if product[:-1] not in known else len(product), len(product) + 1):
            head, last = product[: length - 1], product[length - 1]
            target = column if length == len(product) else np.empty_like(column)
            head_column, head_origin = known[head]
            np.multiply(head_column, values[last], out=target)
            if head_origin:
                target += head_origin * deviations[last]
            known[product[:length]] = target, head_origin * starts[last]
    return columns


def mean_slopes(products: Sequence[Product], variable: int, values: Floats, weights: Floats | None) -> Floats:
    """Each term's derivative with respect to one variable, averaged over the rows of `values`."""
    slopes = np.zeros(len(products))
    for index, product in enumerate(products):
        if variable in product:
            others = list(product)
            others.remove(variable)
            slopes[index] = product.count(variable) * np.average(values[others].prod(axis=0), weights=weights)
    return slopes
