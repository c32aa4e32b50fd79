"""What a model remembers of its data: each column's range or levels, and how time was used."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from modelsearch.arrays import Flags, Floats
from modelsearch.data.labels import LabelIndex
from modelsearch.data.rows import Rows
from modelsearch.data.time.replay import Derived, TimeFeatures
from modelsearch.design.encoding import Encoding
from modelsearch.design.predictors import Numeric, Predictor
from modelsearch.errors import ModelSearchError
from modelsearch.families.transforms import check_domain
from modelsearch.model.equation import Equation
from modelsearch.names import listed, matches, quoted
from modelsearch.reading.cells.numbers import read_numbers
from modelsearch.reading.cells.typed import level_key, levels, numbers
from modelsearch.reading.table import Table

_TRUTHS = {"1": "true", "yes": "true", "0": "false", "no": "false"}


@dataclass(frozen=True)
class ColumnSummary:
    """A numeric column's range and mean, or a categorical one's levels and the most frequent of them."""

    name: str
    low: float = 0.0
    high: float = 0.0
    mean: float = 0.0
    levels: tuple[str, ...] = ()
    mode: str = ""
    switch: float | None = None  # If a numeric column has just two values, the more frequent.
    classes: tuple[str, ...] = ()  # What 0 and 1 stand for in a response with two values.
    count: bool = False  # Whether a response holds only whole numbers from 0 up.

    @classmethod
    def of(cls, name: str, rows: Rows) -> "ColumnSummary":
        values = rows.columns[name]
        if rows.is_categorical(name):
            present = values.codes[values.codes >= 0]
            codes = pd.unique(present)
            mode = values.categories[codes[np.argmax(np.bincount(present)[codes])]]
            return cls(name, levels=tuple(map(str, values.categories[np.sort(codes)])), mode=str(mode))
        known = values[~np.isnan(values)]
        if not len(known):
            return cls(name)
        low, high, mean = float(known.min()), float(known.max()), float(known.mean())
        two_valued = known[0] in (low, high) and ((known == low) | (known == high)).all()
        return cls(
            name, low, high, mean, switch=(low if mean - low <= high - mean else high) if two_valued else None
        )

    def excludes(self, values: Floats) -> Flags:
        """Which values are outside the fitted range."""
        slack = 1e-9 * (self.high - self.low)
        return (values < self.low - slack) | (values > self.high + slack)

    @property
    def typical(self) -> float | str:
        return self.mode if self.levels else self.mean if self.switch is None else self.switch


@dataclass(frozen=True)
class DataSummary:
    columns: tuple[ColumnSummary, ...]
    time: TimeFeatures | None = None

    def column(self, name: str) -> ColumnSummary:
        return self._by_name[name]

    @cached_property
    def _by_name(self) -> dict[str, ColumnSummary]:
        return {column.name: column for column in self.columns}

    @property
    def features(self) -> tuple[Derived, ...]:
        return self.time.derived if self.time else ()

    @property
    def carried(self) -> list[str]:
        """The columns whose earlier values the model needs."""
        return [feature.source for feature in self.features if feature.needs_history]

    def derived(self, name: str) -> Derived | None:
        return next((feature for feature in self.features if feature.name == name), None)

    def source(self, name: str) -> str:
        """The column of the user's table that this one comes from."""
        feature = self.derived(name)
        return feature.source if feature else name

    def sources(self, predictor: Predictor) -> tuple[str, ...]:
        return tuple(dict.fromkeys(map(self.source, predictor.columns)))

    def narrowed(self, encoding: Encoding, also: Sequence[str] = ()) -> "DataSummary":
        """Only what a model with this encoding needs."""
        names = {*encoding.columns, encoding.weights, *encoding.response.columns, *also}
        time = self.time and replace(
            self.time, derived=tuple(f for f in self.time.derived if f.name in names)
        )
        names.update(feature.source for feature in (time.derived if time else ()))
        return DataSummary(tuple(column for column in self.columns if column.name in names), time)

    def read(self, table: Table, equation: Equation, also: Sequence[str] = ()) -> Rows:
        """A new table's rows, typed as the fitted ones were. Missing values stay.

        A value that a transform cannot take is an error, unless the model is guarded against it.
        """
        encoding, derived, carried = equation.encoding, self.features, self.carried
        plain = [name for name in (*encoding.columns, *also) if not self.derived(name)]
        needed = [*plain, *(name for name in carried if name not in encoding.response.columns)]
        time = (
            [self.time.column]
            if self.time and (derived or (equation.memory and matches(self.time.column, table.names)))
            else []
        )
        series = [self.time.panel.column] if self.time and self.time.panel and carried else []
        _require(table, [*needed, *time, *series])
        if encoding.absorbed and matches(encoding.absorbed, table.names):
            (time if self.time and self.time.column == encoding.absorbed else series).append(
                encoding.absorbed
            )
        optional = [name for name in (*carried, encoding.weights) if name and matches(name, table.names)]
        frame = pd.DataFrame(
            {name: self.time.read(table) for name in time if self.time}
            | {name: pd.Categorical(levels(table, table.find(name, "The model"))) for name in series}
            | {name: self.typed(table, name) for name in (*needed, *optional)},
            index=table.row_numbers,
        )
        rows = Rows.from_frame(self.time.replay(frame) if self.time else frame)
        for feature in derived:
            if feature.kind == "season":
                seasons = np.asarray(rows.columns[feature.name].astype(object))
                _known_levels(feature.name, self.column(feature.name).levels, seasons, table)
        for predictor in encoding.predictors:
            if isinstance(predictor, Numeric) and predictor.transform and not equation.guard:
                name = predictor.columns[0]
                check_domain(predictor.transform, rows.columns[name], name, rows.numbers, fitted=True)
        return rows

    def completed(self, rows: Rows, table: Table) -> Rows:
        """The rows with all of these columns. They serve only the intervals, so what cannot be read is missing."""
        absent = [name for name in self._by_name if name not in rows.columns]
        rows = rows.with_columns({name: self._if_readable(table, name) for name in absent})
        features = tuple(one for one in self.features if one.name in absent)
        if not (features and self.time):
            return rows
        time, frame = replace(self.time, derived=features), pd.DataFrame(rows.columns, copy=False)
        with suppress(ModelSearchError):
            if time.column not in frame:
                frame[time.column] = time.read(table)
            if time.panel and time.panel.column not in frame:
                frame[time.panel.column] = pd.Categorical(
                    levels(table, table.find(time.panel.column, "The model"))
                )
            return replace(Rows.from_frame(time.replay(frame)), numbers=rows.numbers)
        return rows

    def _if_readable(self, table: Table, name: str) -> Any:
        column = self.column(name)
        known, cells = column.classes or column.levels, np.full(len(table.row_numbers), np.nan)
        with suppress(ModelSearchError):
            if not self.derived(name):
                found = table.find(name, "The model")
                cells = levels(table, found, keep_case=True) if known else read_numbers(table, found).values
        if column.classes:
            return np.where((codes := _matched(known, cells).codes) < 0, np.nan, codes)
        return _matched(known, cells) if known else cells

    def typed(self, table: Table, name: str) -> Any:
        column, found = self.column(name), table.find(name, "The model")
        if not (known := column.classes or column.levels):
            return numbers(table, found)
        cells = _known_levels(name, known, levels(table, found, keep_case=True), table)
        return np.where(cells.codes < 0, np.nan, cells.codes) if column.classes else cells


