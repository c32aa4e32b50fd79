"""The report of `search`."""

from collections.abc import Callable
from pathlib import Path

from modelsearch.api.results.report import StudyReport
from modelsearch.report.document import Block, Document
from modelsearch.report.files import Files, model_files
from modelsearch.report.folder import Run
from modelsearch.report.notation import Legend
from modelsearch.report.records import Record, checks_record, examined_record, models_record
from modelsearch.report.sections import data, overview, validation
from modelsearch.report.sections.experiment import experiment_section
from modelsearch.report.sections.methods import methods_section
from modelsearch.report.sections.phases import phases_sections
from modelsearch.report.sections.procedures import account_of
from modelsearch.report.sections.results import results_sections
from modelsearch.report.sections.treatment import treatment_record, treatment_section
from modelsearch.report.sections.versions import method_report, short_report
from modelsearch.report.spreadsheet import csv_chunks
from modelsearch.results.examined import Examined
from modelsearch.results.searches import ModelSearch
from modelsearch.results.tables import model_frames, parent_frames

_MOST_STEPS = 12


class SearchResult(StudyReport, ModelSearch):
    """What `search` returns."""

    def _after_saving(self) -> None:
        self.discard_checkpoint()

    def discard_checkpoint(self) -> None:
        """Delete the finished search's checkpoint, as `save` does."""
        if self.spent_checkpoint:
            self.spent_checkpoint.unlink(missing_ok=True)

    def _title(self) -> str:
        return overview.search_title(self)

    def _first_screen(self) -> list[Block]:
        return overview.search_overview(self)

    def _rows_lost(self) -> list[Block]:
        return data.rows_lost(self.study)

    def _digest(self, *, notes: bool) -> list[Block]:
        steps = account_of(self).steps(Legend(self.study, shorten=False), _MOST_STEPS)
        return steps + data.data_digest(self.study, notes=notes)

    def _model_sections(self) -> list[Block]:
        results = results_sections(self.examined) if self.examined else []
        return [*treatment_section(self), *experiment_section(self), *results]

    def _sections(self) -> list[Block]:
        study, legend = self.study, Legend(self.study)
        return [
            *self._model_sections(),
            *phases_sections(self, legend),
            *validation.validation_section(self),
            *validation.stability_section(self),
            *data.data_section(study, legend, self.model),
            *data.description_section(study, legend),
            *methods_section(study, self),
        ]

    def _version(self, version: str, full: Callable[[], Document]) -> Document:
        if version == "short":
            findings = overview.search_overview(self, whole=True)
            return short_report(self._title(), findings, self._model_sections(), self.study, self)
        return method_report(self) if version == "method" else full()

    def _subject(self, version: str) -> Examined | None:
        return self.examined_best if version == "method" else self.examined

    def _record(self) -> Record:
        shared = models_record(self.study, self.best, self.models) | examined_record(self.examined)
        return shared | {
            "treatment_effects": treatment_record(self),
            "family": self.family,
            "screened_out": self.screened_out,
            "status_counts": self.status_counts if self.selection.ordinary else {},
            "recommended": self.recommended,
            "best_diagnostics": checks_record(self.examined_best),
            "validation": self.validation,
            "distinct_models": self.distinct_models,
            "akaike_weights": dict(zip((m.id for m in self.models), self.akaike_weights, strict=True)),
            "validation_skipped": self.skipped,
            "stability": self.stability,
            "chosen": self.validation.chosen if self.validation and self.model else None,
            **account_of(self).record(),
        }

    def _files(self, folder: Path) -> Files:
        files, encoding = (
            model_files(folder, self.model, self.best, self.recommended),
            self.study.design.encoding,
        )
        files["models.csv"] = lambda: csv_chunks(model_frames(self.selection.ranking, encoding))
        if ordinary := self.selection.ordinary:
            files["parents.csv"] = lambda: csv_chunks(parent_frames(ordinary, encoding))
        return files

    def _run(self) -> Run:
        return Run(self.study.command, self.study.identity, self.study.name, self.interrupted)
