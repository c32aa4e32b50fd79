"""The one pass over the rows. After it, nothing costs more because there are more rows."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.linalg import lapack

from modelsearch.arrays import Flags, Floats
from modelsearch.data.columns import term_columns, term_origins
from modelsearch.data.design import CONSTANT_RANGE, Design
from modelsearch.data.encoding import Product

_BLOCK_CELLS = 2**19


@dataclass(frozen=True)
class Compressed:
    """The weighted, centred columns as coordinates in an orthonormal basis: a QR factor, transposed.

    There is one row for each term and for each response. `*_means` are what centring took away
    from the deviations that `term_columns` gives, and from the responses.
    """

    products: Sequence[Product]
    rows: int
    total_weight: float
    terms: Floats
    responses: Floats
    term_origins: Floats
    term_means: Floats
    response_means: Floats
    constant: Flags


def compress(design: Design, products: Sequence[Product], responses: Floats | None = None) -> Compressed:
    """Fold blocks of rows into one triangular factor of [1, terms, responses]."""
    responses = design.response[None, :] if responses is None else responses
    count, rows = len(products), responses.shape[1]
    width = 1 + count + len(responses)
    origins, shifts = design.encoding.origins, responses.mean(axis=1)
    step = max(_BLOCK_CELLS // width, 2 * width)
    low, high = np.full(count, np.inf), np.full(count, -np.inf)
    factor = np.empty((0, width))
    for start in range(0, rows, step):
        part = slice(start, start + step)
        stacked = np.empty((width, len(factor) + min(step, rows - start)))
        stacked[:, : len(factor)] = factor.T
        block = stacked[:, len(factor) :]
        block[0] = 1.0
        columns = term_columns(products, design.deviations[:, part], origins, out=block[1 : 1 + count])
        np.minimum(low, columns.min(axis=1), out=low)
        np.maximum(high, columns.max(axis=1), out=high)
        np.subtract(responses[:, part], shifts[:, None], out=block[1 + count :])
        if design.weights is not None:
            block *= np.sqrt(design.weights[part])
        # Unlike scipy's other QR routines, this one lets other threads run.
        factor = np.triu(lapack.dgeqrf(stacked.T, lwork=64 * width, overwrite_a=True)[0][:width])
    offsets = term_origins(products, origins)
    constant = high - low <= CONSTANT_RANGE * np.maximum(abs(low + offsets), abs(high + offsets))
    means = factor[0, 1:] / factor[0, 0]
    return Compressed(
        products=products,
        rows=rows,
        total_weight=float(factor[0, 0] ** 2),
        terms=factor[1:, 1 : 1 + count].T,
        responses=factor[1:, 1 + count :].T,
        term_origins=offsets,
        term_means=means[:count],
        response_means=means[count:] + shifts,
        constant=constant,
    )
