"""The second search from end to end: from rows to a fitted equation."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from math import ceil

import numpy as np

from modelsearch.data.rows import Rows
from modelsearch.data.time.replay import Derived
from modelsearch.design.encoding import Encoding
from modelsearch.design.learning import Design, learn_design
from modelsearch.engine.problem import Plan
from modelsearch.engine.screening import screen
from modelsearch.method.rules import FEWEST_ROWS
from modelsearch.method.steering import forced_products
from modelsearch.options import SearchOptions
from modelsearch.procedures.predictive.choice import Choice, choose
from modelsearch.procedures.predictive.design_effects import design_effects
from modelsearch.procedures.predictive.dictionary import CURVED, PAIRED, STRAIGHT, Limits, build_dictionary
from modelsearch.procedures.predictive.fitting import FittedTerms, fit_terms
from modelsearch.procedures.predictive.links import with_links
from modelsearch.procedures.predictive.penalties import FORCED, ladder
from modelsearch.procedures.predictive.regression import Regression
from modelsearch.procedures.predictive.scales import Scale, scales_for
from modelsearch.procedures.predictive.steering import breaches, separating_terms
from modelsearch.resampling.groups import resampling_for
from modelsearch.resampling.rows import Resampling
from modelsearch.study.study import Study

# A term must take a share off SSE, which this many rows show clearly. The equation is fitted to all of them.
MOST_ROWS = 10_000
# The folds are drawn again until they have held out this many rows in all.
_FOLDS, _MOST_REPEATS, _ROWS_HELD_OUT = 4, 3, 600
# A fold of a small experiment would lose whole corners of its design, so rows are left out one at a time.
_FEW_ROWS = 25


@dataclass(frozen=True, repr=False)
class Exploration:
    """What the search saw and chose on `rows`, which are a sample if there were very many."""

    rows: Rows
    design: Design
    regression: Regression
    scales: tuple[Scale, ...]
    screened_from: int
    choice: Choice
    fit: FittedTerms
    separating: tuple[str, ...]  # Predictors that were barred, since they would have infinite coefficients.

    @property
    def scale(self) -> Scale:
        return self.scales[self.choice.scale]

    def chosen(self, source: Callable[[str], str]) -> dict[str, float]:
        """For each of the user's columns, the weighted share of the descents that used it; the highest first."""
        dictionary, terms = self.regression.dictionary, defaultdict(list)
        for term, key in enumerate(dictionary.keys):
            for name in {source(name) for form in key for name in dictionary.forms[form].parts[0].columns}:
                terms[name].append(term)
        found, shares = self.choice.found, self.choice.shares
        chosen = {
            name: round(float(shares @ found[:, own].any(axis=1)), 6) for name, own in sorted(terms.items())
        }
        return {name: chosen[name] for name in sorted(chosen, key=lambda name: -chosen[name]) if chosen[name]}


@dataclass(frozen=True)
class PredictiveSearch:
    """`degree`, `interactions` and `max_predictors` are the user's limits, not the method's automatic ones."""

    plan: Plan
    resampling: Resampling
    degree: int
    interactions: int
    max_predictors: int
    timed: tuple[Derived, ...]

    @classmethod
    def of(cls, plan: Plan, study: Study, options: SearchOptions) -> "PredictiveSearch":
        order = int(options.interactions) if (options.interactions or "").isdecimal() else 2  # type: ignore[arg-type]
        resampling = resampling_for(study.dependence, options.seed)
        return cls(plan, resampling, options.degree, order, options.max_predictors or STRAIGHT, study.timed)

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
        dictionary, screened_from = regression.dictionary, count if count > STRAIGHT else 0
        scales = with_links(
            scales_for(regression, sampled, sample, curved=self.degree > 1), sampled, screened_from
        )
        first = scales[0]
        inflation = design_effects(self.resampling.dependence, sample, first.regression, first.scores)
        informative = max(round(min(len(sample), first.information)), FEWEST_ROWS)
        penalties = ladder(dictionary, informative, screened_from, inflation=inflation)
        penalties[:, first.barred()] = np.inf
        repeats = min(ceil(_ROWS_HELD_OUT / len(sample)), _MOST_REPEATS) if len(sample) >= _FEW_ROWS else 1
        folds = self.resampling.partitions(
            sample, len(sample) if len(sample) < _FEW_ROWS else _FOLDS, repeats
        )
        observed = sample.columns[self.plan.recipe.response.column]
        separating: list[str] = []
        while True:
            steered = np.where(dictionary.forced, FORCED, penalties)
            choice = choose(scales, steered, observed, regression.weights, folds, inflation)
            fit = fit_terms(self.plan.recipe, rows, scales[choice.scale], choice.terms)
            if fit.solution.separated and choice.scale:
                # A count model was only tried, and cannot hold these terms.
                del scales[choice.scale]
                continue
            barred, names = separating_terms(dictionary, fit)
            if not barred.any():
                barred = breaches(self.plan.steering, sampled.encoding, sample, dictionary, fit, self.timed)
            if not (barred & choice.terms).any():
                found = (tuple(scales), screened_from, choice, fit, tuple(separating))
                return Exploration(sample, sampled, regression, *found)
            penalties[:, barred] = np.inf
            separating += names

    def on_scale(self, found: Exploration, rows: Rows, name: str) -> FittedTerms:
        """What the search would have fitted if this scale were given, where it was among those tried."""
        names = [scale.name for scale in found.scales]
        number = names.index(name) if name in names else found.choice.scale
        if number == found.choice.scale:
            return found.fit
        return fit_terms(self.plan.recipe, rows, found.scales[number], found.choice.nearest[number])

    def sampled(self, rows: Rows, design: Design) -> tuple[Rows, Design]:
        sample = self.resampling.subsample(rows, MOST_ROWS)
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
