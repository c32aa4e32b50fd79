"""A search from end to end: the method's four phases, the second search, and the reruns that score them."""

from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

import pyarrow as pa

from modelsearch.api.results.search import SearchResult
from modelsearch.engine.backends import open_backend
from modelsearch.engine.checkpoint import Checkpoint
from modelsearch.engine.workers import Progress, Workers
from modelsearch.experiments.layout import factors_of
from modelsearch.fitted.builder import ModelBuilder
from modelsearch.fitting.fitter import Fitter
from modelsearch.fitting.residuals import Residuals
from modelsearch.options import SearchOptions
from modelsearch.procedures.dispatch import choices_in, choose_procedure
from modelsearch.procedures.predictive.search import PredictiveSearch
from modelsearch.procedures.procedure import Procedure, RerunError, Sample
from modelsearch.procedures.selection import Candidate, Selection
from modelsearch.results.leading import Findings, fit_leaders
from modelsearch.study.series import is_series, sorted_numbers
from modelsearch.study.study import Study
from modelsearch.validation.stability import bootstrap
from modelsearch.validation.validating import validate

_MANY_ROWS = 100_000


def run_search(study: Study, options: SearchOptions, progress: Progress | None) -> SearchResult:
    _release_memory(study)
    procedure, checkpoint = (
        choose_procedure(study, options),
        None,
    )  # Phase 1: its plan lists all possible models.
    with ExitStack() as stack:
        if options.checkpoint:
            checkpoint = Checkpoint(Path(options.checkpoint), study.identity, resume=options.resume)
            stack.callback(checkpoint.close)
        workers = Workers(
            stack.enter_context(open_backend(options.jobs, options.scheduler)), progress, checkpoint
        )
        sample = procedure.sample(study.stacked.rows, workers, study.stacked.design)
        selection = procedure.run(sample, workers)  # Phases 2 and 3: the steps select, and the criteria vote.
        findings = _rerun(study, options, procedure, sample, selection, workers)
        unfinished = findings.interrupted or selection.stopped
        if checkpoint and unfinished:
            checkpoint.flush()
    _release_memory(study)
    builder = ModelBuilder(
        findings.study, sample.fitter, choices_in(sample, procedure.plan), sample.task.distribution
    )
    best, examined = fit_leaders(
        builder, selection.winner, findings
    )  # Phase 4: `examined` checks the residuals.
    _release_memory(study)
    spent = checkpoint.path if checkpoint and not unfinished else None
    return SearchResult(findings.study, examined, options, selection, best, builder, *findings[2:], spent)


def _release_memory(study: Study) -> None:
    """Allocators keep what a stage has freed for the thread that used it, which leaves the next to ask for more."""
    if len(study.rows) >= _MANY_ROWS:
        pa.default_memory_pool().release_unused()
        pa.system_memory_pool().release_unused()


def _rerun(
    study: Study,
    options: SearchOptions,
    procedure: Procedure,
    sample: Sample,
    selection: Selection,
    workers: Workers,
) -> Findings:
    wanted, winner, findings = options.validate or options.bootstrap, selection.winner, Findings(study)
    if selection.stopped or not wanted:
        skipped = "the exact search was stopped, so it cannot be repeated alike" if wanted else None
        return Findings(study, skipped=skipped, interrupted=selection.stopped == "interrupt")
    try:
        study = _with_order(study, options, sample, winner)
        search = PredictiveSearch.of(procedure.plan, study, options)
        if options.validate:
            found = search.run(study.stacked.rows, study.stacked.design)
            validation = validate(study, options, (procedure, sample, winner), (search, found), workers)
            findings = Findings(study, (search, found), validation)
        if options.bootstrap:
            best = [str(sample.design.encoding.term(one)) for one in winner.products] if winner else []
            stability = bootstrap(
                procedure,
                _one_table(study, procedure, sample, workers),
                best,
                options.bootstrap,
                search.resampling,
                workers,
            )
            findings = findings._replace(stability=stability)
    except RerunError as error:
        return findings._replace(skipped=str(error))
    except KeyboardInterrupt:
        if not procedure.interruptible:
            raise
        return findings._replace(skipped="it was interrupted", interrupted=True)
    return findings


def _one_table(study: Study, procedure: Procedure, sample: Sample, workers: Workers) -> Sample:
    return procedure.sample(study.stacked.rows.completion(0), workers) if study.imputation else sample


def _with_order(study: Study, options: SearchOptions, sample: Sample, winner: Candidate | None) -> Study:
    """Whether rows with no time are a series shows only in the residuals of a model that misses no curve."""
    if (
        study.dependence.kind != "independent"
        or not options.series
        or study.dataset.frequency
        or factors_of(study.design, study.rows)
    ):
        return study
    rows, columns = study.rows, study.dataset.predictors
    products = winner.products if winner else ()
    fitter = Fitter.of(study.design, rows, products) if study.imputation else sample.fitter
    serial = is_series(Residuals.of(fitter.solve(fitter.independent(products)), study.design, rows), columns)
    if serial and ((ordered := sorted_numbers(rows, columns)) or options.robust):
        fit = PredictiveSearch.of(sample.plan, study, options).with_splines(rows, study.design, ordered[:1])
        serial = is_series(Residuals.of(fit.solution, fit.fitter.design, rows), columns)
    return replace(study, dependence=replace(study.dependence, serial=True)) if serial else study
