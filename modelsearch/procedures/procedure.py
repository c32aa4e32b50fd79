"""What every way of choosing a model offers, to the search and to its reruns."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from math import inf
from typing import Any, ClassVar, NamedTuple

from modelsearch.arrays import Floats
from modelsearch.data.rows import Rows
from modelsearch.design.encoding import Product
from modelsearch.design.learning import Design, as_rates, is_constant, learn_design
from modelsearch.engine.compression import Compressed, compress
from modelsearch.engine.problem import Plan, Task, choose_pool, make_tasks
from modelsearch.engine.workers import Workers
from modelsearch.fitting.fitter import Fitter
from modelsearch.method.costs import parents_work
from modelsearch.method.pool import Pool
from modelsearch.method.rules import FEWEST_ROWS
from modelsearch.procedures.selection import Candidate, Selection

_QUICK_WORK = 4e6


class RerunError(Exception):
    """A procedure could not be repeated as it was first run. The message gives the cause and a remedy."""


@dataclass(frozen=True, repr=False)
class Sample:
    """Some rows as a procedure sees them: encoded, and reduced in one pass to the terms it may use."""

    plan: Plan
    rows: Rows
    design: Design
    pool: Pool
    compressed: Compressed

    @classmethod
    def of(cls, plan: Plan, rows: Rows, design: Design, workers: Workers) -> "Sample":
        pool = choose_pool(plan, rates := as_rates(design))
        return cls(plan, rows, design, pool, compress(rates, pool.products, None, workers.local))

    @cached_property
    def fitter(self) -> Fitter:
        return Fitter(self.design, self.rows, self.compressed)

    @property
    def screened(self) -> bool:
        return len(self.pool.searched) < len(self.design.encoding.predictors)

    @property
    def searchable(self) -> bool:
        return (
            self.rows.cases >= FEWEST_ROWS
            and bool(self.design.encoding.predictors)
            and not is_constant(self.design.response)
        )

    @cached_property
    def task(self) -> Task:
        return make_tasks(self.plan, self.design, self.pool, self.compressed)[0]


class Kernels(NamedTuple):
    """What a procedure leaves to least squares or to likelihood, each of which has its own compiled code."""

    sample: Callable[[Plan, Rows, Design, Workers], Sample]
    shuffled_scores: Callable[..., Iterator[tuple[Floats, float]]]
    best_entry: Callable[..., Any]
    prune: Callable[..., tuple[list[int], float, bool]]


@dataclass(frozen=True)
class Procedure(ABC):
    """A way to choose a model, described without its rows so that it can be repeated on others."""

    plan: Plan
    kernels: Kernels
    # Whether Ctrl-C leaves a result, in place of ending the run.
    interruptible: ClassVar[bool] = False

    def sample(self, rows: Rows, workers: Workers, design: Design | None = None) -> Sample:
        """Learn everything, from the encoding on, from these rows alone. Pass their `design` if it is known."""
        return self.kernels.sample(self.plan, rows, design or learn_design(self.plan.recipe, rows), workers)

    @abstractmethod
    def run(self, sample: Sample, workers: Workers) -> Selection:
        """The whole answer, for a report."""

    @abstractmethod
    def winner(self, task: Task, bar: float = inf) -> Candidate | None:
        """Only the terms and score of the model that `run` puts first, found on one thread.

        If its score is above `bar`, the answer may be None.
        """

    def terms(self, sample: Sample) -> tuple[Product, ...]:
        """The winner's terms: none if there is no winner, or the rows allow no search."""
        winner = self.winner(sample.task) if sample.searchable else None
        return winner.products if winner else ()

    def score(self, task: Task, bar: float) -> tuple[float, float]:
        """The winner's score, or infinity in place of one above `bar`, and the work that it took (if counted)."""
        winner = self.winner(task, bar)
        return winner.score if winner else inf, inf

    def is_quick(self, task: Task) -> bool:
        """Whether a few hundred reruns are affordable even if nothing can be skipped."""
        return parents_work(task.pool.dimensions, task.problem.rows, task.family) <= _QUICK_WORK
