"""The forms in which one predictor may enter. None depends on its units, or on the response."""

from dataclasses import dataclass, field
from enum import IntEnum
from math import ceil, log10

import numpy as np

from modelsearch.arrays import Floats, Ints
from modelsearch.data.rows import Rows
from modelsearch.design.predictors import Categorical, Dummies, Numeric, Predictor
from modelsearch.design.shapes import Bend, Indicator, Plain, Shape, Transformed

# Over a narrower range than this ratio, a logarithm is as good as straight.
CURVED_RANGE = 1.5
_MOST_KNOTS, _ROWS_PER_KNOT = 9, 10
_FEWEST_ROWS, _LEAST_SHARE = 5, 0.05
_CODED_VALUES = range(4, 9)
# How much less skewed than the plain values a form must be to count as the natural one.
_SKEW_HANDICAP = {"log": 0.5, "sqrt": 0.7}


class Kind(IntEnum):
    """What a term is, for its penalty. `NATURAL` is the log or root that makes a skewed predictor even."""

    STRAIGHT, NATURAL, CARRIED, CARRIED_CURVE, CURVE, POWER, BEND, PAIR, TRIPLE = range(9)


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
    return Form(owner, kind, parts, np.array([shape.values(rows) for shape in shapes]), cells)


def _curves(straight: Form, column: str, ordered: Floats, rows: Rows) -> tuple[Form, list[Form]]:
    """The natural form, and the other transforms."""
    if ordered[0] < 0 or ordered[-1] <= CURVED_RANGE * ordered[0]:
        return straight, []
    positive = ordered[ordered > 0]
    shift = 0.0 if ordered[0] else _short(positive[len(positive) // 10], positive[len(positive) // 10])
    shapes = {"log": Transformed.of(column, "log", shift), "sqrt": Transformed.of(column, "sqrt")}
    if ordered[0]:
        shapes["inverse"] = Transformed.of(column, "inverse")
    curves = {kind: form_of(straight.owner, Kind.CURVE, [shape], rows) for kind, shape in shapes.items()}
    skews = {kind: abs(skewness(curves[kind].values[0])) + more for kind, more in _SKEW_HANDICAP.items()}
    kind = min(skews, key=skews.__getitem__)
    if skews[kind] >= abs(skewness(ordered)):
        return straight, list(curves.values())
    even = curves.pop(kind)
    natural = Form(even.owner, Kind.NATURAL, even.parts, even.values, None, 2 if kind == "log" else 1)
    return natural, list(curves.values())


def _bends(column: str, ordered: Floats) -> list[Bend]:
    """At up to nine quantiles, with enough rows on either side."""
    count = min(_MOST_KNOTS, len(ordered) // _ROWS_PER_KNOT)
    knots = np.unique(ordered[np.arange(1, count + 1) * len(ordered) // (count + 1)])
    sides = np.minimum(ordered.searchsorted(knots), len(ordered) - ordered.searchsorted(knots, "right"))
    usable = knots[sides >= max(_FEWEST_ROWS, int(_LEAST_SHARE * len(ordered)))]
    short = dict.fromkeys(_short(knot, ordered[-1] - ordered[0]) for knot in usable.tolist())
    return [Bend(column, side, knot) for knot in short for side in ("above", "below")]


def _levels(owner: int, column: str, distinct: Floats, rows: Rows) -> Form | None:
    """A few evenly spaced values may be ratings or codes, each with an effect of its own."""
    steps = np.diff(distinct[: _CODED_VALUES.stop])
    if len(distinct) not in _CODED_VALUES or np.ptp(steps) > 1e-9 * steps[0]:
        return None
    cells = distinct.searchsorted(rows.columns[column])
    if np.bincount(cells).min() < _FEWEST_ROWS:
        return None
    shapes: list[Shape] = [Indicator(column, value).learn(rows) for value in distinct[1:].tolist()]
    return form_of(owner, Kind.CURVE, shapes, rows, cells)


def _short(value: float, scale: float) -> float:
    """Without digits that are too fine to move a prediction."""
    return round(float(value), 7 - ceil(log10(scale)))
