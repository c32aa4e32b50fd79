"""What a change in the response is due to."""

from modelsearch.decisions.dueto import Decomposition
from modelsearch.report.document import Block, Figure, Paragraph, Strong, TableBlock, Text
from modelsearch.report.families import outcome_name, words
from modelsearch.report.numbers import join_words, percent, plural, significant
from modelsearch.report.sections.decisions import cells, warnings
from modelsearch.report.sections.model import level_text


def dueto_blocks(result: Decomposition) -> list[Block]:
    start, end = result.start, result.end
    subject = words(result.model.distribution).mean_name(outcome_name(result.model))
    text = (
        f"{subject} went from {significant(start.actual, 6)} in {start.label} ({plural(start.rows, 'row')}) "
        f"to {significant(end.actual, 6)} in {end.label} ({plural(end.rows, 'row')})."
    )
    blocks = [*warnings(result.model), Paragraph(text)]
    if start.rows != end.rows:
        blocks.append(Paragraph("The periods differ in length, so they are compared per row."))
    if result.mostly_unexplained:
        warning = "Most of this change is unexplained: it is noise, or due to something that the model lacks."
        blocks.append(Paragraph(Strong(warning)))
    note = "Predictors that interact share their joint effect equally (Shapley values)."
    if result.filtered:
        conditions = join_words(result.model.options["where"])
        note += f" Left out, since the model was fitted only where {conditions}: {plural(result.filtered, 'row')}."
    if result.skipped:
        note += f" Left out for a missing value: {plural(len(result.skipped), 'row')}, from row {result.skipped[0]} on."
    return [*blocks, _parts(result), Paragraph(note)]


def waterfall_figure(result: Decomposition) -> Block:
    from modelsearch.report.figures.decisions import waterfall

    return Figure("waterfall.png", f"From {result.start.label} to {result.end.label}", waterfall(result))


def _parts(result: Decomposition) -> TableBlock:
    start, rows_after = result.start.actual, result.end.rows

    def share(amount: float) -> str:
        return percent(amount / start if start > 0 else None, 1)

    rows: list[list[Text]] = [
        [name, *cells(part), share(part.estimate), significant(part.estimate * rows_after)]
        for name, part in result.intervals.items()
    ]
    rest = result.unexplained
    rows.append(["Unexplained", significant(rest), "", share(rest), significant(rest * rows_after)])
    if result.start.rows != rows_after:
        rows.append(["The number of rows", "", "", "", significant(result.from_rows)])
    change, total = Strong(significant(result.change)), Strong(significant(result.total_change))
    rows.append([Strong("Total change"), change, "", share(result.change), total])
    header = ["Due to", "Per row", f"{level_text(result.level)} interval", "Share of the start", "In total"]
    return TableBlock("What the change is due to", header, rows)
