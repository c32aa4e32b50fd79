"""Fitting any models made of some terms, each by its distribution's own method."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache

import numpy as np
from scipy.linalg import lapack

from modelsearch.arrays import Flags, Floats
from modelsearch.data.rows import Rows
from modelsearch.design.encoding import Product
from modelsearch.design.learning import Design
from modelsearch.engine.compression import Compressed, compress
from modelsearch.errors import ModelSearchError
from modelsearch.families.smearing import Smearing
from modelsearch.fitting.least_squares import LeastSquares
from modelsearch.fitting.likelihood import solve_likelihood
from modelsearch.fitting.robust import solve_robust
from modelsearch.fitting.solution import Factored, Solution
from modelsearch.method.dependence import orthonormalised
from modelsearch.model.equation import Equation
from modelsearch.model.extrapolation import guard_for
from modelsearch.options import opt

# Dependent to rounding. NIST's Filip polynomial, which must fit whole, keeps about 1e-7.
_DEPENDENT_TO_ROUNDING = 1e-12
_LARGEST_EXPONENT = 640


class Fitter:
    """Fits any models made of the compressed terms."""

    def __init__(self, design: Design, rows: Rows, compressed: Compressed, *, guarded: bool = False) -> None:
        """If `guarded`, a curved equation is kept sane outside the fitted range."""
        self._guarded = guarded
        self.design, self.rows, self._compressed = design, rows, compressed
        self._position = {product: position for position, product in enumerate(compressed.products)}
        self._columns = np.vstack([compressed.terms, compressed.responses])
        self._least_squares = LeastSquares(rows)

    @classmethod
    def of(
        cls, design: Design, rows: Rows, products: Sequence[Product], *, guarded: bool = False
    ) -> "Fitter":
        return cls(design, rows, compress(design, list(dict.fromkeys(products))), guarded=guarded)

    def by(self, estimator: str) -> "Fitter":
        design = replace(self.design, estimator=estimator)
        return Fitter(design, self.rows, self._compressed, guarded=self._guarded)

    def independent(self, products: Sequence[Product]) -> list[Product]:
        """Those that are neither constant nor dependent on earlier ones."""
        varying = [product for product in products if not self._compressed.constant[self._position[product]]]
        kept, _ = orthonormalised(self._columns[[self._position[product] for product in varying]])
        return [varying[position] for position in kept]

    def solve(self, products: Sequence[Product], *, intercept: bool = True, polish: bool = False) -> Solution:
        """`polish` refines an ill-conditioned fit, which takes more passes over the rows."""
        compressed, k = self._compressed, len(products)
        df_residual = compressed.rows - k - intercept
        if self.design.absorbed and not intercept:
            raise ModelSearchError(
                f"{opt.absorb} gives each group an intercept, and {opt.intercept(False)} none. Use one."
            )
        if df_residual < 1:
            needed = self.rows.cases - df_residual
            raise ModelSearchError(
                f"A model with {needed} coefficients needs at least {needed + 1} rows, and "
                f"{self.rows.cases} are usable. Add rows or name fewer terms."
            )
        chosen = np.array([self._position[product] for product in products], dtype=int)
        level, root_weight = float(compressed.response_means[0]), np.sqrt(compressed.total_weight)
        means, origins = compressed.term_means[chosen], compressed.term_origins[chosen]
        columns = self._columns[np.append(chosen, -1)]
        centred_norms = np.sqrt(np.einsum("ij,ij->i", columns, columns))
        raw_squares = centred_norms[k] ** 2 + (root_weight * level) ** 2
        if not intercept:
            columns = np.column_stack([root_weight * np.append(means + origins, level), columns])
            means, level = -origins, 0.0
        norms = np.sqrt(np.einsum("ij,ij->i", columns, columns))
        factor = lapack.dgeqrf(columns.T)[0][: k + 1] * _upper_triangle(k + 1)
        self._check(products, factor, norms, compressed.constant[chosen] & intercept)
        centred = centred_norms, norms, raw_squares, level, root_weight
        terms = Factored(self.design, products, means, origins, intercept, factor, df_residual, *centred)
        if self.design.estimator == "robust":
            solution = solve_robust(terms, self.rows)
        else:
            solve = solve_likelihood if self.design.distribution.iterative else self._least_squares
            solution = solve(terms, polish=polish)
        return replace(solution, equation=self._finished(solution.equation, solution.kept))

    def _check(self, products: Sequence[Product], factor: Floats, norms: Floats, constant: Flags) -> None:
        encoding, k = self.design.encoding, len(products)
        for product in products:
            if abs(encoding.exponent(product)) > _LARGEST_EXPONENT:
                raise ModelSearchError(
                    f"The values of {encoding.term(product)} are too large or too small to compute with. "
                    "Change the units of its predictors."
                )
        faulty = np.flatnonzero(
            constant | (np.abs(factor.diagonal()[:k]) <= _DEPENDENT_TO_ROUNDING * norms[:k])
        )
        if not len(faulty):
            return
        last = int(faulty[0])
        term = encoding.term(products[last])
        if constant[last] or not norms[last]:
            where = (
                f"within each {encoding.absorbed}, which is absorbed"
                if encoding.absorbed
                else "in the rows used"
            )
            raise ModelSearchError(f"The term {term} is constant {where}. Leave it out.")
        shares = np.linalg.solve(factor[:last, :last], factor[:last, last]) * norms[:last] / norms[last]
        others = ", ".join(
            str(encoding.term(products[at])) for at in np.flatnonzero(np.abs(shares) > 1e-8).tolist()
        )
        raise ModelSearchError(
            f"The term {term} is an exact linear function of {others}, so their effects cannot be told "
            "apart. Leave one of them out."
            + (
                f" For powers of a predictor that lies far from 0, add {opt.center}."
                if len(products[last]) > 1
                else ""
            )
        )

    def _finished(self, equation: Equation, kept: Flags | slice) -> Equation:
        encoding, transform = equation.encoding, equation.encoding.response.transform
        if transform:
            residuals = self.design.response - equation.linear(self.rows)
            largest = float(self.rows.columns[encoding.response.columns[0]].max())
            cases = None if self.rows.shares is None else self.rows.shares[kept]
            equation = replace(equation, smearing=Smearing.of(transform, residuals[kept], largest, cases))
        return (
            replace(equation, guard=guard_for(encoding, equation.products, self.rows))
            if self._guarded
            else equation
        )


@cache
def _upper_triangle(size: int) -> Flags:
    return np.tri(size, dtype=np.bool_).T
