"""Running a search from end to end."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import pyarrow as pa
from joblib import cpu_count

from modelsearch.api.planning import choose_procedure
from modelsearch.engine.checkpoint import Checkpoint
from modelsearch.engine.cluster import Cluster
from modelsearch.engine.threads import Threads
from modelsearch.engine.workers import Backend, Progress, Workers
from modelsearch.errors import ModelSearchError
from modelsearch.model.builder import ModelBuilder
from modelsearch.model.study import Study
from modelsearch.options import SearchOptions
from modelsearch.procedures.likelihood.tasks import LikelihoodTask
from modelsearch.report.commands.search import SearchResult
from modelsearch.results.leading import fit_leaders
from modelsearch.validation.folds import fitter_of
from modelsearch.validation.validating import validate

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


def run_search(study: Study, options: SearchOptions, progress: Progress | None) -> SearchResult:
    if len(study.rows) >= _MANY_ROWS:
        pa.default_memory_pool().release_unused()  # What reading the file took, and no longer needs.
    procedure = choose_procedure(study, options)
    checkpoint = (
        Checkpoint(Path(options.checkpoint), study.identity, resume=options.resume)
        if options.checkpoint
        else None
    )
    try:
        with _backend(options) as backend:
            workers = Workers(backend, progress, checkpoint)
            sample = procedure.sample(study.rows, workers, study.design)
            selection = procedure.run(sample, workers)
            findings = validate(study, options, procedure, sample, selection, workers)
        unfinished = findings.interrupted or selection.stopped
        if checkpoint and unfinished:
            checkpoint.flush()
    finally:
        if checkpoint:
            checkpoint.close()

    shared = sample.task.distribution if isinstance(sample.task, LikelihoodTask) else None
    builder = ModelBuilder(study, fitter_of(sample), sample.task.pool.choices, shared)
    best, examined = fit_leaders(study, builder, selection.winner, findings)
    return SearchResult(
        study=study,
        options=options,
        selection=selection,
        best=best,
        examined=examined,
        builder=builder,
        validation=findings.validation,
        stability=findings.stability,
        skipped=findings.skipped,
        interrupted=findings.interrupted,
        spent_checkpoint=checkpoint.path if checkpoint and not unfinished else None,
    )


@contextmanager
def _backend(options: SearchOptions) -> Iterator[Backend]:
    if options.scheduler is None:
        yield Threads(cpu_count() if options.jobs is None or options.jobs < 0 else options.jobs)
        return
    with closing(Cluster(options.scheduler)) as cluster:
        yield cluster
