"""Messages are written with the command line's flags. Python callers get them with keywords, from here."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import fields, is_dataclass

from modelsearch import options
from modelsearch.errors import ModelSearchError

_ITEMS = [item for kind in vars(options).values() if is_dataclass(kind) for item in fields(kind)]
_KEYWORDS = {"--out": "out=", "--format": "format="}
_KEYWORDS |= {options.flag_of(i): f"{i.name}=True" if i.type is bool else f"{i.name}=" for i in _ITEMS}
_KEYWORDS |= {options.flag_of(item, False): f"{item.name}=False" for item in _ITEMS}
_CHOICES = "|".join(["dmy|mdy|none", *(word for item in _ITEMS for word in item.metadata.get("choices", ()))])

_QUOTED = r"""(?<!\w)(?:'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|`[^`]*`)"""
# What follows a flag is its value if it looks like one, or if the sentence says to add the two.
_VALUE = rf"{_QUOTED}|-?\d[\w.,-]*\b|[^\s=]+=[^\s,:;]*[\w+-]|(?:{_CHOICES})\b|[.,](?!\S)"
_ADDED = r"(?!or |and |to |--)[^,;]+?(?=[.,;](?!\S)| --| or |$)"
_FLAG = rf"(?P<add>\b[Aa]dd )?(?<![^\s(])(?P<flag>--[a-z][a-z-]*)\b(?: (?P<value>{_VALUE}|(?(add){_ADDED}|(?!))))?"
_PIECE = re.compile(rf"{_QUOTED}|modelsearch \w+ \S+ --.*|{_FLAG}(?: (?P=flag) (?P<second>{_QUOTED}))?")


def with_keywords(text: str) -> str:
    """`--max-predictors 4` becomes `max_predictors=4`. What is in quotes, and a whole command, stay as they are."""
    return _PIECE.sub(_reworded, text)


def _reworded(piece: re.Match[str]) -> str:
    if (keyword := _KEYWORDS.get(piece["flag"])) is None:
        return piece[0]
    value = piece["value"] or ""
    if value and not keyword.endswith("="):
        value = f" {value}"
    elif value and not re.fullmatch(rf"{_QUOTED}|-?\d+(\.\d+)?", value):
        value = repr(value)
    return (piece["add"] or "") + keyword + (f"[{value}, {piece['second']}]" if piece["second"] else value)


@contextmanager
def raising_with_keywords() -> Iterator[None]:
    """Also a decorator, for whatever Python callers call."""
    try:
        yield
    except ModelSearchError as error:
        error.args = (with_keywords(error.with_flags),)
        raise
