"""A workbook in which a string is always text. A formula has a type of its own."""

import io
from dataclasses import dataclass
from datetime import date, datetime
from math import isfinite
from numbers import Real
from typing import Any

import pandas as pd
import xlsxwriter
from xlsxwriter.utility import xl_rowcol_to_cell

MOST_ROWS = 2**20
_STYLES: dict[str, dict[str, Any]] = {
    "": {},
    "title": {"bold": True, "font_size": 14},
    "strong": {"bold": True},
    "header": {"bold": True, "bottom": 1, "text_wrap": True},
    "right header": {"bold": True, "bottom": 1, "text_wrap": True, "align": "right"},
    "right": {"align": "right"},
    "prose": {"text_wrap": True, "valign": "top"},
    "input": {
        "bg_color": "#FFF8DC",
        "border": 1,
        "border_color": "#BBBBBB",
        "locked": False,
        "align": "right",
    },
    "result": {"bold": True, "bg_color": "#E3EEF8", "align": "right"},
    "warning": {"font_color": "#B00020"},
}
_FIRST_DATE = datetime(1900, 3, 1)  # Excel has none much earlier.


@dataclass(frozen=True)
class Formula:
    """Made of numbers and references alone, never of users' text."""

    text: str


class Book:
    def __init__(self) -> None:
        self._file = io.BytesIO()
        self._book = xlsxwriter.Workbook(self._file, {"in_memory": True, "remove_timezone": True})
        self._book.set_properties({"created": datetime(2000, 1, 1)})  # So that a repeat has the same bytes.
        self._formats: dict[tuple[str, str], Any] = {}

    def sheet(self, name: str) -> "Sheet":
        return Sheet(self, self._book.add_worksheet(name), name)

    def format(self, style: str, numbers: str = "General") -> Any:
        if (style, numbers) not in self._formats:
            self._formats[style, numbers] = self._book.add_format({**_STYLES[style], "num_format": numbers})
        return self._formats[style, numbers]

    def closed(self) -> bytes:
        self._book.close()
        return self._file.getvalue()


@dataclass(frozen=True)
class Sheet:
    book: Book
    cells: Any
    name: str

    def put(self, row: int, column: int, value: Any, style: str = "", numbers: str = "General") -> None:
        look = self.book.format(style, numbers)
        if type(value) is float and isfinite(value):  # Most cells of a long sheet.
            self.cells.write_number(row, column, value, look)
        elif isinstance(value, Formula):
            # With no stored result, every program works the formula out when it opens the file.
            self.cells.write_formula(row, column, value.text, look, "")
        elif pd.isna(value):
            self.cells.write_blank(row, column, None, look)
        elif isinstance(value, bool):
            self.cells.write_boolean(row, column, value, look)
        elif isinstance(value, Real) and isfinite(value):
            self.cells.write_number(row, column, value, look)
        elif isinstance(value, date) and (time := pd.Timestamp(value).tz_localize(None)) >= _FIRST_DATE:
            shown = "yyyy-mm-dd" if time == time.normalize() else "yyyy-mm-dd hh:mm:ss"
            self.cells.write_datetime(row, column, time.to_pydatetime(), self.book.format(style, shown))
        elif (text := str(value)).startswith("<r>"):  # XlsxWriter would take this for its own markup.
            self.cells.write_rich_string(row, column, text[0], self.book.format(""), text[1:], look)
        else:
            self.cells.write_string(row, column, text, look)

    def at(self, row: int, column: int, rows: int = 1) -> str:
        """The reference to a cell, or to it and those below, from any sheet."""
        first, last = (xl_rowcol_to_cell(one, column, True, True) for one in (row, row + rows - 1))
        return f"{self.name}!{first}" + f":{last}" * (rows > 1)
