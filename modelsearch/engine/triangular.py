"""The R of a QR factorisation, from one block of rows after another.

The first block is reduced by Householder's method. In its coordinates later rows are nearly orthogonal, so their
cross-products lose no digits and take a fraction of the time. This is preconditioned Cholesky QR.
"""

import numpy as np
from scipy.linalg import blas, lapack

from modelsearch.arrays import Floats

_FIRST_ROWS_PER_COLUMN, _LEAST_WORK = 4, 2_000_000
_MOST_GROWTH = 100.0  # Beyond this, the first rows do not stand for the rest.
_TINY = 1e-200


class Factor:
    """Blocks have one row for each column of the matrix."""

    def __init__(self, width: int) -> None:
        self._width, self._rows = width, 0
        self._factor = np.empty((0, width))
        self._products: Floats | None = None  # Of the rows that are not yet in the factor, whitened.

    def wanted_rows(self, left: int) -> int:
        """How many of the rows that are left the next block should have."""
        first = max(_FIRST_ROWS_PER_COLUMN * self._width, _LEAST_WORK // self._width**2)
        return first if not self._rows and left > 2 * first else left

    def add(self, block: Floats) -> None:
        if (products := self._whitened_products(block)) is not None:
            self._products = products if self._products is None else self._products + products
            return
        stacked = np.hstack([self.finished().T, block]) if self._rows else block
        # Unlike scipy's other QR routines, this one lets other threads run.
        reduced = lapack.dgeqrf(stacked.T, lwork=64 * self._width, overwrite_a=True)[0]
        self._factor = np.tril(reduced[: self._width].T).T
        self._rows += block.shape[1]

    def finished(self) -> Floats:
        if self._products is not None:
            root = np.linalg.cholesky(self._products + np.eye(self._width))
            self._factor, self._products = (self._factor.T @ root).T, None
        return self._factor

    def _whitened_products(self, block: Floats) -> Floats | None:
        if len(self._factor) < self._width:
            return None
        # A pivot of 0 serves as well as any other, while later rows leave nothing of that column either.
        pivots = self._factor.diagonal()
        divisor = self._factor if pivots.all() else self._factor + np.diag(np.where(pivots == 0, _TINY, 0.0))
        whitened = blas.dtrsm(1.0, divisor, block.T, side=1)
        with np.errstate(all="ignore"):
            products: Floats = whitened.T @ whitened
        return products if products.diagonal().max() < _MOST_GROWTH * block.shape[1] / self._rows else None
