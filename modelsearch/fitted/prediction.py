"""Predictions for new rows, with confidence and prediction intervals."""

import numpy as np
import pandas as pd

from modelsearch.arrays import Flags, Floats
from modelsearch.data.filters import meets
from modelsearch.data.rows import Rows
from modelsearch.errors import ModelSearchError
from modelsearch.fitted.estimates import Estimates
from modelsearch.inference.uncertainty import Margins, critical_value
from modelsearch.model.forecast import Forecast
from modelsearch.options import opt
from modelsearch.reading import Data
from modelsearch.reading.table import Table

OUTSIDE = "outside the fitted range"
_BLOCK_ROWS, _DRAWS = 2**14, 60


def predict_rows(
    model: Estimates, table: Table, data: Data, level: float, *, average: bool = False
) -> pd.DataFrame:
    predictions = aligned(predict_table(model, table, level, average), table, data)
    return predictions.fillna({"note": "the row is empty"})


def aligned(frame: pd.DataFrame, table: Table, data: Data) -> pd.DataFrame:
    """Put back the empty rows that reading skipped, so that results can be pasted beside the input."""
    numbered = frame.set_axis(table.row_numbers)
    if isinstance(data, pd.DataFrame):
        return numbered.reindex(range(1, len(data) + 1)).set_axis(data.index)
    return numbered.reindex(range(table.row_numbers[0], table.row_numbers[-1] + 1)).reset_index(drop=True)


def read_rows(model: Estimates, table: Table) -> Rows:
    rows = model.all_inputs.completed(model.inputs.read(table, model.equation), table)
    return model.origin.filled(rows, table) if model.origin else rows


def _gap_variances(model: Estimates, table: Table, notes: np.typing.NDArray[np.object_]) -> Floats:
    """How much each row's linear predictor varies with the values that its gaps could have."""
    variances, origin = np.zeros(len(notes)), model.origin
    if origin is None or origin.filling is None:
        return variances
    rows = origin.inputs.completed(model.inputs.read(table, model.equation), table)
    gaps = {
        name: np.asarray(pd.isna(rows.columns[name]))
        for name in model.equation.encoding.columns
        if name in origin.filling.names
    }
    for name, where in gaps.items():
        _note(notes, where, f"{name} is missing, and estimated from the other columns")
    if gaps and len(at := np.flatnonzero(np.any(list(gaps.values()), axis=0))):
        random, some = np.random.default_rng(0), rows.take(at)
        variances[at] = np.var(
            [model.equation.linear(origin.filling.filled(some, random)) for _ in range(_DRAWS)],
            axis=0,
            ddof=1,
        )
    return variances


def predict_table(model: Estimates, table: Table, level: float, average: bool) -> pd.DataFrame:
    """One row for each of the table's. A row that cannot be predicted is blank, and its note says why."""
    equation = model.equation
    forecast = Forecast.of(equation, model.inputs, read_rows(model, table))
    rows = forecast.rows
    notes = _input_notes(model, rows)
    where = model.options.get("where", ())
    if (exposure := equation.encoding.exposure) and (wrong := rows.columns[exposure] <= 0).any():
        _note(notes, wrong, f"{exposure} must be above 0")
        rows = rows.with_columns({exposure: np.where(wrong, np.nan, rows.columns[exposure])})
    _note(notes, ~meets(table, where), f"the model was fitted only where {' and '.join(where)}")
    with np.errstate(all="ignore"):
        linear, weights = equation.linear(rows), _weights(model, rows, notes)
        expected = equation.link.mean(linear)
        if equation.link.is_identity:
            _note(notes, linear < expected, f"the equation is below 0 here, which {model.target} never was")
            linear = expected
        elif transform := equation.encoding.response.transform:
            capped = transform.invert(linear) > equation.link.limits[1]
            _note(notes, capped, "the equation runs away here, so the prediction is capped")
        margins = _margins(model, forecast, rows, linear)
        margins = margins._replace(error=np.sqrt(margins.error**2 + _gap_variances(model, table, notes)))
        if forecast.waves:
            growth = forecast.growth(equation.link.slopes(linear) / np.sqrt(weights))
            weights = weights / np.where(forecast.is_ahead & np.isfinite(growth), growth, 1.0) ** 2
        critical = critical_value(model.uncertainty.df, level)
        confidence = np.sort(equation.link.mean(linear + margins.ends(critical)), axis=0)
        observations = model.distribution.observation_limits(
            expected, margins.error, model.goodness.dispersion / weights, level
        )
        if average:
            expected = _averaged(model, table, rows, expected)
            about = equation.link.linear_for(expected) + np.outer([-1, 1], critical * margins.error / 2)
            confidence = _holding(confidence, np.sort(equation.link.mean(about), axis=0))
        if observations is None:  # An observation is no surer than its mean.
            observations = _holding(_observations(model, rows, level, linear, margins, weights), confidence)
            observations = np.maximum(observations, equation.link.limits[0])
            if model.inputs.column(model.target).count and model.adjustment and model.adjustment.errors:
                observations = np.round(observations) + 0.0
    columns = np.array([expected, *confidence, *observations])
    unreachable = np.isinf(expected)
    _note(notes, unreachable, "the equation gives no finite value here")
    columns[:, unreachable] = np.nan
    frame = pd.DataFrame(columns.T, columns=["prediction", "ci_low", "ci_high", "pi_low", "pi_high"])
    return frame.assign(note=notes)


