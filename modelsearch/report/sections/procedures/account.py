"""The account of the method's own procedure, and how the others are compared with it."""

from typing import Any

from modelsearch.fitted.model import Model
from modelsearch.report.document import Block
from modelsearch.report.notation import Legend
from modelsearch.report.numbers import join_words, percent
from modelsearch.report.sections.model import models_table
from modelsearch.results.searches import ModelSearch


class Account:
    """Of the method's own procedure. The others are set beside it, as the ordinary search."""

    name, winner = "Zainodin's method", "the winner of Zainodin's method"
    is_ordinary = True
    methods_sentence: str | None = None

    def __init__(self, result: ModelSearch) -> None:
        self.result = result

    @property
    def _ordinary_best(self) -> Model | None:
        return self.result.ordinary_best if self.result.selection.ordinary else None

    def title(self, response: str) -> str:
        so_far = "so far " if self.result.proved_optimal is False else ""
        return f"Best model {so_far}for {response}"

    def subject(self, best: Model) -> str:
        """To begin a sentence on how it predicts. Validation scores the procedure, and not this one winner."""
        return f"{self.name}, whose winner is {best.id}"

    def leading(self, best: Model) -> str:
        """For a first screen that is about the winner."""
        return f"This is {self.winner}, named {best.id}: it wins {self._share(best)} criteria."

    def standing(self, best: Model) -> str:
        return f"{best.id} is {self.winner}. {self._votes(best)}"

    def _share(self, best: Model) -> str:
        return "all eight" if best.wins == len(best.criteria) else f"{best.wins} of the eight"

    def _votes(self, best: Model) -> str:
        others = [f"{model.id} wins {model.wins}" for model in self.result.models[1:4] if model.wins]
        return f"It wins {self._share(best)} criteria{f'; {join_words(others)}' if others else ''}."

    def sentence(self) -> str:
        """How the procedure ended, for the first screen."""
        return ""

    def steps(self, legend: Legend, most: int | None) -> list[Block]:
        return []

    def section(self, legend: Legend) -> list[Block]:
        return []

    def record(self) -> dict[str, Any]:
        """Its own entries in result.json."""
        return {}


def margin(model: Model | None, ordinary: Model) -> str:
    if model is None or ordinary.exact:
        return ""
    ratio = model.mean_criterion / ordinary.mean_criterion - 1
    return f" Against that, its criteria are {percent(abs(ratio), 2)} {'higher' if ratio > 0 else 'lower'} on average."


def beside(result: ModelSearch, legend: Legend) -> list[Block]:
    if not (result.best and result.selection.ordinary and result.ordinary_best):
        return []
    header = ["Model", "Terms", "SSE", "Adjusted R²", "Geometric mean of the criteria"]
    caption, models = "Beside the ordinary search's winner", [result.best, result.ordinary_best]
    return [models_table(caption, models, header, lambda model: legend.model(model, 16))]
