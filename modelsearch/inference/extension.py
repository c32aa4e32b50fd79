"""A fit with more columns, added by Gram-Schmidt, and its robust covariance.

For a likelihood it is one Newton step, which exists even where an added column separates the rows.
"""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy import linalg, special

from modelsearch.arrays import Floats
from modelsearch.fitting.residuals import Residuals
from modelsearch.inference.akaike import directions_of, scaled_statistic
from modelsearch.inference.pooling import Pooling, between
from modelsearch.inference.sums import covariance_of_products, df_of_sums
from modelsearch.study.dependence import Dependence

DEPENDENT = 1e-10
# A robust variance is noisy, so it is never taken as less than this share of the classical one.
_LEAST_SHARE, _LEAST_SHARE_IF_DEPENDENT = 0.25, 1.0


class Added(NamedTuple):
    """Some columns' coordinates in the basis so far, and the numbers of the parameters that came with them."""

    coordinates: Floats
    parameters: list[int]


class Extension:
    """The basis is orthonormal, and each row of `moves` has the parameters that give one of its columns."""

    def __init__(self, residuals: Residuals) -> None:
        solution = residuals.solution
        self.residuals, self.blocks = residuals, [residuals.basis]
        self.moves = solution.inverse_root.T[int(solution.equation.intercept is None) :]

    def add(self, columns: Floats, parameters: Floats) -> Added | None:
        """Each row of `parameters`, the new ones last, gives a column. None if the basis determines any of them."""
        sizes, overlaps = np.einsum("ij,ij->i", columns, columns), []
        for block in self.blocks:
            overlaps.append(columns @ block.T)
            columns = columns - overlaps[-1] @ block
        orthonormal, factor = linalg.qr(columns.T, mode="economic", check_finite=False)
        if not (factor.diagonal() ** 2 > DEPENDENT * sizes).all():
            return None
        overlap, before = np.hstack(overlaps), self.moves.shape[1]
        moves = padded(self.moves, parameters.shape[1])
        self.moves = np.vstack([moves, np.linalg.solve(factor.T, parameters - overlap @ moves)])
        self.blocks.append(orthonormal.T)
        return Added(np.hstack([overlap, factor.T]), list(range(before, parameters.shape[1])))


class ExtendedFit:
    """In the basis's coordinates, the model is `fit`, the added columns bring `gains`, and `root` gives the covariance.

    `errors` are the HC3 residuals.
    """

    def __init__(self, extension: Extension, dependence: Dependence) -> None:
        residuals, solution = extension.residuals, extension.residuals.solution
        self.basis = np.vstack(extension.blocks) if extension.blocks[1:] else residuals.basis
        self.moves, self.own, self.independent = (
            extension.moves,
            len(residuals.basis),
            dependence.kind == "independent",
        )
        self.covariance_of = partial(covariance_of_products, dependence, residuals.rows)
        added, count = self.basis[self.own :], len(self.basis)
        own = slice(-self.own, None)  # Without an intercept, its place is empty.
        self.fit = padded(
            linalg.solve_triangular(solution.inverse_root[own, own], solution.equation.parameters[own]), count
        )
        self.gains = np.append(np.zeros(self.own), added @ residuals.weighted)
        self.residuals = residuals.weighted - self.gains[self.own :] @ added
        self.df_residual = residuals.df_residual - len(added)
        self.df = df_of_sums(dependence, residuals.rows, self.df_residual)
        free = 1 - residuals.term_leverage - np.einsum("ij,ij->j", added, added)
        if (shares := residuals.rows.shares) is not None:  # A case's leverage is spread over its rows.
            free = 1 - (1 - free) / shares
        usual = max(float(self.residuals @ self.residuals) / self.df_residual, 1e-12 * solution.dispersion)
        # A row that is fitted to itself shows no error, but has one like the others'.
        self.errors = np.where(
            free > 1e-6,
            self.residuals / np.maximum(free, 0.1),
            np.sqrt(usual * (1.0 if shares is None else shares)),
        )
        self.least_variance = usual * (_LEAST_SHARE if self.independent else _LEAST_SHARE_IF_DEPENDENT)
        values, vectors = np.linalg.eigh(self.covariance_of(self.basis, self.errors))
        if not self.independent:
            # A fit takes more out of rows that are alike: leverage counts as many times as variances are inflated.
            leverage = count / residuals.rows.cases
            inflated = np.clip(values.sum() / usual / residuals.rows.cases, leverage, max(leverage, 0.5))
            values *= ((1 - leverage) / (1 - inflated)) ** 2
        if residuals.rows.imputations > 1:
            missed = between(residuals.rows, self.basis * self.errors)
            total = vectors * values @ vectors.T
            variances = [
                np.einsum("ij,ij->j", self.moves, one @ self.moves)[: len(solution.equation.parameters)]
                for one in (total - missed, total)
            ]
            self.df = Pooling.of(residuals.rows, variances[0], variances[1], self.df).df
        self.root = vectors * np.sqrt(np.maximum(values, self.least_variance))
        self.covariance = self.root @ self.root.T

    def beside_the_model(self, added: Added) -> Floats:
        """Orthonormal directions of what some columns add to the model's own."""
        coordinates = padded(added.coordinates, len(self.fit))
        coordinates[:, : self.own] = 0.0
        return directions_of(coordinates.T)

    def beside_the_rest(self, parameters: Sequence[int], *, own: bool = False) -> Floats:
        """Orthonormal directions of what these parameters add to all the others, or to the model's `own` others."""
        moves = self.moves[:, parameters]
        moves[self.own :] *= not own
        return directions_of(moves)

    def statistic(self, directions: Floats) -> float:
        return scaled_statistic(directions, self.fit + self.gains, self.covariance)

    def p(self, directions: Floats) -> float:
        df = directions.shape[1]
        return float(special.fdtrc(df, self.df, self.statistic(directions) / df))


def padded(values: Floats, size: int) -> Floats:
    """With zeros after the last axis's own."""
    result = np.zeros((*values.shape[:-1], size))
    result[..., : values.shape[-1]] = values
    return result
