"""The second search from end to end: from rows to a fitted equation."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from modelsearch.arrays import Floats, Ints
from modelsearch.data.rows import Rows
from modelsearch.data.time.replay import Derived
from modelsearch.design.encoding import Encoding
from modelsearch.design.learning import Design, learn_design
from modelsearch.design.shapes import Plain, Transformed
from modelsearch.engine.problem import Plan
from modelsearch.engine.screening import screen
from modelsearch.method.steering import forced_products
from modelsearch.options import SearchOptions
from modelsearch.procedures.predictive.choice import Choice, choose
from modelsearch.procedures.predictive.dictionary import CURVED, PAIRED, STRAIGHT, Limits, build_dictionary
from modelsearch.procedures.predictive.fitting import Fit, fit_terms
from modelsearch.procedures.predictive.penalties import FORCED, ladder
from modelsearch.procedures.predictive.regression import Regression
from modelsearch.procedures.predictive.scales import Scale, scales_for
from modelsearch.procedures.predictive.steering import breaches

# A term must take a share off SSE, which this many rows show clearly. The equation is fitted to all of them.
MOST_ROWS = 10_000
_FOLDS, _ROWS_FOR_ONE_SPLIT = 4, 2_000
# A fold of a small experiment would lose whole corners of its design, so rows are left out one at a time.
_FEW_ROWS = 25


class Dependence(Protocol):
    """What the second search needs to know of how rows depend on each other."""

    def partitions(self, rows: Rows, count: int, repeats: int) -> Ints: ...
    def subsample(self, rows: Rows, most: int) -> Rows: ...
    def noise(self, rows: Rows, errors: Floats, draws: range) -> Floats: ...
    def inflation(self, rows: Rows, regression: Regression, response: Floats) -> Floats | float: ...


@dataclass(frozen=True, repr=False)
class Exploration:
    """What the search saw and chose on `rows`, which are a sample if there were very many."""

    rows: Rows
    design: Design
    regression: Regression
    scales: tuple[Scale, ...]
    screened_from: int
    penalties: Floats
    choice: Choice
    fit: Fit

    @property
    def response(self) -> Plain | Transformed:
        return self.scales[self.choice.scale].shape


@dataclass(frozen=True)
class PredictiveSearch:
    """`degree`, `interactions` and `max_predictors` are the user's limits, not the method's automatic ones."""

    plan: Plan
    dependence: Dependence
    degree: int
    interactions: int
    max_predictors: int
    timed: tuple[Derived, ...]

    @classmethod
    def of(
        cls, plan: Plan, dependence: Dependence, options: SearchOptions, timed: tuple[Derived, ...] = ()
    ) -> "PredictiveSearch":
        order = int(options.interactions) if (options.interactions or "").isdecimal() else 2  # type: ignore[arg-type]
        return cls(plan, dependence, options.degree, order, options.max_predictors or STRAIGHT, timed)

    def run(self, rows: Rows, design: Design) -> Exploration:
        sample, sampled = self.sampled(rows, design)
        count = len(sampled.encoding.predictors)
        order = list(range(count))
        if count > min(PAIRED, self.max_predictors):
            given = forced_products(self.plan.steering, sampled.encoding)
            wanted = min(count, self.max_predictors, STRAIGHT if count > STRAIGHT else CURVED)
            order = [
                *screen(sampled, wanted, degree=self.degree, products=self.interactions > 0, given=given),
                *order,
            ]
        kept = {owner for term in self._kept(sampled.encoding) for owner in term}
        order = list(dict.fromkeys([*kept, *order]))
        order = order[: max(min(STRAIGHT, self.max_predictors), len(kept))]
        regression = self.regression(sample, sampled, order, order)
        dictionary, scales = regression.dictionary, scales_for(sampled, sample, curved=self.degree > 1)
        screened_from = count if count > STRAIGHT else 0
        inflation = self.dependence.inflation(sample, regression, scales[0].scores)
        penalties = ladder(dictionary, len(sample), screened_from, inflation=inflation)
        repeats = 3 if _FEW_ROWS <= len(sample) <= _ROWS_FOR_ONE_SPLIT else 1
        folds = self.dependence.partitions(
            sample, len(sample) if len(sample) < _FEW_ROWS else _FOLDS, repeats
        )
        observed = sample.columns[self.plan.recipe.response.column]
        while True:
            steered = np.where(dictionary.forced, FORCED, penalties)
            choice = choose(regression, scales, steered, observed, folds)
            fit = fit_terms(self.plan.recipe, rows, dictionary, scales[choice.scale].shape, choice.terms)
            barred = breaches(self.plan.steering, sampled.encoding, sample, dictionary, fit, self.timed)
            if not (barred & choice.terms).any():
                return Exploration(
                    sample, sampled, regression, tuple(scales), screened_from, steered, choice, fit
                )
            penalties[:, barred] = np.inf

    def on_scale(self, found: Exploration, rows: Rows, response: Plain | Transformed) -> Fit:
        """What the search would have fitted if this scale were given, where it was among those tried."""
        shapes = [scale.shape.name for scale in found.scales]
        number = shapes.index(response.name) if response.name in shapes else found.choice.scale
        if number == found.choice.scale:
            return found.fit
        dictionary, terms = found.regression.dictionary, found.choice.nearest[number]
        return fit_terms(self.plan.recipe, rows, dictionary, found.scales[number].shape, terms)

    def sampled(self, rows: Rows, design: Design) -> tuple[Rows, Design]:
        sample = self.dependence.subsample(rows, MOST_ROWS)
        return sample, design if sample is rows else learn_design(self.plan.recipe, sample)

    def regression(self, rows: Rows, design: Design, straight: list[int], promising: list[int]) -> Regression:
        limits = Limits(
            self.degree, self.interactions, self.plan.rules.threshold, self._kept(design.encoding), self.timed
        )
        return Regression.of(
            build_dictionary(design, rows, limits, straight, promising), design.weights, design.absorbed
        )

    def _kept(self, encoding: Encoding) -> tuple[tuple[int, ...], ...]:
        products = forced_products(self.plan.steering, encoding)
        return tuple(dict.fromkeys(tuple(encoding.variables[v][0] for v in term) for term in products))
