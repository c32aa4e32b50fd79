"""Adding validation, a recommendation and stability to a search's result."""

from dataclasses import replace

from modelsearch.engine.workers import Workers
from modelsearch.model.builder import ModelBuilder
from modelsearch.model.fitted import Model, Verdict
from modelsearch.procedures.procedure import NODES_PER_RERUN, UnprovedRerunError, Winner
from modelsearch.results.searches import Search
from modelsearch.validation.choices import CENTRED, MEAN, PLAIN, Choice, Chooser
from modelsearch.validation.judgement import Judge, Validation
from modelsearch.validation.stability import bootstrap


def validated(result: Search, chooser: Chooser, winner: Winner | None, workers: Workers) -> Search:
    study, options = result.study, result.options
    if not (options.validate or options.bootstrap):
        return result
    if result.exact and result.exact.outcome.stopped:
        return replace(result, skipped="the exact search was stopped, so it cannot be repeated alike")
    judge = Judge(chooser, winner, study.dataset.time, options.seed, workers, series=options.series)
    try:
        if options.validate:
            result = _with_validation(
                result, judge, judge.validate(options.shuffles, options.folds, options.holdout)
            )
        if options.bootstrap:
            best = result.best.terms if result.best else []
            stability = bootstrap(
                chooser.procedure,
                study.design,
                study.rows,
                best,
                options.bootstrap,
                options.seed,
                workers,
                serial=bool(judge.serial),
            )
            result = replace(result, stability=stability)
    except UnprovedRerunError:
        reason = (
            f"a rerun of the exact search needed over {NODES_PER_RERUN:,} nodes; search fewer terms, "
            "or validate the ordinary search by leaving out --exact"
        )
        return replace(result, skipped=reason)
    except KeyboardInterrupt:
        if not result.exact:
            raise
        return replace(result, skipped="it was interrupted", interrupted=True)
    return result


def _with_validation(result: Search, judge: Judge, validation: Validation) -> Search:
    if validation.recommendation:
        result = replace(result, recommended=_recommended(result, judge, validation.recommendation))
    if result.examined:
        best = replace(result.examined.model, verdict=validation.verdict)
        models = tuple(best if model is result.best else model for model in result.models)
        result = replace(result, examined=replace(result.examined, model=best), models=models)
    return replace(result, validation=validation)


def _recommended(result: Search, judge: Judge, choice: Choice) -> Model:
    chooser = judge.chooser_for(choice)
    products = chooser.choose(choice) or ()
    found = None if choice in (MEAN, PLAIN) else chooser.ordinary_winner(choice)
    name = chooser.outcome.name(found[1]) + "-centred" * (choice == CENTRED) if found else choice.kind
    model = ModelBuilder(result.study, chooser.fitter).finish(name, products)
    rival = "the search's own winner" if result.best else MEAN.label
    text = f"Recommended: {choice.label} predicts new rows better than {rival}."
    return replace(
        model,
        verdict=Verdict(False, text),
        options=model.options | ({"center": True} if choice == CENTRED else {}),
    )
