"""The result of a search."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd

from modelsearch.engine.parents import parent_terms
from modelsearch.engine.tracing import Trace, trace_parent
from modelsearch.method.family import Family
from modelsearch.method.ranking import best
from modelsearch.method.rules import STATUSES
from modelsearch.model.checks import Check
from modelsearch.model.fitted import Model
from modelsearch.model.study import Study
from modelsearch.options import SearchOptions
from modelsearch.procedures.selection import RIVAL_AIC, Selection
from modelsearch.results.study import Examined, model_table
from modelsearch.results.tables import model_frames, parent_frames
from modelsearch.terms import Term
from modelsearch.validation.stability import Stability
from modelsearch.validation.verdict import Validation


@dataclass(frozen=True, repr=False)
class ModelSearch:
    """A procedure's `selection` with its models fitted: the winner, the top `models`, and those beside them.

    `skipped` says why validation that was asked for is absent. An exact search that Ctrl-C
    `interrupted` still has a result.
    """

    study: Study
    options: SearchOptions
    selection: Selection
    examined: Examined | None
    models: tuple[Model, ...]
    ordinary_best: Model | None
    best_by_size: tuple[Model, ...]
    recommended: Model | None
    validation: Validation | None
    stability: Stability | None
    skipped: str | None
    interrupted: bool
    spent_checkpoint: Path | None  # Needed until this result is safely stored.

    @property
    def best(self) -> Model | None:
        return self.examined.model if self.examined else None

    @property
    def family(self) -> Family:
        return self.selection.ordinary.task.family

    @property
    def status_counts(self) -> dict[str, int]:
        counts = np.bincount(self.selection.ordinary.status).tolist()
        return {STATUSES[status]: count for status, count in enumerate(counts) if count}

    @property
    def diagnostics(self) -> dict[str, Check]:
        return self.examined.checks if self.examined else {}

    @property
    def proved_optimal(self) -> bool | None:
        return self.selection.proved

    @property
    def ranking(self) -> pd.DataFrame:
        """One row for each of the top models."""
        return model_table(self.models).assign(akaike_weight=self.akaike_weights)

    @property
    def akaike_weights(self) -> list[float]:
        """Of the top models, among all the distinct ones."""
        weights: list[float] = self.selection.ranking.akaike[1][
            self.selection.ranking.order[: len(self.models)]
        ].tolist()
        return weights

    @cached_property
    def aic_differences(self) -> list[float]:
        """Every model's AIC less the first's, from best to worst, on the usual logarithmic scale."""
        differences = self.selection.ranking.akaike[0][self.selection.ranking.order]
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
        return pd.concat(model_frames(self.selection.ranking, self.study.design.encoding), ignore_index=True)

    @property
    def parent_table(self) -> pd.DataFrame:
        """Every parent, as in parents.csv."""
        return pd.concat(
            parent_frames(self.selection.ordinary, self.study.design.encoding), ignore_index=True
        )

    def terms_numbered(self, numbers: Iterable[int]) -> list[Term]:
        """The terms that the engine knows by these numbers."""
        products, encoding = self.selection.ordinary.task.pool.products, self.study.design.encoding
        return [encoding.term(products[number]) for number in numbers]

    def parent_terms(self) -> Iterator[list[Term]]:
        """The terms of M1, M2, ... in turn."""
        for parent in self.family:
            yield self.terms_numbered(parent_terms(self.selection.ordinary.task, parent).tolist())

    @cached_property
    def trace(self) -> Trace | None:
        """How the ordinary search's winner came from its parent."""
        search = self.selection.ordinary
        model = best(len(self.study.rows), search.models.sizes, search.models.sse)
        if model is None:
            return None
        return trace_parent(search.task, self.study.design.encoding, int(search.first_parents[model]))
