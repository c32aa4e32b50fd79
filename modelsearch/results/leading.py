"""Fitting the method's winner and the model to use, each with intervals that allow for its search."""

from dataclasses import replace
from typing import NamedTuple

from modelsearch.fitted.builder import ModelBuilder
from modelsearch.fitted.estimates import Verdict
from modelsearch.fitted.model import Model
from modelsearch.procedures.predictive.search import Exploration
from modelsearch.procedures.selection import Candidate
from modelsearch.results.examined import Examined, examine
from modelsearch.study.study import Study
from modelsearch.validation.intervals import held_out_errors
from modelsearch.validation.scores import MEAN, METHOD, SAME_SCALE, SECOND
from modelsearch.validation.stability import Stability
from modelsearch.validation.verdict import Validation


class Findings(NamedTuple):
    """What followed the method's search. `skipped` says why something that was asked for is absent."""

    study: Study
    second: Exploration | None = None
    validation: Validation | None = None
    stability: Stability | None = None
    skipped: str | None = None
    interrupted: bool = False


def fit_leaders(
    builder: ModelBuilder, winner: Candidate | None, findings: Findings
) -> tuple[Model | None, Examined | None]:
    """The winner, and the model to use, which may be the same."""
    study, second, validation = findings[:3]
    best = winner and builder.finish(winner.name, winner.products, winner.wins, winner.wald, adjust=True)
    if validation is None or second is None or (best is None and validation.lead == MEAN):
        return best and best[0], best and examine(study, *best)
    model = best and _validated(best[0], validation, METHOD, validation.best_verdict)
    if best and model and validation.lead == METHOD:
        return model, examine(study, model, best[1], validated=True)
    if validation.lead == SECOND:
        terms = len(second.regression.dictionary.keys)
        choices = builder.choices and replace(builder.choices, terms=terms, hierarchical=True)
        builder = ModelBuilder(study, second.fit.fitter, choices)
        name, products, label = "second-search", second.fit.products, SAME_SCALE
    else:
        name, products, label = "mean", (), MEAN
    other, residuals = builder.finish(name, products, adjust=True)
    return model, examine(
        study, _validated(other, validation, label, validation.verdict), residuals, validated=True
    )


def _validated(model: Model, validation: Validation, label: str, verdict: Verdict) -> Model:
    adjustment = model.adjustment and replace(
        model.adjustment, errors=held_out_errors(model, validation, label)
    )
    return replace(model, verdict=verdict, adjustment=adjustment)
