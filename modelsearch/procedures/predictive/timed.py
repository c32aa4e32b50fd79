"""The forms that time offers: carry-over with diminishing returns, a trend and a smooth yearly season."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from modelsearch.data.rows import Rows
from modelsearch.data.time.replay import Derived
from modelsearch.design.predictors import Numeric, Predictor
from modelsearch.design.shapes import Plain, Shape, Transformed
from modelsearch.expressions import WAVES
from modelsearch.procedures.predictive.forms import Form, Kind, Offer, form_of


def carried_forms(
    owner: int, predictor: Predictor, rows: Rows, timed: Sequence[Derived], *, curved: bool
) -> list[Form]:
    """At each rate: straight, as a root, and as a logarithm that bends about the usual spend."""
    if not isinstance(predictor, Numeric) or not isinstance(own := predictor.shape, Plain | Transformed):
        return []
    source = next((one.source for one in timed if one.fitted and one.name == own.column), own.column)
    forms = []
    for column in (
        one.name for one in timed if one.kind == "adstock" and one.source == source and not one.fitted
    ):
        shapes: list[Shape] = [replace(own, column=column)]
        values = rows.columns[column]
        if curved and isinstance(own, Plain) and values.min() >= 0 < values.max():
            usual = float(np.median(values[values > 0]))
            shapes += [
                Transformed.of(column, "sqrt"),
                Transformed.of(column, "log", float(f"{usual / 2:.7g}")),
            ]
        kinds = (Kind.CARRIED, Kind.CARRIED_CURVE, Kind.CARRIED_CURVE)
        forms += [form_of(owner, kind, [shape], rows) for kind, shape in zip(kinds, shapes, strict=False)]
    return [form for form in forms if np.isfinite(form.values).all()]


def calendar_offers(first: int, rows: Rows, timed: Sequence[Derived]) -> dict[int, Offer]:
    """The trend and the season, as predictors numbered from `first`. A season has one wave a year, or one and two."""
    offers = {}
    for feature in timed:
        if feature.kind == "trend":
            trend = form_of(first, Kind.CURVE, [Plain(feature.name)], rows)
            offers[first] = Offer(trend, trend, None)
    waves: list[Shape] = [Plain(one.name) for one in timed if one.kind in WAVES]
    if waves:
        season, *finer = (
            form_of(first + 1, Kind.CARRIED, waves[:n], rows) for n in range(2, len(waves) + 1, 2)
        )
        offers[first + 1] = Offer(season, season, None, finer)
    return offers
