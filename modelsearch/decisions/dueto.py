"""Due to: a change in the response, split among the predictors by Shapley values."""

from collections import defaultdict
from dataclasses import dataclass
from math import fsum
from typing import TypeVar

import numpy as np
import pandas as pd

from modelsearch.arrays import Flags
from modelsearch.data.filters import meets
from modelsearch.data.rows import Rows
from modelsearch.data.time.periods import rows_in_period
from modelsearch.decisions.focal import Focals, predictor_focals
from modelsearch.decisions.runs import sample
from modelsearch.decisions.scenarios import Scenarios
from modelsearch.decisions.shapley import shapley_values
from modelsearch.errors import ModelSearchError
from modelsearch.fitted.model import Model
from modelsearch.fitted.prediction import read_rows
from modelsearch.inference.uncertainty import Interval
from modelsearch.names import rows_named
from modelsearch.options import opt
from modelsearch.reading.layout.observations import observations
from modelsearch.reading.table import Table

_SAMPLED_PAIRS = 2_000
_REST = "(unexplained)"


@dataclass(frozen=True)
class Period:
    label: str
    rows: int
    actual: float
    predicted: float


@dataclass(frozen=True, repr=False)
class Decomposition:
    """`parts` and `unexplained` are per row, and add up to `change`.

    `totals` are the same over the second period's rows; with `from_rows` they add up to `total_change`.
    """

    model: Model
    start: Period
    end: Period
    level: float
    intervals: dict[str, Interval]
    skipped: tuple[int, ...]  # Rows in the periods that lack a value.
    filtered: int  # Rows in the periods that the model's own --where leaves out.

    @property
    def parts(self) -> dict[str, float]:
        return {name: part.estimate for name, part in self.intervals.items()}

    @property
    def change(self) -> float:
        return self.end.actual - self.start.actual

    @property
    def unexplained(self) -> float:
        return fsum([self.change, *(-part for part in self.parts.values())])

    @property
    def mostly_unexplained(self) -> bool:
        """Whether the rest is over half of the change, and more than any one part."""
        return abs(self.unexplained) > max([abs(self.change) / 2, *map(abs, self.parts.values())])

    @property
    def totals(self) -> dict[str, float]:
        return {name: part * self.end.rows for name, part in (self.parts | {_REST: self.unexplained}).items()}

    @property
    def from_rows(self) -> float:
        """What the total gains only because the second period has more rows."""
        return self.start.actual * (self.end.rows - self.start.rows)

    @property
    def total_change(self) -> float:
        return self.change * self.end.rows + self.from_rows

    @property
    def part_table(self) -> pd.DataFrame:
        rows = [(name, part.estimate, part.low, part.high) for name, part in self.intervals.items()]
        table = pd.DataFrame(
            [*rows, (_REST, self.unexplained, np.nan, np.nan)],
            columns=["due_to", "change", "ci_low", "ci_high"],
        )
        return table.assign(total=list(self.totals.values()))


Result = TypeVar("Result", bound=Decomposition)


def decompose(
    kind: type[Result], model: Model, table: Table, start: str, end: str, time: str | None, level: float
) -> Result:
    equation, table = model.equation, table.keep_rows(observations(table)[0])
    rows = read_rows(model, table)
    table.find(model.target, "dueto needs the response")
    actual = model.inputs.typed(table, model.target)
    complete = ~np.isnan(actual + equation.linear(rows))
    time = time or (model.inputs.time.column if model.inputs.time else None)
    wanted = [rows_in_period(table, text, time, flag) for text, flag in ((start, opt.start), (end, opt.end))]
    fitted_kind = meets(table, model.options.get("where", ()))
    sides, periods, filtered = [], [], 0
    for label, inside in wanted:
        # A period wholly outside the fit's filter, such as a later year, is one that the user means.
        alike = inside & fitted_kind if (inside & fitted_kind).any() else inside
        filtered += int(np.sum(inside & ~alike))
        chosen = _usable(model, table, label, alike, complete)
        sides.append(rows.take(np.flatnonzero(chosen)))
        predicted = equation.expected(sides[-1])
        periods.append(Period(label, len(predicted), float(actual[chosen].mean()), float(predicted.mean())))
    skipped = table.row_numbers[(wanted[0][1] | wanted[1][1]) & ~complete]
    return kind(
        model,
        periods[0],
        periods[1],
        level,
        _intervals(model, sides[0], sides[1], level),
        tuple(skipped.tolist()),
        filtered,
    )


def _usable(model: Model, table: Table, label: str, inside: Flags, complete: Flags) -> Flags:
    if not (inside & complete).any():
        history = (
            " Lags need the rows before, and adstock all rows from the model's first date."
            if model.inputs.carried
            else ""
        )
        raise ModelSearchError(
            f"The period {label} has no complete row: a value that the model needs, or the response, is "
            f"missing in {rows_named(table.row_numbers[inside].tolist())}. Fill it in or choose other rows.{history}"
        )
    return inside & complete


def _intervals(model: Model, before: Rows, after: Rows, level: float) -> dict[str, Interval]:
    """A part is as uncertain as the mean of its focal's effects when it moves first and when it moves last."""
    focals = Focals(model, feedback=False)
    first, second = np.divmod(sample(len(before) * len(after), _SAMPLED_PAIRS), len(after))
    old, new = before.take(first), after.take(second)
    from_old, from_new = (Scenarios(focals, rows, level, settled=True) for rows in (old, new))
    columns: dict[str, set[str]] = defaultdict(set)
    for focal, predictor in zip(predictor_focals(model), model.equation.encoding.predictors, strict=True):
        columns[focal].update(
            predictor.columns, focals.columns_of(focal) if len(predictor.columns) == 1 else ()
        )
    if exposure := model.equation.encoding.exposure:
        columns[exposure].add(exposure)
    intervals = {}
    for focal, part in shapley_values(model, before, after).items():
        onward = from_old.replacing({name: new.columns[name] for name in columns[focal]}).effect
        back = from_new.replacing({name: old.columns[name] for name in columns[focal]}).effect
        intervals[focal] = from_old.interval(((onward - back) * 0.5).at(part))
    return intervals
