"""The report of `search`."""

import os
from collections.abc import Sequence
from pathlib import Path

from modelsearch.names import listed
from modelsearch.report.commands.report import StudyReport
from modelsearch.report.document import Block, Heading, Paragraph, Table
from modelsearch.report.files import Files, model_files
from modelsearch.report.folder import Run
from modelsearch.report.notation import Legend, labelled
from modelsearch.report.numbers import fixed
from modelsearch.report.records import Record, models_record
from modelsearch.report.sections import checks, data, model, overview, ranking, validation
from modelsearch.report.sections.methods import methods_section
from modelsearch.report.sections.procedures import account_of
from modelsearch.report.sections.trace import trace_blocks
from modelsearch.report.spreadsheet import csv_chunks
from modelsearch.results.searches import ModelSearch
from modelsearch.results.tables import model_frames, parent_frames

_RUNNERS_UP, _MOST_STEPS = 3, 12


class SearchResult(StudyReport, ModelSearch):
    """What `search` returns."""

    def save(self, out: str | os.PathLike[str] | None = None, format: str | Sequence[str] = ()) -> Path:
        folder = super().save(out, format)
        self.discard_checkpoint()
        return folder

    def discard_checkpoint(self) -> None:
        """Delete the finished search's checkpoint, as `save` does."""
        if self.spent_checkpoint:
            self.spent_checkpoint.unlink(missing_ok=True)

    def _title(self) -> str:
        response = labelled(self.study, self.study.response)
        if self.best is None:
            return f"No model found for {response}"
        if self.validation and self.validation.chance and not self.validation.chance.passed:
            return f"The best model for {response} does not beat chance"
        return account_of(self).title(response, self.best)

    def _first_screen(self) -> list[Block]:
        return overview.search_overview(self)

    def _digest(self, *, notes: bool) -> list[Block]:
        account = account_of(self)
        blocks: list[Block] = (
            [model.coefficient_table(self.best, selected=True, caption="")] if self.best else []
        )
        blocks += account.steps(Legend(self.study, shorten=False), _MOST_STEPS)
        if others := [m for m in self.models[: _RUNNERS_UP + 1] if m is not self.best]:
            rows = [[m.id, listed(m.terms), fixed(m.adj_r2, 4)] for m in others]
            blocks.append(Table("", [account.runners_up, "Terms", "Adjusted R²"], rows, "llr"))
        return blocks + data.data_digest(self.study, notes=notes)

    def _sections(self) -> list[Block]:
        study, legend, account = self.study, Legend(self.study), account_of(self)
        blocks = data.data_section(study, legend) + data.description_section(study, legend)
        blocks += ranking.family_section(self, legend) + account.section(legend)
        blocks += ranking.ranking_section(self, legend)
        if account.is_ordinary and (trace := self.trace):
            whole = f"modelsearch explain, with the same data and options and --parent {trace.parent}, prints"
            blocks.append(Heading(f"How {trace.name} was selected"))
            blocks.append(Paragraph(f"{legend.key()} {whole} every step.".strip()))
            blocks += trace_blocks(study, trace, legend, full=False)
        if self.examined:
            blocks += checks.examined_sections(study, self.examined, selected=True)
        blocks += validation.validation_section(self) + validation.stability_section(self)
        return blocks + methods_section(study, self)

    def _record(self) -> Record:
        return models_record(self.study, self.best, self.models, self.diagnostics) | {
            "family": self.family,
            "status_counts": self.status_counts if self.selection.ordinary else {},
            "recommended": self.recommended,
            "model": self.model,
            "validation": self.validation,
            "distinct_models": self.distinct_models,
            "akaike_weights": dict(zip((m.id for m in self.models), self.akaike_weights, strict=True)),
            "validation_skipped": self.skipped,
            "stability": self.stability,
            **account_of(self).record(),
        }

    def _files(self) -> Files:
        files, encoding = model_files(self.model, self.best, self.recommended), self.study.design.encoding
        files["models.csv"] = lambda: csv_chunks(model_frames(self.selection.ranking, encoding))
        if ordinary := self.selection.ordinary:
            files["parents.csv"] = lambda: csv_chunks(parent_frames(ordinary, encoding))
        return files

    def _run(self) -> Run:
        return Run(self.study.command, self.study.identity, self.study.name, self.interrupted)
