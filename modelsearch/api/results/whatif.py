"""The report of `whatif`."""

from modelsearch.api.results.report import DecisionReport
from modelsearch.decisions.whatif import WhatIf
from modelsearch.report.document import Block
from modelsearch.report.records import Record, entries
from modelsearch.report.sections import whatif


class WhatIfResult(DecisionReport, WhatIf):
    """What `whatif` returns."""

    command = "whatif"

    def _title(self) -> str:
        return f"What if: {self.model.target}"

    def _first_screen(self) -> list[Block]:
        return whatif.whatif_blocks(self)

    def _figures(self) -> list[Block]:
        return whatif.whatif_details(self)

    def _record(self) -> Record:
        found = entries(
            self, "level over rows rows_used baseline before changes effect at_once total marginals"
        )
        found |= entries(self, "curves return_on_spend returns outside outside_shares")
        return {
            "target": self.model.target,
            "model": self.model.id,
            **found,
            "verdict": self.model.verdict,
            "warnings": self.model.warnings,
        }
