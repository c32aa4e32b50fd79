"""The guard, which keeps a curve from running away outside the rows that it was fitted to.

A guarded column is held at the edge of its range. For d ranges beyond, each term then goes on along its chord
over the last half of the range, for d / (1 + d) of a range. That is linear in the terms, so what is additive stays so.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from modelsearch.arrays import Flags, Floats
from modelsearch.data.rows import Rows
from modelsearch.design.encoding import Encoding, Product
from modelsearch.design.predictors import Numeric
from modelsearch.design.shapes import Composite, Plain
from modelsearch.families.link import Link


@dataclass(frozen=True)
class Range:
    name: str
    low: float
    high: float

    def excludes(self, rows: Rows) -> Flags:
        values = rows.columns[self.name]
        return np.asarray((values < self.low) | (values > self.high))


def guard_for(encoding: Encoding, products: Sequence[Product], rows: Rows) -> tuple[Range, ...]:
    """The ranges of the columns in which the predictions are curved, and can so grow faster than a line.

    A range that comes within its own length of 0 starts there, so that a spend can be stopped, unless a power,
    a product or a pole could run away on the way.
    """
    steep = Link(encoding.distribution, encoding.response.transform).is_steep
    tame: dict[str, bool] = {}
    for product in products:
        factors = [encoding.predictors[encoding.variables[variable][0]] for variable in product]
        numeric = [one for one in factors if isinstance(one, Numeric)]
        if steep or len(numeric) > 1 or not all(isinstance(one.shape, Plain | Composite) for one in numeric):
            for one in numeric:
                exists = one.transform is None or bool(np.isfinite(one.transform.apply(np.zeros(1))).all())
                tame |= {name: tame.get(name, True) and exists and len(numeric) == 1 for name in one.columns}
    ends = {name: (float(rows.columns[name].min()), float(rows.columns[name].max())) for name in tame}
    return tuple(
        Range(name, 0.0 if tame[name] and 0 < low <= high - low else low, high)
        for name, (low, high) in ends.items()
        if low < high
    )


def held(guard: Sequence[Range], rows: Rows) -> Rows:
    """The rows with each guarded column inside its range."""
    return rows.with_columns({one.name: np.clip(rows.columns[one.name], one.low, one.high) for one in guard})


def guarded(guard: Sequence[Range], columns_of: Callable[[Rows], Floats], rows: Rows) -> Floats:
    """The terms' columns, with the rows along their last axis."""
    outside = {one: at for one in guard if len(at := np.flatnonzero(one.excludes(rows)))}
    if not outside:
        return columns_of(rows)
    at_edges, positions = held(list(outside), rows), np.concatenate(list(outside.values()))
    at_middles, ends = at_edges.take(positions), np.cumsum([len(at) for at in outside.values()])
    parts = [slice(end - len(at), end) for at, end in zip(outside.values(), ends, strict=True)]
    for one, part in zip(outside, parts, strict=True):
        at_middles.columns[one.name][part] = (one.low + one.high) / 2
    columns = columns_of(at_edges)
    chords = 2 * (columns[:, positions] - columns_of(at_middles))
    for (one, at), part in zip(outside.items(), parts, strict=True):
        beyond = np.abs(rows.columns[one.name][at] - at_edges.columns[one.name][at]) / (one.high - one.low)
        columns[:, at] += chords[:, part] * (1 - 1 / (1 + beyond))
    return columns
