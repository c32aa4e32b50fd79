"""Learning an encoding from training rows. Everything that is fitted to the predictors is fitted here."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from math import frexp

import numpy as np
import pandas as pd
from scipy import linalg

from modelsearch.arrays import Floats
from modelsearch.data.rows import Rows
from modelsearch.design.encoding import Encoding
from modelsearch.design.predictors import COMPOSITES, Categorical, Numeric, Predictor, learn_composite
from modelsearch.design.transforms import learn_transform

CONSTANT_RANGE = 16 * float(np.finfo(float).eps)
_DUPLICATE_NORM = 1e-12


@dataclass(frozen=True)
class Source:
    """How to make one predictor: `form` is a transform or composite, `reference` a level."""

    name: str
    columns: tuple[str, ...]
    form: str | None = None
    reference: str | None = None
    every_level: bool = False  # A dummy for the reference too, in place of an intercept.


@dataclass(frozen=True)
class Recipe:
    """What the user asked for, before anything is learnt from rows."""

    response: Source
    predictors: tuple[Source, ...]
    weights: str | None = None
    center: bool = False


@dataclass(frozen=True)
class Design:
    """Encoded training rows. `left_out` gives the reason for each predictor that is not in use."""

    encoding: Encoding
    deviations: Floats
    response: Floats
    weights: Floats | None
    left_out: Mapping[str, str]


def is_constant(values: Floats) -> bool:
    low, high = float(values.min()), float(values.max())
    return high - low <= CONSTANT_RANGE * max(-low, high)


def learn_design(recipe: Recipe, rows: Rows, *, screen: bool = True) -> Design:
    """Learn the encoding. `screen` leaves out constant and duplicate predictors."""
    learnt = [_learn(source, rows, recipe.center) for source in recipe.predictors]
    left_out = _redundant(learnt, rows) if screen else {}
    predictors = tuple(predictor for predictor in learnt if predictor.name not in left_out)
    weights = rows.columns[recipe.weights] if recipe.weights else None
    encoding = Encoding(Numeric(recipe.response.name, recipe.response.columns), predictors, recipe.weights)
    deviations = encoding.deviations(rows)
    if recipe.response.form:
        unit_weights = np.ones(len(rows)) if weights is None else weights
        regressors = deviations if 2 * len(deviations) < len(rows) else deviations[:0]
        basis = linalg.orth((np.vstack([np.ones(len(rows)), regressors]) * np.sqrt(unit_weights)).T)
        transform = learn_transform(recipe.response.form, encoding.response.values(rows), basis, unit_weights)
        encoding = replace(encoding, response=replace(encoding.response, transform=transform))
    return Design(encoding, deviations, encoding.response.values(rows), weights, left_out)


def with_references(recipe: Recipe, encoding: Encoding, names: Collection[str]) -> Recipe:
    """The recipe with these predictors' reference levels fixed at the encoding's."""
    fixed = {
        p.name: p.reference for p in encoding.predictors if isinstance(p, Categorical) and p.name in names
    }
    sources = (
        replace(source, reference=fixed.get(source.name, source.reference)) for source in recipe.predictors
    )
    return replace(recipe, predictors=tuple(sources))


def _learn(source: Source, rows: Rows, center: bool) -> Predictor:
    if rows.is_categorical(source.columns[0]):
        return _learn_levels(source, rows.columns[source.name])
    predictor = Numeric(source.name, source.columns)
    if source.form in COMPOSITES:
        columns = np.column_stack([rows.columns[name] for name in source.columns])
        predictor = replace(predictor, composite=learn_composite(source.form, columns))
    elif source.form:
        ones = np.ones(len(rows))
        basis = ones[:, None] / np.sqrt(len(rows))
        transform = learn_transform(source.form, predictor.values(rows), basis, ones)
        predictor = replace(predictor, transform=transform)
    values = predictor.values(rows)
    middle, low, high = float(values.mean()) if center else 0.0, float(values.min()), float(values.max())
    distinct = len(set(values[:16].tolist()))
    distinct = distinct if distinct > 3 else len(pd.unique(values))
    return replace(
        predictor,
        center=middle,
        origin=min(max(middle, low), high),
        exponent=frexp(max(high - middle, middle - low))[1],
        highest_power=min(3, max(1, distinct - 1)),
    )


def _learn_levels(source: Source, column: pd.Categorical) -> Categorical:
    codes = pd.unique(column.codes)
    seen = [str(level) for level in column.categories[codes]]
    if source.every_level:
        return Categorical(source.name, tuple(seen), None)
    most_frequent = seen[int(np.argmax(np.bincount(column.codes)[codes]))]
    reference = (
        source.reference if source.reference is not None and source.reference in seen else most_frequent
    )
    return Categorical(source.name, tuple(level for level in seen if level != reference), reference)


def _redundant(predictors: list[Predictor], rows: Rows) -> dict[str, str]:
    reasons = {}
    names: list[str] = []
    units = np.empty((len(predictors), len(rows)))
    for predictor in predictors:
        if isinstance(predictor, Numeric):
            values = predictor.values(rows)
        elif len(predictor.levels) > 1:
            continue
        else:
            values = predictor.dummies(rows).sum(axis=0)
        if is_constant(values):
            reasons[predictor.name] = "it is constant"
            continue
        unit = values - values.mean()
        unit -= unit.mean()
        unit /= np.linalg.norm(unit)
        correlations = units[: len(names)] @ unit
        for earlier in np.flatnonzero(np.abs(correlations) > 1 - 1e-9):
            if np.linalg.norm(unit - correlations[earlier] * units[earlier]) <= _DUPLICATE_NORM:
                reasons[predictor.name] = f"it is an exact linear function of {names[earlier]}"
                break
        else:
            units[len(names)] = unit
            names.append(predictor.name)
    return reasons
