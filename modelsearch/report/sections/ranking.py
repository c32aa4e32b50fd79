"""The possible models, and the vote among the selected ones."""

from collections.abc import Sequence

from modelsearch.fitted.model import Model
from modelsearch.limits import MAX_COLUMNS
from modelsearch.method.budget import ALWAYS_COMPLETE
from modelsearch.method.criteria import CRITERIA
from modelsearch.method.rules import TIE
from modelsearch.options import opt
from modelsearch.procedures.selection import RIVAL_AIC
from modelsearch.report.document import Block, Figure, Paragraph, Strong, TableBlock, Text
from modelsearch.report.families import words
from modelsearch.report.notation import Legend
from modelsearch.report.numbers import count, fixed, join_words, percent, plural, significant
from modelsearch.report.sections.model import FIGURES
from modelsearch.report.sections.procedures import account_of
from modelsearch.report.sections.trace import STATUS_MEANINGS
from modelsearch.results.searches import ModelSearch

_MOST_PARENTS_LISTED, _MOST_PLOTTED = 40, 10


def family_sentence(result: ModelSearch, most_names: int = 6) -> str:
    """What was searched, what was left out, and which flag widens it."""
    family, distinct = result.family, result.distinct_models
    if distinct is None:
        return ""
    order = f"interactions up to order {family.interactions}" if family.interactions else "no interactions"
    text = (
        f"{plural(family.parents, 'parent model')} of {plural(family.predictors, 'predictor')}, up to degree "
        f"{family.degree} with {order}, gave {plural(distinct, 'distinct selected model')}."
    )
    left_out, flags = [], []
    if not account_of(result).is_ordinary:
        text = f"In the ordinary search, {text}"
        if family.max_predictors < family.predictors:
            text += f" Its parents have at most {plural(family.max_predictors, 'predictor')}."
    elif family.max_predictors < family.predictors:
        left_out.append(f"models of more than {plural(family.max_predictors, 'predictor')}")
        flags.append(str(opt.max_predictors(family.max_predictors + 1)))
    if family.interactions < family.max_predictors - 1:
        left_out.append(f"products of {family.interactions + 2} or more predictors")
        flags.append(
            str(opt.interactions(family.interactions + 1))
            + f" {opt.max_predictors(family.max_predictors)}"
            * bool(flags or family.predictors > ALWAYS_COMPLETE)
        )
    if names := result.screened_out:
        shown = (
            names
            if len(names) <= most_names
            else [*names[: most_names - 1], f"{len(names) - most_names + 1:,} others"]
        )
        limits = f" Also left out: {join_words(left_out)}." if left_out else ""
        return (
            f"{text} Screening left out {join_words(shown)}: {opt.keep} forces one in, and {opt.max_predictors} N "
            f"searches them all, N at a time.{limits}"
        )
    if not left_out and family.max_predictors < family.predictors:
        return text
    if not left_out:
        return f"{text} That is the complete family{' for this degree' * (family.degree < 3)}."
    return f"{text} Left out: {join_words(left_out)}. Widen it with {' or '.join(flags)}."


def family_section(result: ModelSearch, legend: Legend) -> list[Block]:
    if result.selection.ordinary is None:
        return []
    statuses = [[status, STATUS_MEANINGS[status], count(n)] for status, n in result.status_counts.items()]
    blocks: list[Block] = [
        Paragraph(
            f"{family_sentence(result, MAX_COLUMNS)} parents.csv lists every parent, "
            "and models.csv every model in the ranking."
        ),
        TableBlock("How the parents ended", ["Status", "Meaning", "Parents"], statuses, "llr"),
    ]
    if result.family.parents <= _MOST_PARENTS_LISTED:
        caption = "Every parent" + "; a category stands for its dummies" * bool(
            result.study.description.levels
        )
        rows = [
            [
                row.parent,
                legend.terms(dict.fromkeys(term.without_levels() for term in terms), 12),
                row.name or row.status,
                row.model if row.model != row.name else "",
            ]
            for row, terms in zip(result.parent_table.itertuples(), result.parent_terms(), strict=True)
        ]
        blocks.append(TableBlock(caption, ["Parent", "Terms", "Ends as", "Same model as"], rows, "llll"))
    else:
        sizes: dict[tuple[int, int], int] = {}
        for block in result.family.blocks:
            sizes[block.order, block.degree] = (
                sizes.get((block.order, block.degree), 0) + block.stop - block.start
            )
        degrees, orders = range(1, result.family.degree + 1), range(result.family.interactions + 1)
        rows = [[str(order), *(count(sizes[order, degree]) for degree in degrees)] for order in orders]
        blocks.append(
            TableBlock(
                "Parents by interaction order and degree", ["Order", *(f"Degree {d}" for d in degrees)], rows
            )
        )
    return blocks


