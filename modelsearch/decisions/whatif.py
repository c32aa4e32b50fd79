"""What if: the effect of changes and the return on spend, over real rows or one typical row."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from math import isfinite
from typing import TypeVar

import numpy as np
import pandas as pd

from modelsearch.data.rows import Rows
from modelsearch.decisions.effects import Curve, Effects, marginal_table
from modelsearch.decisions.focal import Columns, Focals, Move
from modelsearch.decisions.marginals import Marginal
from modelsearch.decisions.question import Over, Question, Situation
from modelsearch.decisions.returns import Return, contributions, return_on
from modelsearch.decisions.scenarios import Scenarios
from modelsearch.errors import ModelSearchError
from modelsearch.fitted.model import Model
from modelsearch.inference.uncertainty import Interval, Quantity
from modelsearch.names import listed
from modelsearch.reading.table import Table

_EFFORT = 10  # The few changes that were asked for are worth more rows than the table of all effects.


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
    floored: bool  # Whether some prediction stops at 0, before or after the changes.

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


Result = TypeVar("Result", bound=WhatIf)


def answer(
    kind: type[Result],
    model: Model,
    question: Question,
    table: Table | None,
    other_curves: Callable[[Situation, float], Mapping[str, Interval]],
) -> Result:
    """`other_curves` gives the marginal response to each spend under shapes that the model lacks."""
    situation = Situation.of(model, question, table)
    focals, rows, moves = situation.focals, situation.rows, situation.moves
    effects = Effects(focals, rows, question.level, typical=question.typical)
    scenarios = effects.scenarios
    if situation.spends or (moves and scenarios.is_sampled):
        scenarios = Scenarios(
            focals, rows, question.level, _EFFORT, settled=question.typical, spends=situation.spends
        )
    outcome, count = scenarios.play(moves), model.rows if situation.over == "any rows" else len(rows)
    _check_defined(focals, scenarios, outcome.effect.estimate, [*situation.at, *moves])

    marginals = [
        row for name in focals.names if situation.has_an_effect(name) for row in effects.marginals_of(name)
    ]
    asked = {move.column: move for move in moves}
    returns = [
        return_on(scenarios, asked.get(name, Move(name)), situation.value, count, whole=not question.typical)
        for name in situation.spends
    ]
    allowed = other_curves(situation, question.level) if returns else {}
    returns = [one.allowing(allowed[one.column]) if one.column in allowed else one for one in returns]
    removable = [found.column for found in returns if found.contribution and situation.has_real_rows]
    delayed, has_a_mean = any(focals.has_delays(move.column) for move in moves), situation.has_a_mean
    return kind(
        model=model,
        effects=effects,
        over=situation.over,
        rows=count,
        rows_used=scenarios.runs.size if situation.has_real_rows else count,
        level=question.level,
        baseline={
            name: _cell(rows, name) for name in (focals.used if question.typical else sorted(situation.fixed))
        },
        before=scenarios.outcome(scenarios.expected) if has_a_mean else None,
        changes=tuple(_change(scenarios, move) for move in moves),
        effect=_effect(scenarios, outcome.effect) if moves else None,
        at_once=scenarios.interval(scenarios.effect(moves, at_once=True)) if delayed else None,
        marginals=tuple(row if has_a_mean else replace(row, elasticity=None) for row in marginals),
        returns=tuple(returns),
        contributions=contributions(scenarios, removable) if removable else None,
        floored=model.equation.link.has_floor
        and bool(np.any([scenarios.predictions == 0, scenarios.predictions + outcome.by_row == 0])),
        outside_shares=_outside(focals, situation.held)
        | _outside(focals, _reached(situation, scenarios, outcome.columns)),
    )


def _effect(scenarios: Scenarios, change: Quantity) -> Interval:
    """A change in the rows alone cannot take their mean past the response's limits."""
    focals, found = scenarios.focals, scenarios.interval(change)
    if any(map(focals.has_delays, focals.used)):
        return found
    before = scenarios.outcome(scenarios.expected)
    low, high = focals.model.equation.link.limits
    return found.within(low - before.high, high - before.low)


def _check_defined(focals: Focals, scenarios: Scenarios, effect: float, moves: list[Move]) -> None:
    if isfinite(effect + scenarios.expected.estimate):
        return
    if focals.feedback and isfinite(
        scenarios.effect(moves, at_once=True).estimate + scenarios.expected.estimate
    ):
        raise ModelSearchError(
            f"After this change, the feedback of {focals.model.target} on itself runs away. Choose a smaller change, "
            "or fit the lag on the response's own fitted scale, such as its logarithm."
        )
    shaped = [move.column for move in moves if focals.transforms(move.column)]
    cause = (
        f"A transform of {listed(shaped)} does not exist" if shaped else "The equation gives no finite value"
    )
    raise ModelSearchError(f"{cause} there, in some row. Choose values inside the fitted range.")


def _change(scenarios: Scenarios, move: Move) -> Change:
    rows = scenarios.runs.rows.take(np.flatnonzero(scenarios.runs.real))
    alone, cells = _effect(scenarios, scenarios.effect([move])), rows.columns[move.column]
    after = move.applied(cells)
    unmoved = float(np.mean(after == cells)) if move.sets_value else 0.0
    if move.level is None:
        return Change(move.column, float(np.nanmean(cells)), float(np.nanmean(after)), alone, move, unmoved)
    before = _cell(rows, move.column) if np.ptp(cells.codes) == 0 else None
    return Change(move.column, before, move.level, alone, move, unmoved)


def _cell(rows: Rows, name: str) -> float | str:
    first = rows.columns[name][0]
    return str(first) if rows.is_categorical(name) else float(first)


def _reached(situation: Situation, scenarios: Scenarios, columns: Columns) -> Columns:
    """The changed values. Without the rows, the ends of each range still tell whether any leaves it."""
    if situation.over != "any rows":
        return {name: cells[scenarios.runs.real] for name, cells in columns.items()}
    ends = {
        name: np.array([one.low, one.high])
        for name, one in situation.focals.offered.items()
        if not one.levels
    }
    for move in (*situation.at, *situation.moves):
        if move.level is None:
            ends[move.column] = move.applied(ends[move.column])
    return ends


def _outside(focals: Focals, columns: Mapping[str, object]) -> dict[str, float]:
    own = {column.name for column in focals.model.inputs.columns} | set(focals.offered)
    if focals.model.classes:  # A changed probability stands in for the lagged 0 or 1.
        own -= {feature.name for feature in focals.feedback}
    shares = {
        name: float(focals.columns[name].excludes(cells).mean())
        for name, cells in columns.items()
        if name in own and isinstance(cells, np.ndarray)
    }
    return {name: share for name, share in shares.items() if share}
