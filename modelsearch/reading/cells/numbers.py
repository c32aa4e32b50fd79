"""Reading a column as numbers, and finding out what stands in the way."""

from dataclasses import dataclass, replace
from datetime import time, timedelta

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from modelsearch.arrays import Flags, Floats
from modelsearch.errors import ModelSearchError
from modelsearch.options import opt
from modelsearch.reading.cells import number_formats
from modelsearch.reading.cells.labels import missing_marks
from modelsearch.reading.cells.texts import (
    USUAL_MISSING,
    Texts,
    among,
    is_number,
    matching,
    precision_of,
    texts_of,
)
from modelsearch.reading.table import Conventions, Table

LIMITS_RULE = "a value below a limit counts as half of it, and one above a limit as the limit"
_TRIED_FIRST = 100
_LIMIT = r"^\s*(?:([<>≤≥])=?(.+)|(.+)\+\s*)$"


@dataclass(frozen=True, eq=False)
class ParsedNumbers:
    values: Floats
    """NaN where the cell is missing or is not a number."""
    stray: Flags
    """The cells that are neither a number nor missing."""
    doubt: str | None = None
    """Why the numbers cannot be trusted as read."""
    unit: str = ""
    decimal_comma: bool = False


def read_numbers(table: Table, name: str) -> ParsedNumbers:
    cells = table.columns[name]
    if isinstance(cells.dtype, pd.CategoricalDtype) or str(cells.dtype).startswith(("time32", "time64")):
        cells = cells.astype(object)
    if cells.dtype.kind in "fiub":
        reading = ParsedNumbers(_floats(cells), np.zeros(len(cells), dtype=bool))
    elif cells.dtype.kind == "m":
        hours = _floats(cells.dt.total_seconds()) / 3600
        reading = ParsedNumbers(hours, np.zeros(len(cells), dtype=bool), unit="hours")
    elif cells.dtype == object and pd.api.types.infer_dtype(cells) != "string":
        reading = _read_mixed(table, name, cells)
    else:
        reading = _read_plain(table, name, cells) or _read_texts(table, name, texts_of(cells))
    if marks := missing_marks(table, name):
        codes = as_stored(table, name, number_formats.examine(pa.array(marks, pa.string())).values("."))
        reading = replace(reading, values=np.where(np.isin(reading.values, codes), np.nan, reading.values))
    return reading


def with_limits(table: Table, name: str, reading: ParsedNumbers) -> ParsedNumbers:
    """With the cells that only state a limit, such as <0.05 and 10+, as numbers by `LIMITS_RULE`."""
    if not reading.stray.any():
        return reading
    parts = table.columns[name][reading.stray].astype(str).str.extract(_LIMIT)
    limit = parts[1].fillna(parts[2])
    bare = read_numbers(
        replace(table, columns={name: limit}, row_numbers=table.row_numbers[reading.stray]), name
    )
    values = reading.values.copy()
    values[reading.stray] = bare.values / np.where(parts[0].isin(["<", "≤"]) & (bare.values > 0), 2, 1)
    return replace(reading, values=values, stray=reading.stray & np.isnan(values))


def as_stored(table: Table, name: str, numbers: Floats) -> Floats:
    """Numbers that the user typed, rounded as the column's own were."""
    with np.errstate(over="ignore"):
        return np.asarray(numbers).astype(precision_of(table.columns[name])).astype(np.float64)


def checked(table: Table, name: str, reading: ParsedNumbers, other_remedy: str = "") -> Floats:
    """The numbers, or an error that names the first cell at fault."""
    if reading.stray.any():
        first, count = int(reading.stray.argmax()), int(reading.stray.sum())
        if not with_limits(table, name, reading).stray.any():
            other_remedy = f" To keep such cells, add {opt.numeric(name)}: {LIMITS_RULE}."
        others = f" ({count:,} cells in the column are not)" if count > 1 else ""
        raise ModelSearchError(
            f"{table.cell(name, first)}, which is not a number{others}. Correct the cell, declare it "
            f"missing with {opt.missing(str(table.columns[name].iloc[first]).strip(), quoted=True)}, or leave the "
            f"row out with {opt.drop_rows(table.row_numbers[first])}.{other_remedy}"
        )
    if reading.doubt:
        raise ModelSearchError(reading.doubt)
    infinite = np.isinf(reading.values)
    if infinite.any():
        first = int(infinite.argmax())
        raise ModelSearchError(
            f"{table.cell(name, first)}, which is infinite. Correct or empty the cell, "
            f"or leave the row out with {opt.drop_rows(table.row_numbers[first])}."
        )
    return reading.values


def _floats(cells: pd.Series) -> Floats:
    if isinstance(cells.dtype, np.dtype):
        return np.asarray(cells.to_numpy(), dtype=np.float64)
    return np.asarray(cells.to_numpy(dtype=np.float64, na_value=np.nan))


