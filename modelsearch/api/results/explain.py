"""The report of `explain`."""

from modelsearch.api.results.report import StudyReport
from modelsearch.report.document import Block, CodeBlock, Paragraph
from modelsearch.report.notation import Legend, equation_text
from modelsearch.report.records import Record, study_record
from modelsearch.report.sections import methods, model, trace
from modelsearch.report.sections.dependence import cautions
from modelsearch.results.study import Explanation


class ExplanationResult(StudyReport, Explanation):
    """What `explain` returns."""

    def _title(self) -> str:
        return f"Parent M{self.trace.parent} for {self.study.response}, step by step"

    def _first_screen(self) -> list[Block]:
        legend = Legend(self.study)
        blocks: list[Block] = [Paragraph(legend.key())] if legend.used else []
        blocks += trace.trace_blocks(self.study, self.trace, legend, full=True)
        if self.model:
            blocks += [
                CodeBlock(equation_text(self.model)),
                model.coefficient_table(self.model),
            ]
        return [*blocks, *map(Paragraph, cautions(self.study.dependence))]

    def _sections(self) -> list[Block]:
        return methods.reproduction(self.study)

    def _record(self) -> Record:
        return study_record(self.study) | {"trace": self.trace, "model": self.model}
