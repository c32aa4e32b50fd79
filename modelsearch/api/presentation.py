"""Results as users get them: each can be printed, shown in Jupyter and saved."""

import json
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from modelsearch.decisions.dueto import Decomposition
from modelsearch.decisions.whatif import Effects
from modelsearch.results.searches import ModelSearch
from modelsearch.results.study import Comparison, Explanation, Fit


class Presented:
    """The report package is imported on first use, since it brings in matplotlib."""

    def summary(self, width: int = 100, *, notes: bool = True) -> str:
        """What the command line prints."""
        from modelsearch.report.formats import to_text
        from modelsearch.report.pages import summary_page

        return to_text(summary_page(self, notes=notes), width)

    def to_dict(self) -> dict[str, Any]:
        """The content of result.json."""
        from modelsearch.report.records import result_json

        content: dict[str, Any] = json.loads(result_json(self))
        return content

    def save(self, out: str | os.PathLike[str] | None = None, format: str | Sequence[str] = ()) -> Path:
        """Write the report's folder, by default under `reports/`. `format` adds html or docx."""
        from modelsearch.report.files import save_result

        return save_result(
            self, None if out is None else Path(out), [format] if isinstance(format, str) else format
        )

    def __repr__(self) -> str:
        return self.summary()

    def _repr_html_(self) -> str:
        from modelsearch.report.formats import to_html_fragment
        from modelsearch.report.pages import summary_page

        return to_html_fragment(summary_page(self))


class SearchResult(Presented, ModelSearch):
    """What `search` returns."""

    def save(self, out: str | os.PathLike[str] | None = None, format: str | Sequence[str] = ()) -> Path:
        folder = super().save(out, format)
        self.discard_checkpoint()
        return folder

    def discard_checkpoint(self) -> None:
        """Delete the finished search's checkpoint, as `save` does."""
        if self.spent_checkpoint:
            self.spent_checkpoint.unlink(missing_ok=True)


class FitResult(Presented, Fit):
    """What `fit` returns."""


class ComparisonResult(Presented, Comparison):
    """What `compare` returns."""


class ExplanationResult(Presented, Explanation):
    """What `explain` returns."""


class WhatIfResult(Presented, Effects):
    """What `whatif` returns."""


class DueToResult(Presented, Decomposition):
    """What `dueto` returns."""
