"""From the options of `optimize` to its answer."""

from contextlib import suppress
from dataclasses import dataclass, replace
from math import inf, isfinite, nan
from typing import TypeVar

import numpy as np
import pandas as pd

from modelsearch.arrays import Floats
from modelsearch.data.membership import groups_in
from modelsearch.data.rows import Rows
from modelsearch.decisions.population import MissingRowsError, fitted_rows, fitted_table
from modelsearch.decisions.question import Question, Situation
from modelsearch.errors import ModelSearchError
from modelsearch.fitted.model import Model
from modelsearch.inference.uncertainty import Interval
from modelsearch.names import find_name, matches, quoted
from modelsearch.optimizing.bounds import read_bounds
from modelsearch.optimizing.budget import Split, best_split
from modelsearch.optimizing.settings import Objective, Optimum, Settings, best_settings
from modelsearch.options import OptimizeOptions, opt
from modelsearch.reading.cells.typed import numbers
from modelsearch.reading.table import Table

_COST = "(cost)"
_BELONGING = {"budget": "spend", "value": "spend", "cost": "price"}


@dataclass(frozen=True, repr=False)
class Optimization:
    """For a budget, `predicted` and `gain` are totals. Otherwise they are per row, and for a price of profit.

    `elasticities` are the model's own at its best price, and a constant one.
    """

    model: Model
    options: OptimizeOptions
    level: float
    rows: int
    found: Split | Optimum
    elasticities: tuple[float, float] | None = None
    cost: float = 0.0

    @property
    def settings(self) -> Settings:
        found = self.found
        return (
            {one.column: one.best for one in found.channels} if isinstance(found, Split) else found.settings
        )

    @property
    def gain(self) -> Interval:
        return self.found.gain

    @property
    def predicted(self) -> Interval:
        if not isinstance(found := self.found, Split):
            return found.predicted
        before, gain = found.before, found.gain
        below, above = (
            np.hypot(before.estimate - a, gain.estimate - b)
            for a, b in ((before.low, gain.low), (before.high, gain.high))
        )
        total = before.estimate + gain.estimate
        return Interval(total, float(total - below), float(total + above))


Result = TypeVar("Result", bound=Optimization)


def optimise(
    kind: type[Result], model: Model, options: OptimizeOptions, question: Question, table: Table | None
) -> Result:
    if sum(map(bool, (options.spend, options.price, options.vary))) != 1:
        raise ModelSearchError(f"Say what to choose, with one of {opt.spend}, {opt.price} and {opt.vary}.")
    for name, owner in {**_BELONGING, **({"goal": "vary"} if options.goal != "max" else {})}.items():
        if getattr(options, name) is not None and not getattr(options, owner):
            raise ModelSearchError(f"{getattr(opt, name)} belongs to {getattr(opt, owner)}. Leave it out.")
    if model.separated:
        raise ModelSearchError(
            f"The model has estimates that are not finite, so it has no best point. Fit it with {opt.firth}."
        )
    situation, level = Situation.of(model, question, table), question.level
    if not situation.has_real_rows:
        raise ModelSearchError(f"The rows that were fitted cannot be found. Give some with {opt.data}.")
    rows = situation.rows
    if options.spend:
        totals = {name: float(rows.columns[name].sum()) for name in situation.spends}
        _check_free(situation, situation.spends)
        split = best_split(situation, level, options.budget, read_bounds(options.bounds, totals))
        return kind(model, options, level, len(rows), split)
    offered, flag = list(situation.focals.offered), opt.price if options.price else opt.vary
    texts = [
        part
        for text in options.vary or [options.price or ""]
        for part in ([text] if matches(text, offered) else text.split(","))
    ]
    names = list(dict.fromkeys(find_name(text.strip(), offered, "model column", flag) for text in texts))
    _check_free(situation, names)
    if idle := [name for name in names if name not in situation.focals.used]:
        raise ModelSearchError(
            f"The model leaves out {quoted(idle[0])}, so it has no best value. Leave it out of {flag}, or search "
            f"with {opt.keep(idle[0])}."
        )
    known = rows
    with suppress(MissingRowsError):
        known = fitted_rows(model)
    bounds = read_bounds(
        options.bounds,
        {name: float(rows.columns[name].mean()) for name in names if not rows.is_categorical(name)},
    )
    if not options.price:
        return kind(
            model,
            options,
            level,
            len(rows),
            best_settings(Objective(situation), known, names, _goal(options.goal), bounds, level),
        )
    if rows.is_categorical(names[0]) or names[1:]:
        raise ModelSearchError(f"{opt.price} takes one column of numbers. For levels, use {opt.vary}.")
    situation, cost = _with_costs(situation, options.cost, table)
    profit = Objective(situation, lambda some: some.columns[names[0]] - some.columns[_COST])
    best = best_settings(profit, known, names, inf, bounds, level, is_mean=False)
    if (constant := _constant_elasticity(model, known, names[0])) is None:
        return kind(model, options, level, len(rows), best)
    demand, price = Objective(situation), float(best.settings[names[0]])
    own = np.log(
        max(demand.value({names[0]: price}), 1e-300) / max(demand.value({names[0]: 0.99 * price}), 1e-300)
    ) / -np.log(0.99)
    return kind(model, options, level, len(rows), best, (float(own), constant), cost)


