"""What every procedure answers."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from modelsearch.arrays import Floats, Ints
from modelsearch.design.encoding import Product
from modelsearch.engine.family_search import FamilySearch
from modelsearch.engine.models import Models
from modelsearch.engine.problem import Task
from modelsearch.method.criteria import relative_multiplier
from modelsearch.method.ftest import FTest
from modelsearch.method.ranking import best, rank

# Burnham and Anderson's limit on the difference in AIC for a model with substantial support.
RIVAL_AIC = 2.0


class Candidate(NamedTuple):
    """A model that is chosen but not yet fitted. `wins` counts the criteria that it won.

    `score` is its geometric mean of the criteria over the intercept-only model's, so lower is better.
    """

    name: str
    products: tuple[Product, ...]
    wins: int | None = None
    wald: FTest | None = None
    score: float = np.inf

    @classmethod
    def of(
        cls,
        task: Task,
        terms: Sequence[int],
        sse: float,
        name: str = "",
        wins: int | None = None,
        wald: FTest | None = None,
    ) -> "Candidate":
        """`sse` is a share of the total sum of squares."""
        score = float(sse) * relative_multiplier(task.problem.rows, len(terms))
        return cls(name, task.products(terms), wins, wald, score)

    @classmethod
    def best_of(cls, task: Task, models: Models) -> "Candidate | None":
        number = best(task.problem.rows, models.sizes, models.sse)
        return None if number is None else cls.of(task, models.terms_of(number), models.sse[number])


def _no_wald_test(_: int) -> None:
    return None


@dataclass(frozen=True, repr=False)
class Ranking:
    """Models with their vote. `order` numbers them from best to worst; the rest go by those numbers."""

    task: Task
    models: Models
    order: Ints
    wins: Ints
    name: Callable[[int], str]
    wald_test: Callable[[int], FTest | None] = _no_wald_test

    @classmethod
    def of(cls, search: FamilySearch) -> "Ranking":
        order, wins = rank(search.task.problem.rows, search.models.sizes, search.models.sse)
        return cls(search.task, search.models, order, wins, search.model_name, search.wald_test)

    def candidates(self, numbers: Iterable[int]) -> tuple[Candidate, ...]:
        task, models = self.task, self.models
        return tuple(
            Candidate.of(
                task, models.terms_of(n), models.sse[n], self.name(n), int(self.wins[n]), self.wald_test(n)
            )
            for n in numbers
        )

    def top(self, count: int) -> tuple[Candidate, ...]:
        return self.candidates(self.order[:count].tolist())

    @property
    def best(self) -> Candidate | None:
        return next(iter(self.top(1)), None)

    @cached_property
    def akaike(self) -> tuple[Floats, Floats]:
        """Each model's AIC on the usual logarithmic scale, less the lowest, and its Akaike weight."""
        scores = self.task.misfit(self.models.sse) + 2 * self.models.sizes
        differences = scores - scores.min(initial=np.inf)
        likelihoods = np.exp(-np.minimum(differences, 1400.0) / 2)
        return differences, likelihoods / (likelihoods.sum() or 1.0)


@dataclass(frozen=True, repr=False, kw_only=True)
class Selection:
    """The `winner`, and the `ranking` that a report lists. A procedure with more to tell extends this.

    `ordinary` is the method's own search of the same terms, if that was run.
    `proved` is None where no proof was tried, and `stopped` names what ended a run early.
    """

    winner: Candidate | None
    ranking: Ranking
    ordinary: FamilySearch | None = None
    best_by_size: tuple[int, ...] = ()  # Numbers in the ranking.
    proved: bool | None = None
    stopped: str | None = None
