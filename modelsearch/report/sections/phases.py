"""The method's four phases, from the possible models to the checks of its winner."""

from modelsearch.options import opt
from modelsearch.report.document import Block, CodeBlock, Heading, Paragraph
from modelsearch.report.notation import Legend, equation_text
from modelsearch.report.sections import checks, ranking
from modelsearch.report.sections.model import coefficient_table, fit_sentence
from modelsearch.report.sections.procedures import account_of
from modelsearch.report.sections.trace import trace_blocks
from modelsearch.results.searches import ModelSearch


def phases_sections(result: ModelSearch, legend: Legend, *, alone: bool = False) -> list[Block]:
    """If `alone`, they are the report: no earlier section has the winner's coefficients or checks."""
    account = account_of(result)
    phases = {
        "Phase 1: all possible models": ranking.family_section(result, legend),
        "Phase 2: selected models": _selection(result, legend)
        if account.is_ordinary
        else account.section(legend),
        "Phase 3: the best model": ranking.ranking_section(result, legend) + _winner(result, alone),
        "Phase 4: goodness of fit": _goodness_of_fit(result, alone),
    }
    blocks: list[Block] = []
    for title, content in phases.items():
        if content:
            key = [Paragraph(legend.key())] if legend.used and not blocks else []
            blocks += [Heading(title), *key, *content]
    return blocks


def _selection(result: ModelSearch, legend: Legend) -> list[Block]:
    if (trace := result.trace) is None:
        return []
    text = (
        f"Every parent went through the steps below, which are shown for {trace.name}. For any other, run "
        f"modelsearch explain with the same data and options, and its number as {opt.parent}."
    )
    return [Paragraph(text), *trace_blocks(result.study, trace, legend, full=False)]


def _winner(result: ModelSearch, alone: bool) -> list[Block]:
    best, account = result.best, account_of(result)
    if best is None:
        return []
    text = account.standing(best)
    if best is result.model and not alone:
        return [Paragraph(f"{text} It is the model that this report opens with.")]
    return [
        Paragraph(text if alone else f"{text} It is saved as best.json, but is not the model to use."),
        CodeBlock(equation_text(best)),
        Paragraph(fit_sentence(best)),
        coefficient_table(best, f"Coefficients of {best.id}"),
    ]


def _goodness_of_fit(result: ModelSearch, alone: bool) -> list[Block]:
    if (examined := result.examined_best) is None:
        return []
    name = examined.model.id
    if examined is result.examined and not alone:
        return [Paragraph(f"The tests and plots of the residuals of {name} are under Checks, above.")]
    return [
        *checks.checks_tables(examined, f"Checks of {name}", advice=False),
        *checks.residual_figures(examined, "winner-residuals"),
    ]
