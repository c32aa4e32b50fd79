"""The classical procedures and the exact search, beside the ordinary search."""

from modelsearch.model.fitted import Model
from modelsearch.report.document import Block, Heading, Paragraph, Table
from modelsearch.report.notation import Legend
from modelsearch.report.numbers import count, fixed, p_value, percent, plural, significant
from modelsearch.report.sections.trace import abridged
from modelsearch.results.searches import Search

NAMES = {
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


def procedure_sentence(result: Search) -> str | None:
    ordinary = result.ordinary_best
    if classical := result.classical:
        name = NAMES[classical.method]
        if classical.place is None:
            return f"{name} gives no model: {classical.path.failure}." + (
                f" The full search finds {ordinary.id}." if ordinary else ""
            )
        if ordinary is None:
            return f"{name} gives this model; the full search selects none."
        if classical.same_as == ordinary.id:
            return f"{name} reaches the same model as the full search, {ordinary.id}."
        return (
            f"{name} gives a model that ranks {count(classical.place)} of {count(classical.field)} beside "
            "those of the full "
            f"search, whose winner is {ordinary.id}: {', '.join(ordinary.terms)}.{_margin(result.best, ordinary)}"
        )
    if not result.exact:
        return None
    found, kind = result.exact.outcome, "admissible " * result.options.rules
    pool = f"{kind}subsets of {plural(len(result.outcome.task.pool.products), 'term')}"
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
        return f"{proof} The ordinary search selects no model."
    if ordinary.terms == result.best.terms:
        return f"{proof} The ordinary search finds the same model, {ordinary.id}."
    return (
        f"{proof} The ordinary search's winner is {ordinary.id}: "
        f"{', '.join(ordinary.terms)}.{_margin(result.best, ordinary)}"
    )


def _margin(model: Model | None, ordinary: Model) -> str:
    if model is None or ordinary.exact:
        return ""
    ratio = model.mean_criterion / ordinary.mean_criterion - 1
    return f" This model's criteria are {percent(abs(ratio), 2)} {'higher' if ratio > 0 else 'lower'} on average."


def procedure_section(result: Search, legend: Legend) -> list[Block]:
    sentence = procedure_sentence(result)
    if sentence is None:
        return []
    if result.classical:
        return [
            Heading(NAMES[result.classical.method]),
            Paragraph(sentence),
            *steps_table(result, legend, None),
            *_beside(result, legend),
        ]
    assert result.exact
    meaning = (
        "A subset is admissible if it passes every step of the method with nothing removed."
        if result.options.rules
        else "The collinearity and significance rules are off, so this is classical best-subset regression."
    )
    blocks: list[Block] = [
        Heading("Exact search"),
        Paragraph(f"{sentence} {meaning}"),
        *_beside(result, legend),
    ]
    if result.best_by_size:
        rows = [
            [
                str(len(m.terms)),
                legend.model(m, 16),
                significant(m.sse, 6),
                fixed(m.r2, 4),
                fixed(m.adj_r2, 4),
            ]
            for m in result.best_by_size
        ]
        caption = "The best subset of each size" + " found so far" * (not result.exact.outcome.sizes_proved)
        blocks.append(Table(caption, ["Size", "Terms", "SSE", "R²", "Adjusted R²"], rows, "rlrrr"))
    return blocks


def steps_table(result: Search, legend: Legend, most: int | None) -> list[Block]:
    if not (result.classical and result.classical.path.moves):
        return []
    rows = [
        [
            str(step),
            _ACTIONS.get(move.action, move.action),
            legend.terms(result.terms_numbered(move.terms)),
            significant(move.f),
            p_value(move.p),
            fixed(None if move.sse is None else 1 - move.sse, 4),
        ]
        for step, move in enumerate(result.classical.path.moves, 1)
    ]
    return [Table("Steps", ["Step", "Action", "Terms", "F", "p", "R² after"], abridged(rows, most), "lllrrr")]


def _beside(result: Search, legend: Legend) -> list[Block]:
    if not (result.best and result.ordinary_best):
        return []
    rows = [
        [
            model.id,
            legend.model(model, 16),
            significant(model.sse, 6),
            fixed(model.adj_r2, 4),
            significant(model.mean_criterion, 5),
        ]
        for model in (result.best, result.ordinary_best)
    ]
    header = ["Model", "Terms", "SSE", "Adjusted R²", "Geometric mean of the criteria"]
    return [Table("Beside the ordinary search's winner", header, rows, "llrrr")]
