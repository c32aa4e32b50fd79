"""The forms in which one predictor may enter. None depends on its units, or on the response."""

from dataclasses import dataclass, field, replace
from enum import IntEnum
from math import ceil, log10

import numpy as np

from modelsearch.arrays import Floats, Ints
from modelsearch.data.rows import Rows
from modelsearch.design.predictors import Categorical, Dummies, Numeric, Predictor
from modelsearch.design.shapes import Bend, Indicator, Plain, Shape, Transformed
from modelsearch.procedures.predictive.constants import PARTS, ROWS_PER_CELL, SKEW_HANDICAP


class Kind(IntEnum):
    """What a term is, for its penalty. `NATURAL` is the logarithm that makes a skewed predictor even."""

    STRAIGHT, NATURAL, LOG, CARRIED, CARRIED_CURVE, CURVE, POWER, BEND, PAIR, TRIPLE = range(10)


@dataclass(frozen=True, eq=False)
class Form:
    """One or more variables that enter together. `cells` numbers the rows' levels, if it has levels."""

    owner: int
    kind: Kind
    parts: tuple[Predictor, ...]
    values: Floats
    cells: Ints | None = None
    highest_power: int = 1


@dataclass(eq=False)
class Offer:
    """A predictor's forms. Products take it as `straight`, as `natural` or as `levels`."""

    straight: Form
    natural: Form
    levels: Form | None
    others: list[Form] = field(default_factory=list)


def offer(owner: int, predictor: Predictor, rows: Rows, *, curved: bool) -> Offer:
    if isinstance(predictor, Categorical):
        coded = Dummies(predictor.name).learn(rows)  # Whatever the reference, the search is the same.
        dummies = coded.dummies(rows)
        cells = (np.arange(1, len(dummies) + 1) @ dummies).astype(int)
        form = Form(owner, Kind.STRAIGHT, (coded,), dummies, cells)
        return Offer(form, form, form)
    shape, values = predictor.shape, predictor.values(rows)
    ordered = np.sort(values)
    distinct = ordered[np.append(True, ordered[1:] > ordered[:-1])]
    parts = (Numeric(shape.name, shape),)
    if len(distinct) < 3:
        form = Form(owner, Kind.STRAIGHT, parts, values[None], (values > distinct[0]).astype(int))
        return Offer(form, form, form)
    powers = 1 if not curved else 3 if len(distinct) > 4 else 2
    straight = Form(owner, Kind.STRAIGHT, parts, values[None], None, powers)
    if not curved or not isinstance(shape, Plain):  # A form that the user chose is not transformed again.
        return Offer(straight, straight, None)
    natural, curves = _curves(straight, shape.column, ordered, rows)
    levels = _levels(owner, shape.column, distinct, rows)
    bends = [form_of(owner, Kind.BEND, [bend], rows) for bend in _bends(shape.column, ordered)]
    return Offer(straight, natural, levels, [*curves, *bends])


def skewness(values: Floats) -> float:
    deviations = values - values.mean()
    deviations /= np.abs(deviations).max() or 1.0
    squares = deviations * deviations
    return float(squares @ deviations * np.sqrt(len(values)) / (squares.sum() ** 1.5 or 1.0))


def form_of(owner: int, kind: Kind, shapes: list[Shape], rows: Rows, cells: Ints | None = None) -> Form:
    parts = tuple(Numeric(shape.name, shape) for shape in shapes)
    values = (
        np.array([shape.values(rows) for shape in shapes]) if shapes[1:] else shapes[0].values(rows)[None]
    )
    return Form(owner, kind, parts, values, cells)


def _curves(straight: Form, column: str, ordered: Floats, rows: Rows) -> tuple[Form, list[Form]]:
    """The natural form, and the other transforms."""
    if ordered[0] < 0:
        return straight, []
    positive = ordered[ordered > 0]
    shift = 0.0 if ordered[0] else _short(positive[len(positive) // PARTS], positive[len(positive) // PARTS])
    log = form_of(straight.owner, Kind.LOG, [Transformed.of(column, "log", shift)], rows)
    kinds = ("sqrt", "inverse") if ordered[0] else ("sqrt",)
    others = [form_of(straight.owner, Kind.CURVE, [Transformed.of(column, kind)], rows) for kind in kinds]
    if abs(skewness(log.values[0])) + SKEW_HANDICAP >= abs(skewness(ordered)):
        return straight, [log, *others]
    return replace(log, kind=Kind.NATURAL, highest_power=2), others


def _bends(column: str, ordered: Floats) -> list[Bend]:
    """At quantiles, with enough rows on either side."""
    count = min(PARTS - 1, len(ordered) // PARTS)
    knots = np.unique(ordered[np.arange(1, count + 1) * len(ordered) // (count + 1)])
    sides = np.minimum(ordered.searchsorted(knots), len(ordered) - ordered.searchsorted(knots, "right"))
    usable = knots[sides >= 2 * ROWS_PER_CELL]
    short = dict.fromkeys(_short(knot, ordered[-1] - ordered[0]) for knot in usable.tolist())
    return [Bend(column, side, knot) for knot in short for side in ("above", "below")]


def _levels(owner: int, column: str, distinct: Floats, rows: Rows) -> Form | None:
    """A few evenly spaced values may be ratings or codes, each with an effect of its own."""
    steps = np.diff(distinct[:PARTS])
    if not 3 < len(distinct) < PARTS or np.ptp(steps) > 1e-9 * steps[0]:
        return None
    cells = distinct.searchsorted(rows.columns[column])
    if np.bincount(cells).min() < 2 * ROWS_PER_CELL:
        return None
    shapes: list[Shape] = [Indicator(column, value).learn(rows) for value in distinct[1:].tolist()]
    return form_of(owner, Kind.CURVE, shapes, rows, cells)


def _short(value: float, scale: float) -> float:
    """Without digits that are too fine to move a prediction."""
    return round(float(value), 7 - ceil(log10(scale)))
