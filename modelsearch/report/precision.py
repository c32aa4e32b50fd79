"""How many digits a printed equation needs."""

from math import ceil, log10, sqrt

import numpy as np

from modelsearch.design.columns import term_origins
from modelsearch.fitted.model import Model


def needed_digits(model: Model) -> int:
    """Significant digits with which the printed equation is right to a hundredth of the residual SE."""
    equation = model.equation
    centres = term_origins(equation.products, equation.encoding.origins) + equation.term_means
    size = float(np.abs(centres * equation.parameters[1:]).sum()) + abs(equation.intercept or 0.0)
    spread = sqrt(model.goodness.dispersion) or 1e-3 * sqrt(model.goodness.null_deviance / model.rows)
    return min(max(5, ceil(log10(1 + 500 * size / spread))), 16)
