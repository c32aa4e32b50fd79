"""What a column holds, judged by its content."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd
import pyarrow as pa

from modelsearch.reading.cells.dates import holds_dates
from modelsearch.reading.cells.identifiers import is_identifier, names_nominal, names_quantity, names_unit
from modelsearch.reading.cells.number_formats import lists_codes
from modelsearch.reading.cells.numbers import ParsedNumbers, read_numbers
from modelsearch.reading.cells.texts import USUAL_MISSING, among, cell_text, matching, texts_of
from modelsearch.reading.table import Table

_MOST_KINDS_OF_SLIP = 10
_FEW_LEVELS, _NO_VALUE = 12, "(?i)missing|unknown|none|nil|refused|dk|x|m|error|[0-9]*[OoIl]"
_SAMPLE = 2_000


@dataclass(frozen=True, eq=False)
class ColumnType:
    kind: Literal["numbers", "category", "dates", "text"]
    """A category is declared one by its file or type; text may turn out to be one."""
    numbers: ParsedNumbers


def infer_type(table: Table, name: str) -> ColumnType:
    cells = table.columns[name]
    if cells.dtype.kind == "M" or isinstance(cells.dtype, pd.PeriodDtype):
        return ColumnType("dates", ParsedNumbers(np.full(len(cells), np.nan), cells.notna().to_numpy()))
    reading = read_numbers(table, name)
    if cells.dtype.kind == "b" or isinstance(cells.dtype, pd.CategoricalDtype):
        return ColumnType("category", reading)
    if _holds_ticked_answers(table, cells, reading):
        return ColumnType("category", reading)
    if not reading.stray.any():
        return ColumnType("category" if _fully_labelled(table, name, reading) else "numbers", reading)
    if holds_dates(table, name):
        return ColumnType("dates", reading)
    slips = _numbers_with_slips(cells, reading) and not _holds_labels(name, cells, reading)
    return ColumnType("numbers" if slips else "text", reading)


def _holds_labels(name: str, cells: pd.Series, reading: ParsedNumbers) -> bool:
    """Whether whole numbers with an odd one, such as 7p or rotary, are identifiers or a few repeated levels."""
    numbers, odd = reading.values[np.isfinite(reading.values)], texts_of(cells[reading.stray]).distinct
    if (numbers % 1).any() or not matching(odd, "[0-9]*[A-Za-z]+|[A-Za-z][0-9]+").all():
        return False
    lettered, distinct = matching(odd, "[0-9]+[A-Za-z]|[A-Za-z][0-9]+").all(), len(np.unique(numbers))
    if lettered and (names_unit(name, numbered=True) or is_identifier(name, numbers) or names_nominal(name)):
        return True
    return bool(
        distinct <= _FEW_LEVELS
        and len(numbers) >= 5 * distinct
        and not names_quantity(name)
        and not matching(odd, _NO_VALUE).any()
    )


def _holds_ticked_answers(table: Table, cells: pd.Series, reading: ParsedNumbers) -> bool:
    """Whether 1,2 lists two codes: the other columns use a decimal point, or another cell is like 1,2,3."""
    if not (reading.stray.any() or (reading.decimal_comma and table.conventions.likely_decimal == ".")):
        return False
    distinct = texts_of(cells.iloc[:_SAMPLE]).distinct
    written = distinct.filter(pa.array(~among(distinct, USUAL_MISSING + table.conventions.missing)))
    plain = table.conventions.likely_decimal == "." or matching(written, ".*,.*,.*").any()
    return bool(plain) and lists_codes(written)


def _fully_labelled(table: Table, name: str, reading: ParsedNumbers) -> bool:
    if name not in table.value_labels:
        return False
    labelled = {cell_text(code) for code in table.value_labels[name]}
    return all(cell_text(value) in labelled for value in np.unique(reading.values[~np.isnan(reading.values)]))


def _numbers_with_slips(cells: pd.Series, reading: ParsedNumbers) -> bool:
    """Whether this is a numeric column with words in it, as opposed to text with some numbers in it."""
    numbers = reading.values[np.isfinite(reading.values)]
    if not len(numbers):
        return False
    strays = int(reading.stray.sum())
    words = len(texts_of(cells[reading.stray]).distinct)
    if words > _MOST_KINDS_OF_SLIP:
        return len(numbers) >= 9 * strays  # else codes such as ticket numbers, some with letters
    return len(numbers) >= strays or len(np.unique(numbers)) > 2 * words
