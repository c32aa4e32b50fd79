"""A prediction profiler: one case, and how its prediction would move with each of its values in turn."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from math import floor, log10

import numpy as np
import pandas as pd

from modelsearch.data.rows import Rows
from modelsearch.decisions.effects import MOST_LEVELS, months_in, waves_in
from modelsearch.decisions.focal import SEASON, Focals, gain
from modelsearch.errors import ModelSearchError
from modelsearch.fitted.model import Model
from modelsearch.fitted.prediction import predict_table
from modelsearch.model.inputs import ColumnSummary
from modelsearch.names import listed
from modelsearch.reading.table import Table

Setting = Mapping[str, float | str]
_POINTS = 31


@dataclass(frozen=True)
class Control:
    """Its curve is drawn at `values`. A number that is not a choice among those moves by `step`."""

    name: str
    values: Sequence[float | str]
    start: float | str
    step: float | None = None

    @classmethod
    def of(cls, column: ColumnSummary, rows: Rows | None) -> "Control":
        if column.levels:
            return cls(column.name, column.levels, column.mode)
        if column.switch is not None:
            return cls(column.name, (column.low, column.high), column.switch)
        digits = 2 - floor(log10(column.high - column.low))
        if rows and column.name in rows.columns and not np.any(rows.columns[column.name] % 1):
            digits = min(digits, 0)
        values = np.linspace(column.low, column.high, _POINTS).tolist()
        return cls(column.name, values, round(column.mean, digits), 10.0**-digits)


@dataclass(frozen=True)
class Profile:
    """Rows as `predict` gives them. Each curve is indexed by its control's values."""

    setting: Setting
    case: pd.Series
    curves: Mapping[str, pd.DataFrame]


class Profiler:
    """A value with a lag or carry-over is taken to have always been in force."""

    def __init__(self, model: Model) -> None:
        self.model, self._focals = model, Focals(model, feedback=False)
        rows = model.origin.rows if model.origin else None
        self.controls = [Control.of(column, rows) for column in self._focals.used.values()]
        months = months_in(self._focals, rows) if self._focals.has_season else []
        self.controls += [Control(SEASON, months, month) for month in months[:1]]
        self._waves = {month: waves_in(self._focals, month) for month in months}
        # Without its time, the model reads a lag or a season like any other column.
        origin = model.origin and replace(model.origin, inputs=replace(model.origin.inputs, time=None))
        self._timeless = replace(model, inputs=replace(model.inputs, time=None), origin=origin)

    @property
    def has_delays(self) -> bool:
        return any(map(self._focals.has_delays, self._focals.used))

    def at(self, given: Setting) -> Profile:
        setting = {one.name: given.get(one.name, one.start) for one in self.controls}
        swept = {one.name: _shown(one, setting[one.name]) for one in self.controls}
        cases = [setting, *(setting | {name: value} for name, values in swept.items() for value in values)]
        try:
            found = predict_table(self._timeless, self._table(cases), self.model.confidence, average=False)
        except ModelSearchError:  # It would name a row, and the user has none.
            numbers = (one for one in self.controls if one.step)
            if not (low := [one.name for one in numbers if float(setting[one.name]) < float(one.values[0])]):
                raise
            raise ModelSearchError(
                f"The model cannot take so low a value of {listed(low)}. Raise it toward the fitted range."
            ) from None
        ends = np.cumsum([1, *map(len, swept.values())])
        parts = zip(swept.items(), ends, ends[1:], strict=False)
        curves = {name: found.iloc[start:end].set_axis(values) for (name, values), start, end in parts}
        return Profile(setting, found.iloc[0], curves)

    def _table(self, cases: Sequence[Setting]) -> Table:
        columns = {name: pd.Series([case[name] for case in cases]) for name in self._focals.used}
        for name, feature in self._focals.carried.items():
            if feature.source in columns:
                columns[name] = gain(feature) * columns[feature.source]
        for name in self._focals.waves if self._waves else ():
            columns[name] = pd.Series([self._waves[str(case[SEASON])][name] for case in cases])
        return Table(columns, np.arange(1, len(cases) + 1), {name: name for name in columns})


def _shown(control: Control, current: float | str) -> list[float | str]:
    first = list(control.values[:MOST_LEVELS])
    return first if control.step or current in first else [*first[:-1], current]
