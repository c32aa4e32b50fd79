"""Finding a far stray cell before a sheet is loaded, since loading allocates the sheet's whole rectangle."""

import io
import re
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from typing import IO
from xml.etree import ElementTree

from modelsearch import limits
from modelsearch.errors import ModelSearchError
from modelsearch.names import quoted

_HARMLESS_CELLS = 4_000_000
_MOST_CELLS_PER_VALUE = 20
_BLOCK_BYTES = 2**22
_DIMENSION = re.compile(rb'dimension ref="[A-Z]+\d+:([A-Z]+)(\d+)"')
_FILLED_CELL = re.compile(rb' r="([A-Z]+)(\d+)"[^>]*(?<!/)>\s*<(?!/)')
_ODS_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_ODS_LONG_GAP = re.compile(rb'(?s)rows-repeated="\d{4}(?:(?!</table:table>).)*?value-type')

Cell = tuple[int, int]
"""A row and a column, both from 1."""


def check_excel_extent(content: bytes, sheet: str) -> None:
    """Refuse an xlsx sheet that is nearly all empty cells. The other formats pass."""
    try:
        archive = zipfile.ZipFile(io.BytesIO(content))
        part = archive.getinfo(_part_of(archive, sheet))
        with archive.open(part) as file:
            declared = _DIMENSION.search(file.read(4096))
        if declared and not _is_vast(int(declared[2]), _column_number(declared[1]), part.file_size):
            return
        with archive.open(part) as file:
            _check(sheet, _excel_corners(file))
    except (zipfile.BadZipFile, zlib.error, KeyError, ElementTree.ParseError):
        return  # Not xlsx, or damaged, which the reader reports.


def check_opendocument_extent(content: bytes) -> None:
    """The same for each sheet of an ods file, all of which are loaded when it is opened."""
    try:
        text = zipfile.ZipFile(io.BytesIO(content)).read("content.xml")
        if _ODS_LONG_GAP.search(text):
            for sheet in ElementTree.fromstring(text).iter(f"{_ODS_TABLE}table"):
                _check(sheet.get(f"{_ODS_TABLE}name", ""), _opendocument_cells(sheet))
    except (zipfile.BadZipFile, zlib.error, KeyError, ElementTree.ParseError):
        return


def _check(sheet: str, cells: Iterable[tuple[Cell, int]]) -> None:
    """Each of `cells` comes with the number of values that it stands for."""
    lowest = widest = (0, 0)
    values = 0
    for cell, count in cells:
        lowest, widest = max(lowest, cell), max(widest, cell, key=lambda cell: cell[::-1])
        values += count
    if _is_vast(lowest[0], widest[1], _MOST_CELLS_PER_VALUE * values):
        places = " and ".join(dict.fromkeys(map(_reference, (widest, lowest))))
        raise ModelSearchError(
            f"Sheet {quoted(sheet)} has {values:,} values, but reaches as far as cell {places}. "
            "Delete what lies far outside the table, or copy the table to a new workbook."
        )


def _is_vast(rows: int, columns: int, explained: int) -> bool:
    """Whether a rectangle is too large to load, with more cells than its content can explain."""
    return rows * columns > explained and (rows * columns > _HARMLESS_CELLS or columns > limits.MAX_COLUMNS)


def _part_of(archive: zipfile.ZipFile, sheet: str) -> str:
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    targets = {link.get("Id"): link.attrib["Target"] for link in links}
    parts = {
        tab.get("name"): targets[value]
        for tab in ElementTree.fromstring(archive.read("xl/workbook.xml")).iterfind(".//{*}sheet")
        for key, value in tab.items()
        if key.endswith("}id")
    }
    return parts[sheet][1:] if parts[sheet].startswith("/") else f"xl/{parts[sheet]}"


def _excel_corners(file: IO[bytes]) -> Iterator[tuple[Cell, int]]:
    """The last cell of each column, a block of the file at a time."""
    rest = b""
    while block := file.read(_BLOCK_BYTES):
        text, _, rest = (rest + block).rpartition(b"row>")
        found = _FILLED_CELL.findall(text)
        yield (0, 0), len(found)
        for letters, row in dict(found).items():
            yield (int(row), _column_number(letters)), 0


def _opendocument_cells(sheet: ElementTree.Element) -> Iterator[tuple[Cell, int]]:
    row = 0
    for cells in sheet.iter(f"{_ODS_TABLE}table-row"):
        height = int(cells.get(f"{_ODS_TABLE}number-rows-repeated", 1))
        row, column = row + height, 0
        for cell in cells:
            width = int(cell.get(f"{_ODS_TABLE}number-columns-repeated", 1))
            column += width
            if any(key.endswith("value-type") for key in cell.attrib):
                yield (row, column), height * width


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**place for place, letter in enumerate(reversed(letters)))


def _reference(cell: Cell) -> str:
    (row, column), letters = cell, ""
    while column:
        column, place = divmod(column - 1, 26)
        letters = chr(65 + place) + letters
    return f"{letters}{row}"
