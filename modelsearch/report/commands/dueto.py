"""The report of `dueto`."""

from modelsearch.decisions.dueto import Decomposition
from modelsearch.report.commands.report import DecisionReport
from modelsearch.report.document import Block
from modelsearch.report.records import Record, entries
from modelsearch.report.sections import decisions


class DueToResult(DecisionReport, Decomposition):
    """What `dueto` returns."""

    command = "dueto"

    def _title(self) -> str:
        return f"The change in {self.model.target}"

    def _first_screen(self) -> list[Block]:
        return decisions.dueto_blocks(self)

    def _figures(self) -> list[Block]:
        return [decisions.waterfall_figure(self)]

    def _record(self) -> Record:
        found = entries(self, "start end parts skipped filtered")
        record = {"target": self.model.target, "model": self.model.id, **found, "verdict": self.model.verdict}
        return record | entries(self, "change unexplained")
