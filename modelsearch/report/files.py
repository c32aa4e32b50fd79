"""The files of a result's folder."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import TypeAlias

from modelsearch.errors import ModelSearchError
from modelsearch.fitted.model import Model
from modelsearch.options import opt
from modelsearch.report.document import Document
from modelsearch.report.folder import check_folder
from modelsearch.report.formats import to_docx, to_html, to_markdown
from modelsearch.storage.files import model_json

# By name. A long file is a function that gives its pieces.
Files: TypeAlias = dict[str, bytes | Callable[[], Iterable[bytes]]]

_FORMATS = ("md", "html", "docx")
_SEARCH_FILES = ("result.json", "model.json", "models.csv", "parents.csv")


def check_output(command: str, out: Path | None, formats: Sequence[str]) -> None:
    """Fail now, not after a long search."""
    names = [*(f"report.{ending}" for ending in _endings(formats)), *_SEARCH_FILES]
    check_folder(out, command, names)


def document_files(page: Document, formats: Sequence[str]) -> Files:
    endings = _endings(formats)
    files: Files = {"report.md": to_markdown(page).encode(), **page.figure_files}
    if "html" in endings:
        files["report.html"] = to_html(page).encode()
    if "docx" in endings:
        files["report.docx"] = to_docx(page)
    return files


def model_files(
    folder: Path, model: Model | None, best: Model | None = None, recommended: Model | None = None
) -> Files:
    models = {"model.json": model, "best.json": best, "recommended.json": recommended}
    return {name: model_json(model, folder).encode() for name, model in models.items() if model}


def _endings(formats: Sequence[str]) -> list[str]:
    endings = [
        ending.strip().lower().replace("markdown", "md") for text in formats for ending in text.split(",")
    ]
    if unknown := [ending for ending in endings if ending not in _FORMATS]:
        raise ModelSearchError(f"{opt.format} is md, html or docx, not {unknown[0]!r}.")
    return ["md", *endings]
