"""The result of a search."""

import pathlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from modelsearch.engine.parents import parent_terms
from modelsearch.engine.tracing import Trace, trace_parent
from modelsearch.method.family import Family
from modelsearch.method.rules import STATUSES
from modelsearch.model.checks import Check
from modelsearch.model.fitted import Model
from modelsearch.model.study import Study
from modelsearch.options import SearchOptions
from modelsearch.procedures.all_possible import Outcome
from modelsearch.procedures.exact import ExactOutcome
from modelsearch.procedures.stepwise import Path
from modelsearch.results.study import Examined, model_table
from modelsearch.results.tables import Ranked, parent_frames
from modelsearch.terms import Term
from modelsearch.validation.judgement import Validation
from modelsearch.validation.stability import RIVAL_AIC, Stability


@dataclass(frozen=True)
class Classical:
    """A classical procedure's steps, and its model's `place` among `field` with the full search's."""

    method: str
    path: Path
    place: int | None
    field: int
    same_as: str | None


@dataclass(frozen=True)
class Exact:
    outcome: ExactOutcome
    best_by_size: tuple[Model, ...]


@dataclass(frozen=True, repr=False)
class Search:
    """`ranked` and its top `models` are the exact search's if there was one, else the ordinary search's.

    `ordinary_best` is the ordinary search's winner in any case. `skipped` says why validation
    that was asked for is absent. An exact search that Ctrl-C `interrupted` still has a result.
    """

    study: Study
    options: SearchOptions
    outcome: Outcome
    ranked: Ranked
    models: tuple[Model, ...]
    examined: Examined | None
    ordinary_best: Model | None
    classical: Classical | None = None
    exact: Exact | None = None
    validation: Validation | None = None
    recommended: Model | None = None
    stability: Stability | None = None
    skipped: str | None = None
    interrupted: bool = False
    spent_checkpoint: pathlib.Path | None = None  # Needed until this result is safely stored.

    @property
    def best(self) -> Model | None:
        return self.examined.model if self.examined else None

    @property
    def family(self) -> Family:
        return self.outcome.task.family

    @property
    def status_counts(self) -> dict[str, int]:
        counts = np.bincount(self.outcome.status).tolist()
        return {STATUSES[status]: count for status, count in enumerate(counts) if count}

    @property
    def diagnostics(self) -> dict[str, Check]:
        return self.examined.checks if self.examined else {}

    @property
    def proved_optimal(self) -> bool | None:
        return self.exact.outcome.proved if self.exact else None

    @property
    def best_by_size(self) -> tuple[Model, ...]:
        return self.exact.best_by_size if self.exact else ()

    @property
    def ranking(self) -> pd.DataFrame:
        """One row for each of the top models."""
        return model_table(self.models).assign(akaike_weight=self.akaike_weights)

    @property
    def akaike_weights(self) -> list[float]:
        """Of the top models, among all the distinct ones."""
        weights: list[float] = self.ranked.akaike[1][self.ranked.order[: len(self.models)]].tolist()
        return weights

    @cached_property
    def aic_differences(self) -> list[float]:
        """Every model's AIC less the first's, from best to worst, on the usual logarithmic scale."""
        differences = self.ranked.akaike[0][self.ranked.order]
        relative: list[float] = (differences - differences[:1]).tolist()
        return relative

    @property
    def rivals(self) -> int:
        """How many other models the data cannot tell from the first."""
        return sum(difference <= RIVAL_AIC for difference in self.aic_differences[1:])

    @property
    def term_table(self) -> pd.DataFrame:
        return self.best.term_table if self.best else pd.DataFrame()

    @property
    def row_table(self) -> pd.DataFrame:
        return self.examined.row_table if self.examined else pd.DataFrame()

    @property
    def model_table(self) -> pd.DataFrame:
        """Every distinct model, as in models.csv."""
        return pd.concat(self.ranked.frames(), ignore_index=True)

    @property
    def parent_table(self) -> pd.DataFrame:
        """Every parent, as in parents.csv."""
        return pd.concat(parent_frames(self.outcome, self.study.design.encoding), ignore_index=True)

    def terms_numbered(self, numbers: Iterable[int]) -> list[Term]:
        """The terms that the engine knows by these numbers."""
        products, encoding = self.outcome.task.pool.products, self.study.design.encoding
        return [encoding.term(products[number]) for number in numbers]

    def parent_terms(self) -> Iterator[list[Term]]:
        """The terms of M1, M2, ... in turn."""
        for parent in self.family:
            yield self.terms_numbered(parent_terms(self.outcome.task, parent).tolist())

    @cached_property
    def trace(self) -> Trace | None:
        """How the ordinary search's winner came from its parent."""
        winner = self.outcome.winner()
        return winner and trace_parent(self.outcome.task, self.study.design.encoding, winner[1])
