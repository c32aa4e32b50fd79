"""Predictions for new rows, with confidence and prediction intervals."""

from typing import Any, Protocol

import numpy as np
import pandas as pd

from modelsearch.arrays import Flags, Floats
from modelsearch.data.filters import meets
from modelsearch.data.rows import Rows
from modelsearch.errors import ModelSearchError
from modelsearch.model.allowance import Allowance, critical_t
from modelsearch.model.equation import Equation
from modelsearch.model.forecast import Forecast, with_predictions
from modelsearch.model.inputs import DataSummary, used_columns
from modelsearch.model.likelihood import Likelihood
from modelsearch.model.variation import response_slopes
from modelsearch.model.whole_numbers import noise_of_sums, whole_number_limits
from modelsearch.reading import Data
from modelsearch.reading.table import Table

OUTSIDE = "outside the fitted range"
_BLOCK_ROWS = 2**14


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
    @property
    def allowance(self) -> Allowance | None: ...
    @property
    def likelihood(self) -> Likelihood | None: ...
    @property
    def limits(self) -> tuple[float, float]: ...
    def reach(self, level: float) -> float: ...


def predict_rows(
    model: Fitted, table: Table, data: Data, level: float, *, average: bool = False
) -> pd.DataFrame:
    predictions = aligned(predict_table(model, table, level, average), table, data)
    return predictions.fillna({"note": "the row is empty"})


def aligned(frame: pd.DataFrame, table: Table, data: Data) -> pd.DataFrame:
    """Put back the empty rows that reading skipped, so that results can be pasted beside the input."""
    numbered = frame.set_axis(table.row_numbers)
    if isinstance(data, pd.DataFrame):
        return numbered.reindex(range(1, len(data) + 1)).set_axis(data.index)
    return numbered.reindex(range(table.row_numbers[0], table.row_numbers[-1] + 1)).reset_index(drop=True)


def predict_table(model: Fitted, table: Table, level: float, average: bool) -> pd.DataFrame:
    """One row for each of the table's. A row that cannot be predicted is blank, and its note says why."""
    equation = model.equation
    given = model.inputs.read(table, equation.encoding, guarded=equation.guard is not None)
    forecast = Forecast.of(equation, model.inputs, given)
    rows = forecast.rows
    notes = _input_notes(model, rows)
    where = model.options.get("where", ())
    if (exposure := equation.encoding.exposure) and (wrong := rows.columns[exposure] <= 0).any():
        _note(notes, wrong, f"{exposure} must be above 0")
        rows = Rows({**rows.columns, exposure: np.where(wrong, np.nan, rows.columns[exposure])}, rows.numbers)
    _note(notes, ~meets(table, where), f"the model was fitted only where {' and '.join(where)}")
    with np.errstate(all="ignore"):
        expected = equation.expected(rows)
        linear, error = equation.linear_with_errors(rows)
        if equation.guard:  # Its intervals are about the guarded prediction.
            linear = np.where(
                expected == equation.mean_response(linear), linear, equation.on_fitted_scale(expected)
            )
            error = np.where(np.isfinite(error), error, model.residual_se)
        reach, weights = model.reach(level), _weights(model, rows, notes)
        if forecast.waves:
            error, weights = _further_ahead(equation, forecast, linear, error, weights)
        confidence = np.sort(
            [equation.mean_response(linear + side * reach * error) for side in (-1, 1)], axis=0
        )
        expected, confidence = _from_reruns(model, table, forecast, level, expected, confidence, average)
        prediction = _observations(model, rows, level, expected, linear, error, weights)
    if equation.guard and not model.likelihood:  # An observation is no surer than its mean.
        prediction = np.array(
            [np.minimum(prediction[0], confidence[0]), np.maximum(prediction[1], confidence[1])]
        )
    columns = np.array([expected, *confidence, *prediction])
    unreachable = np.isinf(columns[0])
    _note(notes, columns[0] < model.limits[0], "the equation is below 0 here, which a count cannot be")
    columns = np.clip(columns, *model.limits)
    if model.limits[0] == 0 and model.allowance and model.allowance.errors:
        columns[-2:] = np.round(columns[-2:]) + 0.0
    _note(notes, unreachable, "the equation gives no finite value here")
    columns[:, unreachable] = np.nan
    frame = pd.DataFrame(columns.T, columns=["prediction", "ci_low", "ci_high", "pi_low", "pi_high"])
    return frame.assign(note=notes)


def noise_limits(model: Fitted, rows: Rows, level: float) -> Floats:
    """Two rows: how far below and above its prediction an observation may fall, were the model known."""
    expected, weights = (
        model.equation.expected(rows),
        _weights(model, rows, np.full(len(rows), "", dtype=object)),
    )
    if model.likelihood:
        return noise_of_sums(
            model.equation.encoding.distribution, expected, model.likelihood.dispersion / weights, level
        )
    linear = model.equation.on_fitted_scale(expected) if model.equation.guard else model.equation.linear(rows)
    return _observations(model, rows, level, expected, linear, np.zeros(len(rows)), weights) - expected


