"""Excel and OpenDocument workbooks."""

import io
from collections.abc import Sequence
from dataclasses import replace
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd
from python_calamine import (
    CalamineError,
    CalamineWorkbook,
    CellError,
    MergedCellsNotSupported,
    SheetVisibleEnum,
)

from modelsearch.errors import ModelSearchError
from modelsearch.names import listed, matches, no_such, quoted
from modelsearch.options import ReadingOptions, opt
from modelsearch.reading.assembly import assemble, check_size
from modelsearch.reading.cells.texts import cell_text
from modelsearch.reading.formats.extent import check_excel_extent, check_opendocument_extent
from modelsearch.reading.layout import margins
from modelsearch.reading.table import Table

_Row = tuple[int, Sequence[Any]]


def read_spreadsheet(content: bytes, options: ReadingOptions) -> Table:
    rows, sheet, sheets = _sheet_rows(content, options.sheet)
    others = listed(quoted(other) for other in sheets if other != sheet)
    note = f"Sheet {quoted(sheet)} is read. Choose another with {opt.sheet}: {others}."
    notes = [note] if others and options.sheet is None else []
    head = _as_text(rows[: margins.HEAD_ROWS])
    header_row = options.header_row
    if header_row is None:
        header_row = margins.find_header(head)
        notes += margins.title_notes(head, header_row)
    width = len(rows[0][1])
    headers = [f"column {position + 1}" for position in range(width)]
    if header_row:
        found = _as_text([row for row in rows if row[0] == header_row])
        if not found:
            raise ModelSearchError(
                f"{opt.header_row(header_row)} is an empty row. Give the row with the names."
            )
        headers = list(found[0][1])

    body = [row for row in rows if row[0] > header_row]
    foot = _as_text(body[-margins.FOOT_ROWS :])
    end = len(body) - margins.count_footnotes(foot, len(margins.filled(headers)))
    notes += margins.footnote_notes([number for number, _ in body[end:]])
    columns = [_column(cells) for cells in zip(*(cells for _, cells in body[:end]), strict=True)]
    table = assemble(headers, columns, np.array([number for number, _ in body[:end]]), options, notes)
    return replace(table, sheet=sheet, sheets=sheets)


def _sheet_rows(content: bytes, wanted: str | None) -> tuple[list[_Row], str, tuple[str, ...]]:
    """The rows and name of the sheet asked for, or else of the first visible one with a table, and all the names."""
    check_opendocument_extent(content)
    try:
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(content))
        names = workbook.sheet_names
        visible = [tab.name for tab in workbook.sheets_metadata if tab.visible == SheetVisibleEnum.Visible]
        for name in visible if wanted is None else [_find_sheet(wanted, names)]:
            check_excel_extent(content, name)
            rows = _rows(workbook, name)
            is_last_chance = wanted is not None or name == visible[-1]
            if (rows and is_last_chance) or _holds_table(rows):
                return rows, name, tuple(names)
    except CalamineError as error:
        raise ModelSearchError(
            f"The workbook cannot be read ({error}). Save it again as .xlsx, without a password, or as CSV."
        ) from None
    raise ModelSearchError(
        f"No table was found. Choose a sheet with {opt.sheet}: {listed(map(quoted, names))}."
    )


def _rows(workbook: CalamineWorkbook, name: str) -> list[_Row]:
    """The rows that are not empty. A cell that is merged over several rows counts for each of them."""
    try:
        sheet = workbook.get_sheet_by_name(name, load_merged_cells=True)
        merges = sheet.merged_cell_ranges
    except MergedCellsNotSupported:  # OpenDocument
        sheet, merges = workbook.get_sheet_by_name(name, load_merged_cells=False), []
    if sheet.start is None:
        return []
    check_size(sheet.height - 1, sheet.width)
    cells: list[list[Any]] = sheet.to_python(preserve_errors=True)
    first_row, first_column = sheet.start
    rows: list[_Row] = [
        (number, row)
        for number, row in enumerate(cells, first_row + 1)
        if row.count("") < len(row) and _filled_count(row)
    ]
    for (top, left), (bottom, right) in merges:
        if left == right and top >= first_row and 0 <= left - first_column < sheet.width:
            merged = cells[top - first_row : bottom - first_row + 1]
            for row in merged:
                row[left - first_column] = merged[0][left - first_column]
    return rows


def _find_sheet(wanted: str, names: Sequence[str]) -> str:
    if found := matches(wanted, names):
        return found[0]
    if wanted.isdecimal() and 1 <= int(wanted) <= len(names):
        return names[int(wanted) - 1]
    raise ModelSearchError(no_such("sheet", wanted, names, opt.sheet))


def _filled_count(row: Sequence[Any]) -> int:
    return sum(not isinstance(cell, str) or bool(cell.strip()) for cell in row)


def _holds_table(rows: Sequence[_Row]) -> bool:
    return len(list(islice((row for _, row in rows if _filled_count(row) > 1), 2))) == 2


def _as_text(rows: Sequence[_Row]) -> list[margins.Row]:
    return [(number, [cell_text(_value(cell)) for cell in cells]) for number, cells in rows]


def _value(cell: Any) -> Any:
    """The cell as a CSV export would have it, so that #DIV/0! is not taken for an empty cell."""
    return cell.value if isinstance(cell, CellError) else None if cell == "" else cell


def _column(cells: Sequence[Any]) -> pd.Series:
    values = [_value(cell) for cell in cells]
    types = set(map(type, values)) - {type(None)}
    if types <= {float, int}:
        numbers = pd.Series(values, dtype=np.float64)
        whole = (numbers % 1 == 0) & (numbers.abs() < 2**53)
        return numbers.astype("Int64") if (whole | numbers.isna()).all() else numbers
    return pd.Series(values, dtype="boolean" if types == {bool} else object)
