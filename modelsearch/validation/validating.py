"""Scoring both searches: do they beat chance, how do they predict, and which model leads."""

from dataclasses import replace
from functools import partial

import numpy as np

from modelsearch.arrays import Flags, Floats
from modelsearch.engine.workers import Workers
from modelsearch.experiments.analysis import find_experiment
from modelsearch.model.equation import Equation
from modelsearch.options import SearchOptions
from modelsearch.procedures.predictive.fitting import has_few_events
from modelsearch.procedures.predictive.search import Exploration, PredictiveSearch
from modelsearch.procedures.procedure import Procedure, Sample
from modelsearch.procedures.selection import Candidate
from modelsearch.study.study import Study
from modelsearch.validation.chance import CHANCE_LEVEL, run_chance_test
from modelsearch.validation.folds import CrossValidator, Learner, predictions_of
from modelsearch.validation.lead import BETTER, Contest, same_model
from modelsearch.validation.learners import (
    fit_plain,
    mean_learner,
    method_learner,
    naive_learner,
    plain_learner,
    rates_step,
    second_learner,
    standard_learner,
)
from modelsearch.validation.scores import LEAD, LEVEL, MEAN, METHOD, PLAIN, SECOND, STANDARD, Scores
from modelsearch.validation.signal import SHUFFLES, combined_p, season_p, second_chance_p
from modelsearch.validation.verdict import Validation

_VERY_STRONG = 10.0  # Kass and Raftery's (1995) name for this much of twice a log-likelihood.
_MOST_READABLE = 12  # Terms, as on a first screen.


def validate(
    study: Study,
    options: SearchOptions,
    method: tuple[Procedure, Sample, Candidate | None],
    second: tuple[PredictiveSearch, Exploration],
    workers: Workers,
) -> Validation:
    """Each search comes with what it found in all the rows."""
    (procedure, sample, winner), (search, found), rows = method, second, study.rows
    resampling, fitted = search.resampling, [feature for feature in study.timed if feature.fitted]
    tested, score = sample, winner and winner.score
    if study.imputation and winner:  # Imputations carry the response, which shuffles would not take out.
        tested = procedure.sample(rows, workers, study.design)
        score = again.score if (again := procedure.winner(tested.task)) else None
    chance = (
        None
        if score is None
        else run_chance_test(procedure, tested, score, options.shuffles, resampling, workers)
    )
    second_p = second_chance_p(
        search,
        search.prepared(rows, study.design) if study.imputation else found,
        max(options.shuffles or 0, SHUFFLES),
    )
    # The method's shuffles keep a fitted rate as it is, so then only the second search's can vouch for a signal.
    # Nor can they under --robust, since outliers may be all that the winner fits.
    experiment = find_experiment(study, options)
    chance_p = combined_p(
        chance.p if chance and not (fitted or options.robust) else None, second_p, season_p(study)
    )
    chance_p = combined_p(second_p, experiment.p) if experiment else chance_p

    time = study.inputs.time
    learners: list[Learner] = [
        partial(method_learner, procedure, time),
        partial(second_learner, search, found.scale.name, time),
        partial(mean_learner, time),
        plain_learner,
        partial(naive_learner, time),
    ]
    learners += [partial(standard_learner, experiment.terms)] if experiment and experiment.terms else []
    steps = [partial(rates_step, study.recipe, fitted)] if fitted else []
    validator = CrossValidator(
        procedure,
        resampling,
        learners,
        steps,
        study.imputation.imputer if study.imputation else None,
    )
    folds = resampling.folds(rows, options.folds, options.holdout)
    everywhere = _scores(
        study,
        validator.predictions(study.imputation.gappy if study.imputation else rows, folds, workers),
        folds >= 0,
    )
    # No model could predict a robust fit's outliers, and their errors would drown the others'.
    kept = np.zeros(len(rows), np.bool_)
    kept[found.fit.solution.kept] = True
    folds = np.where(kept, folds, -1)
    scores = everywhere.among(np.flatnonzero(folds >= 0))

    best = sample.fitter.solve(winner.products if winner else ()).equation
    equations = {METHOD: best, SECOND: found.fit.solution.equation, MEAN: sample.fitter.solve(()).equation}
    contest = Contest.between(best, equations[SECOND], wrong_scale=_on_wrong_scale(best, found, everywhere))
    contest = Contest(SECOND, METHOD) if search.estimator or study.treatments else contest
    same = same_model(best, equations[SECOND]) and not (found.fit.fitter.design.estimator or study.treatments)
    lead = METHOD if same else contest.leader(scores)
    real = chance_p <= CHANCE_LEVEL * (1 + 1e-9) or procedure.plan.steering.keep
    lead = lead if real and equations[lead].products else MEAN
    chosen = scores.predictions[LEVEL] if lead == MEAN else contest.predictions(scores, folds[folds >= 0])
    if real and (floor := _floor(study, options, found, scores)):
        both = replace(scores, predictions={LEAD: chosen, **scores.predictions})
        if floor.leader(both) == PLAIN:
            lead = PLAIN
            equations[PLAIN] = fit_plain(study.stacked.design, study.stacked.rows).solution.equation
        chosen = chosen if lead == MEAN else floor.predictions(both, folds[folds >= 0])
    if experiment and real and experiment.terms and found.choice.evidence <= _VERY_STRONG:
        both = replace(scores, predictions={LEAD: chosen, **scores.predictions})
        if lead == MEAN or Contest.against_standard().leader(both) == STANDARD:
            lead, chosen = STANDARD, scores.predictions[STANDARD]
            equations[STANDARD] = experiment.fitter.solve(experiment.products).equation

    observed, weights = everywhere.observed, everywhere.weights
    square = float(np.mean(weights * (observed - predictions_of(equations[lead], rows)) ** 2))
    total = float(np.mean(weights * (observed - np.average(observed, weights=weights)) ** 2))
    square = square if square > 1e-20 * total else 0.0
    return Validation(
        chance=chance,
        model_chance_p=chance_p,
        lead=lead,
        scores=replace(scores, predictions={LEAD: chosen, **scores.predictions}),
        fold_numbers=folds[folds >= 0],
        fewest_training_rows=int(resampling.training(folds, 0).sum()),
        holdout=options.holdout,
        rmse=square**0.5,
        r2=1 - square / total,
        separating=found.separating,
        chosen=found.chosen(study.inputs.source),
        experiment=experiment,
        treated=bool(study.treatments),
        without_outliers=not kept.all(),
    )


