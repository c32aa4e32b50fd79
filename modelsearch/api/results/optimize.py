"""The report of `optimize`."""

from modelsearch.api.results.report import DecisionReport
from modelsearch.optimizing.answer import Optimization
from modelsearch.optimizing.budget import Split
from modelsearch.report.document import Block
from modelsearch.report.records import Record, entries
from modelsearch.report.sections.optimum import optimum_blocks, optimum_figures


class OptimizeResult(DecisionReport, Optimization):
    """What `optimize` returns."""

    command = "optimize"

    def _title(self) -> str:
        what = "budget" if self.options.spend else "price" if self.options.price else "settings"
        return f"The best {what} for {self.model.target}"

    def _first_screen(self) -> list[Block]:
        return optimum_blocks(self)

    def _figures(self) -> list[Block]:
        return optimum_figures(self)

    def _record(self) -> Record:
        record = {"target": self.model.target, "model": self.model.id} | entries(
            self, "level rows settings predicted gain"
        )
        if isinstance(found := self.found, Split):
            record["channels"] = [
                entries(one, "column today best bound marginal marginal_at_best") for one in found.channels
            ]
            record["by_budget"] = [
                {"budget": amount, "gain": gain} for amount, gain in found.by_budget.items()
            ]
            record["seasonal"] = found.seasonal or ()
        else:
            record |= entries(found, "today places edge")
        return record | {"clear": self.gain.is_clear, "warnings": self.model.warnings}
