"""What every result can do: be printed, shown in Jupyter and saved."""

import hashlib
import json
import os
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from functools import cache, cached_property
from pathlib import Path
from typing import Any, ClassVar

from modelsearch.fitted.model import Model
from modelsearch.messages import Option
from modelsearch.report.document import Block, CodeBlock, Document, Heading, Paragraph, reworded
from modelsearch.report.files import Files, Output
from modelsearch.report.folder import REPORTS, Run, save_files
from modelsearch.report.formats import to_docx, to_html, to_html_fragment, to_markdown, to_text
from modelsearch.report.notation import equation_text
from modelsearch.report.records import Record, strict_json
from modelsearch.report.sections.model import fit_sentence
from modelsearch.results.examined import Examined
from modelsearch.study.study import Study


class Report(ABC):
    """A command defines the private methods."""

    def summary(self, width: int = 100, *, notes: bool = True, flags: bool = False) -> str:
        """What the command line prints. Its advice names keywords, or with `flags` the command line's flags."""
        return to_text(self._summary_page(notes=notes, flags=flags), width)

    def to_json(self) -> str:
        """The text of result.json."""
        return self._json

    @cached_property
    def _json(self) -> str:
        return strict_json(self._record())

    def to_dict(self) -> dict[str, Any]:
        """The content of result.json."""
        return dict(json.loads(self.to_json()))

    def save(
        self,
        out: str | os.PathLike[str] | None = None,
        format: str | Sequence[str] = (),
        report: str | None = None,
    ) -> Path:
        """Write the report's folder, by default under `reports/`. `format` adds html, docx or xlsx.

        `report` is short, full or method. By default it is full, but short in Word.
        """
        run = self._run()
        versions = Output.of(run.command, format, report).versions
        pages = self.documents(*versions.values())
        files: Files = {**pages[versions["md"]].figure_files}
        for ending, version in versions.items():
            files[f"report.{ending}"] = self._written(pages[version], ending, version)
        folder = REPORTS / "any" if out is None else Path(out)  # The default ones all lie side by side.
        files |= {"result.json": self.to_json().encode(), **self._files(folder)}
        saved = save_files(files, run, None if out is None else Path(out))
        self._after_saving()
        return saved

    def _after_saving(self) -> None:
        """What may be done only once the result is safely stored."""
        return None

    def documents(self, *versions: str) -> dict[str, Document]:
        """These versions of the report, apart from any file format."""
        full = cache(
            lambda: Document(self._title(), self._first_screen() + self._rows_lost() + self._sections())
        )
        return {version: self._version(version, full) for version in set(versions)}

    def summary_document(self, *, notes: bool = True) -> Document:
        return Document(self._title(), self._first_screen() + self._digest(notes=notes))

    @property
    def folder_name(self) -> str:
        return self._run().name

    def _written(self, page: Document, ending: str, version: str) -> bytes:
        if ending == "xlsx":
            from modelsearch.report.workbook import to_xlsx

            return to_xlsx(page, self._subject(version))
        return (
            to_docx(page) if ending == "docx" else {"md": to_markdown, "html": to_html}[ending](page).encode()
        )

    def _version(self, version: str, full: Callable[[], Document]) -> Document:
        """Most commands have only one report, which is short."""
        return full()

    def _subject(self, version: str) -> Examined | None:
        """The model that a workbook has a calculator for."""
        return None

    def __repr__(self) -> str:
        return self.summary()

    def _repr_html_(self) -> str:
        return to_html_fragment(self._summary_page(notes=True, flags=False))

    def _summary_page(self, *, notes: bool, flags: bool) -> Document:
        page = self.summary_document(notes=notes)
        return page if flags else reworded(page, Option.as_keyword)

    @abstractmethod
    def _title(self) -> str: ...

    @abstractmethod
    def _first_screen(self) -> list[Block]:
        """How both the summary and the report begin. It has no figures."""

    def _rows_lost(self) -> list[Block]:
        """What the report says early of rows with gaps. A summary has it in its digest."""
        return []

    def _digest(self, *, notes: bool) -> list[Block]:
        """The rest of the summary."""
        return []

    @abstractmethod
    def _sections(self) -> list[Block]:
        """The rest of the report."""

    @abstractmethod
    def _record(self) -> Record:
        """The entries of result.json."""

    def _files(self, folder: Path) -> Files:
        """The folder's files, other than the report and result.json."""
        return {}

    @abstractmethod
    def _run(self) -> Run:
        """What the folder is called, and which earlier report it may replace."""


class StudyReport(Report):
    """Of a command that studies a table."""

    study: Study

    def _run(self) -> Run:
        return Run(self.study.command, self.study.identity, self.study.name)


class DecisionReport(Report):
    """Of a command that puts a question to a fitted model."""

    command: ClassVar[str]
    model: Model

    @abstractmethod
    def _figures(self) -> list[Block]: ...

    def _sections(self) -> list[Block]:
        equation, fit = CodeBlock(equation_text(self.model)), Paragraph(fit_sentence(self.model))
        return [*self._figures(), Heading("The model"), equation, fit]

    def _run(self) -> Run:
        digest = hashlib.sha256(self.to_json().encode()).hexdigest()
        return Run(self.command, digest, f"{self.model.target}-{self.command}")
