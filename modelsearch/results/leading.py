"""Fitting the method's winner and the model to use, each with intervals that allow for its search."""

from dataclasses import replace

from modelsearch.model.builder import ModelBuilder
from modelsearch.model.fitted import Model
from modelsearch.model.study import Study
from modelsearch.procedures.selection import Candidate
from modelsearch.results.study import Examined
from modelsearch.validation.intervals import Intervals
from modelsearch.validation.scores import MEAN, METHOD, SAME_SCALE, SECOND
from modelsearch.validation.validating import Validated, same_model


def fit_leaders(
    study: Study, builder: ModelBuilder, winner: Candidate | None, findings: Validated
) -> tuple[Model | None, Examined | None]:
    """The winner, and the model to use, which may be the same."""
    best = builder.finish(winner.name, winner.products, winner.wins, winner.wald) if winner else None
    validation, second = findings.validation, findings.second
    if validation is None or second is None or (best is None and validation.lead == MEAN):
        return best and best[0], best and Examined(study, *best)
    intervals, model = Intervals(study, validation, second), None
    if best:
        model, residuals = best
        leads, comparisons = validation.lead == METHOD, builder.comparisons or 1.0
        if same_model(model.equation, second.fit.solution.equation):  # Then the narrower search found it too.
            comparisons = min(comparisons, intervals.second_comparisons)
        allowance = intervals.allowance(residuals, comparisons, METHOD)
        model = replace(model, verdict=validation.best_verdict, allowance=allowance)
        if leads:
            return model, Examined(study, model, residuals, validation.resampling)
    if validation.lead == SECOND:
        other, residuals = ModelBuilder(study, second.fit.fitter).finish("second-search", second.fit.products)
        allowance = intervals.allowance(residuals, intervals.second_comparisons, SAME_SCALE)
    else:
        other, residuals = builder.finish("mean", ())
        allowance = intervals.allowance(residuals, 1.0, MEAN)
    other = replace(other, verdict=validation.verdict, allowance=allowance)
    return model, Examined(study, other, residuals, validation.resampling)
