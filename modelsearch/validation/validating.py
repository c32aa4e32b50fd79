"""After the method's search: the second search, and every rerun that the options ask for."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from modelsearch.arrays import Floats
from modelsearch.engine.workers import Workers
from modelsearch.glm.distributions import NORMAL, Binomial
from modelsearch.model.equation import Equation
from modelsearch.model.study import Study
from modelsearch.options import SearchOptions
from modelsearch.procedures.predictive.search import Exploration, PredictiveSearch
from modelsearch.procedures.procedure import Procedure, RerunError, Sample
from modelsearch.procedures.selection import Candidate, Selection
from modelsearch.validation.carry_over import FittingRates
from modelsearch.validation.chance import CHANCE_LEVEL, run_chance_test
from modelsearch.validation.contenders import (
    Contenders,
    Length,
    choose_lead,
    lacks_intercepts,
    lead_predictions,
)
from modelsearch.validation.dependence import choose_resampling
from modelsearch.validation.folds import fitter_of, held_out_predictions, predictions_of
from modelsearch.validation.resampling import Resampling
from modelsearch.validation.scores import LEAD, MEAN, METHOD, SAME_SCALE, SECOND, Scores
from modelsearch.validation.signal import SHUFFLES, combined_p, second_chance_p
from modelsearch.validation.stability import Stability, bootstrap
from modelsearch.validation.verdict import Validation


class Validated(NamedTuple):
    """`second` comes with `validation`. `skipped` says why something that was asked for is absent."""

    validation: Validation | None = None
    second: Exploration | None = None
    stability: Stability | None = None
    skipped: str | None = None
    interrupted: bool = False


def validate(
    study: Study,
    options: SearchOptions,
    procedure: Procedure,
    sample: Sample,
    selection: Selection,
    workers: Workers,
) -> Validated:
    wanted, winner = options.validate or options.bootstrap, selection.winner
    if selection.stopped or not wanted:
        skipped = "the exact search was stopped, so it cannot be repeated alike" if wanted else None
        return Validated(skipped=skipped, interrupted=selection.stopped == "interrupt")
    findings = Validated()
    try:
        second = PredictiveSearch.of(procedure.plan, Resampling(options.seed), options, study.timed)
        resampling = choose_resampling(study, options, sample, winner, second)
        if options.validate:
            second = replace(second, dependence=resampling)
            found = second.run(study.rows, study.design)
            validation = _validation(
                study,
                options,
                Contenders(procedure, second, found.scale.name),
                sample,
                winner,
                found,
                resampling,
                workers,
            )
            findings = Validated(validation, found)
        if options.bootstrap:
            best = [str(sample.design.encoding.term(one)) for one in winner.products] if winner else []
            stability = bootstrap(procedure, sample, best, options.bootstrap, resampling, workers)
            findings = findings._replace(stability=stability)
    except RerunError as error:
        return findings._replace(skipped=str(error))
    except KeyboardInterrupt:
        if not procedure.interruptible:
            raise
        return findings._replace(skipped="it was interrupted", interrupted=True)
    return findings


def _validation(
    study: Study,
    options: SearchOptions,
    contenders: Contenders,
    sample: Sample,
    winner: Candidate | None,
    found: Exploration,
    resampling: Resampling,
    workers: Workers,
) -> Validation:
    rows, procedure, chance = study.rows, contenders.procedure, None
    if winner:
        chance = run_chance_test(procedure, sample, winner.score, options.shuffles, resampling, workers)
    # The method's shuffles keep a fitted rate as it is, so then only the second search's can vouch for a signal.
    fitted = tuple(feature for feature in study.timed if feature.fitted)
    learner = FittingRates(contenders, study.recipe, fitted) if fitted else contenders
    shuffles = max(options.shuffles or 0, SHUFFLES)
    second_p = second_chance_p(contenders.second, found, resampling, shuffles)
    chance_p = combined_p(chance.p if chance and not fitted else None, second_p)

    folds = resampling.folds(rows, options.folds, options.holdout)
    held = np.flatnonzero(folds >= 0)
    observed, weights = rows.columns[study.dataset.target], study.design.weights
    weights = np.ones(len(rows)) if weights is None else weights / weights.mean()
    predictions = {
        label: values[held]
        for label, values in held_out_predictions(learner, rows, resampling, folds, workers).items()
        if not np.isnan(values[held]).any()
    }

    binary = isinstance(study.design.distribution, Binomial)

    def scored(predicted: dict[str, Floats]) -> Scores:
        shown = {label: values for label, values in predicted.items() if label != SAME_SCALE}
        return Scores.of(observed[held], shown, weights[held], rows.take(held), resampling, binary=binary)

    best = fitter_of(sample).solve(winner.products if winner else ()).equation
    equations = {
        METHOD: best,
        SECOND: found.fit.solution.equation,
        MEAN: fitter_of(sample).solve(()).equation,
    }
    scores, sizes = scored(predictions), [Length.of(best), Length.of(equations[SECOND])]
    counts = best.encoding.distribution == NORMAL != found.scale.distribution
    impossible = best.has_floor and observed.min() > 0 and not best.expected(rows).all()
    if best.products and (counts or impossible or (found.choice.compelled and found.choice.scale)):
        sizes[0] = Length(len(rows), 0)  # On the wrong scale, it leads only as a longer model would.
    lead = METHOD if same_model(best, equations[SECOND]) else choose_lead(scores, *sizes)
    lead = SECOND if lead == METHOD and lacks_intercepts(best) else lead
    real = chance_p <= CHANCE_LEVEL * (1 + 1e-9) or procedure.plan.steering.keep
    lead = lead if real and equations[lead].products else MEAN
    chosen = (
        predictions[lead]
        if lead == MEAN or lacks_intercepts(best)
        else lead_predictions(scores, predictions, folds[held], *sizes)
    )
    predictions = {LEAD: chosen, **predictions}

    square = float(np.mean(weights * (observed - predictions_of(equations[lead], rows)) ** 2))
    total = float(np.mean(weights * (observed - np.average(observed, weights=weights)) ** 2))
    square = square if square > 1e-20 * total else 0.0
    return Validation(
        chance=chance,
        model_chance_p=chance_p,
        lead=lead,
        scores=scored(predictions),
        predictions=predictions,
        folds=int(folds.max()) + 1,
        fewest_training_rows=int(resampling.training(folds, 0).sum()),
        holdout=options.holdout,
        resampling=resampling,
        rmse=square**0.5,
        r2=1 - square / total,
        events=observed[held] if binary else None,
        separating=found.separating,
        chosen=found.chosen(study.inputs.source),
    )


def same_model(one: Equation, other: Equation) -> bool:
    spelt = [
        (
            e.encoding.response.name,
            e.encoding.distribution.name,
            {frozenset(e.encoding.term(product).factors) for product in e.products},
        )
        for e in (one, other)
    ]
    return spelt[0] == spelt[1]
