"""What every way of choosing a model offers, to the search and to its reruns."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

import numpy as np

from modelsearch.arrays import Arrays, Floats
from modelsearch.data.rows import Rows
from modelsearch.design.encoding import Product
from modelsearch.design.learning import Design, is_constant, learn_design
from modelsearch.engine.compression import Compressed
from modelsearch.engine.problem import Plan, Task, compress_family, make_tasks, prepare
from modelsearch.engine.workers import Workers
from modelsearch.method.budget import parents_work
from modelsearch.method.rules import FEWEST_ROWS
from modelsearch.procedures.selection import Candidate, Selection

_SMALL_FAMILY_PARENTS, _SMALL_FAMILY_WORK, _SMALL_ROWS = 1_000, 3e7, 100_000
_LEAST_ITEM_WORK = 2e7


class RerunError(Exception):
    """A procedure could not be repeated as it was first run. The message gives the cause and a remedy."""


@dataclass(frozen=True, repr=False)
class Sample:
    """Some rows as a procedure sees them: encoded, and reduced in one pass to the terms it may use."""

    plan: Plan
    rows: Rows
    design: Design
    compressed: Compressed

    @property
    def searchable(self) -> bool:
        return (
            len(self.rows) >= FEWEST_ROWS
            and bool(self.design.encoding.predictors)
            and not is_constant(self.design.response)
        )

    @cached_property
    def task(self) -> Task:
        return make_tasks(self.plan, self.design, self.compressed)[0]


@dataclass(frozen=True)
class Procedure(ABC):
    """A way to choose a model, described without its rows so that it can be repeated on others."""

    plan: Plan
    # Whether Ctrl-C leaves a result, in place of ending the run.
    interruptible: ClassVar[bool] = False

    def sample(self, rows: Rows, workers: Workers, design: Design | None = None) -> Sample:
        """Learn everything, from the encoding on, from these rows alone. Pass their `design` if it is known."""
        design = design or learn_design(self.plan.recipe, rows)
        return Sample(self.plan, rows, design, compress_family(self.plan, design, None, workers.local))

    @abstractmethod
    def run(self, sample: Sample, workers: Workers) -> Selection:
        """The whole answer, for a report."""

    @abstractmethod
    def winner(self, task: Task) -> Candidate | None:
        """Only the terms and score of the model that `run` puts first, found on one thread."""

    def terms(self, sample: Sample) -> tuple[Product, ...]:
        """The winner's terms: none if there is no winner, or the rows allow no search."""
        winner = self.winner(sample.task) if sample.searchable else None
        return winner.products if winner else ()

    def scores(self, design: Design, responses: Floats, workers: Workers) -> Iterator[Floats]:
        """The winner's score for each row of `responses`, a few at a time. Infinity means no winner."""
        tasks = prepare(self.plan, design, responses, workers.local)
        step = int(_LEAST_ITEM_WORK / _work(tasks[0])) + 1
        spans = [slice(start, start + step) for start in range(0, len(tasks), step)]
        return (found for (found,) in workers.map(_score_span, (self, tasks), spans))

    def is_quick(self, task: Task) -> bool:
        """Whether a few hundred reruns are affordable."""
        return (
            task.family.parents <= _SMALL_FAMILY_PARENTS
            and task.problem.rows <= _SMALL_ROWS
            and _work(task) <= _SMALL_FAMILY_WORK
        )


def _work(task: Task) -> float:
    return parents_work(task.pool.dimensions, task.problem.rows, task.family)


def _score_span(shared: tuple[Procedure, list[Task]], span: slice) -> Arrays:
    procedure, tasks = shared
    return (
        np.array([winner.score if (winner := procedure.winner(task)) else np.inf for task in tasks[span]]),
    )
