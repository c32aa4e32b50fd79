"""Finding the rows of totals and averages that spreadsheets carry at the foot."""

import re

import numpy as np

from modelsearch.arrays import Floats
from modelsearch.data.number_cells import read_numbers
from modelsearch.data.table import Table
from modelsearch.data.texts import among, texts_of

_LABEL = re.compile(
    r"(?:grand |sub-?)?(?:totals?|totale|totaal|sum|summe|suma|gesamt|jumlah|mean|average|avg|median"
    r"|mittelwert|moyenne|std\.? ?dev\.?|sd|min|max|count)(?: ?\(.*\))? ?:?",
    re.IGNORECASE,
)
_CERTAIN_LABEL = re.compile(r"(?:grand )?(?:totals?|sum|summe|gesamt)\b.*", re.IGNORECASE)
_FEWEST_ROWS = 4
_MOST_FOOT_ROWS = 8


def without_totals(table: Table) -> tuple[Table, tuple[str, ...]]:
    """The table without summary rows at its foot, and a note for each."""
    notes: list[str] = []
    while len(table.row_numbers) > _FEWEST_ROWS and len(notes) < _MOST_FOOT_ROWS:
        reason = _why_last_row_is_a_summary(table)
        if reason is None:
            break
        last = table.row_numbers[-1]
        notes.insert(0, f"Row {last} is left out as a totals row: {reason}.")
        table = table.keep_rows(table.row_numbers != last)
    return table, tuple(notes)


def _why_last_row_is_a_summary(table: Table) -> str | None:
    label = _label(table)
    if label is not None and (label[1] or _is_bare_total(label[0])):
        return f"it is labelled {label[0]!r}"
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
        if others > 2 and not sums and not label:
            return None
    if label and sums:
        return f"it is labelled {label[0]!r} and summarises the rows above"
    if sums >= max(2, others) or (sums and not others):
        return "it holds the sums of the rows above"
    return None


def _label(table: Table) -> tuple[str, bool] | None:
    """A word like Total that only the last row has, and whether it stands in a column of numbers."""
    for name, cells in table.columns.items():
        last = cells.iloc[-1].strip() if cells.dtype.kind in "OU" and isinstance(cells.iloc[-1], str) else ""
        if not (_LABEL.fullmatch(last) or _CERTAIN_LABEL.fullmatch(last)):
            continue
        texts = texts_of(cells)
        if texts.counts()[among(texts.distinct, (last,))].sum() == 1:
            return last, int(read_numbers(table, name).stray.sum()) <= min(_MOST_FOOT_ROWS, len(cells) // 2)
    return None


def _is_bare_total(label: str) -> bool:
    """Whether the label says total and no more. "Total Recall" is a film, and "Max" a person."""
    return bool(_CERTAIN_LABEL.fullmatch(label) and _LABEL.fullmatch(label))


def _sums_up(last: float, above: Floats) -> bool:
    """Whether the value is the sum, to the rounding of a printed table, of at least three others."""
    with np.errstate(over="ignore", invalid="ignore"):
        if not abs(above.sum() - last) < 1e-3 * abs(last):
            return False
    # In a centred column every value is minus the sum of the others, never the sum itself.
    return int(np.count_nonzero(above)) >= 3


def _averages(last: float, above: Floats) -> bool:
    with np.errstate(over="ignore", invalid="ignore"):
        return len(above) > 0 and bool(abs(above.mean() - last) < min(5e-3 * abs(last), 0.02 * above.std()))
