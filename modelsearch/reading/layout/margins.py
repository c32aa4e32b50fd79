"""Finding the table in a sheet or text file: the header below any titles, and notes at the foot."""

import re
from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from modelsearch.errors import ModelSearchError
from modelsearch.names import listed, quoted, rows_named
from modelsearch.options import opt
from modelsearch.reading.cells.number_formats import look_numeric
from modelsearch.reading.cells.texts import USUAL_MISSING, among

HEAD_ROWS = 100
FOOT_ROWS = 20

Row = tuple[int, Sequence[str]]
"""A row that is not empty: its number and its cells."""

_FOOTNOTE = re.compile(r"[*#†©]\s*\w|(?:sources?|notes?|quelle)\s*:|\(\d+ rows?\b", re.IGNORECASE)


def filled(cells: Sequence[str]) -> list[str]:
    return [cell.strip() for cell in cells if cell.strip()]


def find_header(head: Sequence[Row]) -> int:
    """The number of the row with the names: the fullest of the rows of text above the data."""
    if not head:
        raise ModelSearchError("The file holds no data. Give a table with a row of names.")
    rows = [(number, filled(cells)) for number, cells in head]
    widths = sorted(len(cells) for _, cells in rows)
    usual = max(widths[len(widths) * 3 // 4], len(rows[-1][1]))
    wide = [row for row in rows if len(row[1]) >= max(usual / 2, min(2, usual))]
    values = [_value_count(cells) for _, cells in wide]
    start = next((index for index in range(len(wide)) if all(values[index : index + 3])), None)
    if start is None:
        return next(number for number, cells in wide if len(cells) >= usual - 1)
    if start == 0:
        return _header_among_values(rows, wide[0])

    numbers = {number for number, _ in rows}

    def merit(index: int) -> tuple[bool, int, bool, int]:
        number, cells = wide[index]
        # Text rows of data, or of units, follow their header without a break.
        unbroken = all(later in numbers for later in range(number, wide[start - 1][0]))
        return values[index] == 0, min(len(cells), usual - 1 if usual > 3 else usual), unbroken, -number

    fullest = wide[max(range(start), key=merit)][0]
    return fullest - 1 if _completes(dict(head).get(fullest - 1, ()), dict(head)[fullest]) else fullest


def _completes(upper: Sequence[str], lower: Sequence[str]) -> bool:
    """Whether the upper row is the first of two rows of names: it names a column that the lower does not."""
    names = filled(upper)
    if len(upper) != len(lower) or len(names) < 2 or _value_count(names):
        return False
    return any(above.strip() and not below.strip() for above, below in zip(upper, lower, strict=True))


def title_notes(head: Sequence[Row], header_row: int) -> list[str]:
    titles = [number for number, _ in head if number < header_row]
    if not titles:
        return []
    return [f"The names are read from row {header_row}, skipping {rows_named(titles)}; see {opt.header_row}."]


def count_footnotes(foot: Sequence[Row], width: int) -> int:
    """How many of these last rows are remarks: one cell of text, set apart or worded like a remark."""
    count = 0
    for position in range(len(foot) - 1, 0, -1):
        number, cells = foot[position]
        texts = filled(cells)
        is_remark = bool(_FOOTNOTE.match(texts[0])) and not _value_count(texts[:1]) and len(texts) < width
        if not is_remark and (len(texts) > 1 or width == 1 or _value_count(texts)):
            break
        if is_remark or foot[position - 1][0] < number - 1:
            count = len(foot) - position
    return count


def footnote_notes(numbers: Sequence[int]) -> list[str]:
    return [f"The text below the table is skipped: {rows_named(numbers)}."] if numbers else []


def _value_count(cells: Sequence[str]) -> int:
    strings = pa.array(cells, pa.string())
    return int(np.sum(look_numeric(strings) | among(strings, USUAL_MISSING)))


def _header_among_values(rows: Sequence[Row], first: Row) -> int:
    """The header when the first full row has numbers in it. Names may be years, but not measurements."""
    number, cells = first
    names = [cell for cell in cells if not _value_count([cell])]
    below = next((later for later_number, later in rows if later_number > number), cells)
    years = all(re.fullmatch(r"(?:19|20)\d\d", cell) for cell in cells if cell not in names)
    if names and (years or _value_count(below) > len(cells) - len(names)):
        return number
    above = [row for row in rows if row[0] < number]
    if above and len(above[-1][1]) == len(cells) - 1 == 1:
        return above[-1][0]
    raise ModelSearchError(
        f"Row {number} ({listed(map(quoted, cells), 4)}) looks like data, and no row of names is above it. "
        f"Add one, take this row as the names with {opt.header_row(number)}, or use {opt.header_row(0)} to have the "
        "columns called 'column 1', 'column 2' and so on."
    )
