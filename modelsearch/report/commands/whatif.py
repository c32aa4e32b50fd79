"""The report of `whatif`."""

from modelsearch.decisions.whatif import Effects
from modelsearch.report.commands.report import DecisionReport
from modelsearch.report.document import Block
from modelsearch.report.records import Record, entries
from modelsearch.report.sections import decisions


class WhatIfResult(DecisionReport, Effects):
    """What `whatif` returns."""

    command = "whatif"

    def _title(self) -> str:
        return f"What if: {self.model.target}"

    def _first_screen(self) -> list[Block]:
        return decisions.whatif_blocks(self)

    def _figures(self) -> list[Block]:
        return decisions.curve_figures(self, {})

    def _record(self) -> Record:
        found = entries(self, "level baseline before changes effect marginals curves return_on_spend outside")
        return {"target": self.model.target, "model": self.model.id, **found, "verdict": self.model.verdict}
