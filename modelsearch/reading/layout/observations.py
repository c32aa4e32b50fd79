"""Leaving out the rows that are not observations: with a note where that is plain, else with an error."""

from collections.abc import Container

import numpy as np

from modelsearch.arrays import Flags
from modelsearch.errors import ModelSearchError
from modelsearch.names import listed, quoted, rows_named
from modelsearch.options import opt
from modelsearch.reading.cells.dates import holds_dates
from modelsearch.reading.cells.numbers import read_numbers
from modelsearch.reading.cells.texts import USUAL_MISSING, cell_text
from modelsearch.reading.layout.summary_labels import summary_label
from modelsearch.reading.layout.totals import FEWEST_ROWS, Totals
from modelsearch.reading.table import Table

_MOST_CODE_ROWS = 3
_SAMPLE = 200


def observations(table: Table, dropped: Container[int] = ()) -> tuple[Flags, list[str]]:
    """Which rows are observations, and notes on the others. Nothing is asked about a row in `dropped`."""
    numbers, notes = table.row_numbers, []
    skipped = _repeated_headers(table)
    if skipped.any():
        notes.append(f"The names are repeated in {rows_named(numbers[skipped].tolist())}, left out.")
    for row in range(_MOST_CODE_ROWS if len(numbers) > _MOST_CODE_ROWS + FEWEST_ROWS else 0):
        if not _holds_codes(table, row, ask=numbers[row] not in dropped):
            break
        skipped[row] = True
        notes.append(f"Row {numbers[row]} is left out as a row of codes or units: {_shown(table, row)}.")

    totals = Totals(table, skipped)
    for row in np.flatnonzero(totals.doubtful).tolist():
        if numbers[row] not in dropped:
            raise ModelSearchError(
                f"{table.cell(totals.labels[row], row)}, and its figures look like totals or averages, though "
                f"they do not add up exactly. Leave it out with {opt.drop_rows(numbers[row])} or, if it is an "
                "observation, give it another name."
            )
    found = totals.found & ~skipped
    if found.any():
        notes.append(_totals_note(table, totals, np.flatnonzero(found).tolist()))
    return ~(skipped | found), notes


def _totals_note(table: Table, totals: Totals, rows: list[int]) -> str:
    texts = (table.columns[totals.labels[row]].iloc[row] for row in rows[:_SAMPLE] if row in totals.labels)
    labels = listed(dict.fromkeys(quoted(text.strip()) for text in texts), 4)
    named = rows_named(table.row_numbers[rows].tolist()).capitalize()
    if len(rows) == 1:
        reason = f"it is labelled {labels}" if labels else "it holds the sums of other rows"
        return f"{named} is left out as a totals row: {reason}."
    reason = f"they are labelled {labels}" if labels else "they hold the sums of other rows"
    return f"{named} are left out as totals or averages: {reason}."


def _repeated_headers(table: Table) -> Flags:
    """The rows that repeat the names, as where files were joined."""
    repeats = np.full(len(table.row_numbers), len(table.names) > 1)
    for name, cells in table.columns.items():
        if not repeats.any() or cells.dtype.kind not in "OU":
            return np.zeros_like(repeats)
        repeats &= cells.isin([table.headers[name]]).to_numpy(bool)
    return repeats


def _holds_codes(table: Table, row: int, ask: bool) -> bool:
    """Whether a top row numbers the columns, or has a caption such as "Transform:" in place of its date."""
    key = table.names[0]
    caption = cell_text(table.columns[key].iloc[row]).strip()
    below = table.head(key, _SAMPLE, skip=_MOST_CODE_ROWS)
    if caption in ("1", "(1)"):
        texts = _texts(table, row)
        counted = [text.strip("()") for text in texts] == [str(count + 1) for count in range(len(texts))]
        return counted and len(texts) > 2 and (caption == "(1)" or bool(read_numbers(below, key).stray.all()))
    if not caption.removesuffix(":").replace(" ", "").isalpha():
        return False
    others = [cell_text(cell).strip() for cell in below.columns[key].tolist()]
    if caption in others:
        return False
    if caption.endswith(":"):
        return not any(other.endswith(":") for other in others)
    if caption.lower() in USUAL_MISSING or not holds_dates(below, key) or summary_label(caption):
        return False
    if not _unlike_the_data(table, row):
        return False
    if ask:
        raise ModelSearchError(
            f"Row {table.row_numbers[row]} ({_shown(table, row)}) looks like a row of codes or units: it has "
            f"no date, and its numbers are unlike those below. Leave it out with "
            f"{opt.drop_rows(table.row_numbers[row])}, or give it a date."
        )
    return True


def _unlike_the_data(table: Table, row: int) -> bool:
    outside = []
    for name in table.names[1:30]:
        values = read_numbers(table.head(name, _SAMPLE), name).values
        value, rest = values[row], values[_MOST_CODE_ROWS:]
        rest = rest[np.isfinite(rest)]
        if np.isfinite(value) and len(rest):
            outside.append(value % 1 == 0 and max(rest.min() - value, value - rest.max()) > rest.std())
    return 2 * sum(outside) >= max(1, len(outside))


def _texts(table: Table, row: int) -> list[str]:
    return [cell_text(cells.iloc[row]).strip() for cells in table.columns.values()]


def _shown(table: Table, row: int) -> str:
    return listed(map(quoted, _texts(table, row)), 4)
