"""Whether the figures in some rows are the sums or means of the other rows."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from modelsearch.arrays import Flags, Floats, Ints

ROUNDING = 1e-3
_HOPELESS = 3
_WHOLES = 3


@dataclass(frozen=True, eq=False)
class Agreement:
    """Counts of columns, with a row for each range of rows that was tried and a column for each suspect."""

    sums: Ints
    means: Ints
    neither: Ints
    rows: Ints
    """How many rows the range has."""


def agreement(columns: Iterable[Floats], suspects: Ints, ordinary: Flags, breaks: Ints) -> Agreement:
    """Compare each suspect with the ordinary rows above it, below it and in the whole table.

    A range ends at the next suspect, or at the next of the `breaks`, which are rows that may be other totals.
    """
    starts, stops = _ranges(suspects, breaks, len(ordinary))
    sums, means, neither = np.zeros((3, *starts.shape), dtype=np.int64)

    def within(values: Floats | Flags) -> Floats:
        running = np.concatenate([[0.0], np.cumsum(values)])
        return np.asarray(running[stops] - running[starts])

    for values in columns:
        own, known = values[suspects], ordinary & np.isfinite(values)
        if not known.any():
            continue
        with np.errstate(all="ignore"):
            parts, centre = np.where(known, values, 0.0), values[known].mean()
            count, total = within(known), within(parts)
            mean = total / count
            squares = np.where(known, values - centre, 0.0) ** 2
            variance = within(squares) / count - (mean - centre) ** 2
            varies = variance > 1e-9 * squares.mean()
            is_sum = (np.abs(total - own) < ROUNDING * np.abs(own)) & (within(parts != 0) > 1)
            # The rows of a sum that is split by group may lie anywhere, but together they give the whole.
            if len(suspects) > 1:
                adds_up = np.abs(np.nansum(own) / total[-_WHOLES:] - 1) < ROUNDING / len(own)
                is_sum[-_WHOLES:] = adds_up & (count[-_WHOLES:] > 1.5 * len(own))
            is_mean = varies & (np.abs(mean - own) <= np.minimum(_half_digit(own), 0.1 * np.sqrt(variance)))
            # A year that the rows share, or an empty cell, says nothing either way.
            silent = ~np.isfinite(own) | (~varies & np.isclose(mean, own))
        sums += is_sum
        means += is_mean & ~is_sum
        neither += ~(is_sum | is_mean | silent)
        if np.mean((neither > sums + means + _HOPELESS).all(axis=0)) > 0.9:
            break
    return Agreement(sums, means, neither, within(ordinary).astype(np.int64))


def _ranges(suspects: Ints, breaks: Ints, rows: int) -> tuple[Ints, Ints]:
    """Where each range starts and stops. The last are the whole table, also without a possible grand total."""
    starts, stops = [], []
    for ends in (suspects, np.union1d(suspects, breaks)):
        # Rows such as a sum and a mean, one under the other, describe the same range.
        firsts = np.concatenate([ends[np.diff(ends, prepend=-2) > 1], [rows]])
        lasts = np.concatenate([[-1], ends[np.diff(ends, append=rows + 1) > 1]])
        run = np.searchsorted(firsts, suspects, side="right")
        starts += [lasts[run - 1] + 1, suspects + 1]
        stops += [suspects, firsts[run]]
    # One row is compared with all others only, lest it be taken for a total by a coincidence.
    trim = int(len(suspects) > 1)
    for start, stop in ((0, rows), (trim, rows), (0, rows - trim)):
        starts.append(np.full_like(suspects, start))
        stops.append(np.full_like(suspects, stop))
    return np.array(starts), np.array(stops)


def _half_digit(values: Floats) -> Floats:
    """The most by which rounding to the digits shown can have moved each value."""
    half = np.full(len(values), 1e-6)
    for digits in range(5, -1, -1):
        half[np.round(values, digits) == values] = 0.501 * 10.0**-digits
    return np.asarray(half + 1e-6 * np.abs(values))
