"""A what-if as it was asked, and the rows and moves that it comes to."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import isfinite
from typing import Literal

from modelsearch.data.rows import Rows
from modelsearch.decisions.changes import read_moves
from modelsearch.decisions.focal import Columns, Focals, Move
from modelsearch.decisions.population import MissingRowsError, fitted_rows, given_rows
from modelsearch.errors import ModelSearchError
from modelsearch.fitted.model import Model
from modelsearch.names import find_name, listed, matches
from modelsearch.options import opt
from modelsearch.reading.table import Table

Over = Literal["fitted rows", "given rows", "typical row", "any rows"]


@dataclass(frozen=True)
class Question:
    changes: Sequence[str]
    at: Sequence[str]
    spend: Sequence[str]
    value: float | None
    level: float
    typical: bool


@dataclass(frozen=True)
class Situation:
    """`rows` have the `held` columns that --at gave them. Over "any rows", they are one row at the means."""

    focals: Focals
    over: Over
    rows: Rows
    held: Columns
    at: list[Move]
    moves: list[Move]
    spends: list[str]
    value: float

    @classmethod
    def of(cls, model: Model, question: Question, table: Table | None) -> "Situation":
        focals = Focals(model, feedback=not question.typical)
        if not focals.offered and (question.changes or question.at or question.spend):
            raise ModelSearchError("The model is the mean alone, so no change has any effect in it.")
        at = read_moves(question.at, focals.offered, opt.at)
        moves = read_moves(question.changes, focals.offered, "whatif")
        spends, value = _spends(focals, question)
        over, rows = _rows(focals, question, table, at, [*(move.column for move in moves), *spends])
        held = focals.held(rows, at)
        return cls(focals, over, rows.with_columns(held), held, at, moves, spends, value)

    @property
    def fixed(self) -> set[str]:
        return _fixed(self.at)

    @property
    def has_real_rows(self) -> bool:
        return self.over in ("fitted rows", "given rows")

    @property
    def has_a_mean(self) -> bool:
        """Whether the mean prediction is known."""
        focals = self.focals
        return self.over != "any rows" or all(
            _needs_no_rows(focals, name, self.fixed) for name in focals.used
        )

    def has_an_effect(self, focal: str) -> bool:
        """Whether the focal's average effect is known."""
        return self.over != "any rows" or self.focals.is_even(focal, self.fixed)


def _spends(focals: Focals, question: Question) -> tuple[list[str], float]:
    numeric = [name for name, column in focals.offered.items() if not column.levels]
    names = [
        find_name(name.strip(), numeric, "numeric model column", opt.spend)
        for text in question.spend
        for name in ([text] if matches(text, numeric) else text.split(","))
    ]
    if question.value is not None and not names:
        names = [name for name in numeric if name in focals.used]
        if len(names) != 1:
            raise ModelSearchError(f"{opt.value} needs {opt.spend}, the column that holds the money spent.")
    value = 1.0 if question.value is None else question.value
    if not (isfinite(value) and value > 0):
        raise ModelSearchError(f"{opt.value} is what one unit of the response is worth, and must be above 0.")
    return list(dict.fromkeys(names)), value


def _rows(
    focals: Focals, question: Question, table: Table | None, at: list[Move], asked: list[str]
) -> tuple[Over, Rows]:
    if question.typical and table is not None:
        raise ModelSearchError(
            f"{opt.data} gives rows to average over, and {opt.typical} one in their place. Use one."
        )
    if question.typical:
        return "typical row", focals.one_row(means=False)
    if table is not None:
        return "given rows", given_rows(focals.model, table, [*asked, *(move.column for move in at)])
    try:
        return "fitted rows", fitted_rows(focals.model)
    except MissingRowsError as cause:
        needy = [name for name in dict.fromkeys(asked) if not _needs_no_rows(focals, name, _fixed(at))]
        if not asked:
            needy = [name for name in focals.used if not focals.is_even(name, _fixed(at))]
        if not needy:
            return "any rows", focals.one_row(means=True)
        raise ModelSearchError(
            f"The effect of {listed(needy)} depends on the rows that were fitted, and {cause}. "
            f"Give rows to average over with {opt.data}, or add {opt.typical} for one typical row."
        ) from None


def _fixed(at: list[Move]) -> set[str]:
    return {move.column for move in at if move.sets_value}


def _needs_no_rows(focals: Focals, name: str, fixed: set[str]) -> bool:
    """What a category contributes depends on how many rows have each level."""
    return focals.is_even(name, fixed) and (name in fixed or not focals.columns[name].levels)
