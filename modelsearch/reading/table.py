"""A table as it was read: named columns of cells that have no type yet."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from modelsearch.arrays import Flags
from modelsearch.errors import ModelSearchError
from modelsearch.messages import Option
from modelsearch.names import listed, matches, no_such, quoted


@dataclass(frozen=True)
class Conventions:
    """How the table spells numbers, dates and missing values, as far as that is known."""

    decimal: str | None = None
    """The decimal mark that the user stated."""
    likely_decimal: str | None = None
    """The mark that the table as a whole uses, for a column that cannot tell by itself."""
    point_may_group: bool = False
    """Whether 1.234 could be a thousand and more, as in a file separated by semicolons."""
    date_order: str | None = None
    missing: tuple[str, ...] = ()
    """The marks for a missing value that the user added. One like `age=999` is for that column alone."""
    evident_missing: tuple[str, ...] = ()
    """Marks such as NA that the table is seen to use for a missing value."""


@dataclass(frozen=True, eq=False)
class Table:
    columns: Mapping[str, pd.Series]
    row_numbers: NDArray[np.int64]
    headers: Mapping[str, str]
    """Each column's header as written. It differs from the name where it is blank or repeated."""
    labels: Mapping[str, str] = field(default_factory=dict)
    value_labels: Mapping[str, Mapping[object, str]] = field(default_factory=dict)
    conventions: Conventions = Conventions()
    notes: tuple[str, ...] = ()
    header_rows: tuple[int, ...] = ()
    """The rows under the names that were read as part of the header."""
    frequency_weight: str | None = None
    """The column that the file declares to count each row's cases."""
    joined: tuple[str, ...] = ()
    """A column of dates that is not in the file, and then those that it was made from."""
    unreadable: Mapping[str, str] = field(default_factory=dict)
    """Why each column that is in the file, but not here, could not be decoded."""
    sheet: str | None = None
    sheets: tuple[str, ...] = ()
    """All those of its workbook."""

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(self.columns)

    def find(self, name: str, flag: Option | str) -> str:
        """The column that the user means by a name given to a flag."""
        found = matches(name, self.names)
        if len(found) == 1:
            return found[0]
        found = found or [
            column for column, header in self.headers.items() if header and matches(name, [header])
        ]
        if found:
            raise ModelSearchError(
                f"{flag}: more than one column is headed {quoted(name)}. "
                f"Rename one, or name the one you mean: {listed(map(quoted, found))}."
            )
        if found := matches(name, list(self.unreadable)):
            raise ModelSearchError(
                f"{flag}: column {quoted(found[0])} cannot be read ({self.unreadable[found[0]]}). "
                "Export it again, or leave it out."
            )
        raise ModelSearchError(no_such("column", name, self.names, flag))

    def marks(self, name: str) -> tuple[str, ...]:
        """Those of --missing that hold in this column."""
        pairs = ((mark, *mark.rpartition("=")[::2]) for mark in self.conventions.missing)
        return tuple(
            own.strip() if column else mark
            for mark, column, own in pairs
            if not column or matches(column, [name])
        )

    def repeated(self, counts: NDArray[np.int64]) -> "Table":
        """With each row written out so many times."""
        at = np.repeat(np.arange(len(counts)), counts)
        columns = {name: cells.iloc[at].reset_index(drop=True) for name, cells in self.columns.items()}
        return replace(self, columns=columns, row_numbers=self.row_numbers[at])

    def keep_rows(self, kept: Flags) -> "Table":
        if kept.all():
            return self
        columns = {name: cells[kept] for name, cells in self.columns.items()}
        return replace(self, columns=columns, row_numbers=self.row_numbers[kept])

    def head(self, name: str, rows: int, skip: int = 0) -> "Table":
        """The first rows of one column, from which to judge what it holds."""
        part = slice(skip, rows)
        return replace(
            self, columns={name: self.columns[name].iloc[part]}, row_numbers=self.row_numbers[part]
        )

    def as_given(self) -> pd.DataFrame:
        """Every column and row as the user wrote them, indexed from 0."""
        given = [name for name in self.columns if name not in self.joined[:1]]
        frame = pd.DataFrame({name: self.columns[name].reset_index(drop=True) for name in given})
        return frame.set_axis([self.headers[name] for name in given], axis="columns")

    def cell(self, name: str, position: int) -> str:
        """Where a cell is and what it holds, to open a message."""
        content = str(self.columns[name].iloc[position]).strip()
        return f"Row {self.row_numbers[position]}, column {quoted(name)} holds {quoted(content)}"
