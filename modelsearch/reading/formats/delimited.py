"""CSV, TSV and whitespace-separated text."""

import codecs
import io
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice

import numpy as np
import pandas as pd
import pyarrow as pa

from modelsearch.arrays import Ints
from modelsearch.errors import ModelSearchError
from modelsearch.names import quoted
from modelsearch.options import ReadingOptions, opt
from modelsearch.reading.assembly import assemble, check_size
from modelsearch.reading.formats.regular import split_regular
from modelsearch.reading.formats.separators import find_separator, split_rows, stated_separator
from modelsearch.reading.layout import margins
from modelsearch.reading.layout.margins import Row
from modelsearch.reading.layout.summary_labels import summary_label
from modelsearch.reading.table import Table

_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
_BATCH_CELLS = 50_000


def read_delimited(content: bytes, options: ReadingOptions) -> Table:
    encoding = _encoding(content, options.encoding)
    sample = list(islice(_lines(content, encoding), 2 * margins.HEAD_ROWS))
    if any("\0" in line for line in sample):
        raise ModelSearchError(f"The file is not plain text. Save it as CSV, or name its {opt.encoding}.")
    separator = find_separator(sample) if options.separator is None else stated_separator(options.separator)
    rows = split_rows(_lines(content, encoding), separator)
    head = list(islice(rows, margins.HEAD_ROWS))
    width = max((len(cells) for _, cells in head[-2:]), default=0)
    check_size(0, width)
    if lines_are_rows := head and not any("\n" in cell for _, cells in head for cell in cells):
        # A file past the limits is refused before it is split.
        check_size(max(content.count(b"\n"), content.count(b"\r")) - head[0][0], width)

    header_row = margins.find_header(head) if options.header_row is None else options.header_row
    notes = margins.title_notes(head, header_row) if options.header_row is None else []
    if encoding == "cp1252" and options.encoding is None:
        notes.append(
            f"The file is read as Western European Windows text. If letters look wrong, see {opt.encoding}."
        )
    # Unquoted decimal commas also make rows longer than their header.
    may_split_numbers = separator == "," and '"' not in "".join(sample)
    headers, rows = _headers(chain(head, rows), header_row, may_split_numbers, notes)
    first, regular = header_row + 1, None
    if lines_are_rows and header_row <= head[-1][0]:
        regular = split_regular(content, encoding, separator, first, len(headers))
    begun = regular.columns if regular else [pa.chunked_array([], pa.large_string()) for _ in headers]
    if regular:
        rows = split_rows(_lines(regular.rest, encoding), separator, first + len(begun[0]))
    columns, row_numbers = _columns(begun, first, rows, headers, separator, notes)
    if header_row == 0:
        headers = [f"column {position + 1}" for position in range(len(headers))]
    table = assemble(headers, columns, row_numbers, options, notes, point_may_group=separator in ";\t")
    if _quotes_text_but_not_na(sample):
        marks = (*table.conventions.evident_missing, "na")
        table = replace(table, conventions=replace(table.conventions, evident_missing=marks))
    return table


def _encoding(content: bytes, stated: str | None) -> str:
    if stated is None and content.isascii():
        return _ENCODINGS[0]
    from charset_normalizer import from_bytes

    try:
        choices = _ENCODINGS if stated is None else [codecs.lookup(stated).name.removesuffix("-sig")]
    except LookupError:
        raise ModelSearchError(
            f"{opt.encoding(stated, quoted=True)} is unknown. Try utf-8 or cp1250."
        ) from None
    # A table is not prose, so no sample of it is judged: valid UTF-8 must never lose for looking odd.
    match = from_bytes(
        content,
        steps=1,
        chunk_size=1,
        threshold=10.0,
        cp_isolation=choices,
        preemptive_behaviour=False,
        language_threshold=1.0,
    ).best()
    if match is None:
        raise ModelSearchError(
            f"The file is not text in {stated or 'UTF-8, UTF-16 or Windows-1252'}. "
            f"Save it as CSV in UTF-8, or name its {opt.encoding}."
        )
    return match.encoding


def _lines(content: bytes, encoding: str) -> Iterator[str]:
    return io.TextIOWrapper(io.BytesIO(content), "utf-8-sig" if encoding == "utf_8" else encoding, newline="")


