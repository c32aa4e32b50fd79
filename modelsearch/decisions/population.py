"""The rows that a question is averaged over: those that were fitted, or others that the user gives."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from modelsearch.arrays import Flags
from modelsearch.data.filters import chosen_rows, meets
from modelsearch.data.named_columns import resolved
from modelsearch.data.response import treat_response
from modelsearch.data.rows import Rows
from modelsearch.data.time.finding import with_joined
from modelsearch.data.weights import written_out
from modelsearch.errors import ModelSearchError
from modelsearch.examples import EXAMPLES
from modelsearch.fitted.model import Model
from modelsearch.fitted.prediction import read_rows
from modelsearch.model.forecast import Forecast
from modelsearch.model.origin import fingerprint
from modelsearch.options import ModelOptions, ReadingOptions, opt
from modelsearch.reading import read_table
from modelsearch.reading.cells.typed import levels
from modelsearch.reading.layout.observations import observations
from modelsearch.reading.table import Table


class MissingRowsError(ModelSearchError):
    """Its text says what became of the fitted rows."""


def fitted_table(model: Model) -> Table:
    """The file as it is now."""
    example = EXAMPLES.get(model.options.get("example", ""))
    if not (file := example.path if example else model.origin and model.origin.file):
        raise MissingRowsError("the model does not say which file they are in")
    if not Path(file).is_file():
        raise MissingRowsError(f"{file} is no longer there")
    try:
        return read_table(file, ReadingOptions.of(ReadingOptions.among(model.options)))
    except ModelSearchError:
        raise MissingRowsError(f"{file} has changed since") from None


def fitted_rows(model: Model) -> Rows:
    if (origin := model.origin) is None:
        raise MissingRowsError("the model does not say which file they are in")
    if origin.rows:
        return origin.rows
    table = fitted_table(model)
    with suppress(ModelSearchError):
        table = with_joined(table, origin.inputs.time.column) if origin.inputs.time else table
        table = chosen_rows(table, model.options.get("drop_rows", ()), model.options.get("where", ()))[0]
        options = resolved(
            table,
            ModelOptions.of(ModelOptions.among(model.options) | {"target": model.target, "time": None}),
            (),
            model.options.get("exclude", ()),
        )
        labels = [origin.inputs.time.panel.column] if origin.inputs.time and origin.inputs.time.panel else []
        table = written_out(table, options.frequency, options) if options.frequency else table
        needed = [*origin.predictors, *filter(None, [model.equation.encoding.weights])]
        rows = origin.filled(origin.inputs.read(table, model.equation, needed), table)
        response = treat_response(table, model.target, options).column.values
        rows, needed = rows.with_columns({model.target: response}), [model.target, *needed]
        usable = complete(rows, needed)
        rows = rows.with_columns(
            {name: pd.Categorical(levels(table, table.find(name, "The model"))) for name in labels}
        )
        if time := origin.inputs.time:
            rows = rows.with_columns({time.column: time.read(table)})
            usable &= complete(rows, [time.column])
        for name in filter(None, map(model.options.get, ("group", "absorb"))):
            usable &= ~pd.isna(levels(table, table.find(name, "The model")))
        rows = rows.take(np.flatnonzero(usable))
        if fingerprint(rows, [model.target, *origin.given]) == origin.fingerprint:
            return rows
    raise MissingRowsError(f"{origin.file} has changed since")


def given_rows(model: Model, table: Table, wanted: Sequence[str]) -> Rows:
    """The complete rows, of those that pass the fit's --where if any do. They must have the `wanted` columns."""
    table = table.keep_rows(observations(table)[0])
    alike = meets(table, model.options.get("where", ()))
    table = table.keep_rows(alike) if alike.any() else table
    rows = forecast_rows(model, table).rows
    if model.origin and (others := [name for name in wanted if name not in model.equation.encoding.columns]):
        more = model.origin.inputs.narrowed(model.equation.encoding, others).read(
            table, model.equation, others
        )
        rows = more.with_columns(rows.columns)
    usable = complete(rows, [*model.equation.encoding.columns, *wanted])
    if not usable.any():
        raise ModelSearchError(
            f"{opt.data} has no row with every value that the model needs. Fill in the gaps; lags and "
            "carry-over also need the rows before."
        )
    return rows.take(np.flatnonzero(usable))


def forecast_rows(model: Model, table: Table) -> Forecast:
    """The rows with predictions wherever the response, or a lag of it, is unknown."""
    forecast = Forecast.of(model.equation, model.inputs, read_rows(model, table))
    rows, expected = forecast.rows, model.equation.expected(forecast.rows)
    known = rows.columns[model.target]
    return replace(
        forecast, rows=rows.with_columns({model.target: np.where(np.isnan(known), expected, known)})
    )


def complete(rows: Rows, names: Iterable[str]) -> Flags:
    known = np.ones(len(rows), np.bool_)
    for name in names:
        known &= ~pd.isna(rows.columns[name])
    return known
