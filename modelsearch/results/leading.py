"""Fitting the method's winner and the model to use, each with intervals that allow for its search."""

from dataclasses import replace

from modelsearch.model.builder import ModelBuilder
from modelsearch.model.fitted import Model, Verdict
from modelsearch.model.study import Study
from modelsearch.options import SearchOptions
from modelsearch.procedures.selection import Candidate
from modelsearch.results.study import Examined
from modelsearch.validation.dependence import declared_resampling, dependence_of
from modelsearch.validation.intervals import held_out_errors
from modelsearch.validation.scores import MEAN, METHOD, SAME_SCALE, SECOND
from modelsearch.validation.validating import Validated
from modelsearch.validation.verdict import Validation


def fit_leaders(
    study: Study, options: SearchOptions, builder: ModelBuilder, winner: Candidate | None, findings: Validated
) -> tuple[Model | None, Examined | None]:
    """The winner, and the model to use, which may be the same."""
    validation, second = findings.validation, findings.second
    serial = options.series and bool(study.dataset.time)
    dependence = dependence_of(
        study, validation.resampling if validation else declared_resampling(study, serial=serial)
    )
    best = winner and builder.finish(
        winner.name, winner.products, winner.wins, winner.wald, dependence=dependence
    )
    if validation is None or second is None or (best is None and validation.lead == MEAN):
        return best and best[0], best and Examined(study, *best)
    model = best and _validated(best[0], validation, METHOD, validation.best_verdict)
    if best and model and validation.lead == METHOD:
        return model, Examined(study, model, best[1], validation.resampling)
    if validation.lead == SECOND:
        terms = len(second.regression.dictionary.keys)
        choices = builder.choices and replace(builder.choices, terms=terms, hierarchical=True)
        builder = ModelBuilder(study, second.fit.fitter, choices)
        name, products, label = "second-search", second.fit.products, SAME_SCALE
    else:
        name, products, label = "mean", (), MEAN
    other, residuals = builder.finish(name, products, dependence=dependence)
    return model, Examined(
        study, _validated(other, validation, label, validation.verdict), residuals, validation.resampling
    )


def _validated(model: Model, validation: Validation, label: str, verdict: Verdict) -> Model:
    allowance = model.allowance and replace(model.allowance, errors=held_out_errors(model, validation, label))
    return replace(model, verdict=verdict, allowance=allowance)
