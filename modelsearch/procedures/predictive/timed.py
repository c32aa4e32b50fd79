"""The forms that time offers: carry-over with diminishing returns, first lags, a trend and seasons."""

from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from modelsearch.data.rows import Rows
from modelsearch.data.time.candidates import HARMONICS
from modelsearch.data.time.replay import Derived
from modelsearch.design.predictors import Dummies, Numeric, Predictor
from modelsearch.design.shapes import Plain, Shape, Transformed
from modelsearch.expressions import WAVES
from modelsearch.procedures.predictive.forms import Form, Kind, Offer, form_of, offer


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


def timed_offers(
    first: int, rows: Rows, timed: Sequence[Derived], lagged: Collection[str]
) -> dict[int, Offer]:
    """The trend, each cycle and the lags of these columns, as predictors numbered from `first`.

    The year's cycle has a level for each month or quarter, or else some waves.
    """
    waves: list[Shape] = [Plain(one.name) for one in timed if one.kind in WAVES]
    offers = {}
    for owner, feature in enumerate(timed, first):
        forms = []
        if feature.kind == "trend":
            forms = [form_of(owner, Kind.CURVE, [Plain(feature.name)], rows)]
        elif feature.kind == "season" and len(pd.unique(rows.columns[feature.name])) > 1:
            forms = [
                replace(
                    offer(owner, Dummies(feature.name).learn(rows), rows, curved=False).straight,
                    kind=Kind.CARRIED,
                )
            ]
            counts = (2 * one for one in HARMONICS if 2 * one <= len(waves) and feature.amount in (4, 12))
            forms = [*(form_of(owner, Kind.CARRIED, waves[:count], rows) for count in counts), *forms]
        elif feature.tried and feature.source in lagged:
            shapes: list[Shape] = [Plain(feature.name)]
            shapes += [Transformed.of(feature.name, "log")] * bool(rows.columns[feature.name].min() > 0)
            forms = [form_of(owner, Kind.CARRIED_CURVE, [shape], rows) for shape in shapes]
        if forms:
            offers[owner] = Offer(forms[0], forms[0], None, forms[1:])
    return offers
