"""The model to use in full: its equation and fit, coefficients, effects, fitted values and checks."""

from math import inf

from modelsearch.model.description import MOST_POINTS
from modelsearch.report.document import Block, CodeBlock, Figure, Heading, Paragraph
from modelsearch.report.notation import equation_text
from modelsearch.report.numbers import count
from modelsearch.report.reproduction import refit, refit_command
from modelsearch.report.sections import checks, decisions, least_squares, likelihood
from modelsearch.report.sections.model import MOST_TERMS, coefficient_table, level_text
from modelsearch.results.study import Examined

_GUARDED = "Predictions outside the fitted range are guarded."
_GUARD = (
    "Beyond its fitted range, a predictor that enters through a curve is held at the edge. For d ranges beyond, the "
    "fit then goes on along its chord over the last half of the range, for d / (1 + d) of a range."
)


def results_sections(examined: Examined) -> list[Block]:
    model = examined.model
    if not model.terms:
        return [Heading("The mean"), coefficient_table(model), *least_squares.omitted_table(examined)]
    blocks: list[Block] = [Heading("The model")]
    if (equation := equation_text(model)) != equation_text(model, MOST_TERMS):
        blocks.append(CodeBlock(equation))
    if model.searched:
        blocks += use_blocks(examined)
    if _is_guarded(examined):
        blocks.append(Paragraph(_GUARD))
    return [
        *blocks,
        *(likelihood if model.likelihood else least_squares).fit_table(examined),
        Heading("Coefficients"),
        coefficient_table(model),
        *likelihood.ratio_table(model, f"{level_text(model.confidence)} interval"),
        *likelihood.deviance_table(examined),
        *least_squares.anova_tables(examined),
        *least_squares.omitted_table(examined),
        *([] if model.separated else [Heading("Effects"), *decisions.effects_section(examined)]),
        Heading("Observed and fitted"),
        *_fitted_figures(examined),
        Heading("Checks"),
        *checks.checks_tables(examined, "Checks of the model"),
        *checks.residual_figures(examined, "residuals"),
    ]


def use_blocks(examined: Examined, longest: float = inf) -> list[Block]:
    """How a searched model predicts, and how to fit it again, unless that command is longer than `longest`."""
    study, model = examined.study, examined.model
    guarded = f"{_GUARDED} " if _is_guarded(examined) else ""
    if len(command := refit_command(study, model)) > longest:
        return [Paragraph(f"{guarded}The report has the command that refits this model.")]
    difference = refit(study, model).difference
    errors = {"hc3": "HC3", "newey-west": "Newey-West"}.get(model.errors, model.errors)
    opening = f"{guarded}To refit it, with {errors} intervals{f' ({difference})' if difference else ''}:"
    return [Paragraph(opening), CodeBlock(command)]


def _is_guarded(examined: Examined) -> bool:
    return bool(examined.model.equation.guard)


def _fitted_figures(examined: Examined) -> list[Block]:
    from modelsearch.report.figures import fitted as plots

    study, response, picture = examined.study, examined.model.response, examined.picture
    sample = f"; {count(MOST_POINTS)} evenly spread rows" if examined.model.rows > MOST_POINTS else ""
    blocks = likelihood.fitted_figures(examined) if examined.model.likelihood else []
    if not examined.roc:
        png = plots.observed_against_fitted(picture, response)
        blocks.insert(0, Figure("fitted.png", f"Observed against fitted {response}{sample}", png))
    if examined.is_series:
        time = study.dataset.time
        when = study.rows.columns[time][picture.positions] if time else picture.row_numbers
        png = plots.over_time(picture, when, time or "Row", response)
        blocks.append(Figure("fitted-over-time.png", f"Observed and fitted {response} in order{sample}", png))
    return blocks
