"""What if: the effect of changes and the return on spend, over real rows or one typical row."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from math import isfinite
from typing import Literal

import numpy as np
import pandas as pd

from modelsearch.data.rows import Rows
from modelsearch.decisions.changes import read_moves
from modelsearch.decisions.effects import Curve, Effects, marginal_table
from modelsearch.decisions.levers import Columns, Levers, Move
from modelsearch.decisions.marginals import Marginal
from modelsearch.decisions.population import MissingRowsError, fitted_rows, given_rows, suits_reruns
from modelsearch.decisions.returns import Return, contributions, return_on
from modelsearch.decisions.scenarios import Scenarios
from modelsearch.decisions.uncertainty import Interval
from modelsearch.errors import ModelSearchError
from modelsearch.model.fitted import Model
from modelsearch.names import find_name, listed, matches
from modelsearch.reading.table import Table

Over = Literal["fitted rows", "given rows", "typical row", "any rows"]
_EFFORT = 10  # The few changes that were asked for are worth more rows than the table of all effects.


@dataclass(frozen=True)
class Question:
    changes: Sequence[str]
    at: Sequence[str]
    spend: Sequence[str]
    value: float | None
    level: float
    typical: bool


@dataclass(frozen=True)
class Change:
    """`before` and `after` are means over the rows; `before` is None for a category that differs among them.

    `unmoved` is the share of rows that had the new value already.
    """

    column: str
    before: float | str | None
    after: float | str
    alone: Interval
    move: Move
    unmoved: float


@dataclass(frozen=True, repr=False)
class WhatIf:
    """`effect` is per row in the long run, `at_once` the part in the same row, and `total` that over `rows` rows.

    `baseline` has the values that every row was given. `outside_shares` has, for each column that leaves its
    fitted range, the share of rows in which it does.
    """

    model: Model
    effects: Effects
    over: Over
    rows: int
    rows_used: int
    level: float
    baseline: dict[str, float | str]
    before: Interval | None
    changes: tuple[Change, ...]
    effect: Interval | None
    at_once: Interval | None
    marginals: tuple[Marginal, ...]
    returns: tuple[Return, ...]
    contributions: pd.DataFrame | None
    outside_shares: dict[str, float]

    @property
    def total(self) -> Interval | None:
        return self.effect.times(self.rows) if self.effect and self.over != "typical row" else None

    @property
    def return_on_spend(self) -> Return | None:
        return self.returns[0] if self.returns else None

    @property
    def outside(self) -> tuple[str, ...]:
        return tuple(self.outside_shares)

    @property
    def curves(self) -> tuple[Curve, ...]:
        return self.effects.curves if self.before else ()

    @property
    def marginal_table(self) -> pd.DataFrame:
        """One row per numeric column or level."""
        return marginal_table(self.marginals)


def answer(model: Model, question: Question, table: Table | None) -> WhatIf:
    levers = Levers(model, reruns=True, feedback=not question.typical)
    if not levers.offered and (question.changes or question.at or question.spend):
        raise ModelSearchError("The model is the mean alone, so no change has any effect in it.")
    at, moves = (
        read_moves(question.at, levers.offered, "--at"),
        read_moves(question.changes, levers.offered, "whatif"),
    )
    spends, value = _spends(levers, question)
    fixed = {move.column for move in at if move.sets_value}
    over, rows = _rows(levers, question, table, fixed, moves, [*spends, *(move.column for move in at)])
    if over == "any rows" or not suits_reruns(model, rows):
        levers = Levers(model, reruns=False, feedback=not question.typical)
    held = levers.held(rows, at)
    rows = Rows({**rows.columns, **held}, rows.numbers)
    effects = Effects(levers, rows, question.level, typical=question.typical)
    is_large = (moves or spends) and effects.scenarios.runs.size < len(rows)
    scenarios = Scenarios(levers, rows, question.level, _EFFORT) if is_large else effects.scenarios

    outcome, count = scenarios.play(moves), model.rows if over == "any rows" else len(rows)
    _check_defined(levers, scenarios, outcome.effect.estimate, [*at, *moves])
    shown = [name for name in levers.names if over != "any rows" or levers.is_even(name, fixed)]
    known = over != "any rows" or all(_needs_no_rows(levers, name, fixed) for name in levers.used)
    marginals = [row for name in shown for row in effects.marginals_of(name)]
    asked, real = {move.column: move for move in moves}, over in ("fitted rows", "given rows")
    returns = [
        return_on(scenarios, asked.get(name, Move(name)), value, count, whole=not question.typical)
        for name in spends
    ]
    removable = [found.column for found in returns if found.contribution and real]
    return WhatIf(
        model=model,
        effects=effects,
        over=over,
        rows=count,
        rows_used=scenarios.runs.size if real else count,
        level=question.level,
        baseline={
            name: _cell(rows, name) for name in (levers.used if question.typical else ()) or sorted(fixed)
        },
        before=scenarios.interval(scenarios.expected) if known else None,
        changes=tuple(_change(scenarios, move) for move in moves),
        effect=scenarios.interval(outcome.effect) if moves else None,
        at_once=scenarios.interval(scenarios.effect(moves, at_once=True))
        if any(levers.has_delays(move.column) for move in moves)
        else None,
        marginals=tuple(row if known else replace(row, elasticity=None) for row in marginals),
        returns=tuple(returns),
        contributions=contributions(scenarios, removable) if removable else None,
        outside_shares=_outside(levers, held)
        | _outside(levers, _reached(scenarios, outcome.columns, moves, over)),
    )


def _spends(levers: Levers, question: Question) -> tuple[list[str], float]:
    numeric = [name for name, column in levers.offered.items() if not column.levels]
    names = [
        find_name(name.strip(), numeric, "numeric model column", "--spend")
        for text in question.spend
        for name in ([text] if matches(text, numeric) else text.split(","))
    ]
    if question.value is not None and not names:
        names = [name for name in numeric if name in levers.used]
        if len(names) != 1:
            raise ModelSearchError("--value needs --spend, the column that holds the money spent.")
    value = 1.0 if question.value is None else question.value
    if not (isfinite(value) and value > 0):
        raise ModelSearchError("--value is what one unit of the response is worth, and must be above 0.")
    return list(dict.fromkeys(names)), value


def _rows(
    levers: Levers,
    question: Question,
    table: Table | None,
    fixed: set[str],
    moves: list[Move],
    others: list[str],
) -> tuple[Over, Rows]:
    changed = [move.column for move in moves]
    if question.typical:
        if table is not None:
            raise ModelSearchError(
                "--data gives rows to average over, and --typical one in their place. Use one."
            )
        return "typical row", levers.one_row(means=False)
    if table is not None:
        return "given rows", given_rows(levers.model, table, [*changed, *others])
    try:
        return "fitted rows", fitted_rows(levers.model)
    except MissingRowsError as cause:
        asked = [*changed, *(name for name in others if name not in fixed or name in question.spend)]
        needy = [name for name in asked if not _needs_no_rows(levers, name, fixed)]
        needy = needy if asked else [name for name in levers.used if not levers.is_even(name, fixed)]
        if not needy:
            return "any rows", levers.one_row(means=True)
        raise ModelSearchError(
            f"The effect of {listed(dict.fromkeys(needy))} depends on the rows that were fitted, and {cause}. "
            "Give rows to average over with --data, or add --typical for one typical row."
        ) from None


def _needs_no_rows(levers: Levers, name: str, fixed: set[str]) -> bool:
    """What a category contributes depends on how many rows have each level."""
    return levers.is_even(name, fixed) and (name in fixed or not levers.columns[name].levels)


def _check_defined(levers: Levers, scenarios: Scenarios, effect: float, moves: Sequence[Move]) -> None:
    if isfinite(effect + scenarios.expected.estimate):
        return
    shaped = [move.column for move in moves if levers.transforms(move.column)]
    cause = (
        f"A transform of {listed(shaped)} does not exist" if shaped else "The equation gives no finite value"
    )
    raise ModelSearchError(f"{cause} there, in some row. Choose values inside the fitted range.")


def _change(scenarios: Scenarios, move: Move) -> Change:
    rows = scenarios.runs.rows.take(np.flatnonzero(scenarios.runs.real))
    alone, cells = scenarios.interval(scenarios.effect([move])), rows.columns[move.column]
    after = move.applied(cells)
    unmoved = float(np.mean(after == cells)) if move.sets_value else 0.0
    if move.level is None:
        return Change(move.column, float(np.nanmean(cells)), float(np.nanmean(after)), alone, move, unmoved)
    before = _cell(rows, move.column) if np.ptp(cells.codes) == 0 else None
    return Change(move.column, before, move.level, alone, move, unmoved)


def _cell(rows: Rows, name: str) -> float | str:
    first = rows.columns[name][0]
    return str(first) if rows.is_categorical(name) else float(first)


def _reached(scenarios: Scenarios, columns: Columns, moves: Sequence[Move], over: Over) -> Columns:
    """The changed values. Without the rows, the ends of each range still tell whether any leaves it."""
    if over != "any rows":
        return {name: cells[scenarios.runs.real] for name, cells in columns.items()}
    numeric = ((move, scenarios.levers.columns[move.column]) for move in moves if move.level is None)
    return {move.column: move.applied(np.array([column.low, column.high])) for move, column in numeric}


def _outside(levers: Levers, columns: Mapping[str, object]) -> dict[str, float]:
    own = {column.name for column in levers.model.inputs.columns} | set(levers.offered)
    shares = {
        name: float(levers.columns[name].excludes(cells).mean())
        for name, cells in columns.items()
        if name in own and isinstance(cells, np.ndarray)
    }
    return {name: share for name, share in shares.items() if share}
