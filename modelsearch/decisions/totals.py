"""The predicted total of a period, with its intervals."""

from collections.abc import Sequence
from math import hypot

import numpy as np
import pandas as pd

from modelsearch.arrays import Flags, Floats
from modelsearch.data.time.periods import rows_in_period
from modelsearch.decisions.population import forecast_rows, suits_reruns
from modelsearch.decisions.uncertainty import Quantity, uncertainty_of
from modelsearch.errors import ModelSearchError
from modelsearch.model.fitted import Model
from modelsearch.model.prediction import noise_limits, predict_table
from modelsearch.model.variation import Predicted, Predictions, response_slopes
from modelsearch.names import rows_named
from modelsearch.reading.layout.observations import observations
from modelsearch.reading.table import Table

_MOST_RERUN_ROWS = 20_000
_COLUMNS = ["period", "rows", "prediction", "ci_low", "ci_high", "pi_low", "pi_high", "note"]


def predict_totals(
    model: Model, table: Table, periods: Sequence[str], level: float, *, average: bool
) -> pd.DataFrame:
    """One row for each period: `all`, or rows or dates as for dueto."""
    table = table.keep_rows(observations(table)[0])
    each = predict_table(model, table, level, average)
    expected = each["prediction"].to_numpy()
    forecast, known = forecast_rows(model, table), np.flatnonzero(~np.isnan(expected))
    rows = forecast.rows.take(known)
    # The reruns know nothing of how uncertain a group's intercept is.
    reruns = model.reruns if suits_reruns(model, rows) and not model.equation.intercepts else None
    uncertainty = uncertainty_of(model, level, reruns, _MOST_RERUN_ROWS)
    predictions, noise, totals = Predictions(model.equation, rows), noise_limits(model, rows, level), []
    for text in periods:
        label, inside = _period(model, table, text, each)
        weights = forecast.reach(inside.astype(np.float64))[known]
        own = float(predictions.base.values @ inside[known])
        deviations = uncertainty.deviations(predictions, predictions.base, weights)
        mean, total = (
            uncertainty.interval(_with_groups(model, predictions.base, weights, Quantity(own, deviations))),
            float(expected[inside].sum()),
        )
        spread, skew = _summed_noise(noise, weights)
        low, high = min(mean.low, total), max(mean.high, total)
        ends = total + skew - hypot(spread, total - low), total + skew + hypot(spread, high - total)
        if model.likelihood:
            ends = round(ends[0]), round(ends[1])
        low, high, *possible = np.clip([low, high, *ends], *(inside.sum() * np.array(model.limits))).tolist()
        notes = dict.fromkeys(
            note for notes in each["note"][inside].unique() for note in notes.split("; ") if note
        )
        if model.inputs.time and inside.sum() > 1:
            notes["the prediction interval takes the rows' errors as independent"] = None
        totals.append([label, int(inside.sum()), total, low, high, *possible, "; ".join(notes)])
    return pd.DataFrame(totals, columns=_COLUMNS)


def _period(model: Model, table: Table, text: str, each: pd.DataFrame) -> tuple[str, Flags]:
    label, inside = "all", np.ones(len(each), np.bool_)
    if text.strip().lower() != "all":
        label, inside = rows_in_period(
            table, text, model.inputs.time.column if model.inputs.time else None, "--total"
        )
    if (blank := inside & each["prediction"].isna().to_numpy()).any():
        raise ModelSearchError(
            f"--total {label}: there is no prediction for {rows_named(table.row_numbers[blank].tolist())} "
            f"({each['note'][blank].iloc[0]}). Fill in what is missing, or choose another period."
        )
    return label, inside


def _with_groups(model: Model, predicted: Predicted, weights: Floats, total: Quantity) -> Quantity:
    """The rows of an absorbed group all share the error in its intercept."""
    if (intercepts := model.equation.intercepts) is None:
        return total
    slopes, positions = (
        response_slopes(model.equation, predicted.linear),
        intercepts.offsets.positions(predicted.rows),
    )
    groups, owners = np.unique(positions, return_inverse=True)
    shares = np.bincount(owners, weights if slopes is None else weights * slopes).astype(np.float64)
    gradient = np.append(0.0, total.deviations[1:] - intercepts.centres_at(groups) @ shares)
    return Quantity(total.estimate, gradient, shares * np.sqrt(intercepts.variances_at(groups)))


def _summed_noise(limits: Floats, weights: Floats) -> tuple[float, float]:
    """The half-width of a sum of independent errors, and how far skew moves its middle (Cornish and Fisher)."""
    squares, middles = (weights * (limits[1] - limits[0]) / 2) ** 2, weights * limits.mean(axis=0)
    variance = float(squares.sum())
    return variance**0.5, float(squares @ middles) / (variance or 1.0)
