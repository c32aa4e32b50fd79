"""Rerunning a procedure on many responses, only to see which of them reach a score."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from modelsearch.arrays import Arrays, Flags, Floats
from modelsearch.design.learning import Design
from modelsearch.engine.compression import Compressed, compress
from modelsearch.engine.problem import Task, make_tasks, prepare
from modelsearch.engine.workers import Workers
from modelsearch.method.costs import family_terms, parents_work, rows_work, screening_work
from modelsearch.method.criteria import highest_sse
from modelsearch.method.family import Family
from modelsearch.method.pool import Dimensions, build_pool
from modelsearch.method.rules import FEWEST_SHUFFLES
from modelsearch.method.steering import forced_products
from modelsearch.method.steps import CUTOFF_MARGIN
from modelsearch.procedures.procedure import Procedure, Sample

_LEAST_ITEM_WORK = 2e7


def shuffled_scores(
    procedure: Procedure, sample: Sample, responses: Floats, bar: float, workers: Workers
) -> Iterator[tuple[Floats, float]]:
    """The winners' scores, a few at a time and in no fixed order, with the work that each lot took.

    A score above `bar` may be given as infinity, which also stands for no winner.
    """
    design, pool, rows = sample.design, sample.pool, len(sample.rows)
    if not sample.screened:
        compressed = compress(design, pool.products, responses, workers.local)
        hopeful = _may_reach(compressed, bar)
        yield np.full((~hopeful).sum(), np.inf), 0.0
        if hopeful.any():
            kept = replace(
                compressed,
                responses=compressed.responses[hopeful],
                response_means=compressed.response_means[hopeful],
            )
            tasks = make_tasks(procedure.plan, design, pool, kept)
            step = int(_LEAST_ITEM_WORK / parents_work(pool.dimensions, rows, pool.family)) + 1
            spans = [slice(start, start + step) for start in range(0, len(tasks), step)]
            for (found,) in workers.map(_score_span, (procedure, tasks, bar), spans):
                yield found[:, 0], found[:, 1].sum()
        return

    table = Dimensions.of(design.encoding)
    each = screening_work(table, rows) + rows_work(len(pool.products), rows)
    whole = replace(pool.family, predictors=len(table.widths))
    if _bounds_all(table, whole, rows, bar, each):
        everything = build_pool(table, whole, forced_products(procedure.plan.steering, design.encoding))
        hopeful = _may_reach(compress(design, everything.products, responses, workers.local), bar)
        responses = responses[hopeful]
        yield np.full((~hopeful).sum(), np.inf), 0.0
    shared = procedure, design, responses, bar
    for (found,) in workers.map(_screen_and_score, shared, range(len(responses)), cells=sample.rows.cells):
        yield found[:1], each + found[1]


def _may_reach(compressed: Compressed, bar: float) -> Flags:
    """No model fits better than all the terms together, and one factorisation gives that fit for every response."""
    squares = compressed.responses**2
    floors = squares[:, len(compressed.products) :].sum(axis=1) / squares.sum(axis=1)
    return np.asarray(floors <= highest_sse(compressed.rows, bar) + CUTOFF_MARGIN)


def _bounds_all(table: Dimensions, whole: Family, rows: int, bar: float, each: float) -> bool:
    """Whether the terms of all the predictors are likely to rule out most responses for less than screening them."""
    terms = family_terms(table, whole)
    return (
        terms < 0.9 * rows * (1 - highest_sse(rows, bar))
        and rows_work(terms, rows) < FEWEST_SHUFFLES * each / 2
    )


def _score_span(shared: tuple[Procedure, list[Task], float], span: slice) -> Arrays:
    procedure, tasks, bar = shared
    return (np.array([procedure.score(task, bar) for task in tasks[span]]),)


def _screen_and_score(shared: tuple[Procedure, Design, Floats, float], index: int) -> Arrays:
    procedure, design, responses, bar = shared
    task = prepare(procedure.plan, replace(design, response=responses[index]))
    return (np.array(procedure.score(task, bar)),)
