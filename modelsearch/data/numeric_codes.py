"""Numbers that may not be quantities: labelled codes and small sets of codes."""

from collections.abc import Collection, Mapping

import numpy as np

from modelsearch.arrays import Floats
from modelsearch.errors import ModelSearchError
from modelsearch.names import listed, quoted
from modelsearch.options import opt
from modelsearch.reading.table import Table

_MOST_CODES = 7
_SAMPLE = 64


def numeric_code_notes(
    table: Table, columns: Mapping[str, Floats], target: str, vouched: Collection[str]
) -> list[str]:
    """Notes on these numeric columns. Those in `vouched` were named by --numeric."""
    notes, coded = [], []
    for name, values in columns.items():
        if name in vouched:
            continue
        _refuse_stray_label(table, name, values)
        if len({value for value in values[:_SAMPLE].tolist() if value == value}) > _MOST_CODES:
            continue
        distinct = np.unique(values[~np.isnan(values)])
        if name != target and 2 < len(distinct) <= min(_MOST_CODES, len(values) / 3):
            coded += [name] if distinct[0] in (0, 1) and (np.diff(distinct) == 1).all() else []
    if coded:
        notes.append(
            f"Treated as quantities, though they hold only a few whole numbers: {listed(map(quoted, coded))}. "
            f"If the numbers stand for groups, name the column with {opt.categorical}."
        )
    return notes


def _refuse_stray_label(table: Table, name: str, values: Floats) -> None:
    """A labelled code far from the unlabelled values, such as 999 for "No answer", is seldom a quantity."""
    labels = {
        code: label
        for code, label in table.value_labels.get(name, {}).items()
        if isinstance(code, int | float)
    }
    plain = values[~np.isin(values, list(labels)) & ~np.isnan(values)] if labels else values[:0]
    for code, label in labels.items() if len(plain) else ():
        distance = max(plain.min() - code, code - plain.max())
        if distance > max(np.ptp(plain), 3) and (count := int(np.sum(values == code))):
            raise ModelSearchError(
                f"In {quoted(name)}, {count:,} of the rows hold {code:g}, which is labelled {quoted(label)} and lies "
                f"far from the other values. If it means missing, add {opt.missing(f'{code:g}')}; if it is a real "
                f"value, add {opt.numeric(name)}."
            )
