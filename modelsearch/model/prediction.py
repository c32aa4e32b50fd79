"""Predictions for new rows, with confidence and prediction intervals."""

from typing import Any, Protocol

import numpy as np
import pandas as pd
from scipy import special

from modelsearch.arrays import Flags, Floats
from modelsearch.data.filters import meets
from modelsearch.data.rows import Rows
from modelsearch.errors import ModelSearchError
from modelsearch.model.equation import Equation
from modelsearch.model.inputs import DataSummary, used_columns
from modelsearch.reading import Data
from modelsearch.reading.table import Table

OUTSIDE = "outside the fitted range"


class Fitted(Protocol):
    @property
    def equation(self) -> Equation: ...
    @property
    def inputs(self) -> DataSummary: ...
    @property
    def options(self) -> dict[str, Any]: ...
    @property
    def df_residual(self) -> int: ...
    @property
    def residual_se(self) -> float: ...


def critical_t(freedom: int, level: float) -> float:
    if not 0 < level < 1:
        raise ModelSearchError(f"--level is a share between 0 and 1, such as 0.95, not {level}.")
    return -float(special.stdtrit(freedom, (1 - level) / 2))


def predict_rows(model: Fitted, table: Table, data: Data, level: float) -> pd.DataFrame:
    predictions = aligned(_predict(model, table, level), table, data)
    return predictions.fillna({"note": "the row is empty"})


def aligned(frame: pd.DataFrame, table: Table, data: Data) -> pd.DataFrame:
    """Put back the empty rows that reading skipped, so that results can be pasted beside the input."""
    numbered = frame.set_axis(table.row_numbers)
    if isinstance(data, pd.DataFrame):
        return numbered.reindex(range(1, len(data) + 1)).set_axis(data.index)
    return numbered.reindex(range(table.row_numbers[0], table.row_numbers[-1] + 1)).reset_index(drop=True)


def _predict(model: Fitted, table: Table, level: float) -> pd.DataFrame:
    """One row for each of the table's. A row that cannot be predicted is blank, and its note says why."""
    equation, transform = model.equation, model.equation.encoding.response.transform
    rows = model.inputs.read(table, equation.encoding)
    notes = _input_notes(model, rows)
    where = model.options.get("where", ())
    _note(notes, ~meets(table, where), f"the model was fitted only where {' and '.join(where)}")
    reach = critical_t(model.df_residual, level)
    with np.errstate(over="ignore", invalid="ignore"):
        linear, error = equation.estimate(equation.regressors(rows))
        scatter = np.sqrt(error**2 + model.residual_se**2 / _weights(model, rows, notes))
    confidence = [equation.mean_response(linear + side * reach * error) for side in (-1, 1)]
    prediction = [linear + side * reach * scatter for side in (-1, 1)]
    if transform:
        prediction = [transform.invert(end) for end in prediction]
        if not transform.increasing:
            confidence, prediction = confidence[::-1], prediction[::-1]
    columns = np.array([equation.mean_response(linear), *confidence, *prediction])
    unreachable = np.isinf(columns[0])
    _note(notes, unreachable, "the equation gives no finite value here")
    columns[:, unreachable] = np.nan
    frame = pd.DataFrame(columns.T, columns=["prediction", "ci_low", "ci_high", "pi_low", "pi_high"])
    return frame.assign(note=notes)


def _input_notes(model: Fitted, rows: Rows) -> np.typing.NDArray[np.object_]:
    notes = np.full(len(rows), "", dtype=object)
    for name in used_columns(model.equation.encoding):
        values, column, derived = rows.columns[name], model.inputs.column(name), model.inputs.derived(name)
        cause = (
            f"needs earlier values of {derived.source}" if derived and derived.needs_history else "is missing"
        )
        _note(notes, np.asarray(pd.isna(values)), f"{name} {cause}")
        if not column.levels:
            slack = 1e-9 * (column.high - column.low)
            _note(
                notes, (values < column.low - slack) | (values > column.high + slack), f"{name} is {OUTSIDE}"
            )
    return notes


def _weights(model: Fitted, rows: Rows, notes: np.typing.NDArray[np.object_]) -> Floats:
    name = model.equation.encoding.weights
    if name is None:
        return np.ones(len(rows))
    given = rows.columns.get(name, np.full(len(rows), np.nan))
    _note(notes, ~(given > 0), f"the prediction interval is for the mean of {name}")
    return np.where(given > 0, given, model.inputs.column(name).mean)


def _note(notes: np.typing.NDArray[np.object_], where: Flags, text: str) -> None:
    notes[where] = [f"{earlier}; {text}" if earlier else text for earlier in notes[where]]