def _require(table: Table, names: Iterable[str]) -> None:
    if absent := [name for name in dict.fromkeys(names) if not matches(name, table.names)]:
        raise ModelSearchError(
            f"The model needs the column{'s' * (len(absent) > 1)} {listed(map(quoted, absent))}, which the "
            f"data lacks. Add or rename a column. The data has: {listed(table.names, 60)}."
        )


def _matched(known: Sequence[str], cells: np.typing.NDArray[Any]) -> pd.Categorical:
    """The cells in the known levels' spelling. Any other is missing."""
    codes, seen = pd.factorize(cells)
    if set(map(level_key, known)) == {"true", "false"}:
        seen = [_TRUTHS.get(level_key(level), level) for level in seen]
    return pd.Categorical.from_codes(np.append(LabelIndex(known).positions(seen), -1)[codes], list(known))


def _known_levels(
    name: str, known: Sequence[str], cells: np.typing.NDArray[np.object_], table: Table
) -> pd.Categorical:
    matched = _matched(known, cells)
    if len(unseen := np.flatnonzero((matched.codes < 0) & ~pd.isna(cells))):
        raise ModelSearchError(
            f"Row {table.row_numbers[unseen[0]]} has {name} = {quoted(cells[unseen[0]])}, "
            f"a level that the model has not seen. It knows {listed(known, 30)}. Correct the cell, "
            "or fit the model again on data that has this level."
        )
    return matched
