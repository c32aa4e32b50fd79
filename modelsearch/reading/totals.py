"""Finding the rows of totals and averages that spreadsheets carry at the foot."""

import re

import numpy as np

from modelsearch.arrays import Floats
from modelsearch.reading.cells.quantities import read_numbers
from modelsearch.reading.cells.texts import among, cell_text, texts_of
from modelsearch.reading.table import Table

_SUMMARY = re.compile(
    r"(?:grand |sub-?)?(?:totals?|totale|totaal|sum|summe|suma|gesamt|jumlah|mean|average|avg|median"
    r"|mittelwert|moyenne|std\.? ?dev\.?|sd|min|max|count)(?: ?\(.*\))? ?:?",
    re.IGNORECASE,
)
_TOTAL = re.compile(r"(?:grand )?(?:totals?|sum|summe|gesamt)\b.*", re.IGNORECASE)
_FEWEST_ROWS = 4
_MOST_FOOT_ROWS = 8


def without_totals(table: Table) -> tuple[Table, tuple[str, ...]]:
    """The table without summary rows at its foot, and a note for each."""
    notes: list[str] = []
    while len(table.row_numbers) > _FEWEST_ROWS and len(notes) < _MOST_FOOT_ROWS:
        reason = _why_last_row_is_a_summary(table, above_another=bool(notes))
        if reason is None:
            break
        last = table.row_numbers[-1]
        notes.insert(0, f"Row {last} is left out as a totals row: {reason}.")
        table = table.keep_rows(table.row_numbers != last)
    return table, tuple(notes)


def _why_last_row_is_a_summary(table: Table, above_another: bool) -> str | None:
    label, certain = _label(table)
    # "Total Recall" is a film and "Max" a person, so such labels need the figures to agree.
    if certain or (_SUMMARY.fullmatch(label) and (above_another or _TOTAL.fullmatch(label))):
        return f"it is labelled {label!r}"
    sums = others = 0
    for name in table.names:
        values = read_numbers(table, name).values
        if not np.isfinite(values[-1]):
            continue
        above = values[:-1][np.isfinite(values[:-1])]
        if _sums_up(values[-1], above) or (label and _averages(values[-1], above)):
            sums += 1
        else:
            others += 1
        if others > sums + 2:
            return None
    if label and sums >= max(1, others):
        return f"it is labelled {label!r} and summarises the rows above"
    if sums >= max(1, others) and (sums > others + 1 or _has_empty_cell(table)):
        return "it holds the sums of the rows above"
    return None


def _label(table: Table) -> tuple[str, bool]:
    """A word like Total that only the last row has, and whether it is among numbers or below another."""
    for name, cells in table.columns.items():
        last = cells.iloc[-1].strip() if cells.dtype.kind in "OU" and isinstance(cells.iloc[-1], str) else ""
        if not (_SUMMARY.fullmatch(last) or _TOTAL.fullmatch(last)):
            continue
        texts = texts_of(cells)
        if texts.counts()[among(texts.distinct, (last,))].sum() == 1:
            reading = read_numbers(table, name)
            among_numbers = bool(np.isfinite(reading.values).sum() > reading.stray.sum())
            before = texts.distinct[texts.codes[-2]].as_py()
            below_another = bool(_SUMMARY.fullmatch(before)) and texts.counts()[texts.codes[-2]] == 1
            return last, among_numbers or below_another
    return "", False


def _has_empty_cell(table: Table) -> bool:
    return any(not cell_text(cells.iloc[-1]).strip() for cells in table.columns.values())


def _sums_up(last: float, above: Floats) -> bool:
    """Whether the value is the sum of at least three others, to the rounding of a printed table."""
    with np.errstate(over="ignore", invalid="ignore"):
        gap = abs(above.sum() - last)
    if not gap < 1e-3 * abs(last) or np.count_nonzero(above) < 3:
        return False
    # A series that doubles also comes close to its own sum.
    return bool(gap <= 1e-12 * abs(last) or above[-1] != last / 2)


def _averages(last: float, above: Floats) -> bool:
    with np.errstate(over="ignore", invalid="ignore"):
        return len(above) > 0 and bool(abs(above.mean() - last) < min(5e-3 * abs(last), 0.02 * above.std()))
