"""Rows that are unusual, or that decide the fit. They go by the numbers that the user sees."""

import numpy as np
from scipy import special

from modelsearch.arrays import Floats, Ints
from modelsearch.diagnostics.check import Check, Diagnostic, Setting, named, obstacle
from modelsearch.fitting.residuals import Residuals
from modelsearch.fitting.robust import RobustSolution
from modelsearch.options import opt

OUTLIER_LIMIT = 3.0
_COOK_LIMIT = 1.0
_LEVERAGE_LIMIT = 0.5
_DECISIVE_LEVERAGE = 0.9
# An outlier is gross if it has this share of the squared error to itself, or is this many SD out.
_GROSS_SHARE, _GROSS_SIZE = 0.1, 10.0
_MAHALANOBIS_P = 0.001
_LOOK = f"Check the data there, and try {opt.drop_rows}."


def outliers(residuals: Residuals, setting: Setting) -> Check:
    diagnostic = Diagnostic("outliers", "Outliers (beyond 3 SD)", "max")
    if reason := obstacle(residuals):
        return diagnostic.skipped(reason)
    sizes = np.abs(residuals.standardised)
    if isinstance(solution := residuals.solution, RobustSolution):
        far = residuals.rows.numbers[~np.asarray(solution.kept)]
        verdict = f"The fit gives no weight to {named(far)}." if len(far) else "Every row has some weight."
        return diagnostic.answered(sizes.max(), None, not len(far), verdict, "", far).excused(
            "It is robust to them."
        )
    rows = _beyond(residuals, sizes, OUTLIER_LIMIT)
    verdict = "No residual is beyond the limits."
    if len(rows):
        verdict = (
            f"Beyond 3 SD: {named(rows)}{', the first' if len(rows) > 1 else ','} at {sizes.max():.1f} SD."
        )
    expected = 2 * special.ndtr(-OUTLIER_LIMIT) * len(sizes)
    # Among thousands of normal residuals some are bound to pass 3 SD: only too many, or too far, fail.
    ordinary = (
        len(rows) > 0
        and expected >= 1
        and special.pdtrc(len(rows) - 1, expected) > setting.alpha / 2
        and 2 * special.ndtr(-sizes.max()) * len(sizes) > setting.alpha / 2
    )
    if ordinary:
        verdict += f" About {expected:,.0f} would be in normal data of this size."
    check = diagnostic.answered(
        sizes.max(), None, ordinary or not len(rows), verdict, _LOOK, rows, count=len(rows)
    )
    return check.excused(
        "They are mild, and no one row carries much of the error.",
        when=not _is_gross(residuals, int(sizes.argmax()), setting.alpha),
    )


def _is_gross(residuals: Residuals, position: int, alpha: float) -> bool:
    """Large, and beyond chance by Bonferroni's test of the deleted residual."""
    size, df = abs(float(residuals.standardised[position])), residuals.df_residual
    square = size**2 / max(1 - residuals.leverage[position], 1e-12)
    t = np.sqrt(square * (df - 1) / max(df - square, 1e-12))
    beyond_chance = 2 * special.stdtr(df - 1, -t) * len(residuals.rows) <= alpha
    return bool(beyond_chance and (size**2 >= _GROSS_SHARE * df or size >= _GROSS_SIZE))


def cooks_distance(residuals: Residuals, setting: Setting) -> Check:
    diagnostic = Diagnostic("cooks_distance", "Influence (Cook's distance)", "max")
    if reason := obstacle(residuals):
        return diagnostic.skipped(reason)
    distances = np.nan_to_num(residuals.cooks_distance)
    if setting.deciding:
        rows = np.array(setting.deciding)
        verdict = f"The fit changes much without {named(rows)}, though such rows can hide each other from this figure."
        return diagnostic.answered(distances.max(), None, False, verdict, "", rows)
    rows = _beyond(residuals, distances, _COOK_LIMIT)
    verdict = (
        f"The fit changes much without {named(rows)}." if len(rows) else "No single row decides the fit."
    )
    return diagnostic.answered(distances.max(), None, not len(rows), verdict, _LOOK, rows)


def leverage(residuals: Residuals, setting: Setting) -> Check:
    limit = min(max(_LEVERAGE_LIMIT, 2 * residuals.leverage.mean()), 0.99)
    rows = _beyond(residuals, residuals.leverage, limit)
    verdict = (
        f"Above {limit:.2g}, so mostly fitted to itself: {named(rows)}."
        if len(rows)
        else "No row is mostly fitted to itself."
    )
    highest = residuals.leverage.max()
    check = Diagnostic("leverage", "Leverage", "max").answered(
        highest, None, not len(rows), verdict, _LOOK, rows
    )
    return check.excused("Other rows still hold the fit there.", when=highest < _DECISIVE_LEVERAGE)


def mahalanobis(residuals: Residuals, setting: Setting) -> Check:
    diagnostic = Diagnostic("mahalanobis", "Unusual rows (Mahalanobis D²)", "max")
    terms = len(residuals.solution.equation.products)
    if not terms:
        return diagnostic.skipped("the model has no terms")
    limit = float(special.chdtri(terms, _MAHALANOBIS_P))
    rows = _beyond(residuals, residuals.mahalanobis, limit)
    # Powers and products have long tails even when the predictors are normal, so a few such rows are usual.
    passed = (
        len(rows) <= 0.1 * len(residuals.rows)
        and float(residuals.mahalanobis.max()) <= _LEVERAGE_LIMIT * len(residuals.rows)
    ) or not len(rows)
    verdict = "No one row has unusual values of the terms."
    if len(rows):
        verdict = f"Far from the others (p < 0.001){', but few' * bool(passed)}: {named(rows)}."
    check = diagnostic.answered(
        residuals.mahalanobis.max(), None, passed, verdict, "", rows, limit=limit, count=len(rows)
    )
    return check.excused("Influence and leverage show whether they sway the fit.")


def _beyond(residuals: Residuals, values: Floats, limit: float) -> Ints:
    """The most extreme first."""
    positions = np.flatnonzero(values > limit)
    return residuals.rows.numbers[positions[np.argsort(-values[positions], stable=True)]]
