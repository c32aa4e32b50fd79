"""The report of `fit`."""

from collections.abc import Callable
from pathlib import Path

from modelsearch.api.results.report import StudyReport
from modelsearch.report.document import Block, Document
from modelsearch.report.families import words
from modelsearch.report.files import Files, model_files
from modelsearch.report.notation import Legend, labelled
from modelsearch.report.numbers import capitalised
from modelsearch.report.records import Record, examined_record, models_record
from modelsearch.report.sections import data, methods, overview
from modelsearch.report.sections.results import results_sections
from modelsearch.report.sections.versions import short_report
from modelsearch.results.examined import Examined
from modelsearch.results.study import NamedFit


class FitResult(StudyReport, NamedFit):
    """What `fit` returns."""

    def _title(self) -> str:
        return f"{capitalised(words(self.best.distribution).regression)} of {labelled(self.study, self.study.response)}"

    def _first_screen(self) -> list[Block]:
        return overview.fit_overview(self.examined)

    def _rows_lost(self) -> list[Block]:
        return data.rows_lost(self.study)

    def _digest(self, *, notes: bool) -> list[Block]:
        return data.data_digest(self.study, notes=notes)

    def _sections(self) -> list[Block]:
        study, legend = self.study, Legend(self.study)
        described = data.data_section(study, legend, self.model) + data.description_section(study, legend)
        return results_sections(self.examined) + described + methods.methods_section(study)

    def _version(self, version: str, full: Callable[[], Document]) -> Document:
        if version == "short":
            findings = overview.fit_overview(self.examined, whole=True)
            return short_report(self._title(), findings, results_sections(self.examined), self.study, None)
        return full()

    def _subject(self, version: str) -> Examined:
        return self.examined

    def _record(self) -> Record:
        return models_record(self.study, self.best, [self.best]) | examined_record(self.examined)

    def _files(self, folder: Path) -> Files:
        return model_files(folder, self.best)