def noise_limits(model: Estimates, rows: Rows, level: float) -> Floats:
    """Two rows: how far below and above its prediction an observation may fall, were the model known."""
    linear, weights = model.equation.linear(rows), _weights(model, rows, np.full(len(rows), "", dtype=object))
    expected = model.equation.link.mean(linear)
    if model.distribution.iterative:
        return model.distribution.noise_of_sums(expected, model.goodness.dispersion / weights, level)
    linear = expected if model.equation.link.is_identity else linear
    return _observations(model, rows, level, linear, Margins(*np.zeros((4, len(rows)))), weights) - expected


def _margins(model: Estimates, forecast: Forecast, rows: Rows, linear: Floats) -> Margins:
    """A row whose lag is a prediction takes on that one's errors too."""
    equation, uncertainty, found = model.equation, model.uncertainty, []
    step = len(rows) if forecast.waves else _BLOCK_ROWS
    for start in range(0, len(rows), step):
        part = rows.take(slice(start, start + step))
        gradients = uncertainty.filled(uncertainty.refit.regressors(part), part)
        shares, held_back = np.ones(len(part)), equation.held_back(part)
        if forecast.waves:
            slopes = equation.link.slopes(linear)
            gradients, shares, held_back = (
                np.where(slopes != 0, forecast.carried(own * slopes) / slopes, own)
                for own in (gradients, shares, held_back)
            )
        variances = uncertainty.group_variances[uncertainty.groups_of(part)] * shares**2
        found.append(uncertainty.of_rows(gradients, variances, held_back))
    return Margins(*np.hstack(found))


def _averaged(model: Estimates, table: Table, rows: Rows, expected: Floats) -> Floats:
    """A row that lacks one of the other predictors keeps the model's own prediction."""
    if not (model.adjustment and model.origin):
        raise ModelSearchError(f"{opt.average} needs a model from a search. Leave it out, or search again.")
    rows = model.origin.inputs.completed(rows, table)
    mean = np.mean(
        [one.expected(rows) for one in model.adjustment.averaged or [model.adjustment.refit]], axis=0
    )
    return np.where(np.isnan(mean), expected, mean)


def _holding(ends: Floats, inner: Floats) -> Floats:
    return np.array([np.minimum(ends[0], inner[0]), np.maximum(ends[-1], inner[-1])])


def _observations(
    model: Estimates, rows: Rows, level: float, linear: Floats, margins: Margins, weights: Floats
) -> Floats:
    """The prediction interval: from held-out errors where there are any, else classical."""
    equation, variance = model.equation, model.residual_se**2 / weights
    if memory := equation.memory:
        ahead = memory.horizons(rows)
        variance = np.where(ahead > 0, memory.variances(ahead), variance)
    if model.adjustment and (errors := model.adjustment.errors):
        centre = equation.link.of(equation.link.mean(linear))
        # A row far from the fitted ones is less sure than those that were held out.
        usual = 1 + len(model.adjustment.refit.parameters) / model.df_residual
        remoteness = np.sqrt((variance + margins.error**2) / (variance * usual))
        ends = centre + errors.limits(rows, centre, level) * np.fmax(remoteness, 1.0) / np.sqrt(weights)
    else:
        own = critical_value(model.df_residual, level) ** 2 * variance
        of_mean = margins.ends(critical_value(model.uncertainty.df, level)) ** 2
        ends = linear + np.array([[-1.0], [1.0]]) * np.sqrt(own + of_mean)
    return np.sort(equation.link.back(ends), axis=0)


def _input_notes(model: Estimates, rows: Rows) -> np.typing.NDArray[np.object_]:
    notes = np.full(len(rows), "", dtype=object)
    for name in model.equation.encoding.columns:
        values, column, derived = rows.columns[name], model.inputs.column(name), model.inputs.derived(name)
        cause = (
            f"needs earlier values of {derived.source}" if derived and derived.needs_history else "is missing"
        )
        _note(notes, np.asarray(pd.isna(values)), f"{name} {cause}")
        calendar = derived and not derived.needs_history  # A forecast is bound to leave the trend's range.
        if not (column.levels or calendar) and name != model.equation.encoding.bare_exposure:
            _note(notes, column.excludes(values), f"{name} is {OUTSIDE}")
    if intercepts := model.equation.intercepts:
        offsets = intercepts.offsets
        _note(notes, offsets.positions(rows) < 0, f"for a new {offsets.column}, with the average intercept")
    return notes


def _weights(model: Estimates, rows: Rows, notes: np.typing.NDArray[np.object_]) -> Floats:
    name = model.equation.encoding.precisions
    if name is None:
        return np.ones(len(rows))
    given = rows.columns.get(name, np.full(len(rows), np.nan))
    _note(notes, ~(given > 0), f"the prediction interval is for the mean of {name}")
    return np.where(given > 0, given, model.inputs.column(name).mean)


def _note(notes: np.typing.NDArray[np.object_], where: Flags, text: str) -> None:
    notes[where] = [f"{earlier}; {text}" if earlier else text for earlier in notes[where]]
