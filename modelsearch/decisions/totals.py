"""The predicted total of a period, with its intervals."""

from collections.abc import Sequence
from math import hypot

import numpy as np
import pandas as pd

from modelsearch.arrays import Flags, Floats
from modelsearch.data.time.periods import rows_in_period
from modelsearch.decisions.population import forecast_rows
from modelsearch.errors import ModelSearchError
from modelsearch.fitted.model import Model
from modelsearch.fitted.prediction import noise_limits, predict_table
from modelsearch.inference.predictions import Predictions
from modelsearch.names import rows_named
from modelsearch.options import opt
from modelsearch.reading.layout.observations import observations
from modelsearch.reading.table import Table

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
    predictions, noise, totals = Predictions(model.uncertainty, rows), noise_limits(model, rows, level), []
    for text in periods:
        label, inside = _period(model, table, text, each)
        weights, count = forecast.reach(inside.astype(np.float64))[known], int(inside.sum())
        quantity, total = predictions.total(predictions.base, weights), float(expected[inside].sum())
        centres = {float(predictions.base.values @ inside[known]), total}  # With --average they differ.
        means = [model.uncertainty.of_mean(quantity.at(centre), level, count) for centre in centres]
        low, high = min(one.low for one in means), max(one.high for one in means)
        spread, skew = _summed_noise(noise, weights)
        memory = model.equation.memory
        ahead = memory.horizons(rows)[weights != 0] if memory else np.zeros(1, np.int64)
        if memory and ahead.all():
            spread = memory.spread_of_sum(ahead, (weights * (noise[1] - noise[0]) / 2)[weights != 0])
        ends = total + skew - hypot(spread, total - low), total + skew + hypot(spread, high - total)
        if model.distribution.iterative:
            ends = round(ends[0]), round(ends[1])
        possible = np.clip(ends, *(count * np.array(model.equation.link.limits))).tolist()
        notes = dict.fromkeys(
            note for notes in each["note"][inside].unique() for note in notes.split("; ") if note
        )
        if model.inputs.time and count > 1 and not ahead.all():
            notes["the prediction interval takes the rows' errors as independent"] = None
        totals.append([label, count, total, low, high, *possible, "; ".join(notes)])
    return pd.DataFrame(totals, columns=_COLUMNS)


def _period(model: Model, table: Table, text: str, each: pd.DataFrame) -> tuple[str, Flags]:
    label, inside = "all", np.ones(len(each), np.bool_)
    if text.strip().lower() != "all":
        label, inside = rows_in_period(
            table, text, model.inputs.time.column if model.inputs.time else None, opt.total
        )
    if (blank := inside & each["prediction"].isna().to_numpy()).any():
        raise ModelSearchError(
            f"{opt.total(label)}: there is no prediction for {rows_named(table.row_numbers[blank].tolist())} "
            f"({each['note'][blank].iloc[0]}). Fill in what is missing, or choose another period."
        )
    return label, inside


def _summed_noise(limits: Floats, weights: Floats) -> tuple[float, float]:
    """The half-width of a sum of independent errors, and how far skew moves its middle (Cornish and Fisher)."""
    squares, middles = (weights * (limits[1] - limits[0]) / 2) ** 2, weights * limits.mean(axis=0)
    variance = float(squares.sum())
    return variance**0.5, float(squares @ middles) / (variance or 1.0)
