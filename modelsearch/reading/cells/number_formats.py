"""Numbers as people write them: decimal commas, thousands separators, currency and percent signs."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from modelsearch.arrays import Flags, Floats
from modelsearch.reading.cells.texts import matching

_UNIT = r"(?:US|[ACR]|AU|CA|NZ|HK)?\p{Sc}|%|USD|EUR|GBP|CHF|JPY|CAD|AUD|INR|MYR|RM|Rs\.?|kr\.?|zł|Kč"
_REWRITES = (
    (r"[\x{a0}\x{2009}\x{202f}]", " "),
    (r"[−–]", "-"),
    (r"\x{2019}", "'"),
    (r'^="(.*)"$|^\'(.*)$', r"\1\2"),  # the two ways to make a spreadsheet keep a number as text
    (rf"^([-+(]?) *(?:{_UNIT}) *", r"\1"),
    (rf" *(?:{_UNIT})([-)]?)$", r"\1"),
    (r"^\( *([\d.,' ]*\d) *\)$", r"-\1"),
    (r"^([\d.,' ]*\d)-$", r"-\1"),
    (r"^([-+]) +", r"\1"),
)


def _pattern(decimal: str, group: str) -> str:
    thousands = rf"[1-9]\d{{0,2}}(?:[{group} ']\d{{3}})+"
    lakhs = rf"[1-9]\d?(?:[{group}]\d\d)+[{group}]\d{{3}}"
    digits = rf"(?:\d+|{thousands}|{lakhs})(?:[{decimal}]\d*)?|[{decimal}]\d+"
    return rf"[-+]?(?:(?:{digits})(?:[eE][-+]?\d+)?|(?i:inf|infinity))"


@dataclass(frozen=True, eq=False)
class Numerals:
    """Texts examined as numbers, before the decimal mark is settled."""

    bare: pa.Array
    """The texts without currency and percent signs."""
    with_point: Flags
    """Which are numbers if the decimal mark is a point."""
    with_comma: Flags
    decorated: bool

    def valid(self, decimal: str) -> Flags:
        return self.with_point if decimal == "." else self.with_comma

    def values(self, decimal: str) -> Floats:
        """The numbers under this decimal mark, and NaN for the other texts."""
        valid = self.valid(decimal)
        digits = self.bare.filter(pa.array(valid))
        for separator in ",' " if decimal == "." else ".' ":
            digits = pc.replace_substring(digits, separator, "")
        values = np.full(len(valid), np.nan)
        values[valid] = pc.replace_substring(digits, ",", ".").cast(pa.float64()).to_numpy()
        return values

    def votes(self) -> int:
        """How many more texts need a decimal point than need a decimal comma."""
        return int(self.with_point.sum()) - int(self.with_comma.sum())

    def two_way(self, mark: str) -> Flags:
        """Which texts, like 1,234, hold this mark and are a different number under each reading."""
        return self.with_point & self.with_comma & matching(self.bare, rf".*[{mark}].*")


def examine(strings: pa.Array) -> Numerals:
    has_digit = matching(strings, r"(?s).*\d.*")
    decorated = bool((has_digit & ~matching(strings, r"[-+]?[\d.,]+(?:[eE][-+]?\d+)?")).any())
    bare = strings
    if decorated:
        for pattern, replacement in _REWRITES:
            bare = pc.replace_substring_regex(bare, pattern, replacement)
    return Numerals(bare, matching(bare, _pattern(".", ",")), matching(bare, _pattern(",", ".")), decorated)


def look_numeric(strings: pa.Array) -> Flags:
    numerals = examine(strings)
    return numerals.with_point | numerals.with_comma


def lists_codes(strings: pa.Array) -> bool:
    """Whether the texts could all be the codes of ticked answers, such as 2 and 1,3, with a comma in some."""
    if not matching(strings, r"[1-9]\d?(?:,[1-9]\d?)*").all():
        return False
    lists = [text.split(",") for text in strings.to_pylist() if "," in text]
    return bool(lists) and all(len(set(codes)) == len(codes) for codes in lists)


def plain_values(strings: pa.Array) -> Floats | None:
    """The numbers if every text is one as a program writes it: the common case, and the quick one."""
    try:
        values = strings.cast(pa.float64()).to_numpy(zero_copy_only=False)
    except pa.ArrowInvalid:
        return None
    return np.asarray(np.require(values, requirements="W"))


def units(strings: pa.Array) -> list[str]:
    """Each text's currency or percent sign, or the empty text."""
    found = pc.extract_regex(strings, f"(?P<unit>{_UNIT})")
    return list(pc.struct_field(found, "unit").fill_null("").to_pylist())
