"""Fitting a table's columns to a page or a terminal, in any unit of width."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

from modelsearch.report.document import TableBlock, plain

_LONGEST_UNBROKEN_WORD = 24
# Upper bounds in ems, for bold DejaVu Serif: the widest font that commonly stands in for one that a machine lacks.
_WIDEST = 1.15
_CHARACTER_WIDTHS = {
    **dict.fromkeys("0123456789bdgpq$", 0.7),
    **dict.fromkeys("acekosvxyz_*–rJ", 0.66),
    **dict.fromkeys("hnuEFLPSTZ", 0.77),
    **dict.fromkeys("ABCDGKOQRUVXYw<>=+−^", 0.88),
    **dict.fromkeys("HN%", 0.96),
    **dict.fromkeys(" .,", 0.35),
    **dict.fromkeys(":;|/fijltI²-()[]", 0.48),
}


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


def fit_to_page(
    table: TableBlock, sizes: Sequence[int], margins: float, available: float
) -> tuple[int, list[list[ColumnWidths]]]:
    """The first of these font sizes at which the table fits or else the last, and its panels at that size."""
    for size in sizes:
        panels = split_into_panels(measure_columns(table, partial(_printed_width, size, margins)), available)
        if len(panels) == 1:
            break
    return size, panels


def _printed_width(size: int, margins: float, text: str) -> float:
    return size * sum(_CHARACTER_WIDTHS.get(character, _WIDEST) for character in text) + margins
