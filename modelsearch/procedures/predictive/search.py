"""The second search from end to end: from rows to a fitted equation."""

from collections import defaultdict
from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import dataclass, replace
from math import ceil

import numpy as np

from modelsearch.data.rows import Rows
from modelsearch.data.time.replay import Derived
from modelsearch.design.encoding import Encoding
from modelsearch.design.learning import Design, learn_design
from modelsearch.engine.problem import Plan
from modelsearch.engine.screening import screen
from modelsearch.errors import ModelSearchError
from modelsearch.fitting.robust import far_rows
from modelsearch.imputation.imputer import IN_A_FOLD
from modelsearch.method.steering import forced_products
from modelsearch.options import SearchOptions
from modelsearch.procedures.predictive.choice import Choice, choose
from modelsearch.procedures.predictive.constants import (
    CURVED,
    FEW_ROWS,
    FOLDS,
    LANDMARKS,
    MOST_ROWS,
    PAIRED,
    REPEATS,
    STRAIGHT,
)
from modelsearch.procedures.predictive.design_effects import design_effects
from modelsearch.procedures.predictive.dictionary import Limits, build_dictionary
from modelsearch.procedures.predictive.double_selection import Adjusted, select_twice
from modelsearch.procedures.predictive.fitting import FittedTerms, fit_terms, refitted
from modelsearch.procedures.predictive.forms import Kind
from modelsearch.procedures.predictive.links import with_links
from modelsearch.procedures.predictive.penalties import term_costs
from modelsearch.procedures.predictive.regression import Regression
from modelsearch.procedures.predictive.scales import Scale, scales_for
from modelsearch.procedures.predictive.steering import breaches, separating_terms
from modelsearch.resampling.groups import resampling_for
from modelsearch.resampling.rows import Resampling
from modelsearch.study.study import Study


@dataclass(frozen=True, repr=False)
class Prepared:
    """What the search sees in `rows`, which are a sample if there were very many."""

    rows: Rows
    design: Design
    regression: Regression
    scales: tuple[Scale, ...]
    screened_from: int


