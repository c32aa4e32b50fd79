"""The first screen of each report, which the terminal shows too."""

from modelsearch.report.document import Block, Bullets, CodeBlock, Paragraph, Strong, Table, Text
from modelsearch.report.notation import equation_text, labelled
from modelsearch.report.numbers import DASH, count, fixed, join_words, p_value, plural, significant
from modelsearch.report.sections.checks import check_verdicts
from modelsearch.report.sections.model import fit_sentence
from modelsearch.report.sections.procedures import account_of
from modelsearch.report.sections.ranking import criteria_table, family_sentence
from modelsearch.report.sections.trace import STATUS_MEANINGS
from modelsearch.report.sections.validation import recommendation_blocks, validation_sentences
from modelsearch.results.searches import ModelSearch
from modelsearch.results.study import Comparison


def search_title(result: ModelSearch) -> str:
    response = labelled(result.study, result.study.response)
    if result.best is None:
        return f"No model found for {response}"
    if result.validation and result.validation.chance and not result.validation.chance.passed:
        return f"The best model for {response} does not beat chance"
    return account_of(result).title(response, result.best)


def search_overview(result: ModelSearch) -> list[Block]:
    best, account = result.best, account_of(result)
    facts: list[Text] = [
        *filter(None, [account.sentence()]),
        *validation_sentences(result),
        family_sentence(result),
    ]
    if best is None:
        return [*_why_none(result), *recommendation_blocks(result), Bullets(facts)]
    verdict: list[Block] = []
    if best.verdict:
        verdict.append(Paragraph(Strong(best.verdict.text) if best.verdict.poor else best.verdict.text))
    return [
        *verdict,
        CodeBlock(equation_text(best)),
        Paragraph(f"{fit_sentence(best)} {account.votes(best)}"),
        *recommendation_blocks(result),
        Bullets(facts),
        Paragraph("Checks of the model:"),
        check_verdicts(result.diagnostics),
    ]


def _why_none(result: ModelSearch) -> list[Block]:
    if result.selection.ordinary.models:
        return []
    reasons = (
        f"{plural(n, 'parent')} {STATUS_MEANINGS[status]}" for status, n in result.status_counts.items()
    )
    text = f"No model was selected: {join_words(reasons)}."
    if not (result.options.center or result.validation) and result.family.degree > 1:
        text += " A curve in a predictor that lies far from 0, such as a year, shows only with --center."
    return [Paragraph(text)]


def comparison_overview(result: Comparison) -> list[Block]:
    rows = [
        [
            model.id,
            ", ".join(model.terms),
            significant(model.sse, 6),
            fixed(model.r2, 4),
            fixed(model.adj_r2, 4),
        ]
        for model in result.models
    ]
    blocks: list[Block] = [
        Paragraph(
            f"Model {result.best.id} wins {result.best.wins} of the eight criteria, on the same "
            f"{count(result.best.rows)} rows."
        ),
        Table("The models", ["Model", "Terms", "SSE", "R²", "Adjusted R²"], rows, "llrrr"),
        criteria_table(result.models),
    ]
    if not result.nestings:
        return [*blocks, Paragraph("No model holds all the terms of another, so there is no partial F test.")]
    rows = [
        [
            f"{n.smaller} to {n.larger}",
            ", ".join(n.added),
            fixed(n.r2_change, 4),
            *(
                [significant(n.test.f), f"{n.test.df1}, {n.test.df2}", p_value(n.test.p)]
                if n.test
                else [DASH] * 3
            ),
        ]
        for n in result.nestings
    ]
    header = ["Step", "Terms added", "Change in R²", "Partial F", "df", "p"]
    return [*blocks, Table("Nested models (classical F tests)", header, rows, "llrrrr")]
