"""Finding totals, subtotals and averages anywhere in a table.

A label alone seldom settles it, since Total is a firm and Max a person, and neither does one figure that
equals a sum. So rows that are labelled alike, or left blank alike, are judged together by their figures.
"""

from collections.abc import Iterator
from functools import cache, partial
from itertools import islice

import numpy as np
import pandas as pd

from modelsearch.arrays import Flags, Floats, Ints
from modelsearch.reading.cells.dates import holds_dates
from modelsearch.reading.cells.numbers import read_numbers
from modelsearch.reading.cells.texts import cell_text, texts_of
from modelsearch.reading.layout.summary_labels import SummaryLabel, labelled_rows
from modelsearch.reading.layout.sums import ROUNDING, agreement
from modelsearch.reading.table import Table

FEWEST_ROWS = 4
_SAMPLE = 50
_MOST_COLUMNS = 24
_LABEL_COLUMNS = 3
_MOST_STATISTICS = 8


class Totals:
    """`found` marks the rows that plainly summarise others, and `doubtful` those that may."""

    def __init__(self, table: Table, skipped: Flags) -> None:
        self._table, self._skipped = table, skipped
        self._values = cache(lambda name: read_numbers(table, name).values)
        # No reference to self, whose cycle would keep the table's text in memory.
        self._is_numeric = cache(partial(_mostly_numbers, table))
        self.found = np.zeros(len(skipped), dtype=bool)
        self.doubtful = np.zeros(len(skipped), dtype=bool)
        self.labels: dict[int, str] = {}
        """The column that labels each row that has a label."""
        if len(skipped) > FEWEST_ROWS:
            self._search()

    def _search(self) -> None:
        labelled = [
            (name, label, rows)
            for name, cells in self._table.columns.items()
            for label, rows in labelled_rows(cells).items()
        ]
        blank = list(self._blank_rows())
        for name, label, rows in labelled:
            self.labels |= dict.fromkeys(rows.tolist(), name)
            # The labelled rows, and they alone, leave another of the naming columns empty.
            set_apart = label.statistic != "other" and any(np.array_equal(rows, empty) for empty in blank)
            self.found[rows] |= set_apart or self._label_is_plain(name, label, rows)
        breaks = np.concatenate([np.flatnonzero(self._skipped), *blank, *(rows for *_, rows in labelled)])
        groups = [*((label, rows) for _, label, rows in labelled), *((None, rows) for rows in blank)]
        statistics = {
            row
            for _, label, rows in labelled
            if label.form == "alone" and label.statistic != "total"
            for row in rows.tolist()
            if rows[0] >= len(self.found) - _MOST_STATISTICS
        }
        before = -1
        while before < self.found.sum():  # A grand total adds up only once its subtotals are out.
            before = self.found.sum()
            for kind, rows in groups:
                self._judge(rows[self._ordinary()[rows]], kind, breaks)
            for end in self._ends():
                own = next((label for _, label, rows in labelled if end in rows), None)
                if own or self._equals_a_sum(end):
                    self._judge(np.array([end]), own, breaks[:0], at_end=True)
            self._extend_foot(statistics)
        for _, label, rows in labelled:
            if label.form == "alone" and label.statistic != "other" and len(rows) == 1:
                self.doubtful[rows] = self._ordinary()[rows[0]] and self._resembles_summary(rows[0])
        if self._ordinary().sum() < 2:
            self.found[:] = False

    def _ordinary(self) -> Flags:
        return ~self.found & ~self._skipped

    def _ends(self) -> list[int]:
        rows = np.flatnonzero(self._ordinary())
        return [rows[-1], rows[0]] if len(rows) > FEWEST_ROWS else []

    def _columns(self) -> Iterator[Floats]:
        return map(self._values, islice(filter(self._is_numeric, self._table.names), _MOST_COLUMNS))

    def _blank_rows(self) -> Iterator[Ints]:
        """The rows that leave one of the first columns empty, where it names the others."""
        for position, name in enumerate(self._table.names[:_LABEL_COLUMNS]):
            if position and self._is_numeric(name):
                continue
            cells = self._table.columns[name]
            blank = pd.isna(cells.array)
            if cells.dtype.kind in "OU":
                blank = blank | cells.isin([""]).to_numpy(bool)
            if 0 < blank.sum() <= len(cells) / 2:
                yield np.flatnonzero(blank)

    def _label_is_plain(self, name: str, label: SummaryLabel, rows: Ints) -> bool:
        """Whether the label can name no observation: "Subtotal", or "Total" among dates or numbers."""
        if label.statistic == "other" or len(rows) > len(self.found) / 2:
            return False
        if name not in self._table.names[:_LABEL_COLUMNS] and label.form != "alone":
            return False  # Remarks can say anything.
        # A word that recurs may be a level like any other, as in a table of invoice lines.
        once_each = len(texts_of(self._table.columns[name].iloc[rows]).distinct) == len(rows)
        if label.statistic == "total" and (label.rank or label.form == "heading") and once_each:
            return True
        head = self._table.head(name, _SAMPLE)
        others = head.keep_rows(~np.isin(np.arange(len(head.row_numbers)), rows))
        if holds_dates(others, name):
            return name in self._table.names[:_LABEL_COLUMNS]
        # Elsewhere among numbers, such a word is more likely a slip in a row of data.
        at_end = label.form == "alone" and set(rows) <= set(self._ends())
        reading = read_numbers(others, name)
        among_numbers = np.isfinite(reading.values).sum() > 4 * reading.stray.sum()
        return bool(among_numbers and (at_end or name == self._table.names[0]))

    def _judge(self, rows: Ints, label: SummaryLabel | None, breaks: Ints, at_end: bool = False) -> None:
        ordinary = self._ordinary()
        ordinary[rows] = False
        if not len(rows) or len(rows) > ordinary.sum():
            return
        counts = agreement(self._columns(), rows, ordinary, breaks)
        sums, means, neither = counts.sums, counts.means, counts.neither
        if label is None:
            agrees = (sums >= np.maximum(1, neither)) & (counts.rows >= (2 if len(rows) > 2 else 3))
            if len(rows) <= 2 and not (at_end and self._has_empty_cell(rows[0])):
                agrees &= sums > neither + 1
        elif label.statistic == "mean":
            agrees = means > neither
        else:
            agrees = (sums > 0) & (sums + means >= neither) | (means > 1) & (neither == 0)
            agrees |= (sums > 1) & (2 * sums >= neither)  # Rates beside the sums follow neither rule.
        if len(rows) == 1 and not at_end:
            agrees &= sums + means > 1  # One figure in one row may be a coincidence.
        agreeing = agrees.any(axis=0)
        if label is not None and agreeing.mean() > 0.5:
            self.found[rows] = True
        elif agreeing.mean() > 0.5:
            self.found[rows[agreeing]] = True

    def _has_empty_cell(self, row: int) -> bool:
        return any(not cell_text(cells.iloc[row]).strip() for cells in self._table.columns.values())

    def _equals_a_sum(self, end: int) -> bool:
        """The quick test that nearly every table's first and last rows fail."""
        ordinary, beside = self._ordinary(), end - 1 if end > len(self.found) / 2 else end + 1
        for values in islice((values for values in self._columns() if np.isfinite(values[end])), 3):
            with np.errstate(all="ignore"):
                gap = abs(np.nansum(values[ordinary]) / values[end] - 2)
            # A series that doubles also comes close to its own sum.
            if gap < 1e-12 or (gap < ROUNDING and values[beside] != values[end] / 2):
                return True
        return False

    def _extend_foot(self, labelled: set[int]) -> None:
        """Rows such as Mean, SD, Min and Max are plain where two end the table, or one follows a total."""
        start = len(self.found)
        while start > FEWEST_ROWS and (start - 1 in labelled or self.found[start - 1]):
            start -= 1
        foot = [row for row in labelled if row >= start]
        self.found[foot] |= len(foot) > 1 or (len(foot) == 1 and foot[0] > start)

    def _resembles_summary(self, row: int) -> bool:
        """Whether a row is as large as all others together, or at an end and central in every column."""
        others = self._ordinary()
        others[row] = False
        large, central = [], []
        for values in self._columns():
            rest = values[others & np.isfinite(values)]
            if np.isfinite(values[row]) and len(rest) >= FEWEST_ROWS:
                with np.errstate(all="ignore"):
                    large.append(rest.min() >= 0 and values[row] > max(0.9 * rest.sum(), rest.max()))
                    central.append(abs(values[row] - rest.mean()) <= 0.25 * rest.std())
        at_end = row in self._ends()
        return 2 * sum(large) >= max(1, len(large)) or (at_end and len(central) > 1 and all(central))


def _mostly_numbers(table: Table, name: str) -> bool:
    if table.columns[name].dtype.kind in "Mb" or name in table.value_labels:
        return False
    if table.columns[name].dtype.kind in "fiu":
        return True
    reading = read_numbers(table.head(name, _SAMPLE), name)
    return bool(np.isfinite(reading.values).sum() > reading.stray.sum())
