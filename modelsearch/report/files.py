"""The files of a result's folder."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeAlias

from modelsearch.errors import ModelSearchError
from modelsearch.fitted.model import Model
from modelsearch.options import opt
from modelsearch.report.folder import check_folder
from modelsearch.storage.files import model_json

# By name. A long file is a function that gives its pieces.
Files: TypeAlias = dict[str, bytes | Callable[[], Iterable[bytes]]]

_FORMATS, _REPORTS = ("md", "html", "docx", "xlsx"), ("short", "full", "method")
_SEARCH_FILES = ("result.json", "model.json", "models.csv", "parents.csv")


@dataclass(frozen=True)
class Output:
    """Which version of the report each format gets."""

    versions: dict[str, str]

    @classmethod
    def of(cls, command: str, formats: str | Sequence[str], report: str | None) -> "Output":
        texts = [formats] if isinstance(formats, str) else formats
        endings = [one.strip().lower().replace("markdown", "md") for text in texts for one in text.split(",")]
        if unknown := [ending for ending in endings if ending not in _FORMATS]:
            raise ModelSearchError(f"{opt.format} is md, html, docx or xlsx, not {unknown[0]!r}.")
        if report is not None and report not in _REPORTS:
            raise ModelSearchError(f"{opt.report} is short, full or method, not {report!r}.")
        if report == "method" and command != "search":
            raise ModelSearchError(
                f"{opt.report('method')} shows the four phases of a search, which {command} does not run. "
                "Choose short or full."
            )
        return cls({one: report or ("short" if one == "docx" else "full") for one in ("md", *endings)})


def check_output(command: str, out: Path | None, output: Output) -> None:
    """Fail now, not after a long search."""
    check_folder(out, command, [*(f"report.{ending}" for ending in output.versions), *_SEARCH_FILES])


def model_files(
    folder: Path, model: Model | None, best: Model | None = None, recommended: Model | None = None
) -> Files:
    models = {"model.json": model, "best.json": best, "recommended.json": recommended}
    return {name: model_json(model, folder).encode() for name, model in models.items() if model}
