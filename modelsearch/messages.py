"""Options in messages, as values that each interface words in its own way.

An `Option` goes into an f-string like any other value. It stays whole there, however the text is later joined, until
`pieces` gives it back. The marks around it are Unicode's noncharacters, which are kept for such use.
"""

import json
import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from numbers import Integral
from typing import TypeAlias

Value: TypeAlias = bool | float | str | list[str] | None

_MARKED = re.compile("\ufdd0[^\ufdd0\ufdd1]*\ufdd1([^\ufdd0\ufdd1\ufdd2]*)\ufdd2")


@dataclass(frozen=True)
class Option:
    """Without a `value` it is only named. A `quoted` value is shown in quotes on the command line too."""

    keyword: str
    flag: str
    value: Value = None
    quoted: bool = False

    def __call__(self, value: Value, *, quoted: bool = False) -> "Option":
        return replace(
            self,
            value=int(value) if isinstance(value, Integral) and not isinstance(value, bool) else value,
            quoted=quoted,
        )

    def __str__(self) -> str:
        shown = re.sub("[\ufdd0-\ufdd2]", "", self.as_flag())
        return f"\ufdd0{shown}\ufdd1{json.dumps([self.keyword, self.flag, self.value, self.quoted])}\ufdd2"

    def as_flag(self) -> str:
        if self.value is None or isinstance(self.value, bool):
            return f"--no-{self.flag}" if self.value is False else f"--{self.flag}"
        values = self.value if isinstance(self.value, list) else [self.value]
        return " ".join(f"--{self.flag} {repr(one) if self.quoted else one}" for one in values)

    def as_keyword(self) -> str:
        number = isinstance(self.value, str) and re.fullmatch(r"-?\d+(\.\d+)?", self.value)
        return f"{self.keyword}={'' if self.value is None else self.value if number else repr(self.value)}"


def pieces(text: str) -> list[str | Option]:
    """The words, with the options between them."""
    return [_option(part) if at % 2 else part for at, part in enumerate(_MARKED.split(text)) if part]


def worded(text: str, wording: Callable[[Option], str] = Option.as_flag) -> str:
    return "".join(piece if isinstance(piece, str) else wording(piece) for piece in pieces(text))


def _option(stored: str) -> str | Option:
    try:
        return Option(*json.loads(stored))
    except (ValueError, TypeError):  # A user's own text had the marks.
        return stored