def _read_mixed(table: Table, name: str, cells: pd.Series) -> ParsedNumbers:
    """Cells that are stored as numbers are taken as they are, whatever the decimal mark of the text."""
    stored = np.fromiter(map(is_number, cells), dtype=bool, count=len(cells))
    if not stored.any():
        hours = np.fromiter(map(_hours, cells), dtype=np.float64, count=len(cells))
        if (timed := ~np.isnan(hours)).any():
            texts = texts_of(cells.mask(timed, None))
            stray = ~among(texts.distinct, USUAL_MISSING + table.marks(name))
            return ParsedNumbers(hours, stray[texts.codes], unit="hours")
    reading = _read_texts(table, name, texts_of(cells.mask(stored, None)), cells[stored].astype(float))
    reading.values[stored] = cells[stored].astype(float)
    return reading


def _hours(cell: object) -> float:
    """A duration, or a time of day since midnight."""
    if isinstance(cell, time):
        return cell.hour + cell.minute / 60 + (cell.second + cell.microsecond / 1e6) / 3600
    return cell.total_seconds() / 3600 if isinstance(cell, timedelta) else np.nan


def _point_is_decimal(conventions: Conventions) -> bool:
    return conventions.decimal == "." or not (conventions.decimal or conventions.point_may_group)


def _read_plain(table: Table, name: str, cells: pd.Series) -> ParsedNumbers | None:
    """Numbers as a program writes them seldom repeat, so finding their distinct texts would only cost time."""
    if (
        not isinstance(cells.dtype, pd.StringDtype)
        or table.marks(name)
        or not _point_is_decimal(table.conventions)
    ):
        return None
    strings = pa.array(cells, pa.large_string(), from_pandas=True)
    if number_formats.plain_values(_without_gaps(strings[:_TRIED_FIRST])) is None:
        return None
    values = number_formats.plain_values(_without_gaps(strings))
    return None if values is None else ParsedNumbers(values, np.zeros(len(values), dtype=bool))


def _without_gaps(strings: pa.Array) -> pa.Array:
    """With null for the two commonest marks of a gap."""
    gaps = pc.or_(pc.equal(strings, ""), pc.equal(strings, "NA"))
    return pc.if_else(gaps, None, strings) if pc.any(gaps).as_py() else strings


def _read_texts(table: Table, name: str, texts: Texts, stored: pd.Series | None = None) -> ParsedNumbers:
    conventions = table.conventions
    missing = among(texts.distinct, USUAL_MISSING + table.marks(name))
    written = texts.distinct.filter(pa.array(~missing))
    values = np.full(len(missing), np.nan)
    plain = number_formats.plain_values(written) if _point_is_decimal(conventions) else None
    if plain is not None:
        values[~missing] = plain
        return ParsedNumbers(values[texts.codes], np.zeros(len(texts.codes), dtype=bool))

    examined = number_formats.examine(texts.distinct)
    decimal, two_way = _decimal_mark(examined, texts, conventions)
    values = np.where(missing, np.nan, examined.values(decimal))
    stray = np.isnan(values) & ~missing
    has_comma = decimal == "," and bool(matching(written, ".*,.*").any())
    reading = ParsedNumbers(values[texts.codes], stray[texts.codes], decimal_comma=has_comma)
    if two_way is not None:
        doubt = (
            f"{table.cell(name, int(two_way[texts.codes].argmax()))}, and nothing in the table tells whether that "
            f"mark separates decimals or thousands. State the decimal mark: {opt.decimal('.')} or {opt.decimal(',')}"
        )
        return replace(reading, doubt=doubt)
    if not examined.decorated:
        return reading
    return _with_unit(table, name, texts, reading, stored is not None and bool(stored.fillna(0).any()))


def _decimal_mark(
    examined: number_formats.Numerals, texts: Texts, conventions: Conventions
) -> tuple[str, Flags | None]:
    """The decimal mark and, if it is only a guess, the texts that the other mark would read otherwise."""
    if conventions.decimal:
        return conventions.decimal, None
    if votes := examined.votes():
        return "." if votes > 0 else ",", None
    if conventions.likely_decimal:
        return conventions.likely_decimal, None
    two_way = examined.two_way(",." if conventions.point_may_group else ",")
    two_way &= ~matching(texts.distinct, r"[-+(]?[$£].*")
    return ".", two_way if two_way.any() else None


def _with_unit(table: Table, name: str, texts: Texts, reading: ParsedNumbers, stored: bool) -> ParsedNumbers:
    """Record the column's currency or percent sign. Two of them make its numbers incomparable."""
    units = np.array(number_formats.units(texts.distinct), dtype=object)[texts.codes]
    counted = np.nan_to_num(reading.values) != 0
    marked = counted & (units != "")
    if not marked.any():
        return reading
    first = int(marked.argmax())
    unit = units[first]
    # A bare amount among dollars is dollars, but a bare 0.5 among percentages may be 50%.
    others = (counted if unit == "%" else marked) & (units != unit)
    if others.any() or (stored and unit == "%"):
        doubt = (
            f"{table.cell(name, first)}, but other numbers in that column are not in {unit}. "
            "Write the whole column in one unit."
        )
        return replace(reading, doubt=doubt)
    return replace(reading, unit=unit)
