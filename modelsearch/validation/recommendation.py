"""The rivals of a procedure's winner, and the rules by which one of them is recommended."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property, partial
from typing import NamedTuple

import numpy as np

from modelsearch.data.rows import Rows
from modelsearch.design.encoding import Product
from modelsearch.design.predictors import Numeric
from modelsearch.engine.family_search import FamilySearch, search_parents
from modelsearch.engine.workers import Workers
from modelsearch.method import ranking
from modelsearch.method.steering import forced_products, signed_slopes
from modelsearch.model.residuals import Residuals
from modelsearch.procedures.all_possible import AllPossibleModels
from modelsearch.procedures.procedure import Procedure, Sample
from modelsearch.procedures.selection import Candidate
from modelsearch.validation.folds import Learner, Predict, fitter_of, least_squares
from modelsearch.validation.scores import MEAN, METHOD, PLAIN, Scores

CENTRED = "the search on centred predictors"
# Standard errors by which a model must lead the winner if all it does is add terms to it.
_ERRORS_TO_ADD_TERMS = 1.0
# A more complex choice must lead a simpler one by more, since the best of many is partly luck.
_MARGIN_OVER_SIMPLER, _ERRORS_OVER_SIMPLER = 0.05, 1.0
# Standard errors by which cross-validation must contradict the chance test on whether there is a signal.
_ERRORS_AGAINST_CHANCE = 2.5


class Recommendation(NamedTuple):
    label: str
    sample: Sample
    candidate: Candidate


@dataclass
class _Chooser:
    """What each label chooses on one sample. `families` gives some labels a highest degree and order."""

    procedure: Procedure
    sample: Sample
    families: dict[str, tuple[int, int]]
    workers: Workers
    known: FamilySearch | None = None

    def choose(self, label: str) -> Candidate | None:
        """It has no terms where a search finds no model. None where plain regression has too many."""
        sample = self.sample
        if label == PLAIN:
            singles = [(variable,) for variable in range(len(sample.design.encoding.variables))]
            fits = len(singles) <= len(sample.rows) - 2
            return Candidate("plain", tuple(fitter_of(sample).independent(singles))) if fits else None
        if label == MEAN or not sample.searchable:
            return Candidate("mean", ())
        if label == METHOD and not isinstance(self.procedure, AllPossibleModels):
            return Candidate("", self.procedure.terms(sample))
        search = self.known = self.known or search_parents(sample.task, self.workers)
        parents = search.first_parents
        if label in self.families:
            inside, (degree, order) = np.zeros(len(search.model), np.bool_), self.families[label]
            for block in search.task.family.blocks:
                inside[block.start : block.stop] = block.degree <= degree and block.order <= order
            parents = np.flatnonzero(inside & (search.model >= 0))
            parents = parents[np.sort(np.unique(search.model[parents], return_index=True)[1])]
        models, numbers = search.models, search.model[parents]
        best = ranking.best(len(sample.rows), models.sizes[numbers], models.sse[numbers])
        if best is None:
            return Candidate("", ())
        name = search.name(int(parents[best])) + ("-centred" if label == CENTRED else "")
        return Candidate(name, search.task.products(models.terms_of(numbers[best])))

    def terms(self, label: str) -> tuple[Product, ...]:
        return candidate.products if (candidate := self.choose(label)) else ()


def _learn(
    procedure: Procedure, families: dict[str, tuple[int, int]], labels: Sequence[str], rows: Rows
) -> dict[str, Predict]:
    chooser = _Chooser(procedure, procedure.sample(rows, Workers()), families, Workers())
    fit = cache(partial(least_squares, chooser.sample))
    return {label: fit(chosen.products) for label in labels if (chosen := chooser.choose(label))}


class Rivals:
    """The mean, plain regression, the ordinary search of each smaller family, and that on centred predictors."""

    def __init__(
        self,
        procedure: Procedure,
        sample: Sample,
        ordinary: FamilySearch | None,
        winner: Candidate | None,
        workers: Workers,
    ) -> None:
        plan, family = procedure.plan, procedure.plan.family
        families = {
            f"the search at degree {degree} {'with' if order else 'without'} interactions": (degree, order)
            for degree in range(1, family.degree + 1)
            for order in sorted({0, family.interactions})
        }
        self._chooser = _Chooser(procedure, sample, families, workers, ordinary)
        self._products = winner.products if winner else ()
        self._centring = AllPossibleModels(replace(plan, recipe=replace(plan.recipe, center=True)))
        smaller = list(families)[:-1] if isinstance(procedure, AllPossibleModels) else families
        self.learners: list[Learner] = [partial(_learn, procedure, families, (METHOD, MEAN, PLAIN, *smaller))]
        numeric = any(isinstance(predictor, Numeric) for predictor in sample.design.encoding.predictors)
        self._centring_matters = numeric and len(families) > 1 and not plan.recipe.center
        if self._centring_matters:
            self.learners.append(partial(_learn, self._centring, {}, (CENTRED,)))

    @cached_property
    def _centred(self) -> _Chooser:
        workers = self._chooser.workers
        return _Chooser(
            self._centring, self._centring.sample(self._chooser.sample.rows, workers), {}, workers
        )

    def residuals(self) -> Iterator[Residuals]:
        """A curve that only centring can find leaves smooth residuals too, in a file sorted by its predictor."""
        yield _residuals(self._chooser.sample, self._products)
        if self._centring_matters:
            yield _residuals(self._centred.sample, self._centred.terms(CENTRED))

    def recommend(self, scores: Scores, *, signal: bool) -> Recommendation | None:
        labels = [label for label in scores.losses if label not in (METHOD, MEAN)]
        if PLAIN in labels and not self.plain_is_allowed:
            labels.remove(PLAIN)
        while True:
            champion = _champion(scores, labels, signal=signal)
            if not (scores.leads(champion, METHOD) if self._products else champion != MEAN):
                return None
            chooser = self._centred if champion == CENTRED else self._chooser
            if chosen := chooser.choose(champion):
                found = Recommendation(champion, chooser.sample, chosen)
                if champion == MEAN:
                    return None if chooser.procedure.plan.steering.keep else found
                if chosen.products:
                    return found if self._improves_on_winner(scores, champion, chosen.products) else None
            labels.remove(champion)

    def _improves_on_winner(self, scores: Scores, champion: str, products: tuple[Product, ...]) -> bool:
        """A search can predict badly in the folds and still, on all rows, choose what a sounder one does."""
        if not self._products:
            return True
        if products == self._products and (champion != CENTRED or max(map(len, products)) == 1):
            return False
        chooser = self._chooser
        alike = [c for c in chooser.families if c in scores.losses and chooser.terms(c) == self._products]
        errors = _ERRORS_TO_ADD_TERMS if set(products) > set(self._products) else 0.0
        return all(scores.leads(champion, label, errors) for label in (METHOD, *alike))

    @cached_property
    def plain_is_allowed(self) -> bool:
        """A recommendation must keep to what the user asked of every model."""
        sample, products = self._chooser.sample, self._chooser.terms(PLAIN)
        steering = sample.plan.steering
        if not set(forced_products(steering, sample.design.encoding)) <= set(products):
            return False
        if not (steering.signs or steering.vif):
            return True
        solution = fitter_of(sample).solve(products)
        effects = signed_slopes(steering, sample.design, products) @ solution.equation.parameters[1:]
        return bool((effects >= 0).all() and solution.inflation_factors.max() <= (steering.vif or np.inf))


def _residuals(sample: Sample, products: Sequence[Product]) -> Residuals:
    return Residuals.of(fitter_of(sample).solve(products), sample.design, sample.rows)


def _champion(scores: Scores, labels: list[str], *, signal: bool) -> str:
    """The simplest that no more complex one clearly beats; the mean if that is no worse."""
    champion = labels[0] if labels else MEAN
    for label in labels[1:]:
        if scores.leads(label, champion, _ERRORS_OVER_SIMPLER, _MARGIN_OVER_SIMPLER):
            champion = label
    if signal:
        return MEAN if scores.leads(MEAN, champion, _ERRORS_AGAINST_CHANCE) else champion
    return champion if scores.leads(champion, MEAN, _ERRORS_AGAINST_CHANCE) else MEAN
