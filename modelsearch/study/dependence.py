"""How the rows depend on each other: the one value that errors, folds and shuffles all go by."""

from dataclasses import dataclass
from typing import Literal

from modelsearch.data.membership import groups_in
from modelsearch.data.rows import Rows

Kind = Literal["independent", "serial", "absorbed", "grouped", "panel"]


@dataclass(frozen=True)
class Clusters:
    """The one or two columns by which errors are clustered, and how many groups each has.

    With few groups, `dfs` has each parameter's own degrees of freedom: 0 for one that has no clustered error.
    """

    columns: tuple[str, ...]
    counts: tuple[int, ...]
    dfs: tuple[float, ...] = ()

    @property
    def df(self) -> int:
        return max(round(min(filter(None, self.dfs[1:]), default=min(self.counts) - 1)), 1)


@dataclass(frozen=True)
class Dependence:
    """Each text is a column's name."""

    unit: str | None = None  # Rows that share a value are not independent.
    absorbed: str | None = None  # Each value has its own intercept.
    whole: str | None = None  # Shuffles and folds keep each value's rows together.
    time: str | None = None
    serial: bool = False  # The rows are in order of `time`, or else neighbours' residuals are alike.
    panel: bool = False  # Several rows share each date, and are resampled by date.
    shocks: bool = False  # Those rows are not independent.
    series: str | None = None  # What tells them apart.
    weights: str | None = None
    clusters: Clusters | None = None
    too_few: str | None = None  # A group that was named, but has only two values.
    found: tuple[str, ...] = ()  # The columns among these that no option named.

    @property
    def kind(self) -> Kind:
        if self.panel or self.whole or self.absorbed:
            return "panel" if self.panel else "grouped" if self.whole else "absorbed"
        return "serial" if self.serial else "independent"

    @property
    def forward(self) -> bool:
        """Whether each fold predicts later rows from earlier ones."""
        return bool(self.time) and self.kind in ("serial", "panel")

    @property
    def ways(self) -> list[str]:
        """The columns whose rows share part of their error."""
        return [name for name in (self.unit, self.time if self.shocks else None) if name]

    def absorbed_share(self, rows: Rows) -> float:
        """The rows, over those that the intercepts leave."""
        spent = groups_in(rows, self.absorbed).count - 1 if self.absorbed else 0
        return len(rows) / (len(rows) - spent)
