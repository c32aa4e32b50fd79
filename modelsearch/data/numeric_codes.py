"""Numbers that may not be quantities: codes for a missing value, and small sets of codes."""

from collections.abc import Collection, Mapping

import numpy as np

from modelsearch.arrays import Flags, Floats, Ints
from modelsearch.errors import ModelSearchError
from modelsearch.names import listed, quoted
from modelsearch.options import opt
from modelsearch.reading.table import Table

_MOST_CODES = 7
_SAMPLE = 64
_NINES = [
    9,
    *(10**digits - less for digits in range(2, 10) for less in (1, 2, 3)),
    99.9,
    99.99,
    999.9,
    999.99,
    9999.9,
]
_HIGH_CODES = np.array([*_NINES, 88, 888, 8888, 77, 777, 7777])
_LOW_CODES = -np.array([1, 2, 3, 7, 8, *_HIGH_CODES, 100, 200, 1000, 32767, 32768])
_FEWEST_VALUES = 3


def numeric_code_notes(
    table: Table, columns: Mapping[str, Floats], target: str, vouched: Collection[str]
) -> list[str]:
    """Notes on these numeric columns. Those in `vouched` were named by --numeric."""
    notes, coded = [], []
    _refuse_missing_codes({name: values for name, values in columns.items() if name not in vouched}, table)
    for name, values in columns.items():
        if name in vouched:
            continue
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


def missing_codes(values: Floats) -> dict[float, int]:
    """The repeated values that look like codes and lie far outside all the others, with how often each occurs."""
    low, high = np.fmin.reduce(values, initial=np.inf), np.fmax.reduce(values, initial=-np.inf)
    if min(np.abs(high / _HIGH_CODES - 1).min(), np.abs(low / _LOW_CODES - 1).min()) > 1e-7:
        return {}
    distinct, counts = np.unique(values[~np.isnan(values)], return_counts=True)
    rounded = distinct.round(2)
    # Only a run of such values at either end can be codes.
    above = np.logical_and.accumulate(np.isin(rounded, _HIGH_CODES)[::-1])[::-1]
    below = np.logical_and.accumulate(np.isin(rounded, _LOW_CODES))
    rest = distinct[~above & ~below]
    if len(rest) < _FEWEST_VALUES - 1:
        return {}
    # Beside a narrow range, such as the years 92 to 95, the next value is further off than the range is wide.
    reach = np.maximum(rest[-1] - rest[0] + 2 * (np.abs(distinct) < 10), np.abs(distinct) / 5)
    far = above & (distinct - rest[-1] > reach) & ~_has_a_long_tail(rest, counts[~above & ~below], distinct)
    far |= below & (rest[0] - distinct > reach)
    if rest[0] >= 0 and len(rest) >= _FEWEST_VALUES:  # Where nothing else is negative, it need not be as far.
        far |= below & (rest[0] - distinct > 5 * np.diff(rest[:10]).mean())
    return {
        float(code): int(count) for code, count in zip(rounded[far], counts[far], strict=True) if count > 1
    }


def _has_a_long_tail(rest: Floats, counts: Ints, codes: Floats) -> Flags:
    """Whether each code is no further above the others, by ratio, than their highest is above their median."""
    median = rest[np.searchsorted(np.cumsum(counts), counts.sum() / 2)]
    return np.asarray((median > 0) & (codes * median < rest[-1] ** 2))


def _refuse_missing_codes(columns: Mapping[str, Floats], table: Table) -> None:
    for name, values in columns.items():
        _refuse_stray_label(table, name, values)
    found = [
        (name, code, count)
        for name, values in columns.items()
        for code, count in missing_codes(values).items()
    ]
    if not found:
        return
    places = listed((f"{quoted(name)} holds {code:.10g} in {count:,} rows" for name, code, count in found), 6)
    codes = {code for _, code, _ in found}
    shared = len(found) > 2 * len(codes)
    marks = (
        [f"{code:.10g}" for code in sorted(codes)]
        if shared
        else [f"{name}={code:.10g}" for name, code, _ in found]
    )
    raise ModelSearchError(
        f"{places}, far from all other values there. If that means missing, add {opt.missing(marks, quoted=True)}; "
        f"if it is real, add {opt.numeric(','.join(dict.fromkeys(name for name, _, _ in found)), quoted=True)}."
    )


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
