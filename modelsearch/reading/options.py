"""What the user can state about a file when its content does not settle it."""

from dataclasses import dataclass, fields

from modelsearch.errors import ModelSearchError
from modelsearch.names import quoted


@dataclass(frozen=True)
class ReadOptions:
    sheet: str | int | None = None
    """A sheet's name, or its position from 1."""
    decimal: str | None = None
    encoding: str | None = None
    separator: str | None = None
    header_row: int | None = None
    """The row that holds the names, from 1; 0 if there is none."""
    date_order: str | None = None
    missing: tuple[str, ...] = ()

    @classmethod
    def among(cls, options: object) -> "ReadOptions":
        """Those of a command's options that say how to read."""
        return cls(**{item.name: getattr(options, item.name) for item in fields(cls)})

    def __post_init__(self) -> None:
        if self.decimal not in (None, ".", ","):
            raise ModelSearchError(f"--decimal is '.' or ',', not {quoted(self.decimal)}.")
        if self.date_order not in (None, "dmy", "mdy"):
            raise ModelSearchError(f"--date-order is dmy or mdy, not {quoted(self.date_order)}.")
        if self.header_row is not None and (not isinstance(self.header_row, int) or self.header_row < 0):
            raise ModelSearchError(
                f"--header-row is a row number, or 0 for a file without names, not {quoted(self.header_row)}."
            )
        marks = self.missing if isinstance(self.missing, tuple | list) else [self.missing]
        object.__setattr__(self, "missing", tuple(map(str, marks)))
