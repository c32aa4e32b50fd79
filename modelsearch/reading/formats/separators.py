"""Splitting text into rows and cells, and finding the separator that does it."""

import csv
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

from modelsearch.errors import ModelSearchError
from modelsearch.names import quoted
from modelsearch.options import opt
from modelsearch.reading.layout.margins import Row

_NAMED = {"tab": "\t", "\\t": "\t", "space": " ", "comma": ",", "semicolon": ";"}
_END = "\uffff"


def stated_separator(stated: str) -> str:
    separator = _NAMED.get(stated.lower(), stated)
    if len(separator) != 1 or separator in '"\r\n':
        raise ModelSearchError(f"{opt.separator} is one character, or tab or space, not {quoted(stated)}.")
    return separator


def split_rows(lines: Iterable[str], separator: str, first: int = 1) -> Iterator[Row]:
    """The rows that are not empty, numbered as a spreadsheet would show them."""
    if separator == " ":
        lines = (line.replace("\t", " ").strip() + "\n" for line in lines)
    number = first - 1
    try:
        # A quote that is never closed swallows the end mark with the rest of the file.
        reader = csv.reader(chain(lines, [_END]), delimiter=separator, skipinitialspace=True)
        for number, cells in enumerate(reader, first):
            joined = "".join(cells)
            if joined == _END:
                return
            if joined.endswith(_END):
                number -= 1
                break
            if joined and not joined.isspace():
                yield number, cells
    except csv.Error:
        pass
    raise ModelSearchError(
        f'Row {number + 1} opens a quotation (") that is not closed, or has a cell of more than '
        f"{csv.field_size_limit():,} characters. Close or remove the quote, or shorten the cell."
    )


def find_separator(lines: Sequence[str]) -> str:
    """The separator that gives the most rows the same number of cells."""
    if lines and lines[0].lower().startswith("sep=") and len(lines[0].rstrip("\r\n")) == 5:
        return stated_separator(lines[0][4])
    # On a tie the earlier wins: commas also occur in numbers, and spaces in any text.
    widths = {separator: _widths(lines, separator) for separator in "\t;|, "}
    best = max("\t;|,", key=lambda separator: _agreement(widths[separator]))
    if not _agreement(widths[best]):
        return " " if _agreement(widths[" "]) else "\t"
    # Shares are compared, since a quoted cell of many lines is one row only under the right separator.
    split = sum(width > 1 for width in widths[best]) / len(widths[best])
    return " " if _agreement(widths[" "]) > split * len(widths[" "]) + 1e-9 else best


def _widths(lines: Sequence[str], separator: str) -> list[int]:
    widths = []
    try:
        for _, cells in split_rows(lines, separator):
            widths.append(len(cells))
    except ModelSearchError:
        pass  # the sample may end inside a quotation
    return widths


def _agreement(widths: Sequence[int]) -> int:
    """How many rows have the commonest width, or 0 if the separator does not split the data."""
    split = [width for width in widths if width > 1]
    if not split or 2 * len(split) <= len(widths) - widths.index(split[0]):
        return 0
    return max(Counter(split).values())
