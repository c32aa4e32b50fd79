"""The one pass over the rows. After it, nothing costs more because there are more rows."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from scipy.linalg import lapack

from modelsearch.arrays import Arrays, Flags, Floats, Ints
from modelsearch.data.rows import CONSTANT_RANGE
from modelsearch.design.columns import term_columns, term_origins
from modelsearch.design.encoding import Product
from modelsearch.design.learning import Design
from modelsearch.engine.absorbing import centre_block, complete_factor
from modelsearch.engine.threads import Threads
from modelsearch.engine.triangular import Factor

_BLOCK_CELLS = 2**17
_LEAST_STRIP_WORK = 20_000_000
_MOST_FACTOR_CELLS = 20_000_000
_LOST_IN_CENTRING = 1e-13


@dataclass(frozen=True)
class Compressed:
    """The weighted, centred columns as coordinates in an orthonormal basis: a QR factor, transposed.

    There is one row for each term and for each response. `*_means` are what centring took away
    from the deviations that `term_columns` gives, and from the responses. Absorbed groups are each centred
    on their own, and `rows` is then one less for each but the first.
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


def compress(
    design: Design,
    products: Sequence[Product],
    responses: Floats | None = None,
    threads: Threads | None = None,
) -> Compressed:
    """Reduce the rows to one triangular factor of [1, terms, responses].

    Strips of rows are reduced side by side. Their number depends on the shape alone, as rounding must.
    """
    responses = design.response[None, :] if responses is None else responses
    count, rows = len(products), responses.shape[1]
    width = 1 + count + len(responses)
    origins, shifts = design.encoding.origins, responses.mean(axis=1)
    strips = min(
        rows // (3 * width), rows * width**2 // _LEAST_STRIP_WORK, _MOST_FACTOR_CELLS // width**2, 16
    )
    ends = np.linspace(0, rows, max(strips, 1) + 1).astype(int).tolist()
    reduced = (threads or Threads(1)).run(
        _reduce, (design, products, responses, shifts), list(pairwise(ends))
    )
    factor, low, high, *parts = next(reduced)
    for other, other_low, other_high, *other_parts in reduced:
        parts += other_parts
        factor = lapack.dtpqrt(width, min(width, 32), factor, other, overwrite_a=True, overwrite_b=True)[0]
        low, high = np.minimum(low, other_low), np.maximum(high, other_high)
    offsets = term_origins(products, origins)
    constant = high - low <= CONSTANT_RANGE * np.maximum(abs(low + offsets), abs(high + offsets))
    if design.absorbed:
        factor, rows = complete_factor(factor, np.vstack(parts)), rows - design.absorbed.count + 1
        spreads = np.linalg.norm(factor[1:, 1 : 1 + count], axis=0) / factor[0, 0]
        constant |= spreads <= _LOST_IN_CENTRING * np.maximum(abs(low), abs(high))
    means = factor[0, 1:] / factor[0, 0]
    return Compressed(
        products=products,
        rows=rows if design.shares is None else design.cases,
        total_weight=float(factor[0, 0] ** 2),
        terms=factor[1:, 1 : 1 + count].T,
        responses=factor[1:, 1 + count :].T,
        term_origins=offsets,
        term_means=means[:count],
        response_means=means[count:] + shifts,
        constant=constant,
    )


def _reduce(shared: tuple[Design, Sequence[Product], Floats, Floats], strip: tuple[int, int]) -> Arrays:
    """Fold a strip into a factor, block by block. Also gives each term's lowest and highest value."""
    design, products, responses, shifts = shared
    count = len(products)
    width = 1 + count + len(responses)
    step = max(_BLOCK_CELLS // width, 4 * width)
    low, high = np.full(count, np.inf), np.full(count, -np.inf)
    factor, groups, parts = Factor(width), design.absorbed, []
    start, stop = strip
    while start < stop:
        span = slice(start, min(start + min(step, factor.wanted_rows(stop - start)), stop))
        part, start = groups.order[span] if groups else span, span.stop
        block = np.empty((width, span.stop - span.start))
        block[0] = 1.0
        columns = term_columns(
            products, _rows(design.deviations, part), design.encoding.origins, out=block[1 : 1 + count]
        )
        np.minimum(low, columns.min(axis=1), out=low)
        np.maximum(high, columns.max(axis=1), out=high)
        np.subtract(_rows(responses, part), shifts[:, None], out=block[1 + count :])
        if groups:
            parts.append(
                centre_block(
                    block, groups.codes[part], None if design.weights is None else design.weights[part]
                )
            )
        if design.weights is not None:
            block *= np.sqrt(design.weights[part])
        factor.add(block)
    return factor.finished(), low, high, *parts


def _rows(values: Floats, part: slice | Ints) -> Floats:
    """Indexing by positions would give them in Fortran order, which is slow to work along."""
    return values[:, part] if isinstance(part, slice) else values.take(part, axis=1)
