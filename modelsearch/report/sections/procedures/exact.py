"""The account of the exact search."""

from typing import Any

from modelsearch.options import opt
from modelsearch.procedures.best_subsets import SubsetSelection
from modelsearch.report.document import Block, Heading, Paragraph
from modelsearch.report.notation import Legend
from modelsearch.report.numbers import percent, plural
from modelsearch.report.sections.model import models_table
from modelsearch.report.sections.procedures.account import Account, beside, margin
from modelsearch.results.searches import ModelSearch

_STOPS = {"time": "the time limit", "interrupt": "Ctrl-C", "nodes": "its limit on nodes"}


class SubsetAccount(Account):
    name, winner = "The exact search", "the exact search's winner"
    is_ordinary = False
    methods_sentence = "The winner comes from a branch-and-bound search of all subsets of the same terms."

    def __init__(self, result: ModelSearch, selection: SubsetSelection) -> None:
        super().__init__(result)
        self._proof = selection.proof

    def sentence(self) -> str:
        result, ordinary = self.result, self._ordinary_best
        found, kind = self._proof, "admissible " * result.options.rules
        pool = f"{kind}subsets of {plural(len(result.selection.ranking.task.pool.products), 'term')}"
        stop = _STOPS.get(found.stopped or "", "")
        if not found.proved:
            left = f"An unexplored subset may be up to {percent(found.gap, 2)} better by the criteria's geometric mean."
            if not found.gap:
                left = "No subset is better by the criteria's geometric mean, but single criteria or places are open."
            if result.best is None:
                left = "None was found so far."
            return (
                f"Not proved: {stop} stopped the exact search among the {pool}. {left} Narrow it with {opt.max_terms}, "
                f"{opt.degree} or {opt.interactions}, or go on from its checkpoint with {opt.resume}."
            )
        if result.best is None:
            return f"Proved: there are no {pool}."
        proof = f"Proved best among all {pool}."
        if not found.sizes_proved:
            proof += f" The best of each size is not proved, because of {stop}."
        if ordinary is None:
            return f"{proof} The ordinary search selects no model." if result.selection.ordinary else proof
        if ordinary.terms == result.best.terms:
            return f"{proof} The ordinary search finds the same model, {ordinary.id}."
        return (
            f"{proof} The ordinary search's winner is {ordinary.id}: "
            f"{', '.join(ordinary.terms)}.{margin(result.best, ordinary)}"
        )

    def section(self, legend: Legend) -> list[Block]:
        result = self.result
        meaning = (
            "A subset is admissible if it passes every step of the method with nothing removed."
            if result.options.rules
            else "The collinearity and significance rules are off, so this is classical best-subset regression."
        )
        blocks: list[Block] = [
            Heading("Exact search", 2),
            Paragraph(f"{self.sentence()} {meaning}"),
            *beside(result, legend),
        ]
        if result.best_by_size:
            caption = f"The best subset of each size{'' if self._proof.sizes_proved else ' found so far'}"
            header = ["Size", "Terms", "SSE", "R²", "Adjusted R²"]
            blocks.append(models_table(caption, result.best_by_size, header, lambda m: legend.model(m, 16)))
        return blocks

    def record(self) -> dict[str, Any]:
        return {
            "proved_optimal": self._proof.proved,
            "gap": self._proof.gap,
            "sizes_proved": self._proof.sizes_proved,
            "best_by_size": self.result.best_by_size,
            "ordinary_best": self._ordinary_best,
        }
