"""Some rows as the likelihood kernels see them, and a procedure rerun on their shuffles."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from modelsearch.arrays import Arrays, Floats
from modelsearch.data.rows import Rows
from modelsearch.design.learning import Design, as_rates, is_constant
from modelsearch.engine.compression import compress
from modelsearch.engine.problem import Task
from modelsearch.engine.workers import Workers
from modelsearch.method.costs import rows_work, screening_work
from modelsearch.method.pool import Dimensions
from modelsearch.procedures.likelihood.tasks import LikelihoodTask, TermColumns
from modelsearch.procedures.procedure import Procedure, Sample

_SHUFFLES_AT_ONCE = 4
_TASK_WORK, _THETA_STEPS = 5e5, 6


@dataclass(frozen=True, repr=False)
class LikelihoodSample(Sample):
    """`compressed` is of the rates, and serves only the steps that look at correlations."""

    @cached_property
    def columns(self) -> TermColumns:
        return TermColumns.of(self.plan, self.design, self.pool, self.compressed)

    @cached_property
    def task(self) -> LikelihoodTask:
        return self.columns.task(self.columns.linear_tasks(self.compressed)[0], self.design.response)


def shuffled_scores(
    procedure: Procedure, sample: LikelihoodSample, responses: Floats, bar: float, workers: Workers
) -> Iterator[tuple[Floats, float]]:
    """Each response must be a possible one, and goes with the sample's weights and exposures as they stand."""
    varied = np.array([not is_constant(response) for response in responses])
    yield np.full((~varied).sum(), np.inf), 0.0
    responses, design = responses[varied], sample.design
    if sample.screened:
        each = screening_work(Dimensions.of(design.encoding), len(sample.rows))
        each += rows_work(len(sample.pool.products), len(sample.rows))
        shared = procedure, sample.rows, design, responses, bar
        for (found,) in workers.map(
            _screen_and_score, shared, range(len(responses)), cells=sample.rows.cells
        ):
            yield found[:1], each + found[1] + _setting_up(sample)
    elif len(responses):
        rates = as_rates(replace(design, response=responses))
        compressed = compress(rates, sample.pool.products, rates.response, workers.local)
        linear = sample.columns.linear_tasks(compressed)
        numbers = range(len(responses))
        lots = [numbers[start : start + _SHUFFLES_AT_ONCE] for start in numbers[::_SHUFFLES_AT_ONCE]]
        for (found,) in workers.map(_score_lot, (procedure, sample.columns, linear, responses, bar), lots):
            yield found[:, 0], found[:, 1].sum() + len(found) * _setting_up(sample)


def _setting_up(sample: Sample) -> float:
    """The work of a task, which for a negative binomial includes finding theta."""
    fitting = _THETA_STEPS * rows_work(sum(sample.pool.dimensions.widths), len(sample.rows))
    return _TASK_WORK + fitting * bool(sample.design.distribution.theta)


def _score_lot(shared: tuple[Procedure, TermColumns, list[Task], Floats, float], lot: range) -> Arrays:
    procedure, columns, linear, responses, bar = shared
    return (np.array([procedure.score(columns.task(linear[n], responses[n]), bar) for n in lot]),)


def _screen_and_score(shared: tuple[Procedure, Rows, Design, Floats, float], index: int) -> Arrays:
    procedure, rows, design, responses, bar = shared
    sample = procedure.sample(rows, Workers(), replace(design, response=responses[index]))
    return (np.array(procedure.score(sample.task, bar)),)
