"""The account of forward selection, backward elimination or stepwise regression."""

from typing import Any

from modelsearch.fitted.model import Model
from modelsearch.procedures.stepwise import StepwiseSelection
from modelsearch.report.document import Block, Heading, Paragraph, TableBlock
from modelsearch.report.families import words
from modelsearch.report.notation import Legend
from modelsearch.report.numbers import count, fixed, p_value, significant
from modelsearch.report.sections.procedures.account import Account, beside, margin
from modelsearch.report.sections.trace import abridged
from modelsearch.results.searches import ModelSearch

_NAMES = {
    "forward": "Forward selection",
    "backward": "Backward elimination",
    "stepwise": "Stepwise regression",
}
_ACTIONS = {
    "dependent": "removed: exactly dependent",
    "inflated": "removed: VIF",
    "not needed": "removed: the fit stays exact",
}


class StepwiseAccount(Account):
    is_ordinary = False

    def __init__(self, result: ModelSearch, selection: StepwiseSelection) -> None:
        super().__init__(result)
        self._selection, self.name = selection, _NAMES[selection.method]
        self.methods_sentence = (
            f"{self.name} on the same terms, with α to enter and to leave, chose the winner."
        )

    def title(self, response: str) -> str:
        return f"{self.name} for {response}"

    def subject(self, best: Model) -> str:
        return self.name

    def leading(self, best: Model) -> str:
        return ""

    def standing(self, best: Model) -> str:
        return f"Beside the full search's models, that of {self.name.lower()} wins {best.wins} of the eight criteria."

    def sentence(self) -> str:
        name, selection, ordinary = self.name, self._selection, self._ordinary_best
        if selection.place is None:
            return f"{name} gives no model: {selection.path.failure}." + (
                f" The full search finds {ordinary.id}." if ordinary else ""
            )
        if ordinary is None:
            return f"{name} gives a model; the full search selects none."
        if selection.same_as == ordinary.id:
            return f"{name} reaches the same model as the full search, {ordinary.id}."
        return (
            f"{name} gives a model that ranks {count(selection.place)} of {count(selection.field)} beside "
            "those of the full "
            f"search, whose winner is {ordinary.id}: {', '.join(ordinary.terms)}.{margin(self.result.best, ordinary)}"
        )

    def steps(self, legend: Legend, most: int | None) -> list[Block]:
        named = words(self.result.study.design.distribution)
        rows = [
            [
                str(step),
                _ACTIONS.get(move.action, move.action),
                legend.terms(self.result.terms_numbered(move.terms)),
                significant(named.statistic(move.f, len(move.terms))),
                p_value(move.p),
                fixed(None if move.sse is None else 1 - move.sse, 4),
            ]
            for step, move in enumerate(self._selection.path.moves, 1)
        ]
        header = [
            "Step",
            "Action",
            "Terms",
            named.joint,
            "p",
            f"{named.explained} after",
        ]
        return [TableBlock("Steps", header, abridged(rows, most), "lllrrr")] if rows else []

    def section(self, legend: Legend) -> list[Block]:
        opening: list[Block] = [Heading(self.name, 2), Paragraph(self.sentence())]
        return opening + self.steps(legend, None) + beside(self.result, legend)

    def record(self) -> dict[str, Any]:
        selection = self._selection
        steps = [
            {
                "action": move.action,
                "terms": self.result.terms_numbered(move.terms),
                "f": move.f,
                "p": move.p,
                "sse": move.sse and move.sse * selection.ranking.task.total_squares,
            }
            for move in selection.path.moves
        ]
        path = {"method": selection.method, "steps": steps, "failure": selection.path.failure}
        return {
            "classical": path | {"place": selection.place, "of": selection.field},
            "ordinary_best": self._ordinary_best,
        }