@dataclass(frozen=True, repr=False)
class Exploration(Prepared):
    """With what it chose."""

    choice: Choice
    fit: FittedTerms
    separating: tuple[str, ...]  # Predictors that were barred, since they would have infinite coefficients.
    adjusted: Adjusted | None = None  # Why a treatment's effect is adjusted for each term.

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
    trends: tuple[str, ...]
    treatments: tuple[str, ...]
    estimator: str  # "robust" or "firth", if the user asked for it.

    @classmethod
    def of(cls, plan: Plan, study: Study, options: SearchOptions) -> "PredictiveSearch":
        order = int(options.interactions) if (options.interactions or "").isdecimal() else 2  # type: ignore[arg-type]
        resampling = resampling_for(study.dependence, options.seed)
        trends = tuple(one.name for one in study.inputs.features if one.kind == "trend")
        estimator = "robust" if options.robust else "firth" * options.firth
        return cls(
            plan,
            resampling,
            options.degree,
            order,
            options.max_predictors or STRAIGHT,
            study.timed,
            trends,
            study.treatments,
            estimator,
        )

    def run(self, rows: Rows, design: Design) -> Exploration:
        found = self._explore(rows, design)
        if self.estimator != "robust":
            return found
        found = self.without_outliers(found) or found
        return replace(found, fit=refitted(found.fit, rows, self.estimator))

    def with_splines(self, rows: Rows, design: Design, columns: Collection[str]) -> FittedTerms:
        """The search's terms and every bend of these columns, which together follow any smooth curve in them."""
        found = self.run(rows, design)
        dictionary = found.regression.dictionary
        forms = (dictionary.forms[key[0]] for key in dictionary.keys)
        own = np.array([one.kind == Kind.BEND and one.parts[0].columns[0] in columns for one in forms])
        bends = own & ~found.scale.barred()
        if not bends.any():
            return found.fit
        return fit_terms(self.plan.recipe, rows, found.scale, found.choice.terms | bends, self.estimator)

    def without_outliers(self, found: Exploration) -> Exploration | None:
        """The search of the rows that a high-breakdown fit does not find far out, if it finds any.

        That fit starts with no shape that could turn back to reach them. A true curve leaves rows far from it
        too, so they are judged again by the terms that the other rows ask for.
        """
        rows, recipe, dictionary = found.rows, self.plan.recipe, found.regression.dictionary
        fit = fit_terms(recipe, rows, found.scale, dictionary.monotone(found.choice.terms))
        far, before, clean = (
            far_rows(fit.fitter.design, rows, fit.products),
            np.zeros(len(rows), np.bool_),
            None,
        )
        for _ in range(2):
            if not far.any() or (far == before).all():
                break
            kept = rows.take(np.flatnonzero(~far))
            with suppress(ModelSearchError):  # The other rows may have nothing left to explain.
                clean = replace(self, estimator="robust")._explore(kept, learn_design(recipe, kept))
                before, far = far, far_rows(clean.fit.fitter.design.on(rows), rows, clean.fit.products)
        return clean if far.any() else None

    def prepared(self, rows: Rows, design: Design) -> Prepared:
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
        screened_from = count if count > STRAIGHT else 0
        scales = scales_for(regression, sampled, sample, curved=self.degree > 1)
        scales = scales if self.estimator == "robust" else with_links(scales, sampled, screened_from)
        return Prepared(sample, sampled, regression, tuple(scales), screened_from)

    def _explore(self, rows: Rows, design: Design) -> Exploration:
        seen = self.prepared(rows, design)
        sample, sampled, regression, screened_from = (
            seen.rows,
            seen.design,
            seen.regression,
            seen.screened_from,
        )
        scales, first, dictionary = list(seen.scales), seen.scales[0], regression.dictionary
        inflation = design_effects(
            self.resampling.dependence,
            sample,
            first.regression,
            first.scores,
            sampled=sampled.encoding.sampled,
        )
        costs = np.where(first.barred(), np.inf, term_costs(dictionary, screened_from, inflation))
        if owners := [
            at for at, one in enumerate(sampled.encoding.predictors) if one.columns[0] in self.treatments
        ]:
            adjusted = select_twice(first, regression, costs, owners)
            terms = adjusted.terms[None]
            fit = fit_terms(self.plan.recipe, rows, first, terms[0], self.estimator)
            only = Choice(0, terms, terms, np.ones(1), 0.0)
            return Exploration(
                sample, sampled, regression, seen.scales, screened_from, only, fit, (), adjusted
            )
        cases = sample.completion(0)
        repeats = min(ceil(REPEATS * LANDMARKS / len(cases)), REPEATS)
        folds = self.resampling.partitions(
            cases, *((len(cases), 1) if len(cases) < FEW_ROWS else (FOLDS, repeats))
        )
        observed = sample.columns[self.plan.recipe.response.column]
        # A likelihood's weights are not relative: more trials say more.
        prior = sampled.weights if first.distribution.iterative else None
        weights = regression.weights if prior is None else prior * len(sample) / sample.cases
        separating, firth = list[str](), self.estimator.removeprefix("robust")
        while True:
            choice = choose(scales, costs, observed, weights, folds[:, sample.case_of])
            fit = fit_terms(self.plan.recipe, rows, scales[choice.scale], choice.terms, firth)
            if fit.solution.separated and choice.scale:
                # A count model was only tried, and cannot hold these terms.
                del scales[choice.scale]
                continue
            barred, names = separating_terms(dictionary, fit, observed)
            if not barred.any():
                barred = breaches(self.plan.steering, sampled.encoding, sample, dictionary, fit, self.timed)
            if not (barred & choice.terms).any():
                found = (tuple(scales), screened_from, choice, fit, tuple(separating))
                return Exploration(sample, sampled, regression, *found)
            costs[barred] = np.inf
            separating += names

    def on_scale(self, found: Exploration, rows: Rows, name: str) -> FittedTerms:
        """What the search would have fitted if this scale were given, where it was among those tried."""
        names = [scale.name for scale in found.scales]
        number = names.index(name) if name in names else found.choice.scale
        if number == found.choice.scale or found.adjusted:
            return found.fit
        return fit_terms(
            self.plan.recipe, rows, found.scales[number], found.choice.nearest[number], self.estimator
        )

    def sampled(self, rows: Rows, design: Design) -> tuple[Rows, Design]:
        if rows.draws is None:
            sample = self.resampling.subsample(rows, MOST_ROWS)
        else:  # A few imputations choose as well as many.
            kept = self.resampling.subsample(
                replace(rows.completion(0), numbers=np.arange(rows.cases)), MOST_ROWS
            )
            sample = rows.take(
                np.flatnonzero(np.isin(rows.case_of, kept.numbers) & (rows.draws < 2 * IN_A_FOLD))
            )
        return sample, design if sample is rows else learn_design(self.plan.recipe, sample)

    def regression(self, rows: Rows, design: Design, straight: list[int], promising: list[int]) -> Regression:
        limits = Limits(
            self.degree,
            self.interactions,
            self.plan.rules.threshold,
            self._kept(design.encoding),
            self.timed,
            self.trends,
        )
        return Regression.of(
            build_dictionary(design, rows, limits, straight, promising),
            design.weights,
            design.absorbed,
            rows.cases,
        )

    def _kept(self, encoding: Encoding) -> tuple[tuple[int, ...], ...]:
        products = forced_products(self.plan.steering, encoding)
        return tuple(dict.fromkeys(tuple(encoding.variables[v][0] for v in term) for term in products))
