"""What a report says that is particular to one procedure."""

from typing import Any

from modelsearch.glm.distributions import NORMAL
from modelsearch.model.fitted import Model
from modelsearch.procedures.best_subsets import SubsetSelection
from modelsearch.procedures.stepwise import StepwiseSelection
from modelsearch.report.document import Block, Heading, Paragraph, Table
from modelsearch.report.notation import Legend
from modelsearch.report.numbers import count, fixed, join_words, p_value, percent, plural, significant
from modelsearch.report.sections.model import models_table
from modelsearch.report.sections.trace import abridged
from modelsearch.report.vocabulary import words
from modelsearch.results.searches import ModelSearch

_NAMES = {
    "forward": "Forward selection",
    "backward": "Backward elimination",
    "stepwise": "Stepwise regression",
}
_STOPS = {"time": "the time limit", "interrupt": "Ctrl-C", "nodes": "its limit on nodes"}
_ACTIONS = {
    "dependent": "removed: exactly dependent",
    "inflated": "removed: VIF",
    "not needed": "removed: the fit stays exact",
}


class Account:
    """Of the method's own procedure. The others are set beside it, as the ordinary search."""

    winner = "the method's winner"
    is_ordinary = True
    methods_sentence: str | None = None

    def __init__(self, result: ModelSearch) -> None:
        self.result = result

    @property
    def _ordinary_best(self) -> Model | None:
        return self.result.ordinary_best if self.result.selection.ordinary else None

    def title(self, response: str, best: Model) -> str:
        so_far = "so far " if self.result.proved_optimal is False else ""
        return f"Best model {so_far}for {response}: {best.id}"

    def subject(self, best: Model) -> str:
        """To begin a sentence."""
        return f"{self.winner.capitalize()} {best.id}"

    def standing(self, best: Model) -> str:
        return f"{best.id} is {self.winner}. {self._votes(best)}"

    def _votes(self, best: Model) -> str:
        others = [f"{model.id} wins {model.wins}" for model in self.result.models[1:4] if model.wins]
        share = "all eight" if best.wins == len(best.criteria) else f"{best.wins} of the eight"
        return f"It wins {share} criteria{f'; {join_words(others)}' if others else ''}."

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


class _StepwiseAccount(Account):
    is_ordinary = False

    def __init__(self, result: ModelSearch, selection: StepwiseSelection) -> None:
        super().__init__(result)
        self._selection, self._name = selection, _NAMES[selection.method]
        self.methods_sentence = (
            f"{self._name} on the same terms, with α to enter and to leave, chose the winner."
        )

    def title(self, response: str, best: Model) -> str:
        return f"{self._name} for {response}"

    def subject(self, best: Model) -> str:
        return f"The model of {self._name.lower()}"

    def standing(self, best: Model) -> str:
        return f"Beside the full search's models, that of {self._name.lower()} wins {best.wins} of the eight criteria."

    def sentence(self) -> str:
        name, selection, ordinary = self._name, self._selection, self._ordinary_best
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
            f"search, whose winner is {ordinary.id}: {', '.join(ordinary.terms)}.{_margin(self.result.best, ordinary)}"
        )

    def steps(self, legend: Legend, most: int | None) -> list[Block]:
        distribution = self.result.study.design.distribution
        named, by_likelihood = words(distribution), distribution != NORMAL
        rows = [
            [
                str(step),
                _ACTIONS.get(move.action, move.action),
                legend.terms(self.result.terms_numbered(move.terms)),
                significant(move.f and move.f * (len(move.terms) if by_likelihood else 1)),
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
        return [Table("Steps", header, abridged(rows, most), "lllrrr")] if rows else []

    def section(self, legend: Legend) -> list[Block]:
        opening: list[Block] = [Heading(self._name, 2), Paragraph(self.sentence())]
        return opening + self.steps(legend, None) + _beside(self.result, legend)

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


class _SubsetAccount(Account):
    winner = "the exact search's winner"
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
                f"Not proved: {stop} stopped the exact search among the {pool}. {left} Narrow it with --max-terms, "
                "--degree or --interactions, or go on from its checkpoint with --resume."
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
            f"{', '.join(ordinary.terms)}.{_margin(result.best, ordinary)}"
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
            *_beside(result, legend),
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


def account_of(result: ModelSearch) -> Account:
    match result.selection:
        case StepwiseSelection() as selection:
            return _StepwiseAccount(result, selection)
        case SubsetSelection() as selection:
            return _SubsetAccount(result, selection)
    return Account(result)


def _margin(model: Model | None, ordinary: Model) -> str:
    if model is None or ordinary.exact:
        return ""
    ratio = model.mean_criterion / ordinary.mean_criterion - 1
    return f" Against that, its criteria are {percent(abs(ratio), 2)} {'higher' if ratio > 0 else 'lower'} on average."


def _beside(result: ModelSearch, legend: Legend) -> list[Block]:
    if not (result.best and result.selection.ordinary and result.ordinary_best):
        return []
    header = ["Model", "Terms", "SSE", "Adjusted R²", "Geometric mean of the criteria"]
    caption, models = "Beside the ordinary search's winner", [result.best, result.ordinary_best]
    return [models_table(caption, models, header, lambda model: legend.model(model, 16))]
