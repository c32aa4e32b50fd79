"""What a factor's name can say: a column, or a function of one, such as `log(lag1(price))`."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import TypeAlias

from modelsearch.errors import ModelSearchError
from modelsearch.names import matches, quoted

TRANSFORMS = ("log", "log1p", "sqrt", "inverse", "boxcox", "tukey")
BENDS = ("above", "below", "at")
OVER_TIME = ("lag", "adstock")
WAVES = ("sine", "cosine")

QUOTED = r"`(?:[^`]|``)*+`"
_FUNCTION = rf"\b(?:{'|'.join(TRANSFORMS + BENDS + WAVES)}|adstock|lag\d+)"
_BALANCED = ""
for _ in range(6):  # Parentheses that go deeper than this are put in backticks.
    _BALANCED = rf"(?:{QUOTED}|[^:^\[\]`()]|\({_BALANCED}\))*+"
CALL = rf"{_FUNCTION}\({_BALANCED}\)"
_BARE = re.compile(rf"(?:{CALL}|(?!{_FUNCTION}\()[^:^,\[\]`])++")
_CALL_PARTS = re.compile(rf"(?P<function>{_FUNCTION})\(\s*(?P<inside>.*\S)\s*\)")
_NUMBER = r"(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?"
_SHIFTED = re.compile(rf"(?P<argument>.+?)\s*(?P<number>[-+]\s*{_NUMBER})")
_WITH_NUMBER = re.compile(rf"(?P<argument>.+?)\s*,\s*(?P<number>[-+]?\s*{_NUMBER})")


@dataclass(frozen=True)
class Call:
    """`number` is a lag's steps, an adstock's rate, a bend's knot, a wave's cycles a year, or a transform's shift."""

    function: str
    argument: "Expression"
    number: float | None = None

    def __str__(self) -> str:
        inside = _as_argument(str(self.argument))
        if self.number is None:
            return f"{self.function}({inside})"
        if self.function == "lag":
            return f"lag{exactly(self.number)}({inside})"
        if self.function in TRANSFORMS:
            return f"{self.function}({shifted(inside, self.number)})"
        return f"{self.function}({inside}, {exactly(self.number)})"


Expression: TypeAlias = str | Call


def parse_expression(text: str, names: Sequence[str]) -> Expression:
    """A column of that name comes first. Text that is neither a column nor a call is returned as it is."""
    if re.fullmatch(QUOTED, text) and text not in names:
        text = unquoted(text)
    found, call = matches(text, names), _CALL_PARTS.fullmatch(text)
    if found or call is None:
        return found[0] if len(found) == 1 else text
    function, inside = call["function"], call["inside"]
    if function.startswith("lag"):
        return Call("lag", parse_expression(inside, names), float(function.removeprefix("lag")))
    parts = (_SHIFTED if function in TRANSFORMS else _WITH_NUMBER).fullmatch(inside)
    if parts is None or matches(inside, names):
        return Call(function, parse_expression(inside, names))
    number = float("".join(parts["number"].split()))
    if abs(number) > 1e100:
        raise ModelSearchError(f"The number in {quoted(text)} is too large. Keep it within 1e100.")
    return Call(function, parse_expression(parts["argument"], names), number)


def shifted(name: str, shift: float) -> str:
    """`x + 2.5`, `x - 1`, or for no shift `x`."""
    return f"{name} {'-' if shift < 0 else '+'} {exactly(abs(shift))}" if shift else name


def calls_in(expression: Expression) -> Iterator[Call]:
    """From the outermost in."""
    while isinstance(expression, Call):
        yield expression
        expression = expression.argument


def column_in(expression: Expression) -> str:
    return expression if isinstance(expression, str) else column_in(expression.argument)


def is_bare(name: str) -> bool:
    """Whether the name can stand in a term without backticks."""
    return _BARE.fullmatch(name) is not None


@lru_cache(maxsize=1024)
def _as_argument(text: str) -> str:
    return text if is_bare(text) and re.fullmatch(_BALANCED, text) else backticked(text)


def backticked(text: str) -> str:
    return "`" + text.replace("`", "``") + "`"


def unquoted(text: str) -> str:
    return text[1:-1].replace("``", "`") if text.startswith("`") else text.strip()


def exactly(number: float) -> str:
    """The shortest text that reads back as this number."""
    return repr(float(number) + 0.0).removesuffix(".0")
