"""The model to use in full: its equation and fit, coefficients, effects, fitted values and checks."""

from functools import partial

from modelsearch.report.document import Block, CodeBlock, Figure, Heading, Paragraph, TableBlock
from modelsearch.report.families import outcome_name, words_for
from modelsearch.report.notation import equation_text
from modelsearch.report.numbers import count, fixed, p_value, plural
from modelsearch.report.reproduction import refit, refit_command
from modelsearch.report.sections import checks, decisions
from modelsearch.report.sections.model import MOST_TERMS, coefficient_table, level_text
from modelsearch.results.examined import Examined
from modelsearch.study.description import MOST_POINTS

_MOST_OMITTED = 30
_GUARD = (
    "Predictions outside the fitted range are guarded. A predictor that enters through a curve is held at the edge of "
    "its range. For d ranges beyond, the fit then goes on along its chord over the last half of the range, for "
    "d / (1 + d) of a range."
)


def results_sections(examined: Examined) -> list[Block]:
    model = examined.model
    if not model.terms:
        return [Heading("The mean"), coefficient_table(model), *_omitted_table(examined)]
    blocks: list[Block] = [Heading("The model")]
    if (equation := equation_text(model)) != equation_text(model, MOST_TERMS):
        blocks.append(CodeBlock(equation))
    if examined.study.command == "search":
        blocks += _refit_blocks(examined)
    if model.equation.guard:
        blocks.append(Paragraph(_GUARD))
    return [
        *blocks,
        *([] if model.exact else [_fit_table(examined)]),
        Heading("Coefficients"),
        coefficient_table(model),
        *words_for(model).term_tables(examined, f"{level_text(model.confidence)} interval"),
        *_omitted_table(examined),
        *([] if model.separated else [Heading("Effects"), *decisions.effects_section(examined)]),
        Heading("Observed and fitted"),
        *_fitted_figures(examined),
        Heading("Checks"),
        *checks.checks_tables(examined, "Checks of the model"),
        *checks.residual_figures(examined, "residuals"),
    ]


def _refit_blocks(examined: Examined) -> list[Block]:
    study, model = examined.study, examined.model
    difference = refit(study, model).difference
    errors = {"hc1": "robust", "hc3": "HC3", "newey-west": "Newey-West"}.get(model.errors, model.errors)
    opening = f"To refit it, with {errors} intervals{f' ({difference})' if difference else ''}:"
    return [Paragraph(opening), CodeBlock(refit_command(study, model))]


def _fit_table(examined: Examined) -> Block:
    model = examined.model
    caveat = " These figures take the terms as given, and do not allow for the search." * model.searched
    rows = [["Rows", count(model.rows)], *words_for(model).fit_rows(examined)]
    return TableBlock(f"Fit of {model.response}.{caveat}", ["Statistic", "Value"], rows)


def _omitted_table(examined: Examined) -> list[Block]:
    omitted, named = examined.omitted, words_for(examined.model)
    rows = [
        [
            one.predictor,
            count(one.df),
            fixed(one.r2_gain, 4),
            fixed(named.statistic(one.f, one.df), 2),
            p_value(one.p),
        ]
        for one in omitted[:_MOST_OMITTED]
    ]
    caption = f"Predictors left out, and what each would add as a straight term or a whole category{named.omitted_test}"
    header = [
        "Predictor",
        "df",
        f"Gain in {named.explained.replace('Dev', 'dev')}",
        named.joint,
        "Classical p",
    ]
    text = "A predictor can be significant here and still be left out, if it adds little or is one of many tried."
    if examined.study.imputation:
        text += " These tests take the first imputation's values as known, so their p can be too small."
    if len(omitted) > _MOST_OMITTED:
        text += f" result.json lists {plural(len(omitted) - _MOST_OMITTED, 'weaker one')} too."
    return [TableBlock(caption, header, rows), Paragraph(text)] if rows else []


def _fitted_figures(examined: Examined) -> list[Block]:
    from modelsearch.report.figures import fitted as plots

    study, response, picture = examined.study, examined.model.response, examined.picture
    sample = f"; {count(MOST_POINTS)} evenly spread rows" if examined.model.rows > MOST_POINTS else ""
    blocks = words_for(examined.model).fitted_figures(examined, outcome_name(examined.model), sample)
    if examined.is_series:
        time = study.dataset.time
        when = study.rows.columns[time][picture.positions] if time else picture.row_numbers
        draw = partial(plots.over_time, picture, when, time or "Row", response)
        blocks.append(
            Figure("fitted-over-time.png", f"Observed and fitted {response} in order{sample}", draw)
        )
    return blocks
