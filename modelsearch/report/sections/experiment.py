"""A designed experiment: its effects, aliases, lack of fit and response surface."""

from functools import partial

from modelsearch.experiments.analysis import Experiment
from modelsearch.experiments.surface import Surface, surface_of
from modelsearch.names import listed
from modelsearch.report.document import Block, Figure, Heading, Paragraph, TableBlock
from modelsearch.report.numbers import count, fixed, join_words, p_clause, p_value, significant
from modelsearch.results.searches import ModelSearch


def experiment_sentences(result: ModelSearch) -> list[str]:
    if not (experiment := result.validation and result.validation.experiment):
        return []
    alpha = result.options.alpha
    test = f"against an error of {experiment.error_df} df" if experiment.error_df else "by Lenth's method"
    clear = [
        one.name
        for one in experiment.effects
        if one.p is not None and one.p <= alpha and not experiment.factors[one.key[0]].is_block
    ]
    sentences = [f"The table is a designed experiment, so its effects were tested {test}."]
    sentences += [f"Significant: {listed(clear)}."] * bool(clear and experiment.p <= alpha)
    used = {str(term) for term in experiment.terms}
    aliased = [
        " = ".join([one.name, *one.aliases[:3]])
        for one in experiment.effects
        if one.aliases and one.name in used
    ]
    if aliased:
        sentences.append(f"These runs cannot tell apart: {'; '.join(aliased)}.")
    if (misfit := experiment.lack_of_fit) and experiment.products and misfit.p <= alpha:
        sentences.append(
            f"The standard model lacks fit beside the replicates' pure error ({p_clause(misfit.p)})."
        )
    if surface := _surface(result, experiment):
        place = join_words(f"{name} {significant(value)}" for name, value in surface.point.items())
        where = (
            f", where it predicts {significant(surface.height)}"
            if surface.inside
            else ", outside the region that was tried"
        )
        sentences.append(f"The surface has its {surface.kind} at {place}{where}.")
    return sentences


def experiment_section(result: ModelSearch) -> list[Block]:
    from modelsearch.report.figures.studies import contour_plot, half_normal_plot

    if not (experiment := result.validation and result.validation.experiment):
        return []
    rows = [
        [
            one.name,
            significant(one.sum_of_squares, 5),
            count(one.df),
            fixed(one.statistic, 2),
            p_value(one.p),
            ", ".join(one.aliases),
        ]
        for one in experiment.effects
    ]
    header = ["Effect", "Sum of squares", "df", "F" if experiment.error_df else "Lenth's t²", "p", "Aliases"]
    width = 6 if any(row[5] for row in rows) else 5
    table = TableBlock(
        "The effects, each after the earlier ones",
        header[:width],
        [row[:width] for row in rows],
        "lrrrrl"[:width],
    )
    blocks: list[Block] = [Heading("The experiment"), table]
    if (misfit := experiment.lack_of_fit) and experiment.products:
        test = f"F({misfit.df1}, {misfit.df2}) = {significant(misfit.f)}, {p_clause(misfit.p)}"
        blocks.append(Paragraph(f"The standard model's lack of fit, against pure error, has {test}."))
    if not experiment.error_df:
        sizes = {one.name: one.statistic**0.5 for one in experiment.effects if one.statistic is not None}
        clear = [
            one.name for one in experiment.effects if one.p is not None and one.p <= result.options.alpha
        ]
        blocks.append(
            Figure(
                "half-normal.png",
                "Half-normal plot: effects that are noise lie near the line",
                partial(half_normal_plot, sizes, clear),
            )
        )
    if surface := _surface(result, experiment):
        blocks.append(
            Figure(
                "contours.png",
                f"Contours of predicted {result.study.dataset.target}",
                partial(contour_plot, surface),
            )
        )
    return blocks


def _surface(result: ModelSearch, experiment: Experiment) -> Surface | None:
    standard = result.model and result.model.id == "standard" and experiment.is_surface
    return surface_of(result.model.equation, result.study.rows) if standard and result.model else None