def _further_ahead(
    equation: Equation, forecast: Forecast, linear: Floats, error: Floats, weights: Floats
) -> tuple[Floats, Floats]:
    """Each row's standard error and weight, once the errors of the predictions in its lags are counted."""
    slopes = response_slopes(equation, linear)
    slopes = np.ones(len(linear)) if slopes is None else slopes
    own = np.array(equation.covariance_root).T @ equation.regressors(forecast.rows)
    whole = forecast.carried(own * slopes) / slopes
    growth = (
        np.linalg.norm(whole, axis=0) / np.linalg.norm(own, axis=0),
        forecast.growth(slopes / np.sqrt(weights)),
    )
    of_mean, of_noise = (np.where(forecast.is_ahead & np.isfinite(factor), factor, 1.0) for factor in growth)
    return error * of_mean, weights / of_noise**2


def _from_reruns(
    model: Fitted,
    table: Table,
    forecast: Forecast,
    level: float,
    expected: Floats,
    confidence: Floats,
    average: bool,
) -> tuple[Floats, Floats]:
    """For a row that has every predictor that the reruns chose: their interval, and if asked their mean."""
    reruns = model.allowance.reruns if model.allowance else None
    if reruns is None:
        if average:
            raise ModelSearchError(
                "--average needs a model from a validated search. Leave it out, or search again."
            )
        return expected, confidence
    try:
        rows = reruns.inputs.read(table, reruns.basis.encoding, guarded=True)
    except ModelSearchError:
        if average:
            raise
        return expected, confidence
    rows = with_predictions(reruns.inputs, model.equation.encoding.response.columns[0], rows, expected)
    expected, ends = expected.copy(), np.empty_like(confidence)
    block = len(rows) if forecast.waves else _BLOCK_ROWS

    def drawn(part: slice, *, spread: bool) -> Floats:
        draws = reruns.predict(rows.take(part), spread=spread)
        return expected + forecast.carried(draws - expected) if forecast.waves else draws

    for start in range(0, len(rows), block):
        part = slice(start, start + block)
        draws = drawn(part, spread=True)
        if average:
            mean = drawn(part, spread=False).mean(axis=0)
            expected[part] = np.where(np.isnan(draws[0]), expected[part], mean)
        ends[:, part] = reruns.interval(expected[part], draws, level)
    # The reruns know nothing of how uncertain a group's intercept is.
    return expected, confidence if reruns.offsets else np.where(np.isnan(ends), confidence, ends)


def _observations(
    model: Fitted, rows: Rows, level: float, expected: Floats, linear: Floats, error: Floats, weights: Floats
) -> Floats:
    """The prediction interval: from the distribution, or held-out errors where there are any, else classical."""
    equation, variance = model.equation, model.residual_se**2 / weights
    if model.likelihood:
        dispersion = model.likelihood.dispersion / weights
        return whole_number_limits(equation.encoding.distribution, expected, error, dispersion, level)
    if model.allowance and (errors := model.allowance.errors):
        centre = equation.on_fitted_scale(expected)
        # A row far from the fitted ones is less sure than those that were held out.
        remoteness = np.sqrt(
            (variance + error**2) / (variance * (1 + len(equation.parameters) / model.df_residual))
        )
        ends = centre + errors.limits(rows, centre, level) * np.fmax(remoteness, 1.0) / np.sqrt(weights)
    else:
        own, of_mean = critical_t(model.df_residual, level) ** 2 * variance, (model.reach(level) * error) ** 2
        ends = linear + np.array([[-1.0], [1.0]]) * np.sqrt(own + of_mean)
    transform = equation.encoding.response.transform
    return np.sort(transform.invert(ends) if transform else ends, axis=0)


def _input_notes(model: Fitted, rows: Rows) -> np.typing.NDArray[np.object_]:
    notes = np.full(len(rows), "", dtype=object)
    for name in used_columns(model.equation.encoding):
        values, column, derived = rows.columns[name], model.inputs.column(name), model.inputs.derived(name)
        cause = (
            f"needs earlier values of {derived.source}" if derived and derived.needs_history else "is missing"
        )
        _note(notes, np.asarray(pd.isna(values)), f"{name} {cause}")
        if not column.levels and name != model.equation.encoding.bare_exposure:
            _note(notes, column.excludes(values), f"{name} is {OUTSIDE}")
    if intercepts := model.equation.intercepts:
        offsets = intercepts.offsets
        _note(notes, offsets.positions(rows) < 0, f"for a new {offsets.column}, with the average intercept")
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
