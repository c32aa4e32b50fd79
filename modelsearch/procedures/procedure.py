"""The way in which a model is chosen, in a form that validation can repeat."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import NamedTuple

from modelsearch.design.encoding import Product
from modelsearch.engine.models import Models
from modelsearch.engine.problem import Plan, Task
from modelsearch.engine.workers import Workers
from modelsearch.method import ranking
from modelsearch.procedures.all_possible import Outcome, search_parents
from modelsearch.procedures.exact import ExactOptions, search_subsets
from modelsearch.procedures.stepwise import run_classical

NODES_PER_RERUN = 3_000_000


class UnprovedRerunError(Exception):
    """An exact search that validation repeated did not finish within `NODES_PER_RERUN`."""


class Winner(NamedTuple):
    """`sse` is a share of the total sum of squares."""

    products: tuple[Product, ...]
    sse: float

    @classmethod
    def of(cls, task: Task, terms: Iterable[int], sse: float) -> "Winner":
        return cls(tuple(task.pool.products[term] for term in terms), sse)

    @classmethod
    def among(cls, task: Task, models: Models, number: int) -> "Winner":
        return cls.of(task, models.terms_of(number), float(models.sse[number]))


@dataclass(frozen=True)
class Procedure:
    """The method's own search, unless a classical procedure or the exact search is named."""

    plan: Plan
    classical: str | None = None
    exact: ExactOptions | None = None

    @property
    def ordinary(self) -> bool:
        return self.classical is None and self.exact is None

    def centred(self) -> "Procedure":
        return Procedure(replace(self.plan, recipe=replace(self.plan.recipe, center=True)))

    def winner(self, task: Task, outcome: Outcome | None = None) -> Winner | None:
        """Choose on one thread. `outcome` is the ordinary search of this task, if it has been run."""
        if self.classical:
            path = run_classical(task, self.classical)
            return None if path.failure else Winner.of(task, path.terms, path.sse)
        outcome = outcome or search_parents(task, Workers())
        models = outcome.models
        if self.exact:
            options = replace(self.exact, top=1, by_size=False, time_limit=None, node_limit=NODES_PER_RERUN)
            found = search_subsets(task, options, Workers(), models)
            if found.stopped == "interrupt":
                raise KeyboardInterrupt
            if not found.proved:
                raise UnprovedRerunError
            models = found.models
        best = ranking.best(task.problem.rows, models.sizes, models.sse)
        return None if best is None else Winner.among(task, models, best)