def _floor(study: Study, options: SearchOptions, found: Exploration, scores: Scores) -> Contest | None:
    """The contest with plain regression, unless that would break a user's rule or hold a leak, or has no chance."""
    steering = options.keep, options.treatment, options.sign, options.vif, options.max_predictors
    if any([*steering, options.robust, options.firth, found.separating]) or PLAIN not in scores.predictions:
        return None
    design, terms = study.stacked.design, len(study.design.singles)
    if has_few_events(design, terms) and terms <= _MOST_READABLE:
        return Contest.against_plain(few_events=True)
    outdone = METHOD in scores.predictions and scores.leads(METHOD, PLAIN, margin=BETTER)
    if (
        outdone
        or not scores.leads(PLAIN, SECOND)
        or (design.distribution.iterative and fit_plain(design, study.stacked.rows).solution.separated)
    ):
        return None
    return Contest.against_plain(wrong_scale=found.choice.evidence > _VERY_STRONG)


def _scores(study: Study, predictions: dict[str, Floats], held: Flags) -> Scores:
    """Of the learners that had a model in every fold."""
    rows, design = study.rows, study.design
    weights = np.ones(len(rows)) if design.weights is None else design.weights / design.weights.mean()
    whole = {label: values for label, values in predictions.items() if not np.isnan(values[held]).any()}
    return Scores(
        whole, rows.columns[study.dataset.target], weights, rows, design.distribution, study.dependence
    )


def _on_wrong_scale(winner: Equation, found: Exploration, scores: Scores) -> bool:
    """The second search fitted in another way or had no doubt of its scale, or the winner is impossible."""
    impossible = (
        winner.link.has_floor and scores.observed.min() > 0 and not winner.expected(scores.rows).all()
    )
    other = (
        found.scale.distribution.name != winner.encoding.distribution.name
        or found.fit.fitter.design.estimator
    )
    return bool(other or impossible or found.choice.evidence > _VERY_STRONG)