def _check_free(situation: Situation, names: list[str]) -> None:
    if held := [move.column for move in situation.at if move.column in names]:
        raise ModelSearchError(f"{quoted(held[0])} is both chosen and held by {opt.at}. Leave out one.")


def _goal(text: str) -> float:
    with suppress(ValueError):
        if isfinite(target := float(text)):
            return target
    if text.lower() not in ("max", "min"):
        raise ModelSearchError(f"{opt.goal} is max, min or a number, not {quoted(text)}.")
    return inf if text.lower() == "max" else -inf


def _with_costs(situation: Situation, text: str | None, table: Table | None) -> tuple[Situation, float]:
    """With each row's cost, and their mean."""
    rows = situation.rows
    if text is None:
        raise ModelSearchError(
            f"{opt.price} needs {opt.cost}: a number, or a column. With 0 it gives the most revenue."
        )
    costs: Floats
    try:
        costs = np.full(len(rows), float(text))
    except ValueError:
        if found := matches(text, list(rows.columns)):
            costs = rows.columns[found[0]]
        else:
            try:
                table = fitted_table(situation.focals.model) if table is None else table
            except MissingRowsError:
                raise ModelSearchError(
                    f"The model does not have {quoted(text)}. Give its rows with {opt.data}."
                ) from None
            by_row = pd.Series(numbers(table, table.find(text, opt.cost)), table.row_numbers)
            costs = by_row[~by_row.index.duplicated()].reindex(rows.numbers).to_numpy()
    if not (isinstance(costs, np.ndarray) and np.isfinite(costs).all()):
        raise ModelSearchError(
            f"{opt.cost} needs a number for every row. Fill in the gaps, or give one number."
        )
    return replace(situation, rows=rows.with_columns({_COST: costs})), float(costs.mean())


def _constant_elasticity(model: Model, rows: Rows, name: str) -> float | None:
    """From log demand on log price, beside the model's other terms and intercepts."""
    equation, demand, price = (
        model.equation,
        rows.columns.get(model.target, np.full(1, nan)),
        rows.columns[name],
    )
    if not (demand.min() > 0 and price.min() > 0):
        return None
    apart = [
        name not in map(model.inputs.source, equation.encoding.columns_in(one)) for one in equation.products
    ]
    columns = np.vstack([np.log(demand), np.log(price), equation.regressors(rows)[[True, *apart]]])
    columns = groups_in(rows, column).within(columns) if (column := equation.encoding.absorbed) else columns
    return float(np.linalg.lstsq(columns[1:].T, columns[0], rcond=1e-10)[0][0])
