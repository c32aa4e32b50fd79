"""The first screen of a search's report, which the terminal shows too."""

from modelsearch.report.document import Block, Bullets, CodeBlock, Paragraph, Strong, Text
from modelsearch.report.notation import equation_text
from modelsearch.report.numbers import join_words, plural
from modelsearch.report.sections.checks import check_verdicts
from modelsearch.report.sections.model import fit_sentence
from modelsearch.report.sections.procedures import account_of
from modelsearch.report.sections.ranking import family_sentence
from modelsearch.report.sections.trace import STATUS_MEANINGS
from modelsearch.report.sections.validation import recommendation_blocks, validation_sentences
from modelsearch.results.searches import ModelSearch


def search_overview(result: ModelSearch) -> list[Block]:
    best, account = result.best, account_of(result)
    facts: list[Text] = [
        *filter(None, [account.sentence(), *validation_sentences(result), family_sentence(result)])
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
    if result.distinct_models != 0:
        return []
    reasons = (
        f"{plural(n, 'parent')} {STATUS_MEANINGS[status]}" for status, n in result.status_counts.items()
    )
    text = f"No model was selected: {join_words(reasons)}."
    if not (result.options.center or result.validation) and result.family.degree > 1:
        text += " A curve in a predictor that lies far from 0, such as a year, shows only with --center."
    return [Paragraph(text)]
