"""What a failed check means, given how the model was found and what its intervals already allow for."""

from dataclasses import replace

from modelsearch.diagnostics.check import Check, Setting
from modelsearch.diagnostics.rescaling import helpful_transforms
from modelsearch.fitting.residuals import Residuals, is_sorted
from modelsearch.options import opt

_OF_DEPENDENCE = ("runs", "durbin_watson")
_OF_NORMALITY = ("shapiro_wilk", "jarque_bera")
_BY_CHANCE = "Among this many tests, it may be chance."
_ALLOWED_FOR = "The intervals allow for it."
# Of the residuals' variance. A curve or drift this large is worth a warning, whatever was tried or allowed for.
_LARGE_SHARE = 0.1


def in_setting(checks: dict[str, Check], residuals: Residuals, setting: Setting) -> dict[str, Check]:
    checks = dict(checks)
    if not setting.ordered:
        checks |= {
            key: _unordered(checks[key], residuals)
            for key in ("randomness", *_OF_DEPENDENCE)
            if key in checks
        }
    drift, curve = checks["randomness"].details.get("r", 0.0) ** 2, checks["reset"].details.get("share", 0.0)
    excuses = [
        (("breusch_pagan",), _ALLOWED_FOR, setting.any_spread),
        (_OF_DEPENDENCE, _ALLOWED_FOR, setting.any_dependence),
        (("randomness",), _ALLOWED_FOR, setting.any_dependence and drift < _LARGE_SHARE),
        (_OF_NORMALITY, "Prediction intervals follow the errors' own shape.", setting.any_distribution),
        (("runs",), "See autocorrelation.", checks["durbin_watson"].matters),
        (
            ("reset",),
            "The second search found no curve that predicts better.",
            setting.shapes_tried and curve < _LARGE_SHARE,
        ),
        *(
            ((key,), "See influence.", _same_rows(checks, key))
            for key in ("outliers", "leverage")
            if key in checks
        ),
    ]
    for keys, reason, applies in excuses:
        checks |= {key: checks[key].excused(reason, when=applies) for key in keys if key in checks}
    tests = sum(check.passed is not None and check.p is not None for check in checks.values())
    for key, check in checks.items():  # Or a sound model would fail some check in one run of four.
        checks[key] = check.excused(_BY_CHANCE, when=check.p is not None and check.p * tests > setting.alpha)
    if setting.trend_tried:
        checks["randomness"] = checks["randomness"].advised("")
    if setting.shapes_tried:
        return checks | {"reset": checks["reset"].advised("See the plot of residuals by fitted value.")}
    finder = f"Without {opt.validate(False)}, the second search" if setting.searched else "The search command"
    checks["reset"] = checks["reset"].advised(f"{finder} looks for curves and products.")
    name = residuals.solution.equation.encoding.response.name
    for key, kind in helpful_transforms(checks, residuals, setting).items():
        checks[key] = checks[key].advised(f"With {opt.transform(f'{name}={kind}')} this goes away.")
    return checks


def _unordered(check: Check, residuals: Residuals) -> Check:
    """The statistic and p stay, since the method reports them."""
    if check.passed is not False:
        return check
    reason = "are sorted by the response" if is_sorted(residuals.observed) else "are not a series"
    verdict = f"Does not apply: the rows {reason}, so their order says nothing about the model."
    return replace(check, passed=None, verdict=verdict, remedy="", harmless="")


def _same_rows(checks: dict[str, Check], key: str) -> bool:
    """Whether the worst row is one that the influence check names already."""
    return bool(set(checks[key].rows[:1]) & set(checks["cooks_distance"].rows))
