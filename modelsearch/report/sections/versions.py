"""The two reports beside the full one: a short results section, and the method as its papers present it."""

from collections.abc import Sequence

from modelsearch.report.document import Block, Bullets, CodeBlock, Document, Figure, Heading, Paragraph
from modelsearch.report.notation import Legend, equation_text, labelled
from modelsearch.report.sections import data
from modelsearch.report.sections.methods import methods_section, methods_text
from modelsearch.report.sections.model import fit_sentence
from modelsearch.report.sections.phases import phases_sections
from modelsearch.report.sections.procedures import account_of
from modelsearch.report.sections.validation import stability_section
from modelsearch.report.sections.winner import standing_paragraph, winner_sentences
from modelsearch.results.searches import ModelSearch
from modelsearch.study.study import Study

# The first of each kind that the full report has: the effects, the fit, and the residuals.
_FIGURES = (
    ("overlap-1.png", "contours.png", "half-normal.png", "effects.png", "levels.png"),
    ("fitted-over-time.png", "calibration.png", "fitted.png"),
    ("residuals-by-fitted.png",),
)


def short_report(
    title: str, findings: Sequence[Block], details: Sequence[Block], study: Study, search: ModelSearch | None
) -> Document:
    """Its figures are picked from `details`, the full report's sections on the model to use."""
    offered = {block.file_name: block for block in details if isinstance(block, Figure)}
    figures = (next((offered[name] for name in names if name in offered), None) for names in _FIGURES)
    blocks: list[Block] = [
        Heading("Methods"),
        Paragraph(" ".join([data.rows_sentence(study), *data.column_sentences(study)])),
        Paragraph(methods_text(study, search)),
        Heading("Results"),
        *findings,
        *filter(None, figures),
    ]
    return Document(title, blocks)


def method_report(result: ModelSearch) -> Document:
    study, best, legend = result.study, result.best, Legend(result.study)
    response = labelled(study, study.response)
    if best is None:
        title = f"No model selected for {response}"
        opening: list[Block] = [Bullets([winner_sentences(result)])]
    else:
        account = account_of(result)
        title = f"{account.title(response)}: {best.id}"
        opening = [
            CodeBlock(equation_text(best)),
            Paragraph(f"{account.standing(best)} {fit_sentence(best)}"),
            Paragraph(standing_paragraph(result)),
        ]
    blocks = [
        *opening,
        *data.data_section(study, legend, best),
        *data.description_section(study, legend),
        *phases_sections(result, legend, alone=True),
        *stability_section(result),
        *methods_section(study, result, of_winner=True),
    ]
    return Document(title, blocks)
