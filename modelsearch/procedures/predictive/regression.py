"""A dictionary on some rows, reduced to cross-products."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from modelsearch.arrays import Flags, Floats, Ints
from modelsearch.data.membership import Groups
from modelsearch.procedures.predictive.dictionary import Dictionary

_RIDGE, _MOST_INFLATION = 1e-12, 1e7


@dataclass(frozen=True, repr=False)
class Regression:
    """`weights` have a mean of 1. Responses and coefficients have the rows and columns along their last axis."""

    dictionary: Dictionary
    weights: Floats
    absorbed: Groups | None = None
    between: Floats | None = None  # Each column's mean in each absorbed group.
    stacked_cases: int = 0

    @property
    def cases(self) -> int:
        """Fewer than the rows where imputations are stacked."""
        return self.stacked_cases or len(self.weights)

    @classmethod
    def of(
        cls, dictionary: Dictionary, weights: Floats | None, absorbed: Groups | None = None, cases: int = 0
    ) -> "Regression":
        weights = np.ones(dictionary.columns.shape[1]) if weights is None else weights / weights.mean()
        if absorbed is None:
            return cls(dictionary, weights, stacked_cases=cases)
        between = absorbed.between(dictionary.columns)
        return cls(
            replace(dictionary, columns=dictionary.columns - between.take(absorbed.codes, axis=1)),
            weights,
            absorbed,
            between,
        )

    def uncentred(self, places: Ints) -> Floats:
        """These columns as they were before groups were absorbed."""
        columns = self.dictionary.columns[places]
        if self.absorbed is None or self.between is None:
            return columns
        return np.asarray(columns + self.between[places].take(self.absorbed.codes, axis=1))

    def centred(self, columns: Floats) -> Floats:
        """Other columns, less what the intercepts fit."""
        if self.absorbed:
            return np.asarray(columns - self.absorbed.between(columns).take(self.absorbed.codes, axis=1))
        return np.asarray(columns - (columns @ self.weights / len(self.weights))[:, None])

    @cached_property
    def roots(self) -> Floats:
        return np.sqrt(self.weights)

    @cached_property
    def weighted(self) -> Floats:
        columns = self.dictionary.columns
        return columns if (self.weights == 1).all() else columns * self.roots

    @cached_property
    def gram(self) -> Floats:
        return np.asarray(self.weighted @ self.weighted.T)

    def products(self, responses: Floats) -> Floats:
        """Each response's products with the columns, and then with itself."""
        scaled = responses * self.roots
        return np.column_stack([scaled @ self.weighted.T, np.einsum("ij,ij->i", scaled, scaled)])

    def without(self, held: Flags, responses: Floats) -> Iterator[tuple[Floats, Floats]]:
        """For each row of `held`: the Gram matrix and the responses' products on the rows that it does not mark."""
        products = self.products((responses * ~held[:, None]).reshape(-1, held.shape[1]))
        for fold, own in zip(held, products.reshape(len(held), len(responses), -1), strict=True):
            columns = self.weighted.compress(fold, axis=1)
            gram = columns @ columns.T
            yield np.subtract(self.gram, gram, out=gram), own

    def fitted(self, coefficients: Floats) -> Floats:
        used = np.flatnonzero(coefficients.reshape(-1, coefficients.shape[-1]).any(axis=0))
        return np.asarray(coefficients[..., used] @ self.dictionary.columns[used])

    def solve(self, terms: Flags, products: Floats) -> tuple[Floats, Floats]:
        """For each set of terms and its response: the coefficients, and their variances for errors of 1.

        The variances are 0 for absent columns, and infinite for a set with dependent ones.
        """
        present = self.dictionary.columns_of(terms)
        size = int(present.sum(axis=1).max())
        places = np.argsort(~present, axis=1, stable=True)[:, :size]
        real = np.take_along_axis(present, places, 1)
        blocks = self.gram[places[:, :, None], places[:, None, :]] * (real[:, :, None] & real[:, None, :])
        blocks += np.eye(size) * np.where(real, _RIDGE * self.gram[0, 0], 1.0)[:, None, :]
        inverses = np.linalg.inv(blocks)
        diagonals = np.einsum("kii->ki", inverses) * real
        diagonals[np.abs(diagonals).max(axis=1) * self.gram[0, 0] > _MOST_INFLATION] = np.inf
        coefficients, variances = np.zeros((2, *present.shape))
        sides = np.take_along_axis(np.broadcast_to(products, (len(terms), products.shape[-1])), places, 1)
        np.put_along_axis(coefficients, places, np.einsum("kij,kj->ki", inverses, sides * real), 1)
        np.put_along_axis(variances, places, diagonals, 1)
        return coefficients, variances
