"""Learning an encoding from training rows. Everything that is fitted to the predictors is fitted here."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace

import numpy as np

from modelsearch.arrays import Floats
from modelsearch.data.membership import Groups, groups_in
from modelsearch.data.rows import CONSTANT_RANGE, Rows
from modelsearch.design.encoding import Encoding, Product
from modelsearch.design.predictors import Categorical, Dummies, Numeric, Predictor
from modelsearch.design.shapes import Plain, Shape, Transformed
from modelsearch.families.distributions import Distribution, Outcome
from modelsearch.families.normal import NORMAL
from modelsearch.names import matches

_DUPLICATE_NORM = 1e-12


@dataclass(frozen=True)
class Recipe:
    """The shapes that are asked for, before anything is learnt from rows. A column may have several."""

    response: Plain | Transformed
    predictors: tuple[Shape | Dummies, ...]
    weights: str | None = None
    center: bool = False
    replaced: tuple[
        tuple[str, str], ...
    ] = ()  # Each column whose carry-over takes its place, and the latter.
    absorbed: str | None = None
    distribution: Distribution = NORMAL
    exposure: str | None = None  # The column to which a count's mean is proportional.
    nonnegative: bool = False
    estimator: str = ""  # "robust" or "firth", in place of the distribution's own.
    sampled: bool = False  # Whether the weights are a survey's.

    def find(self, name: str) -> Shape | Dummies | None:
        """The predictor meant by its own name, or by that of the column whose place it takes."""
        by_name = {shape.columns[0]: shape for shape in self.predictors if len(shape.columns) == 1}
        by_name |= {column: by_name[stock] for column, stock in self.replaced if stock in by_name}
        by_name |= {shape.name: shape for shape in self.predictors}
        found = matches(name, list(by_name))
        return by_name[found[0]] if len(found) == 1 else None


@dataclass(frozen=True)
class Design:
    """Encoded training rows. `left_out` gives the reason for each predictor that is not in use."""

    encoding: Encoding
    deviations: Floats
    response: Floats
    weights: Floats | None
    left_out: Mapping[str, str]
    absorbed: Groups | None = None
    distribution: Distribution = NORMAL
    offset: Floats | None = None
    estimator: str = ""
    shares: Floats | None = None  # Those of stacked imputations, which `weights` include.

    @property
    def cases(self) -> int:
        return self.outcome.cases

    @property
    def singles(self) -> list[Product]:
        """The terms of plain regression."""
        return [(variable,) for variable in range(len(self.deviations))]

    @property
    def outcome(self) -> Outcome:
        return Outcome(
            self.distribution,
            self.response,
            self.weights,
            self.offset,
            self.estimator == "firth",
            self.shares,
        )

    def on(self, rows: Rows) -> "Design":
        """The same encoding of other rows, which are in no absorbed groups."""
        encoding = self.encoding
        return replace(
            self,
            deviations=encoding.deviations(rows),
            response=encoding.response.values(rows),
            weights=rows.weights(encoding.weights),
            offset=np.log(rows.columns[encoding.exposure]) if encoding.exposure else None,
            shares=rows.shares,
        )


def is_constant(values: Floats) -> bool:
    low, high = float(values.min()), float(values.max())
    return high - low <= CONSTANT_RANGE * max(-low, high)


def learn_design(recipe: Recipe, rows: Rows, *, screen: bool = True) -> Design:
    """Learn the encoding. `screen` leaves out constant and duplicate predictors."""
    learnt = [_learn(shape, rows, recipe.center) for shape in recipe.predictors]
    left_out = _redundant(learnt, rows) if screen else {}
    groups = groups_in(rows, recipe.absorbed, recipe.weights) if recipe.absorbed else None
    if groups and screen:
        lost = (predictor for predictor in learnt if _constant_within(predictor, rows, groups))
        left_out = {
            predictor.name: f"it is constant within each {recipe.absorbed}" for predictor in lost
        } | left_out
    predictors = tuple(predictor for predictor in learnt if predictor.name not in left_out)
    weights = rows.weights(recipe.weights)
    response = recipe.response
    encoding = Encoding(
        Numeric(response.name, response),
        predictors,
        recipe.weights,
        recipe.absorbed,
        recipe.distribution,
        recipe.exposure,
        recipe.nonnegative,
        recipe.sampled,
    )
    deviations = encoding.deviations(rows)
    if isinstance(response, Transformed):
        response = response.learn(rows, deviations if 2 * len(deviations) < len(rows) else None, weights)
        encoding = replace(encoding, response=Numeric(response.name, response))
    offset = np.log(rows.columns[recipe.exposure]) if recipe.exposure else None
    return Design(
        encoding,
        deviations,
        response.values(rows),
        weights,
        left_out,
        groups,
        recipe.distribution,
        offset,
        recipe.estimator,
        rows.shares,
    )


def with_references(recipe: Recipe, encoding: Encoding, names: Collection[str]) -> Recipe:
    """The recipe with these predictors' reference levels fixed at the encoding's."""
    fixed = {
        p.name: Dummies(p.name, p.reference, every_level=p.reference is None)
        for p in encoding.predictors
        if isinstance(p, Categorical) and p.name in names
    }
    return replace(recipe, predictors=tuple(fixed.get(shape.name, shape) for shape in recipe.predictors))


def _learn(shape: Shape | Dummies, rows: Rows, center: bool) -> Predictor:
    if isinstance(shape, Plain) and rows.is_categorical(shape.column):
        return Dummies(shape.column).learn(rows)
    return shape.learn(rows) if isinstance(shape, Dummies) else Numeric.learn(shape, rows, center)


def _constant_within(predictor: Predictor, rows: Rows, groups: Groups) -> bool:
    values = predictor.values(rows) if isinstance(predictor, Numeric) else rows.columns[predictor.name].codes
    one_of_each = np.empty(groups.count, values.dtype)
    one_of_each[groups.codes] = values
    return bool((one_of_each[groups.codes] == values).all())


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


def as_rates(design: Design) -> Design:
    """What correlations and screening see: counts over their exposures, weighted by those."""
    if design.offset is None:
        return design
    exposure = np.exp(design.offset - design.offset.max())
    weights = exposure if design.weights is None else exposure * design.weights
    return replace(design, response=design.response / exposure, weights=weights, offset=None)
