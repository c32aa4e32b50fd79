"""Each result as a short summary and as a full report."""

from modelsearch.decisions.dueto import Decomposition
from modelsearch.decisions.whatif import Effects
from modelsearch.model.study import Study
from modelsearch.names import listed
from modelsearch.report.document import Block, Bullets, CodeBlock, Document, Heading, Paragraph, Table
from modelsearch.report.notation import Legend, equation_text, labelled
from modelsearch.report.numbers import fixed
from modelsearch.report.sections import (
    checks,
    data,
    decisions,
    model,
    overview,
    procedures,
    ranking,
    validation,
)
from modelsearch.report.sections.methods import methods_section, reproduction
from modelsearch.report.sections.trace import trace_blocks
from modelsearch.results.searches import ModelSearch
from modelsearch.results.study import Comparison, Examined, Explanation, Fit

_RUNNERS_UP = 3


def summary_page(result: object, *, notes: bool = True) -> Document:
    """The first screen, the main table and how the data was treated. It has no figures."""
    title, blocks = _first_screen(result)
    if isinstance(result, ModelSearch):
        blocks += [model.coefficient_table(result.best, selected=True, caption="")] if result.best else []
        blocks += procedures.account_of(result).steps(Legend(result.study, shorten=False), 12)
        others = [m for m in result.models[: _RUNNERS_UP + 1] if m is not result.best]
        rows = [[m.id, listed(m.terms), fixed(m.adj_r2, 4)] for m in others]
        blocks += (
            [
                Table(
                    "",
                    [procedures.account_of(result).runners_up, "Terms", "Adjusted R²"],
                    rows,
                    "llr",
                )
            ]
            if rows
            else []
        )
    elif isinstance(result, Fit):
        blocks += [
            model.coefficient_table(result.best, selected=False, caption=""),
            model.anova_table(result.best),
        ]
    if isinstance(result, ModelSearch | Fit | Comparison):
        study = result.study
        blocks += [
            Paragraph(data.rows_sentence(study)),
            Bullets([*data.column_sentences(study), *study.notes * notes]),
        ]
    return Document(title, blocks)


def report_page(result: object) -> Document:
    title, blocks = _first_screen(result)
    if isinstance(result, ModelSearch):
        blocks += _search_sections(result)
    elif isinstance(result, Fit):
        legend = Legend(result.study)
        blocks += data.data_section(result.study, legend) + data.description_section(result.study, legend)
        blocks += _model_sections(result.study, result.examined, selected=False) + methods_section(
            result.study
        )
    elif isinstance(result, Comparison):
        blocks += ranking.criteria_figure(result.models)
        blocks += [
            model.coefficient_table(m, selected=False, caption=f"Coefficients of model {m.id}")
            for m in result.models
        ]
        blocks += data.data_section(result.study, Legend(result.study)) + methods_section(result.study)
    elif isinstance(result, Explanation):
        blocks += reproduction(result.study)
    elif isinstance(result, Effects | Decomposition):
        blocks += (
            decisions.curve_figures(result, {})
            if isinstance(result, Effects)
            else [decisions.waterfall_figure(result)]
        )
        blocks += [
            Heading("The model"),
            CodeBlock(equation_text(result.model)),
            Paragraph(model.fit_sentence(result.model)),
        ]
    return Document(title, blocks)


def _first_screen(result: object) -> tuple[str, list[Block]]:
    if isinstance(result, ModelSearch):
        return overview.search_title(result), overview.search_overview(result)
    if isinstance(result, Fit):
        blocks: list[Block] = [
            CodeBlock(equation_text(result.best)),
            Paragraph(model.fit_sentence(result.best)),
        ]
        blocks += [Paragraph("Checks of the model:"), checks.check_verdicts(result.diagnostics)]
        return f"Regression of {labelled(result.study, result.study.response)}", blocks
    if isinstance(result, Comparison):
        return (
            f"Models of {labelled(result.study, result.study.response)} compared",
            overview.comparison_overview(result),
        )
    if isinstance(result, Explanation):
        legend = Legend(result.study)
        blocks = [
            *[Paragraph(legend.key())] * legend.used,
            *trace_blocks(result.study, result.trace, legend, full=True),
        ]
        if result.model:
            blocks += [
                CodeBlock(equation_text(result.model)),
                model.coefficient_table(result.model, selected=True),
            ]
        return f"Parent M{result.trace.parent} for {result.study.response}, step by step", blocks
    if isinstance(result, Effects):
        return f"What if: {result.model.target}", decisions.whatif_blocks(result)
    assert isinstance(result, Decomposition)
    return f"The change in {result.model.target}", decisions.dueto_blocks(result)


def _search_sections(result: ModelSearch) -> list[Block]:
    study, legend = result.study, Legend(result.study)
    blocks = data.data_section(study, legend) + data.description_section(study, legend)
    blocks += ranking.family_section(result, legend) + procedures.account_of(result).section(legend)
    blocks += ranking.ranking_section(result, legend)
    if result.trace and procedures.account_of(result).is_ordinary:
        whole = (
            f"modelsearch explain, with the same data and options and --parent {result.trace.parent}, prints "
            "every step."
        )
        blocks += [
            Heading(f"How {result.trace.name} was selected"),
            Paragraph(f"{legend.key()} {whole}".strip()),
        ]
        blocks += trace_blocks(study, result.trace, legend, full=False)
    if result.examined:
        blocks += _model_sections(study, result.examined, selected=True)
    blocks += validation.validation_section(result) + validation.stability_section(result)
    return blocks + methods_section(study, result)


def _model_sections(study: Study, examined: Examined, *, selected: bool) -> list[Block]:
    effects = examined.effects
    return [
        *model.coefficients_section(examined.model, selected=selected),
        Heading("Effects", 2),
        Paragraph(decisions.baseline_sentence(effects)),
        *decisions.marginal_table(effects),
        *decisions.curve_figures(effects, study.dataset.labels),
        *checks.checks_section(study, examined),
    ]
