"""The result of one check."""

from dataclasses import dataclass, field, replace

import numpy as np
from scipy import special

from modelsearch.arrays import Ints
from modelsearch.data.time.calendar import Calendar
from modelsearch.data.time.replay import Derived
from modelsearch.fitting.residuals import Residuals
from modelsearch.messages import worded
from modelsearch.names import rows_named

_MOST_ROWS_KEPT = 100
# With many rows a test finds any departure. One that explains less than this share of the variance does no harm.
SLIGHT = 0.01
TOO_SLIGHT = "It is too slight to matter."


@dataclass(frozen=True)
class Check:
    """`passed` is None when the check does not apply; `verdict` then gives the reason.

    `harmless` says why a check that did not pass puts no reported figure in doubt. It then has no `remedy`.
    """

    key: str
    title: str
    passed: bool | None
    verdict: str
    symbol: str = ""
    statistic: float | None = None
    p: float | None = None
    remedy: str = ""
    rows: tuple[int, ...] = ()
    details: dict[str, float] = field(default_factory=dict)
    harmless: str = ""

    @property
    def advice(self) -> str:
        return worded(self.remedy)

    @property
    def name(self) -> str:
        return self.title.split(" (")[0].lower()

    @property
    def failure(self) -> str:
        return f"The model failed its check of {self.name}: {self.verdict}"

    @property
    def matters(self) -> bool:
        return self.passed is False and not self.harmless

    def excused(self, reason: str, *, when: bool | np.bool_ = True) -> "Check":
        return replace(self, harmless=reason, remedy="") if when and self.matters else self

    def advised(self, advice: str) -> "Check":
        return replace(self, remedy=advice) if self.matters else self


@dataclass(frozen=True)
class Diagnostic:
    """A check before it is made."""

    key: str
    title: str
    symbol: str

    def skipped(self, reason: str) -> Check:
        return Check(self.key, self.title, None, f"Not tested: {reason}.")

    def answered(
        self,
        statistic: float,
        p: float | None,
        passed: bool,
        verdict: str,
        advice: str,
        rows: Ints | None = None,
        **details: float,
    ) -> Check:
        kept = () if rows is None else tuple(rows[:_MOST_ROWS_KEPT].tolist())
        p = None if p is None else float(p)
        return Check(
            self.key,
            self.title,
            bool(passed),
            verdict,
            self.symbol,
            float(statistic),
            p,
            "" if passed else advice,
            kept,
            details,
        )


def obstacle(residuals: Residuals) -> str | None:
    """Why the residuals cannot be tested, if they cannot."""
    if residuals.solution.deviance == 0:
        return "the fit is exact"
    return "too few rows are left over" if residuals.df_residual < 3 else None


def added_regressors_test(residuals: Residuals, gain: float, added: int) -> tuple[float, float]:
    """F and p for `added` regressors that take `gain` off the standardised residuals' sum of squares."""
    df = residuals.df_residual - added
    f = gain / added / (max(residuals.df_residual - gain, 1e-300) / df)
    return f, special.fdtrc(added, df, f)


def named(rows: Ints) -> str:
    return rows_named(rows.tolist())


@dataclass(frozen=True)
class Setting:
    """`timed` rows are in order of --time, and `ordered` ones are a series, timed or not.

    `shapes_tried` says that the second search ran. Each `any_` says under what the intervals still hold.
    """

    alpha: float
    calendar: Calendar | None
    timed: bool
    ordered: bool
    searched: bool
    shapes_tried: bool
    trend_tried: bool
    any_spread: bool
    any_dependence: bool
    any_distribution: bool
    deciding: tuple[int, ...] = ()  # Outliers that mask each other.
    untried: tuple[Derived, ...] = ()  # Columns from time that no search has tried.