def _quotes_text_but_not_na(lines: Sequence[str]) -> bool:
    """Whether this is R's way of writing: text in quotes, so that a bare NA can only be missing."""
    return lines[0].startswith('"') and not any('"NA"' in line for line in lines)


def _headers(
    rows: Iterator[Row], header_row: int, may_split_numbers: bool, notes: list[str]
) -> tuple[list[str], Iterator[Row]]:
    """The header's cells, and the rows below it."""
    rows = (row for row in rows if row[0] >= header_row)
    first = list(islice(rows, margins.HEAD_ROWS))
    if not first or (header_row and first[0][0] != header_row):
        raise ModelSearchError(f"{opt.header_row(header_row)} is an empty row. Give the row with the names.")
    if header_row == 0:
        return [""] * len(first[0][1]), chain(first, rows)
    headers, body = list(first[0][1]), [cells for _, cells in first[1:]]
    if _starts_with_row_names(body, len(headers), may_split_numbers):
        notes.append("Each row has one cell more than the header, so the first is read as R's row names.")
        headers.insert(0, "")
    return headers, chain(first[1:], rows)


def _starts_with_row_names(body: Sequence[Sequence[str]], width: int, may_split_numbers: bool) -> bool:
    if any(len(cells) != width + 1 for cells in body) or not any(cells[-1].strip() for cells in body):
        return False
    names = [cells[0] for cells in body]
    if may_split_numbers and all(name.lstrip("-").isdecimal() for name in names):
        return names == [str(number + 1) for number in range(len(names))]
    return len(set(names)) == len(names)


def _columns(
    begun: list[pa.ChunkedArray],
    first: int,
    rows: Iterator[Row],
    headers: Sequence[str],
    separator: str,
    notes: list[str],
) -> tuple[list[pd.Series], Ints]:
    """The cells column by column: those `begun` at row `first`, then `rows`, a batch at a time to save memory."""
    width, count = len(headers), len(begun[0])
    chunks: list[list[pa.Array]] = [cells.chunks for cells in begun]
    numbers = [np.arange(first, first + count, dtype=np.int64)]
    size = max(_BATCH_CELLS // width, 10 * margins.FOOT_ROWS)
    pending = list(islice(rows, size))
    while pending:
        pending += islice(rows, size)
        if len(pending) > size:
            batch, pending = pending[: -margins.FOOT_ROWS], pending[-margins.FOOT_ROWS :]
        else:
            end = len(pending) - margins.count_footnotes(pending[-margins.FOOT_ROWS :], width)
            notes += margins.footnote_notes([number for number, _ in pending[end:]])
            batch, pending = pending[:end], []
        count += len(batch)
        check_size(count, width)
        numbers.append(np.array([number for number, _ in batch], dtype=np.int64))
        even = [row[1] if len(row[1]) == width else _evened(row, headers, separator) for row in batch]
        for chunk, cells in zip(chunks, zip(*even, strict=True), strict=False):
            chunk.append(pa.array(cells, pa.large_string()))
    columns = [pd.arrays.ArrowStringArray(pa.chunked_array(chunk, pa.large_string())) for chunk in chunks]
    return [pd.Series(cells) for cells in columns], np.concatenate(numbers)


def _evened(row: Row, headers: Sequence[str], separator: str) -> list[str]:
    """The row at the header's width, if the two differ only by empty cells at the end."""
    number, cells = row
    width = len(headers)
    beyond = margins.filled(cells[width:])
    label = summary_label(beyond[0]) if len(beyond) == 1 else None
    if label and label.form == "alone" and not cells[0].strip():  # A total's label, put after its figures.
        return [beyond[0], *cells[1:width]]
    if beyond or margins.filled(headers[len(cells) :]):
        remedy = (
            f"Put quotes around a cell that contains {separator!r}"
            if len(cells) > width
            else "Add the missing cells, even if they are empty"
        )
        raise ModelSearchError(
            f"Row {number} has {len(cells)} cell{'s' * (len(cells) > 1)}, but the header has {width}: "
            f"{quoted(separator.join(cells))}. {remedy}, or check {opt.separator} and {opt.header_row}."
        )
    return [*cells[:width], *[""] * (width - len(cells))]
