"""Reading a column as the levels of a category."""

import re
import unicodedata
from dataclasses import dataclass

import numpy as np
import pandas as pd

from modelsearch.arrays import Ints
from modelsearch.names import listed, quoted, tidy
from modelsearch.options import opt
from modelsearch.reading.cells.labels import level_names, missing_marks
from modelsearch.reading.cells.texts import ALWAYS_MISSING, MISSING_UNLESS_LEVEL, Texts, texts_of
from modelsearch.reading.table import Table

_DECIMAL = re.compile(r"(-?\d+)\.(\d*?)0*")
_LAST_PERIOD = re.compile(r"(?<=[^\W\d]{2})\.$")
_REGION_CODE = re.compile(r"(?!LOW$|HIGH$)[A-Z]{2,5}")
_TWO_WAY_ANSWERS = {"yes", "no", "y", "n", "true", "false", "male", "female", "m", "f"}
_WORD, _GENOTYPE = re.compile(r"[^\W\d_]{3}"), re.compile(r"(?:(\w)/?\1 ?)+")
# In a short code, a spelling that fewer of its rows have is a slip.
_RARE_SPELLING = 0.1


@dataclass(frozen=True, eq=False)
class ParsedLevels:
    levels: tuple[str, ...]
    """In order of first appearance, each in its most frequent spelling."""
    codes: Ints
    """Each row's position in `levels`, or -1 where it is missing."""
    notes: tuple[str, ...]


def level_key(text: str) -> str:
    """What two spellings of one level have in common: not case, spacing, decimal mark or trailing zeros."""
    return _plain(_spelling(text, ",")).casefold()


def _plain(level: str) -> str:
    """Without full-width letters, or a period after the last word."""
    return _LAST_PERIOD.sub("", unicodedata.normalize("NFKC", level))


def read_levels(table: Table, name: str, *, keep_case: bool = False) -> ParsedLevels:
    """Case is ignored only if every difference in case is a slip, and the column is not a typed category."""
    texts = _column_texts(table.columns[name])
    written = [_spelling(text, table.conventions.likely_decimal) for text in texts.distinct.to_pylist()]
    missing, notes = _missing_marks(table, name, written)
    labels, sizes = level_names(table, name), texts.counts().tolist()
    named = [None if text.casefold() in missing else labels.get(text) or text for text in written]
    keys = [level and _plain(level) for level in named]
    folded = [key and key.casefold() for key in keys]
    meant = [one for key, one in _grouped(folded, keys, sizes).items() if not _is_slip(key, one)]
    if meant:
        notes.append(
            f"In {quoted(name)}, case tells levels apart: {listed(map(quoted, meant[0]))}. If they are one "
            "level, spell it one way."
        )
    elif not (keep_case or isinstance(table.columns[name].dtype, pd.CategoricalDtype)):
        keys = folded
    spellings = _grouped(keys, named, sizes)
    positions: dict[str | None, int] = {key: position for position, key in enumerate(spellings)}
    codes = np.array([positions.get(key, -1) for key in keys], dtype=np.int64)[texts.codes]
    levels = tuple(max(counts, key=counts.__getitem__) for counts in spellings.values())
    merged = [" = ".join(map(quoted, counts)) for counts in spellings.values() if len(counts) > 1]
    if merged:
        notes.append(
            f"In {quoted(name)}, spellings that differ only in form are one level: {listed(merged, 3)}."
        )
    return ParsedLevels(levels, codes, tuple(notes))


def _grouped(
    keys: list[str | None], spellings: list[str | None], sizes: list[int]
) -> dict[str, dict[str, int]]:
    """For each key, the number of rows with each of its spellings."""
    groups: dict[str, dict[str, int]] = {}
    for key, spelling, size in zip(keys, spellings, sizes, strict=True):
        if key is not None and spelling is not None:
            counts = groups.setdefault(key, {})
            counts[spelling] = counts.get(spelling, 0) + size
    return groups


def _is_slip(key: str, counts: dict[str, int]) -> bool:
    """North and north are one word. AA and Aa, or mM and MM, may be two things."""
    if len(counts) == 1 or key in _TWO_WAY_ANSWERS:
        return True
    if _GENOTYPE.fullmatch(key):
        return False
    usual = all(text in (text.lower(), text.upper(), text.title(), text.capitalize()) for text in counts)
    word = len(set(key)) > 4 or (usual and _WORD.search(key) is not None)
    return word or max(counts.values()) > (1 - _RARE_SPELLING) * sum(counts.values())


def _column_texts(cells: pd.Series) -> Texts:
    if cells.dtype == object or isinstance(cells.dtype, pd.StringDtype):
        return texts_of(cells)
    codes, distinct = cells.factorize(use_na_sentinel=False)
    texts = texts_of(pd.Series(distinct).astype(cells.dtype))
    return Texts(texts.distinct, texts.codes[codes])


def _spelling(text: str, decimal: str | None = None) -> str:
    text = tidy(text)
    number = _DECIMAL.fullmatch(text.replace(",", ".") if decimal == "," else text)
    return f"{number[1]}.{number[2]}".removesuffix(".") if number else text


def _missing_marks(table: Table, name: str, written: list[str]) -> tuple[set[str], list[str]]:
    """The folded texts that mean missing in this column, and a note on each that could be a level."""
    missing = {*ALWAYS_MISSING, *(_spelling(mark).casefold() for mark in missing_marks(table, name))}
    doubtful = [text for text in written if text.casefold() in set(MISSING_UNLESS_LEVEL) - missing]
    if not doubtful:
        return missing, []
    others = [text for text in written if text not in doubtful and text.casefold() not in missing]
    among_numbers = bool(others) and all(re.fullmatch(r"-?[\d.]+", text) for text in others)
    among_answers = bool(others) and all(text.casefold() in _TWO_WAY_ANSWERS for text in others)
    among_codes = bool(others) and all(map(_REGION_CODE.fullmatch, others))
    notes = []
    for text in doubtful:
        evident = text.casefold() in table.conventions.evident_missing
        if among_numbers or (among_answers and text == "NA"):
            missing.add(text.casefold())
        elif evident and not (text == "NA" and among_codes) and text != "na":
            missing.add(text.casefold())
            notes.append(f"In {quoted(name)}, {text} is read as missing, which is how this table marks it.")
        else:
            notes.append(
                f"In {quoted(name)}, {text} is a level. If it means missing, add {opt.missing(text)}."
            )
    return missing, notes
