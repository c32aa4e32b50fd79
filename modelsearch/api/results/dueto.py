"""The report of `dueto`."""

from modelsearch.api.results.report import DecisionReport
from modelsearch.decisions.dueto import Decomposition
from modelsearch.report.document import Block
from modelsearch.report.records import Record, entries
from modelsearch.report.sections import dueto


class DueToResult(DecisionReport, Decomposition):
    """What `dueto` returns."""

    command = "dueto"

    def _title(self) -> str:
        return f"The change in {self.model.target}"

    def _first_screen(self) -> list[Block]:
        return dueto.dueto_blocks(self)

    def _figures(self) -> list[Block]:
        return [dueto.waterfall_figure(self)]

    def _record(self) -> Record:
        found = entries(self, "level start end parts intervals skipped filtered")
        record = {
            "target": self.model.target,
            "model": self.model.id,
            **found,
            "verdict": self.model.verdict,
            "warnings": self.model.warnings,
        }
        return record | entries(self, "change unexplained mostly_unexplained totals from_rows total_change")
