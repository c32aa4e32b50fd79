"""Tables as CSV that is safe to open in a spreadsheet. Numbers keep their full precision."""

from collections.abc import Iterable, Iterator

import pandas as pd

_FORMULA_START = r"[-=+@\t\r]"
_NEGATIVE_NUMBER = r"-[0-9.,]*[0-9]\.?(?:[eE][-+]?[0-9]+)?%?"


def to_csv(frame: pd.DataFrame) -> str:
    """The table without its index. Text that would run as a formula gets a leading apostrophe."""
    return _csv_text(frame, with_header=True)


def csv_chunks(frames: Iterable[pd.DataFrame]) -> Iterator[bytes]:
    """One table that comes in pieces, as UTF-8 for `write_folder`. One piece at a time is in memory."""
    for position, frame in enumerate(frames):
        yield _csv_text(frame, with_header=position == 0).encode(errors="replace")


def _csv_text(frame: pd.DataFrame, with_header: bool) -> str:
    safe = frame.copy(deep=False)
    for position, dtype in enumerate(frame.dtypes):
        if not pd.api.types.is_numeric_dtype(dtype):
            safe.isetitem(position, _kept_as_text(frame.iloc[:, position]))
    safe.columns = _kept_as_text(pd.Series(frame.columns, dtype=object))
    # The csv module quotes a cell with a carriage return only if the line end has one too. So write
    # CRLF, and then shorten the line ends that lie outside quotes.
    pieces = safe.to_csv(index=False, header=with_header, lineterminator="\r\n").split('"')
    pieces[::2] = [piece.replace("\r\n", "\n") for piece in pieces[::2]]
    return '"'.join(pieces)


def _kept_as_text(cells: pd.Series) -> pd.Series:
    text = cells.astype(str)
    runs = text.str.match(_FORMULA_START, na=False) & ~text.str.fullmatch(_NEGATIVE_NUMBER, na=False)
    return cells.astype(object).mask(runs, "'" + text) if runs.any() else cells
