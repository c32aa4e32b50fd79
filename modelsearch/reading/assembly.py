"""What every format shares: size limits, unique names, and the table's conventions."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
import pandas as pd
import pyarrow as pa

from modelsearch import limits
from modelsearch.arrays import Ints
from modelsearch.errors import ModelSearchError
from modelsearch.names import rows_named, tidy
from modelsearch.options import ReadingOptions
from modelsearch.reading.cells import number_formats
from modelsearch.reading.cells.texts import MISSING_UNLESS_LEVEL, USUAL_MISSING, among, cell_text, texts_of
from modelsearch.reading.layout.header_rows import count_header_rows, stacked_names
from modelsearch.reading.table import Conventions, Table

_SAMPLE_CELLS = 100_000


def check_size(rows: int, columns: int) -> None:
    for count, limit, what in (
        (rows, limits.MAX_ROWS, "rows"),
        (columns, limits.MAX_COLUMNS, "columns"),
        (rows * columns, limits.MAX_CELLS, "cells"),
    ):
        if count > limit:
            raise ModelSearchError(
                f"The table has more than {limit:,} {what}, which is the limit. "
                "Keep only the columns that you need, or a sample of the rows."
            )


def assemble(
    headers: Sequence[str],
    columns: Sequence[pd.Series],
    row_numbers: Ints,
    options: ReadingOptions,
    notes: Sequence[str] = (),
    point_may_group: bool = False,
) -> Table:
    """A table of these columns, without those that have neither a header nor a value."""
    if not len(row_numbers) or not columns:
        raise ModelSearchError("The table has no rows of data. It needs a row of names with data below it.")
    extra = count_header_rows(columns, options.missing)
    header_rows, row_numbers = row_numbers[:extra].tolist(), row_numbers[extra:]
    if extra:
        headers = stacked_names(headers, [cell_text(cells.iloc[0]) for cells in columns])
        columns = [cells.iloc[extra:] for cells in columns]
        notes = [
            *notes,
            f"Words in place of numbers are read as part of the header: {rows_named(header_rows)}.",
        ]
    names = _unique_names(headers)
    kept = [
        position
        for position, cells in enumerate(columns)
        if headers[position].strip() or texts_of(cells).distinct.to_pylist() != [""]
    ]
    return Table(
        columns={names[position]: columns[position] for position in kept},
        row_numbers=np.asarray(row_numbers, dtype=np.int64),
        headers={names[position]: headers[position] for position in kept},
        conventions=_conventions(columns, options, point_may_group),
        notes=tuple(notes),
        header_rows=tuple(header_rows),
    )


def _unique_names(headers: Sequence[str]) -> list[str]:
    tidied = [tidy(header) for header in headers]
    counts = Counter(tidied)
    names = []
    for position, name in enumerate(tidied, 1):
        if not name or counts[name] > 1:
            name = f"{name} (column {position})" if name else f"column {position}"
            while name in counts:
                name += "'"
        names.append(name)
    return names


def _conventions(columns: Sequence[pd.Series], options: ReadingOptions, point_may_group: bool) -> Conventions:
    """See from the columns of numbers how the table writes decimals and missing values."""
    decimals, marks = set(), set()
    unless_lists = set()
    for cells in columns:
        if cells.dtype != object and not isinstance(cells.dtype, pd.StringDtype):
            continue
        sample = cells.iloc[: _SAMPLE_CELLS // len(columns)]
        if sample.dtype == object:
            sample = sample[[isinstance(cell, str) for cell in sample]]
        distinct = texts_of(sample).distinct
        written = distinct.filter(pa.array(~among(distinct, USUAL_MISSING + options.missing)))
        examined = number_formats.examine(written)
        if 2 * (examined.with_point | examined.with_comma).sum() <= len(written):
            continue
        if number_formats.lists_codes(written):
            unless_lists.add(",")
        elif votes := examined.votes():
            decimals.add("." if votes > 0 else ",")
        if len(written) < len(distinct):
            found = distinct.filter(pa.array(among(distinct, MISSING_UNLESS_LEVEL)))
            marks |= {mark.lower() for mark in found.to_pylist()}
    decimals = decimals or unless_lists
    return Conventions(
        decimal=options.decimal,
        likely_decimal=options.decimal or (next(iter(decimals)) if len(decimals) == 1 else None),
        point_may_group=point_may_group or "," in decimals,
        date_order=options.date_order,
        missing=options.missing,
        evident_missing=tuple(sorted(marks)),
    )
