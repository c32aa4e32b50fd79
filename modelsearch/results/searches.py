"""The result of a search."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd

from modelsearch.engine.family_search import FamilySearch, search_parents
from modelsearch.engine.threads import one_blas_thread
from modelsearch.engine.tracing import Trace, trace_parent
from modelsearch.engine.workers import Workers
from modelsearch.fitted.builder import ModelBuilder
from modelsearch.fitted.model import Model
from modelsearch.method.family import Family
from modelsearch.method.ranking import best
from modelsearch.method.rules import STATUSES
from modelsearch.options import SearchOptions
from modelsearch.procedures.selection import RIVAL_AIC, Candidate, Ranking, Selection
from modelsearch.results.examined import Examined, examine
from modelsearch.results.study import Analysis, model_table
from modelsearch.results.tables import model_frames, parent_frames
from modelsearch.results.treatment import Treated
from modelsearch.terms import Term
from modelsearch.validation.stability import Stability
from modelsearch.validation.verdict import Validation


@dataclass(frozen=True, repr=False)
class ModelSearch(Analysis):
    """A procedure's `selection`, with its winner `best` and the model to use `examined`.

    The other models are fitted on first use. `skipped` says why validation that was asked for is absent.
    An exact search that Ctrl-C `interrupted` still has a result.
    """

    options: SearchOptions
    selection: Selection
    best: Model | None
    builder: ModelBuilder
    validation: Validation | None
    stability: Stability | None
    skipped: str | None
    interrupted: bool
    spent_checkpoint: Path | None  # Needed until this result is safely stored.

    @property
    def recommended(self) -> Model | None:
        return None if self.model is self.best else self.model

    @cached_property
    def treated(self) -> tuple[Treated, ...]:
        with one_blas_thread():
            examined = self.examined if self.validation else None
            return tuple(Treated.of(examined, name) for name in self.study.treatments) if examined else ()

    @cached_property
    def examined_best(self) -> Examined | None:
        """The winner with its own checks, whether it leads or not."""
        winner, examined = self.selection.winner, self.examined
        if self.best is None or winner is None or examined is None:
            return None
        if examined.model is self.best:
            return examined
        with one_blas_thread():
            residuals = self.builder.finish(winner.name, winner.products)[1]
        return examine(self.study, self.best, residuals, validated=examined.validated)

    @cached_property
    def models(self) -> tuple[Model, ...]:
        """The top models."""
        top = self.selection.ranking.top(self.options.top)
        return tuple(self._fitted(model, full=not place) for place, model in enumerate(top))

    @cached_property
    def best_by_size(self) -> tuple[Model, ...]:
        return tuple(map(self._fitted, self.selection.ranking.candidates(self.selection.best_by_size)))

    @cached_property
    def ordinary_best(self) -> Model | None:
        """The ordinary search's winner, whichever procedure chose `best`."""
        winner = Ranking.of(self._ordinary).best
        return winner and self._fitted(winner, full=True)

    def _fitted(self, model: Candidate, *, full: bool = False) -> Model:
        """A winner is fitted to full accuracy, and a model that is only listed is not."""
        if self.best and model == self.selection.winner:
            return self.best
        with one_blas_thread():
            named = model.name, model.products, model.wins, model.wald
            return self.builder.finish(*named)[0] if full else self.builder.build(*named)

    @cached_property
    def _ordinary(self) -> FamilySearch:
        """A procedure that had no need of it leaves it until it is asked for. A report never asks."""
        with one_blas_thread():
            return self.selection.ordinary or search_parents(self.selection.ranking.task, Workers())

    @property
    def family(self) -> Family:
        return self.selection.ranking.task.family

    @cached_property
    def screened_out(self) -> list[str]:
        """The predictors that screening left out of every parent."""
        pool = self.selection.ranking.task.pool
        used = {position for owners in pool.owners for position in owners}
        return [p.name for at, p in enumerate(self.study.design.encoding.predictors) if at not in used]

    @property
    def status_counts(self) -> dict[str, int]:
        counts = np.bincount(self._ordinary.status).tolist()
        return {STATUSES[status]: count for status, count in enumerate(counts) if count}

    @property
    def distinct_models(self) -> int | None:
        """How many the ordinary search selected, if it was run."""
        return len(self.selection.ordinary.models) if self.selection.ordinary else None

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
        ranking = self.selection.ranking
        return list(ranking.akaike[1][ranking.order[: self.options.top]].tolist())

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
    def model_table(self) -> pd.DataFrame:
        """Every distinct model, as in models.csv."""
        return pd.concat(model_frames(self.selection.ranking, self.study.design.encoding), ignore_index=True)

    @property
    def parent_table(self) -> pd.DataFrame:
        """Every parent, as in parents.csv."""
        return pd.concat(parent_frames(self._ordinary, self.study.design.encoding), ignore_index=True)

    def terms_numbered(self, numbers: Iterable[int]) -> list[Term]:
        """The terms that the engine knows by these numbers."""
        return list(map(self.study.design.encoding.term, self.selection.ranking.task.products(numbers)))

    def parent_terms(self) -> Iterator[list[Term]]:
        """The terms of M1, M2, ... in turn."""
        for parent in self.family:
            yield self.terms_numbered(self.selection.ranking.task.parent_terms(parent).tolist())

    @cached_property
    def trace(self) -> Trace | None:
        """How the ordinary search's winner came from its parent."""
        search = self._ordinary
        model = best(len(self.study.rows), search.models.sizes, search.models.sse)
        if model is None:
            return None
        return trace_parent(search.task, self.study.design.encoding, int(search.first_parents[model]))
