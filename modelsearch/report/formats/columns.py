"""Fitting a table's columns to a page or a terminal, in any unit of width."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from modelsearch.report.document import TableBlock, plain

_LONGEST_UNBROKEN_WORD = 24


@dataclass(frozen=True)
class ColumnWidths:
    """A column's width with its cells wrapped as far as they may be, and with none wrapped."""

    position: int
    least: float
    most: float


def measure_columns(table: TableBlock, width_of: Callable[[str], float]) -> list[ColumnWidths]:
    columns = []
    for position, alignment in enumerate(table.alignments):
        heading, *cells = (plain(row[position]) for row in (table.header, *table.rows))
        # Columns that are not aligned left hold numbers, such as "< 0.0001", which stay on one line.
        pieces = " ".join(cells).split() if alignment == "left" else cells
        least = max(width_of(piece[:_LONGEST_UNBROKEN_WORD]) for piece in ["", *heading.split(), *pieces])
        columns.append(ColumnWidths(position, least, max(map(width_of, [heading, *cells]))))
    return columns


def split_into_panels(columns: Sequence[ColumnWidths], available: float) -> list[list[ColumnWidths]]:
    """Groups of columns that each fit, all starting with the first column. Mostly there is one group."""
    panels = [list(columns[:2])]
    for column in columns[2:]:
        if sum(other.least for other in panels[-1]) + column.least > available:
            panels.append([columns[0]])
        panels[-1].append(column)
    return panels


def share_width(columns: Sequence[ColumnWidths], available: float) -> list[float]:
    """Each column gets its least width, and what is left in proportion to what it lacks."""
    spare = max(0, available - sum(column.least for column in columns))
    lacking = sum(column.most - column.least for column in columns)
    share = min(1, spare / lacking) if lacking else 0
    return [column.least + share * (column.most - column.least) for column in columns]
