"""The files of a result's folder."""

import hashlib
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from modelsearch.decisions.dueto import Decomposition
from modelsearch.decisions.whatif import Effects
from modelsearch.errors import ModelSearchError
from modelsearch.model.storage import model_json
from modelsearch.report.folder import Run, check_folder, save_files
from modelsearch.report.formats import to_docx, to_html, to_markdown
from modelsearch.report.pages import report_page
from modelsearch.report.records import result_json
from modelsearch.report.spreadsheet import csv_chunks
from modelsearch.results.searches import ModelSearch
from modelsearch.results.study import Comparison, Explanation, Fit
from modelsearch.results.tables import model_frames, parent_frames

_FORMATS = ("md", "html", "docx")
_SEARCH_FILES = ("result.json", "model.json", "models.csv", "parents.csv")


def check_output(command: str, out: Path | None, formats: Sequence[str]) -> None:
    """Fail now, not after a long search."""
    names = [*(f"report.{ending}" for ending in _endings(formats)), *_SEARCH_FILES]
    check_folder(out, command, names)


def save_result(result: object, out: Path | None, formats: Sequence[str]) -> Path:
    endings, page, record = _endings(formats), report_page(result), result_json(result).encode()
    files: dict[str, bytes | Callable[[], Iterable[bytes]]] = {
        "report.md": to_markdown(page).encode(),
        **page.figure_files,
    }
    if "html" in endings:
        files["report.html"] = to_html(page).encode()
    if "docx" in endings:
        files["report.docx"] = to_docx(page)
    files["result.json"] = record
    if isinstance(result, ModelSearch | Fit | Comparison) and result.best:
        files["model.json"] = model_json(result.best).encode()
    if isinstance(result, ModelSearch):
        files["models.csv"] = lambda: csv_chunks(
            model_frames(result.selection.ranking, result.study.design.encoding)
        )
        files["parents.csv"] = lambda: csv_chunks(
            parent_frames(result.selection.ordinary, result.study.design.encoding)
        )
        if result.recommended:
            files["recommended.json"] = model_json(result.recommended).encode()
    if isinstance(result, Effects | Decomposition):
        command = "whatif" if isinstance(result, Effects) else "dueto"
        run = Run(command, hashlib.sha256(record).hexdigest(), f"{result.model.target}-{command}")
    else:
        assert isinstance(result, ModelSearch | Fit | Comparison | Explanation)
        study = result.study
        run = Run(
            study.command, study.identity, study.name, isinstance(result, ModelSearch) and result.interrupted
        )
    return save_files(files, run, out)


def _endings(formats: Sequence[str]) -> list[str]:
    endings = [
        ending.strip().lower().replace("markdown", "md") for text in formats for ending in text.split(",")
    ]
    if unknown := [ending for ending in endings if ending not in _FORMATS]:
        raise ModelSearchError(f"--format is md, html or docx, not {unknown[0]!r}.")
    return ["md", *endings]
