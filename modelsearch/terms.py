"""The Term value and its notation: `a`, `a:b`, `a^2:region[West]`."""

import re
from dataclasses import dataclass

from modelsearch.errors import ModelSearchError

INTERCEPT = "Intercept"

_QUOTED = r"`(?:[^`]|``)*`"
_FACTOR = re.compile(
    rf"""\s*(?P<name>{_QUOTED}|[^:^,\[\]`]+)\s*
    (?:\[(?P<level>{_QUOTED}|[^\]`]*)\]\s*)?
    (?:\^\s*(?P<power>[1-9][0-9]?)\s*)?
    (?P<end>[:,]|\Z)""",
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
            text += f"[{_backticked(self.level) if re.search(r'[]`]', self.level) else self.level}]"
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

    def without_levels(self) -> "Term":
        """The term that stands for this one and its like at the other levels."""
        return Term(tuple(Factor(factor.name, factor.power) for factor in self.factors))


def quote_name(name: str) -> str:
    """The name as a term spells it: in backticks if it could be read as notation."""
    return _backticked(name) if name == INTERCEPT or re.search(r"[:^,\[\]`]", name) else name


def parse_terms(text: str) -> tuple[Term, ...]:
    """Read a comma-separated list of terms."""
    terms: list[Term] = []
    factors: list[Factor] = []
    position = 0
    while factors or not terms or text[position:].strip():
        match = _FACTOR.match(text, position)
        if match is None or not match["name"].strip():
            raise ModelSearchError(
                f"Cannot read the terms {text!r} from character {position + 1} on. Write them like "
                "'price, advertising^3, price:region[West]', with powers from 1 to 99, and put backticks "
                "around a name that holds any of : ^ , [ ]"
            )
        level = None if match["level"] is None else _unquoted(match["level"])
        factors.append(Factor(_unquoted(match["name"]), int(match["power"] or 1), level))
        if match["end"] != ":":
            terms.append(Term(tuple(factors)))
            factors = []
        position = match.end()
    return tuple(terms)


def _backticked(text: str) -> str:
    return "`" + text.replace("`", "``") + "`"


def _unquoted(text: str) -> str:
    return text[1:-1].replace("``", "`") if text.startswith("`") else text.strip()
