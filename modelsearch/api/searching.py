"""Running a search from end to end."""

from pathlib import Path

import pyarrow as pa

from modelsearch.engine.backends import open_backend
from modelsearch.engine.checkpoint import Checkpoint
from modelsearch.engine.workers import Progress, Workers
from modelsearch.model.builder import ModelBuilder
from modelsearch.model.study import Study
from modelsearch.options import SearchOptions
from modelsearch.procedures.choice import choices_in, choose_procedure
from modelsearch.procedures.likelihood.tasks import LikelihoodTask
from modelsearch.report.commands.search import SearchResult
from modelsearch.results.leading import fit_leaders
from modelsearch.validation.folds import fitter_of
from modelsearch.validation.validating import validate

_MANY_ROWS = 100_000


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
        with open_backend(options.jobs, options.scheduler) as backend:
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
    builder = ModelBuilder(study, fitter_of(sample), choices_in(sample, procedure.plan), shared)
    best, examined = fit_leaders(study, options, builder, selection.winner, findings)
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
