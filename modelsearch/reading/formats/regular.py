"""The quick way through a long text file: Arrow splits the lines that the csv module would split alike."""

import csv
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from modelsearch.reading.layout.margins import FOOT_ROWS

_FEWEST_BYTES = 2**17
# Totals and footnotes are among the last lines that hold something, which are left to the csv module.
_LAST_LINES = 10 * FOOT_ROWS


class Regular(NamedTuple):
    """The cells of some consecutive lines, and the bytes that follow those."""

    columns: list[pa.ChunkedArray]
    rest: bytes


def split_regular(content: bytes, encoding: str, separator: str, first: int, width: int) -> Regular | None:
    """From line `first` to near the end, if each of those lines is one row of this width and none is blank."""
    if len(content) < _FEWEST_BYTES or encoding not in ("utf_8", "cp1252") or separator == " ":
        return None
    if b"\r" in content and content.count(b"\r") != content.count(b"\r\n"):
        return None
    start, stop = 0, len(content)
    for _ in range(first - 1):
        start = content.find(b"\n", start) + 1
    left = _LAST_LINES
    while left and stop > start:
        end, stop = stop, content.rfind(b"\n", start, stop - 1) + 1
        left -= bool(content[stop:end].strip(b' \t\r\n"' + separator.encode()))
    if stop <= start:
        return None
    names = [str(number) for number in range(width)]
    try:
        table = pyarrow.csv.read_csv(
            pa.py_buffer(content)[start:stop],
            pyarrow.csv.ReadOptions(column_names=names, encoding=encoding, use_threads=False),
            pyarrow.csv.ParseOptions(delimiter=separator, newlines_in_values=True, ignore_empty_lines=False),
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.large_string())),
        )
    except ValueError:
        return None
    regular = len(table) == content.count(b"\n", start, stop) and _are_plain(table.columns)
    return Regular(table.columns, content[stop:]) if regular else None


def _are_plain(columns: list[pa.ChunkedArray]) -> bool:
    """The csv module skips a cell's first spaces and limits its length. An open quote takes in the last line's end."""
    blank = np.ones(len(columns[0]), np.bool_)
    for cells in columns:
        lengths = pc.binary_length(cells).to_numpy()
        if (
            lengths.max() > csv.field_size_limit()
            or pc.any(pc.starts_with(cells, " ")).as_py()
            or "\n" in cells[-1].as_py()
        ):
            return False
        if blank.any():
            blank &= (lengths == 0) | pc.utf8_is_space(cells).to_numpy()
    return not blank.any()
