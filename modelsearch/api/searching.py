"""Running a search from end to end."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from math import isnan
from pathlib import Path

import numpy as np
import pyarrow as pa
from joblib import cpu_count

from modelsearch.api.planning import make_plan
from modelsearch.api.validating import validated
from modelsearch.engine.checkpoint import Checkpoint
from modelsearch.engine.cluster import Cluster
from modelsearch.engine.threads import Threads
from modelsearch.engine.workers import Backend, Progress, Workers
from modelsearch.errors import ModelSearchError
from modelsearch.method.ftest import FTest
from modelsearch.method.ranking import rank
from modelsearch.model.builder import ModelBuilder
from modelsearch.model.study import Study
from modelsearch.options import SearchOptions
from modelsearch.procedures.all_possible import Outcome
from modelsearch.procedures.exact import ExactOptions, search_subsets
from modelsearch.procedures.procedure import Procedure, Winner
from modelsearch.procedures.stepwise import run_classical
from modelsearch.results.searches import Classical, Exact, Search
from modelsearch.results.study import Examined
from modelsearch.results.tables import Ranked
from modelsearch.validation.choices import Chooser

_MANY_ROWS = 100_000


def check_search_options(options: SearchOptions) -> None:
    needs_exact = {
        "--no-rules": not options.rules,
        "--max-terms": options.max_terms,
        "--time-limit": options.time_limit,
    }
    for flag, value in needs_exact.items():
        if value and not options.exact:
            raise ModelSearchError(f"{flag} belongs to the exact search. Add --exact.")
    if options.exact and options.method:
        raise ModelSearchError("--exact and --method are two ways to choose a model. Use one.")
    if not options.validate and (options.holdout or options.shuffles):
        raise ModelSearchError("--holdout and --shuffles belong to validation. Leave out --no-validate.")
    if options.time and not options.series:
        raise ModelSearchError(
            "--time says that the rows are a series, and --no-series that they are not. Use one."
        )
    if options.resume and not options.checkpoint:
        raise ModelSearchError("--resume needs --checkpoint, the folder that holds the saved progress.")
    if options.jobs == 0:
        raise ModelSearchError("--jobs is 1 or more. Leave it out to use every core.")


def run_search(study: Study, options: SearchOptions, progress: Progress | None) -> Search:
    if len(study.rows) >= _MANY_ROWS:
        pa.default_memory_pool().release_unused()  # What reading the file took, and no longer needs.
    plan = make_plan(study, options)
    exact = (
        ExactOptions(options.rules, options.max_terms, options.top, options.time_limit)
        if options.exact
        else None
    )
    procedure = Procedure(plan, options.method, exact)
    checkpoint = (
        Checkpoint(Path(options.checkpoint), study.identity, resume=options.resume)
        if options.checkpoint
        else None
    )
    try:
        with _backend(options) as backend:
            workers = Workers(backend, progress, checkpoint)
            chooser = Chooser(procedure, study.rows, workers, study.design)
            builder = ModelBuilder(study, chooser.fitter)
            result, winner = _ordinary(study, options, chooser.outcome, builder)
            if exact:
                result, winner = _exact(result, exact, workers, builder)
            elif options.method:
                result, winner = _classical(result, options.method, builder)
            result = validated(result, chooser, winner, workers)
        if checkpoint is None:
            return result
        if result.interrupted or (result.exact and result.exact.outcome.stopped):
            checkpoint.flush()
            return result
        return replace(result, spent_checkpoint=checkpoint.path)
    finally:
        if checkpoint:
            checkpoint.close()


@contextmanager
def _backend(options: SearchOptions) -> Iterator[Backend]:
    if options.scheduler is None:
        yield Threads(cpu_count() if options.jobs is None or options.jobs < 0 else options.jobs)
        return
    with closing(Cluster(options.scheduler)) as cluster:
        yield cluster


def _ordinary(
    study: Study, options: SearchOptions, outcome: Outcome, builder: ModelBuilder
) -> tuple[Search, Winner | None]:
    task, models = outcome.task, outcome.models
    order, wins = rank(task.problem.rows, models.sizes, models.sse)
    ranked = Ranked(task, study.design.encoding, models, order, wins, outcome.model_name)
    top = {number: Winner.among(task, models, number) for number in order[: options.top].tolist()}
    entries = [
        (ranked.name(n), winner.products, int(wins[n]), _wald_test(outcome, n)) for n, winner in top.items()
    ]
    if not entries:
        return Search(study, options, outcome, ranked, (), None, None), None
    # The checks are of the model that is reported, which another procedure may go on to choose.
    examined = None if options.exact or options.method else Examined(*builder.examine(*entries[0]))
    best = examined.model if examined else builder.finish(*entries[0])
    fitted = (best, *(builder.build(*entry) for entry in entries[1:]))
    return Search(study, options, outcome, ranked, fitted, examined, best), next(iter(top.values()))


def _wald_test(outcome: Outcome, model: int) -> FTest | None:
    if isnan(f := float(outcome.wald[model])):
        return None
    problem, eliminated = outcome.task.problem, int(outcome.eliminated[outcome.first_parents[model]])
    return FTest.of(
        f, eliminated, problem.rows - len(outcome.models.terms_of(model)) - eliminated - 1, problem.alpha
    )


def _exact(
    ordinary: Search, options: ExactOptions, workers: Workers, builder: ModelBuilder
) -> tuple[Search, Winner | None]:
    study, task = ordinary.study, ordinary.outcome.task
    found = search_subsets(task, options, workers, ordinary.outcome.models)
    order, wins = rank(task.problem.rows, found.models.sizes, found.models.sse)
    top = order[: options.top].tolist()
    # Past the top, a place among the models that happen to be kept is no rank, so those go by size.
    names = {number: f"S{len(found.models.terms_of(number))}" for number in found.best_by_size}
    names |= {number: f"E{place}" for place, number in enumerate(top, 1)}
    order = np.array([number for number in order.tolist() if number in names], dtype=int)
    ranked = Ranked(task, study.design.encoding, found.models, order, wins, names.__getitem__)
    winners = {number: Winner.among(task, found.models, number) for number in names}
    fitted = {n: builder.build(names[n], winner.products, int(wins[n])) for n, winner in winners.items()}
    examined = Examined(*builder.examine("E1", winners[top[0]].products, int(wins[top[0]]))) if top else None
    if examined:
        fitted[top[0]] = examined.model
    exact = Exact(found, tuple(fitted[number] for number in found.best_by_size))
    result = replace(
        ordinary,
        ranked=ranked,
        models=tuple(fitted[n] for n in top),
        examined=examined,
        exact=exact,
        interrupted=found.stopped == "interrupt",
    )
    return result, winners[top[0]] if top else None


def _classical(ordinary: Search, method: str, builder: ModelBuilder) -> tuple[Search, Winner | None]:
    outcome, models = ordinary.outcome, ordinary.outcome.models
    task, path = outcome.task, run_classical(outcome.task, method)
    if path.failure:
        failed = Classical(method, path, None, len(models), None)
        return replace(ordinary, classical=failed), None
    sizes, sse = models.sizes, models.sse
    alike = np.flatnonzero((sizes == len(path.terms)) & np.isclose(sse, path.sse, rtol=1e-6, atol=0)).tolist()
    number = next((number for number in alike if models.terms_of(number) == path.terms), len(models))
    if number == len(models):
        sizes, sse = np.append(sizes, len(path.terms)), np.append(sse, path.sse)
    order, wins = rank(task.problem.rows, sizes, sse)
    winner = Winner.of(task, path.terms, path.sse)
    examined = Examined(*builder.examine(method, winner.products, int(wins[number])))
    same_as = outcome.model_name(number) if number < len(models) else None
    classical = Classical(method, path, int(np.argmax(order == number)) + 1, len(order), same_as)
    return replace(ordinary, examined=examined, classical=classical), winner
