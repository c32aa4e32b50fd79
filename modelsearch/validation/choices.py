"""The ways of choosing a model that cross-validation scores, and what each chooses on some rows."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from modelsearch.data.rows import Rows
from modelsearch.design.encoding import Product
from modelsearch.design.learning import Design, is_constant, learn_design
from modelsearch.design.predictors import Numeric
from modelsearch.engine.problem import compress_family, make_tasks
from modelsearch.engine.workers import Workers
from modelsearch.method.rules import FEWEST_ROWS
from modelsearch.model.least_squares import Fitter
from modelsearch.procedures.all_possible import Outcome, search_parents
from modelsearch.procedures.procedure import Procedure, Winner


@dataclass(frozen=True)
class Choice:
    """A `family` choice is the ordinary search up to `degree`, with or without interactions."""

    kind: Literal["method", "mean", "plain", "family", "centred"]
    degree: int | None = None
    interactions: bool = True

    @property
    def label(self) -> str:
        return {
            "method": "this search",
            "mean": "the mean alone",
            "plain": "plain regression",
            "family": f"the search at degree {self.degree} with{'out' * (not self.interactions)} interactions",
            "centred": "the search on centred predictors",
        }[self.kind]


METHOD, MEAN, PLAIN, CENTRED = Choice("method"), Choice("mean"), Choice("plain"), Choice("centred")


def choices_for(procedure: Procedure, design: Design) -> tuple[Choice, ...]:
    """The procedure itself, then the others from simple to complex."""
    family = procedure.plan.family
    kinds = (False, True) if family.interactions else (False,)
    families = [Choice("family", degree, kind) for degree in range(1, family.degree + 1) for kind in kinds]
    numeric = any(isinstance(predictor, Numeric) for predictor in design.encoding.predictors)
    centring_matters = numeric and len(families) > 1 and not procedure.plan.recipe.center
    return (
        METHOD,
        MEAN,
        PLAIN,
        *(families[:-1] if procedure.ordinary else families),
        *[CENTRED] * centring_matters,
    )


class Chooser:
    """Learns everything, from the encoding on, from these rows alone. It passes over them once."""

    def __init__(
        self, procedure: Procedure, rows: Rows, workers: Workers, design: Design | None = None
    ) -> None:
        self.procedure, self.rows, self._workers = procedure, rows, workers
        self.design = design or learn_design(procedure.plan.recipe, rows)
        self._compressed = compress_family(procedure.plan, self.design, None, workers.local)
        self.fitter = Fitter(self.design, rows, self._compressed)

    @cached_property
    def outcome(self) -> Outcome:
        return search_parents(
            make_tasks(self.procedure.plan, self.design, self._compressed)[0], self._workers
        )

    @property
    def searchable(self) -> bool:
        return (
            len(self.rows) >= FEWEST_ROWS
            and bool(self.design.encoding.predictors)
            and not is_constant(self.design.response)
        )

    def choose(self, choice: Choice) -> tuple[Product, ...] | None:
        """The terms: () where a search finds no model, and None where plain regression has too many."""
        if choice == MEAN:
            return ()
        if choice == PLAIN:
            singles = [(variable,) for variable in range(len(self.design.encoding.variables))]
            if len(singles) > len(self.rows) - 2:
                return None
            return tuple(self.fitter.independent(singles))
        if not self.searchable:
            return ()
        if choice == METHOD:
            winner = self.procedure.winner(self.outcome.task, self.outcome)
            return winner.products if winner else ()
        found = self.ordinary_winner(choice)
        return Winner.among(self.outcome.task, self.outcome.models, found[0]).products if found else ()

    def ordinary_winner(self, choice: Choice) -> tuple[int, int] | None:
        return self.outcome.winner(choice.degree, None if choice.interactions else 0)
