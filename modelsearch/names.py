"""Matching the names that users type, and quoting their text in messages."""

import difflib
import unicodedata
from collections.abc import Iterable, Sequence

from modelsearch.errors import ModelSearchError
from modelsearch.messages import Option

_LONGEST_QUOTE = 60


def tidy(text: str) -> str:
    """The text with composed accents, single spaces, and no invisible marks."""
    visible = text.replace("\ufeff", "").replace("\u200b", "")
    return " ".join(unicodedata.normalize("NFC", visible).split())


def quoted(text: object) -> str:
    shown = str(text)
    return repr(shown if len(shown) <= _LONGEST_QUOTE else shown[:_LONGEST_QUOTE] + "...")


def listed(items: Iterable[object], most: int = 8) -> str:
    shown = [str(item) for item in items]
    rest = f" and {len(shown) - most:,} more" if len(shown) > most else ""
    return ", ".join(shown[:most]) + rest


def rows_named(numbers: Sequence[int]) -> str:
    return f"row{'s' if len(numbers) > 1 else ''} {listed(numbers)}"


def matches(name: str, names: Sequence[str]) -> list[str]:
    """The names that equal this one: exactly, else but for spacing, else but for case too."""
    if name in names:
        return [name]
    spaced = [other for other in names if tidy(other) == tidy(name)]
    return spaced or [other for other in names if _folded(other) == _folded(name)]


def no_such(kind: str, name: str, names: Sequence[str], flag: Option | str) -> str:
    """The message for a name that matches nothing: the nearest name and the choices."""
    by_fold = {_folded(other): other for other in names}
    nearest = difflib.get_close_matches(_folded(name), by_fold, n=1)
    hint = f" Did you mean {quoted(by_fold[nearest[0]])}?" if nearest else ""
    return f"{flag}: there is no {kind} {quoted(name)}.{hint} The {kind}s are: {listed(names, 60)}."


def _folded(name: str) -> str:
    return tidy(name).casefold().replace(" ", "")


def find_name(name: str, names: Sequence[str], kind: str, flag: Option | str) -> str:
    """The one of `names` that the user means, whatever its letter case."""
    found = matches(name, names)
    if len(found) != 1:
        raise ModelSearchError(no_such(kind, name, names, flag))
    return found[0]
