"""The Term value and its notation: `a`, `a:b`, `a^2:region[West]`."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, combinations

from modelsearch.errors import ModelSearchError
from modelsearch.expressions import CALL, QUOTED, backticked, is_bare, unquoted
from modelsearch.names import matches

INTERCEPT = "Intercept"
_MOST_CROSSED = 10

_NAME = re.compile(rf"\s*+(?P<name>{QUOTED}|(?:{CALL}|[^:^,\[\]`])++)")
_OPERATOR = re.compile(rf"{QUOTED}|{CALL}|(?P<operator>[+*])")
_AFTER_NAME = re.compile(
    rf"""\s*(?:\[(?P<level>{QUOTED}|[^\]`]*)\]\s*)?
    (?:\^\s*(?P<power>[1-9][0-9]?)\s*)?
    (?P<end>[:,+*]|\Z)""",
    re.VERBOSE,
)


@dataclass(frozen=True)
class Factor:
    """A predictor raised to a power, or the dummy for one of its levels."""

    name: str
    power: int = 1
    level: str | None = None

    def __str__(self) -> str:
        text = quote_name(self.name)
        if self.level is not None:
            text += f"[{backticked(self.level) if re.search(r'[]`]', self.level) else self.level}]"
        return text if self.power == 1 else f"{text}^{self.power}"


@dataclass(frozen=True)
class Term:
    """A product of factors, in predictor order."""

    factors: tuple[Factor, ...]

    def __str__(self) -> str:
        return ":".join(map(str, self.factors))

    @property
    def predictors(self) -> tuple[str, ...]:
        return tuple(factor.name for factor in self.factors)

    def renamed(self, names: Mapping[str, str]) -> "Term":
        return Term(tuple(Factor(names[factor.name], factor.power, factor.level) for factor in self.factors))

    def without_levels(self) -> "Term":
        """The term that stands for this one and its like at the other levels."""
        return Term(tuple(Factor(factor.name, factor.power) for factor in self.factors))


def quote_name(name: str) -> str:
    """The name as a term spells it: in backticks if it could be read as notation."""
    return name if is_bare(name) and name != INTERCEPT else backticked(name)


def parse_terms(text: str, columns: Sequence[str] | None = None) -> tuple[Term, ...]:
    """Read a comma-separated list of terms.

    Given the `columns`, `a + b` and `a*b` mean what they do in R, except within a column's name.
    """
    terms: list[Term] = []
    crossed: list[list[Factor]] = [[]]  # The operands of *, each a product.
    position, end = 0, ""
    while end != "," or text[position:].strip():
        name = _name_at(text, position, columns)
        rest = name and _AFTER_NAME.match(text, name.end())
        if not (name and rest):
            raise ModelSearchError(
                f"Cannot read the terms {text!r} from character {position + 1} on. Write them like "
                "'price, advertising^3, price:region[West]', with powers from 1 to 99, and put backticks "
                "around a name that holds any of : ^ , [ ]"
            )
        level = None if rest["level"] is None else unquoted(rest["level"])
        crossed[-1].append(Factor(unquoted(name["name"]), int(rest["power"] or 1), level))
        position, end = rest.end(), rest["end"] or ","
        if end == "*":
            crossed.append([])
        elif end != ":":
            terms += _crossing(crossed)
            crossed = [[]]
    return tuple(terms)


def _name_at(text: str, position: int, columns: Sequence[str] | None) -> re.Match[str] | None:
    """The longest name that is a column, or else the one that ends at the first + or *."""
    name = _NAME.match(text, position)
    if name is None or columns is None:
        return name
    cuts = [found.start() for found in _OPERATOR.finditer(text, position, name.end()) if found["operator"]]
    ends = [*cuts, name.end()]
    end = next((end for end in reversed(ends) if matches(text[position:end], columns)), ends[0])
    return _NAME.match(text, position, end)


def _crossing(operands: list[list[Factor]]) -> list[Term]:
    """Each operand, then each product of two of them, and so on."""
    if len(operands) == 1:
        return [Term(tuple(operands[0]))]
    if len(operands) > _MOST_CROSSED:
        raise ModelSearchError(
            f"* joins at most {_MOST_CROSSED} factors, as each doubles the terms. List the terms that you want."
        )
    groups = (group for size in range(len(operands)) for group in combinations(operands, size + 1))
    return [Term(tuple(dict.fromkeys(chain(*group)))) for group in groups]
