"""Fitting the method's winner and the model to use, each with intervals that allow for its search."""

from dataclasses import replace
from typing import NamedTuple

from modelsearch.fitted.builder import ModelBuilder
from modelsearch.fitted.estimates import Verdict
from modelsearch.fitted.model import Model
from modelsearch.fitting.fitter import Fitter
from modelsearch.fitting.persistence import with_memory
from modelsearch.procedures.predictive.search import Exploration, PredictiveSearch
from modelsearch.procedures.selection import Candidate
from modelsearch.results.examined import Examined, examine
from modelsearch.study.study import Study
from modelsearch.validation.intervals import calibrated, held_out_errors
from modelsearch.validation.learners import fit_plain
from modelsearch.validation.scores import LEVEL, MEAN, METHOD, PLAIN, SAME_SCALE, SECOND, STANDARD
from modelsearch.validation.stability import Stability
from modelsearch.validation.verdict import Validation


class Findings(NamedTuple):
    """What followed the method's search. `skipped` says why something that was asked for is absent."""

    study: Study
    second: tuple[PredictiveSearch, Exploration] | None = None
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
        examined = examine(study, *best) if best else None
        return examined.model if examined else None, examined
    if best and validation.lead == METHOD:
        examined = examine(
            study, _validated(study, best[0], validation, METHOD, validation.best_verdict), best[1], second
        )
        return examined.model, examined
    model = best and best[0]
    del best  # Its residuals take as much memory as its terms' columns.
    model = model and _validated(study, model, validation, METHOD, validation.best_verdict)
    if study.treatments or (
        validation.lead == STANDARD and validation.experiment
    ):  # These take their terms as given.
        source = (
            validation.experiment if validation.lead == STANDARD and validation.experiment else second[1].fit
        )
        name = "adjusted" if study.treatments else "standard"
        other, residuals = ModelBuilder(study, source.fitter).finish(
            name, source.products, robust=bool(study.treatments)
        )
        return model, examine(study, replace(other, verdict=validation.verdict), residuals, second)
    if validation.lead == SECOND:
        terms = len(second[1].regression.dictionary.keys)
        choices = builder.choices and replace(builder.choices, terms=terms, hierarchical=True)
        builder = ModelBuilder(study, second[1].fit.fitter, choices)
        name, products, label = "second-search", second[1].fit.products, SAME_SCALE
    elif validation.lead == PLAIN:
        fitter, products = fit_plain(study.stacked.design, study.stacked.rows)[:2]
        name, label = "plain-regression", PLAIN
        given = [frozenset(fitter.design.encoding.columns_in(one)) for one in products]
        builder = ModelBuilder(study, fitter, builder.choices and replace(builder.choices, forced=given))
    else:
        name, products, label = "mean", (), MEAN
        if second[0].estimator == "robust":
            builder = ModelBuilder(
                study,
                Fitter.of(replace(study.design, estimator="robust"), study.rows, study.design.singles[:1]),
                builder.choices,
            )
    other, residuals = builder.finish(name, products, adjust=True)
    return model, examine(
        study, _validated(study, other, validation, label, validation.verdict), residuals, second
    )


def _validated(study: Study, model: Model, validation: Validation, label: str, verdict: Verdict) -> Model:
    equation = (
        model.equation
        if label == PLAIN
        else with_memory(model.equation, study.stacked.rows, study.inputs.time)
    )
    if equation.memory:
        memory = calibrated(equation, validation, LEVEL if label == MEAN else label)
        return replace(model, verdict=verdict, equation=replace(equation, memory=memory))
    adjustment = model.adjustment and replace(
        model.adjustment,
        errors=held_out_errors(
            model, validation, label, study.imputation.numbers if study.imputation else study.rows.numbers[:0]
        ),
    )
    return replace(model, verdict=verdict, adjustment=adjustment)
