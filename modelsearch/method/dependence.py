"""How far columns depend on one another. Each column is one row of the array, and is centred."""

import numpy as np

from modelsearch.arrays import Floats
from modelsearch.method.rules import DEPENDENT_NORM


def orthonormalised(columns: Floats, norms: Floats | None = None) -> tuple[list[int], Floats]:
    """The positions of the columns that do not depend on earlier ones, and a basis of their span.

    What is left of a column is judged against its norm, or against `norms` if the columns are residuals.
    """
    limits = DEPENDENT_NORM * (np.linalg.norm(columns, axis=1) if norms is None else norms)
    kept: list[int] = []
    basis = np.empty_like(columns)
    for position, left in enumerate(columns):
        for _ in range(2):  # The second pass removes what rounding left in the first.
            left = left - (basis[: len(kept)] @ left) @ basis[: len(kept)]
        if (norm := np.linalg.norm(left)) > limits[position]:
            basis[len(kept)] = left / norm
            kept.append(position)
    return kept, basis[: len(kept)]


def inflation_factors(columns: Floats) -> Floats:
    """Each column's variance inflation factor."""
    factor = np.asarray(np.linalg.qr(columns.T, "r"))
    return np.asarray(np.sum(np.linalg.inv(factor) ** 2, axis=1) * np.sum(factor**2, axis=0))
