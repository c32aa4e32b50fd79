"""Named terms fitted by least squares, from their centred, scaled QR factor."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.linalg import lapack

from modelsearch.arrays import Floats
from modelsearch.data.rows import Rows
from modelsearch.design.columns import term_columns
from modelsearch.design.encoding import Product
from modelsearch.design.learning import Design
from modelsearch.fitting.refinement import needs_refinement, refine
from modelsearch.fitting.solution import Factored, Solution
from modelsearch.method.rules import exact_fit_limit
from modelsearch.model.equation import Equation
from modelsearch.model.intercepts import Intercepts, Offsets


class LeastSquares:
    """It keeps each term's means in the absorbed groups, which all models of these rows share."""

    def __init__(self, rows: Rows) -> None:
        self._rows, self._centres = rows, dict[Product, Floats]()

    def __call__(self, terms: Factored, *, polish: bool) -> Solution:
        """`polish` refines an ill-conditioned fit, which takes more passes over the rows."""
        design, products, means, origins, intercept, factor, df_residual = terms[:7]
        (centred_norms, norms, raw_squares, level, root_weight), k = terms[7:], len(products)
        inverse_root = np.zeros((k + 1, k + 1))
        inverse_root[0, 0] = intercept / root_weight
        if k:
            inverse_root[1:, 1:] = lapack.dtrtri(factor[:k, :k])[0]
        slopes, sse = inverse_root[1:, 1:] @ factor[:k, k], float(factor[k, k] ** 2)
        centres = means + origins
        constant = level - float(slopes @ centres)
        inverse = inverse_root[1:, 1:]
        polish = polish and not design.absorbed
        if polish and needs_refinement(inverse, norms, slopes, sse, centres, constant if intercept else None):
            slopes, constant, sse = refine(design, products, inverse_root, centres, slopes, constant)
        total_squares = float(norms[k] ** 2)
        sse = 0.0 if sse <= exact_fit_limit(total_squares, raw_squares) else sse

        if not sse and abs(constant) <= 1e-15 * np.sqrt(raw_squares) / root_weight:
            constant = 0.0  # In an exact fit, this much is the rounding of the data.

        encoding, renumbered = design.encoding.narrowed(products)
        spread = inverse_root * np.sqrt(sse / df_residual)
        equation = Equation(
            encoding,
            renumbered,
            constant if intercept else None,
            (level, *slopes.tolist()),
            tuple(means.tolist()),
            tuple(map(tuple, spread.tolist())),
        )
        equation = self._with_intercepts(design, equation, products, sse / df_residual)
        standardised = slopes * centred_norms[:k] / (centred_norms[k] or np.nan)
        return Solution(
            equation,
            sse,
            total_squares,
            inverse_root,
            tuple(standardised.tolist()),
            df_residual,
        )

    def _with_intercepts(
        self, design: Design, equation: Equation, products: Sequence[Product], variance: float
    ) -> Equation:
        groups, column = design.absorbed, equation.encoding.absorbed
        if groups is None or column is None:
            return equation
        for product in set(products) - self._centres.keys():
            self._centres[product] = groups.between(
                term_columns([product], design.deviations, design.encoding.origins)[0]
            )
        centres = np.array([self._centres[product] for product in products]).reshape(-1, groups.count)
        level, *slopes = equation.parameters
        values = groups.between(design.response) - np.array(slopes) @ centres
        offsets = Offsets.of(column, self._rows, values, level, equation.encoding.response.transform)
        variances = tuple((variance / groups.totals).tolist())
        return replace(
            equation, intercepts=Intercepts(offsets, tuple(map(tuple, centres.tolist())), variances)
        )
