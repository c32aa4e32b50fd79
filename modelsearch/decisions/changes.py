"""Reading changes as users write them: price=-5%, ads=+1, price=3.5, promo=yes."""

import re
from collections.abc import Mapping, Sequence

from modelsearch.decisions.focal import Move
from modelsearch.errors import ModelSearchError
from modelsearch.messages import Option
from modelsearch.model.inputs import ColumnSummary
from modelsearch.names import find_name, quoted
from modelsearch.options import opt
from modelsearch.pairs import split_pairs

_CHANGE = re.compile(
    r"(?P<to>to\s*)?(?P<sign>[-+]?)\s*(?P<amount>(\d+\.?\d*|\.\d+)(e[-+]?\d+)?)\s*(?P<percent>%?)"
)


def read_moves(items: Sequence[str], columns: Mapping[str, ColumnSummary], flag: Option | str) -> list[Move]:
    """After --at, a signed number is a value and not a step."""
    moves: dict[str, Move] = {}
    for name, text in split_pairs(items, list(columns), flag, "model column"):
        if name in moves:
            raise ModelSearchError(f"{quoted(name)} is changed twice. Give it one change.")
        moves[name] = _move(columns[name], text, steps=flag != opt.at)
    return list(moves.values())


def _move(column: ColumnSummary, text: str, *, steps: bool) -> Move:
    if column.levels:
        return Move.to(column.name, find_name(text, column.levels, "level", column.name))
    match = _CHANGE.fullmatch(text.strip().lower().replace("−", "-"))
    if match is None or (match["percent"] and (match["to"] or not match["sign"])):
        raise ModelSearchError(
            f"Cannot read {quoted(text)} as a change in {column.name}. Write +5% or -5% for a share, "
            "+1 or -1 for a step, and 3.5 or 'to -3.5' for a new value, with a point for decimals."
        )
    amount = float(match["sign"] + match["amount"])
    if not abs(amount) < 1e100:
        raise ModelSearchError(f"The change {quoted(text)} in {column.name} is too large. Use a smaller one.")
    if match["percent"]:
        return Move(column.name, 1 + amount / 100)
    is_step = steps and match["sign"] and not match["to"]
    return Move(column.name, shift=amount) if is_step else Move.to(column.name, amount)
