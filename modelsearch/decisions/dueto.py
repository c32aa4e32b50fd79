"""Due to: a change in the response, split among the predictors by Shapley values."""

from collections import defaultdict
from dataclasses import dataclass
from itertools import combinations
from math import comb, fsum

import numpy as np
import pandas as pd

from modelsearch.arrays import Flags, Floats
from modelsearch.data.filters import meets
from modelsearch.data.rows import Rows
from modelsearch.data.time.periods import rows_in_period
from modelsearch.decisions.scenarios import predictor_levers
from modelsearch.errors import ModelSearchError
from modelsearch.model.fitted import Model
from modelsearch.names import rows_named
from modelsearch.reading.cells.typed import numbers
from modelsearch.reading.table import Table

_MOST_PAIRS = 10_000_000


@dataclass(frozen=True)
class Period:
    label: str
    rows: int
    actual: float
    predicted: float


@dataclass(frozen=True, repr=False)
class Decomposition:
    """All figures are means per row. `parts` and `unexplained` add up to `change`."""

    model: Model
    start: Period
    end: Period
    parts: dict[str, float]
    skipped: tuple[int, ...]  # Rows in the periods that lack a value.
    filtered: int  # Rows in the periods that the model's own --where leaves out.

    @property
    def change(self) -> float:
        return self.end.actual - self.start.actual

    @property
    def unexplained(self) -> float:
        return fsum([self.change, *(-part for part in self.parts.values())])

    @property
    def part_table(self) -> pd.DataFrame:
        return pd.DataFrame(
            [*self.parts.items(), ("(unexplained)", self.unexplained)], columns=["due_to", "change"]
        )


def decompose(model: Model, table: Table, start: str, end: str, time: str | None) -> Decomposition:
    equation = model.equation
    rows = model.inputs.read(table, equation.encoding)
    actual = numbers(table, table.find(model.target, "dueto needs the response"))
    complete = ~np.isnan(actual + equation.linear(rows))
    time = time or (model.inputs.time.column if model.inputs.time else None)
    wanted = [rows_in_period(table, text, time, flag) for text, flag in ((start, "--from"), (end, "--to"))]
    fitted_kind = meets(table, model.options.get("where", ()))
    sides, periods, filtered = [], [], 0
    for label, inside in wanted:
        # A period wholly outside the fit's filter, such as a later year, is one that the user means.
        alike = inside & fitted_kind if (inside & fitted_kind).any() else inside
        filtered += int(np.sum(inside & ~alike))
        chosen = _usable(model, table, label, alike, complete)
        sides.append(rows.take(np.flatnonzero(chosen)))
        predicted = equation.mean_response(equation.linear(sides[-1]))
        periods.append(Period(label, len(predicted), float(actual[chosen].mean()), float(predicted.mean())))
    skipped = table.row_numbers[(wanted[0][1] | wanted[1][1]) & ~complete]
    return Decomposition(
        model, periods[0], periods[1], _shares(model, *sides), tuple(skipped.tolist()), filtered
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


def _shares(model: Model, before: Rows, after: Rows) -> dict[str, float]:
    """Each lever's part, averaged over every pairing of a row before with a row after.

    A Shapley value is a sum over terms, so only the few levers within each term need be permuted.
    """
    encoding = model.equation.encoding
    old, new = (encoding.deviations(rows) + encoding.origins[:, None] for rows in (before, after))
    levers = predictor_levers(model)
    owners = [levers[position] for position, _ in encoding.variables]
    secants = _secants(model, before, after)
    parts = dict.fromkeys(owners, 0.0)
    for product, slope in zip(model.equation.products, model.equation.parameters[1:], strict=True):
        held = defaultdict(list)
        for variable in product:
            held[owners[variable]].append(variable)
        for moved in (group for size in range(len(held) + 1) for group in combinations(held, size)):
            left = old[[v for v in product if owners[v] not in moved]].prod(axis=0)
            right = new[[v for v in product if owners[v] in moved]].prod(axis=0)
            worth = slope * (
                left.mean() * right.mean() if secants is None else left @ secants @ right / secants.size
            )
            for lever in held:
                others_moved = len(moved) - (lever in moved)
                weight = 1 / (len(held) * comb(len(held) - 1, others_moved))
                parts[lever] += float(weight * worth if lever in moved else -weight * worth)
    return parts


def _secants(model: Model, before: Rows, after: Rows) -> Floats | None:
    """For a transformed response: each pair's change on the original scale per unit on the fitted one."""
    equation = model.equation
    if equation.encoding.response.transform is None:
        return None
    if len(before) * len(after) > _MOST_PAIRS:
        raise ModelSearchError(
            f"With a transformed response, dueto compares at most {_MOST_PAIRS:,} pairs of rows, and these "
            f"periods have {len(before) * len(after):,}. Choose shorter periods."
        )
    start, end = equation.linear(before), equation.linear(after)
    run = end - start[:, None]
    flat = np.abs(run) <= 1e-9 * np.abs(start[:, None])
    rise = equation.mean_response(end) - equation.mean_response(start)[:, None]
    return np.where(flat, equation.mean_response_slope(start)[:, None], rise / np.where(flat, 1.0, run))