def criteria_table(models: Sequence[Model]) -> TableBlock:
    lowest = {name: min(model.criteria[name] or 0.0 for model in models) for name in CRITERIA}
    rows: list[list[Text]] = []
    for model in models:
        cells: list[Text] = []
        for name, value in model.criteria.items():
            wins = model.wins and value is not None and value <= lowest[name] * (1 + TIE)
            cells.append(Strong(significant(value, 5)) if wins else significant(value, 5))
        rows.append([model.id, str(model.wins), *cells])
    caption, header = (
        "The eight selection criteria; the lowest value of each is in bold",
        ["Model", "Wins", *CRITERIA],
    )
    if usual := words(models[0].distribution).usual_criteria:
        caption += ". They have the deviance in place of SSE, by a rule of modelsearch's own"
        for name in usual:
            header.append(name)
            shown = list(map(FIGURES[name], models))
            least = min(shown, key=lambda cell: float(cell.replace(",", "")))
            for row, cell in zip(rows, shown, strict=True):
                row.append(Strong(cell) if cell == least else cell)
    return TableBlock(caption, header, rows)


def criteria_figure(models: Sequence[Model]) -> list[Block]:
    from modelsearch.report.figures.data import criteria_plot

    if len(models) < 2 or any(model.exact for model in models):
        return []
    caption = "The eight criteria" + f" of the top {_MOST_PLOTTED} models" * (len(models) > _MOST_PLOTTED)
    return [Figure("criteria.png", caption, criteria_plot(models[:_MOST_PLOTTED]))]


def ranking_section(result: ModelSearch, legend: Legend) -> list[Block]:
    models = result.models
    if not models:
        return []
    differences, named = result.aic_differences, words(models[0].distribution)
    rows: list[list[Text]] = [
        [
            model.id,
            legend.model(model, 16),
            significant(model.goodness.compared_deviance, 5),
            FIGURES[named.ranked_by](model),
            fixed(difference, 2),
            percent(weight, 1),
        ]
        for model, difference, weight in zip(models, differences, result.akaike_weights, strict=False)
    ]
    header = ["Model", "Terms", named.misfit, named.ranked_by, "ΔAIC", "Akaike weight"]
    columns = 4 if models[0].exact else 6
    blocks: list[Block] = [
        TableBlock(
            f"The top {plural(len(models), 'model')}",
            header[:columns],
            [row[:columns] for row in rows],
            "llrrrr"[:columns],
        ),
    ]
    if not models[0].exact:
        rivals = [model.id for model, d in zip(models[1:], differences[1:], strict=False) if d <= RIVAL_AIC]
        close = join_words(
            [*rivals, *[f"{result.rivals - len(rivals):,} more"] * (result.rivals > len(rivals))]
        )
        blocks.append(
            Paragraph(
                (
                    f"The data cannot tell {close} from {models[0].id}"
                    if result.rivals
                    else f"No other model comes close to {models[0].id}"
                )
                + f" (ΔAIC of {RIVAL_AIC:g} or less, on AIC's usual logarithmic scale). An Akaike weight is a model's "
                f"share of the support among the {plural(len(result.selection.ranking.models), 'model')} compared."
            )
        )
    return [*blocks, criteria_table(models), *criteria_figure(models)]
