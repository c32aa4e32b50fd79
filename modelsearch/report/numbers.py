"""Numbers and lists as a report prints them. A value that does not exist is a dash."""

import math
from collections.abc import Iterable

DASH = "–"
_SMALLEST_P = 0.0001
_POWERS_WRITTEN_OUT = range(-5, 12)


def significant(value: float | None, digits: int = 4) -> str:
    """0.005204, 1.467, 123,457: whole digits are all kept, and only extreme values get an exponent."""
    if value is None or not math.isfinite(value):
        return fixed(value, 0)
    if value == 0:
        return "0"
    mantissa, exponent = f"{value:.{digits - 1}e}".split("e")
    power = int(exponent)
    if power not in _POWERS_WRITTEN_OUT:
        return f"{mantissa}e{power}"
    return fixed(value, max(0, digits - 1 - power))


def fixed(value: float | None, decimals: int) -> str:
    """A set number of decimals, so that a column lines up. Never a negative zero."""
    if value is None or math.isnan(value):
        return DASH
    return f"{value:z,.{decimals}f}".replace("inf", "∞")


def observed(value: float, digits: int = 4) -> str:
    """A value of a variable, which may be a year, and so has no comma below 10,000."""
    text = significant(value, digits)
    return text.replace(",", "") if abs(value) < 10_000 else text


def alike(estimate: float, low: float, high: float) -> list[str]:
    """An estimate and its interval to the same decimals: four digits of the largest, and two of the width.

    No end is rounded to 0.
    """
    values = estimate, low, high
    largest, width = max(map(abs, values)), high - low
    if not (0 < width < math.inf and _power(largest) in _POWERS_WRITTEN_OUT):
        return [significant(value) for value in values]
    nearest = max(min(abs(low), abs(high)) or largest, 1e-8 * largest)
    decimals = max(0, 3 - _power(largest), 1 - _power(width), -_power(nearest))
    return [fixed(value, decimals) for value in values]


def p_value(p: float | None) -> str:
    """For a table: "0.0555" or "< 0.0001"."""
    return f"< {_SMALLEST_P}" if p is not None and p < _SMALLEST_P else fixed(p, 4)


def p_clause(p: float | None) -> str:
    """For a sentence: "p = 0.0555" or "p < 0.0001"."""
    shown = p_value(p)
    return f"p {shown}" if shown.startswith("<") else f"p = {shown}"


def percent(share: float | None, decimals: int = 0) -> str:
    """0.73 is "73%"."""
    return DASH if share is None or math.isnan(share) else f"{fixed(100 * share, decimals)}%"


def count(number: float | None) -> str:
    """49107 is "49,107"."""
    return DASH if number is None or number != number else f"{round(number):,}"


def plural(number: int, noun: str, nouns: str | None = None) -> str:
    """A count with its noun: "1 row", "1,200 rows". Give `nouns` where adding an s is wrong."""
    return f"{count(number)} {noun if number == 1 else nouns or noun + 's'}"


def join_words(words: Iterable[str], conjunction: str = "and") -> str:
    """A list in a sentence: "a", "a and b", "a, b and c"."""
    *others, last = list(words) or [""]
    return f"{', '.join(others)} {conjunction} {last}" if others else last


def _power(value: float) -> int:
    return math.floor(math.log10(value))


def capitalised(text: str) -> str:
    return text[0].upper() + text[1:]
