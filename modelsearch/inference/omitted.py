"""What the predictors that a model leaves out would add to it, each as a straight term or a whole category."""

from dataclasses import dataclass

import numpy as np

from modelsearch.arrays import Floats
from modelsearch.design.learning import Design
from modelsearch.fitting.residuals import Residuals
from modelsearch.study.study import Study

_BLOCK_CELLS = 2**21
# Taking all of them together costs the square of their number in each row.
_MOST_TOGETHER = 500


@dataclass(frozen=True)
class Omitted:
    """`df` is 0 if the model's terms already hold the predictor. `p` is classical."""

    predictor: str
    df: int
    r2_gain: float
    f: float | None
    p: float | None


def omitted_predictors(residuals: Residuals, study: Study) -> tuple[Omitted, ...]:
    """The strongest first. An exact fit leaves nothing to add, nor does a column whose carry-over is in the model."""
    solution, design, found = residuals.solution, study.design, []
    features = study.inputs.narrowed(solution.equation.encoding).features
    carried = {one.source for one in features if one.kind == "adstock"}
    carried |= {one.name for one in study.inputs.features if one.replaces and one.source in carried}
    for name, variables in _variables_left_out(residuals, design).items():
        if name in carried or not solution.deviance or solution.separated:
            continue
        gain, added = _gain(residuals, design, variables)
        figures = solution.deviance, solution.dispersion, solution.df_residual
        f, p = (added and solution.equation.encoding.distribution.test_of_gain(gain, added, *figures)) or (
            None,
            None,
        )
        found.append(Omitted(name, added, gain / solution.null_deviance, f, p))
    return tuple(sorted(found, key=lambda one: (1.0 if one.p is None else one.p, -one.r2_gain)))


def full_model_variance(residuals: Residuals, design: Design) -> float | None:
    """The residual variance with every omitted predictor added, if there are some and the rows can carry them."""
    variables = [one for own in _variables_left_out(residuals, design).values() for one in own]
    if not 0 < len(variables) <= min(_MOST_TOGETHER, residuals.df_residual - 1):
        return None
    gain, added = _gain(residuals, design, variables)
    left = residuals.solution.deviance - gain
    return left / (residuals.df_residual - added) if left > 1e-12 * residuals.solution.deviance else None


def explained(products: Floats, with_values: Floats, size: float) -> tuple[float, int]:
    """The sum of squares that well-scaled regressors explain, and their rank, from their cross-products."""
    spreads, directions = np.linalg.eigh(products)
    real = spreads > 1e-12 * size
    return float(np.sum((with_values @ directions[:, real]) ** 2 / spreads[real])), int(real.sum())


def _variables_left_out(residuals: Residuals, design: Design) -> dict[str, list[int]]:
    used = {
        name for predictor in residuals.solution.equation.encoding.predictors for name in predictor.columns
    }
    variables: dict[str, list[int]] = {}
    for variable, (owner, _) in enumerate(design.encoding.variables):
        if not used.issuperset((predictor := design.encoding.predictors[owner]).columns):
            variables.setdefault(predictor.name, []).append(variable)
    return variables


def _gain(residuals: Residuals, design: Design, variables: list[int]) -> tuple[float, int]:
    count, basis = len(variables), residuals.basis
    products, overlap, with_values = np.zeros((count, count)), np.zeros((count, len(basis))), np.zeros(count)
    step = max(_BLOCK_CELLS // count, 1)
    groups = design.absorbed
    means = groups.means(design.deviations[variables]) if groups else np.zeros((count, 1))
    for start in range(0, len(residuals.rows), step):
        part = slice(start, start + step)
        columns = design.deviations[variables, part] - (means[:, groups.codes[part]] if groups else 0.0)
        columns *= residuals.root_weights[part]
        products += columns @ columns.T
        overlap += columns @ basis[:, part].T
        with_values += columns @ residuals.weighted[part]
    scale = 1 / np.sqrt(np.maximum(products.diagonal(), np.finfo(float).tiny))
    left = (products - overlap @ overlap.T) * scale * scale[:, None]
    return explained(left, with_values * scale, 100.0 * count)
