"""What all tabs share: the files that were opened, and the runs that were made."""

import secrets
import shutil
import tempfile
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from modelsearch.api import functions
from modelsearch.api.results.fit import FitResult
from modelsearch.api.results.report import Report
from modelsearch.api.results.search import SearchResult
from modelsearch.app.choices import Keywords
from modelsearch.app.jobs import UPLOADS, Job
from modelsearch.app.pages import pages_of, summary_of
from modelsearch.decisions.profiler import Profiler
from modelsearch.engine.workers import Progress
from modelsearch.examples import EXAMPLES
from modelsearch.fitted.model import Model
from modelsearch.study.study import Study

_PATIENCE = 0.1  # Seconds between looks at whether a wait was cancelled.


@dataclass(frozen=True)
class Source:
    """A file that was uploaded or named on the command line, or an example."""

    path: Path
    example: str | None = None

    @property
    def data(self) -> dict[str, Any]:
        """The keyword that gives it to a command."""
        return {"example": self.example} if self.example else {"data": self.path}


@dataclass(eq=False)
class Run:
    """A search or a fit with its table, or else a saved model alone."""

    source: Source
    model: Model | None
    result: SearchResult | FitResult | None = None
    keywords: Keywords = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.summary = summary_of(self.result) if self.result else ""

    @cached_property
    def pages(self) -> Job[dict[str, str]]:
        return Job(lambda _: pages_of(self.result) if self.result else {}, "Drawing the report")

    @cached_property
    def profiler(self) -> Profiler:
        assert self.model is not None
        return Profiler(self.model)

    def model_beside(self, table: Source | None) -> Model:
        """A saved model names a file, which is never opened. It may find its rows in the table that is open."""
        assert self.model is not None
        if self.result or self.model.origin is None:
            return self.model
        return replace(self.model, origin=replace(self.model.origin, file=str(table.path) if table else None))


class Desk:
    """`offers` are what a link may download."""

    def __init__(self) -> None:
        self.runs: list[Run] = []
        self.offers: dict[str, Report | Run | pd.DataFrame] = {}

    def search(self, source: Source, keywords: Keywords, study: Job[Study], progress: Progress) -> Run:
        while not study.wait(_PATIENCE):
            progress("Reading the table", 0, 0)
        while study.value and not warm_up(study.value.design.distribution.name).wait(_PATIENCE):
            progress("Starting the engine. The first time on a computer, that takes 10 to 20 seconds", 0, 0)
        progress("Searching", 0, 0)
        result = functions.search(**source.data, progress=progress, **keywords)
        progress("Writing the result", 0, 0)
        run = Run(source, result.model, result, keywords)
        progress("Writing the result", 1, 1)  # The last chance to cancel.
        self.runs.append(run)
        return run

    def keep(self, upload: Path, name: str) -> Source:
        """Under the user's own name for it, which commands and reports then give."""
        folder = Path(tempfile.mkdtemp(prefix=UPLOADS))
        name = Path(name.replace("\\", "/")).name
        return Source(Path(shutil.move(upload, folder / (name if name.strip(".") else "data"))))

    def offer(self, thing: Report | Run | pd.DataFrame) -> str:
        known = next((key for key, one in self.offers.items() if one is thing), None)
        self.offers[key := known or secrets.token_hex(8)] = thing
        return key


@cache
def warm_up(distribution: str) -> Job[object]:
    """A small search of this kind, which compiles the engine while the user is still choosing."""
    example = EXAMPLES["andy"]
    frame = pd.read_csv(example.path)
    if distribution != "normal":
        frame[example.target] = (frame[example.target] > frame[example.target].median()).astype(int)
    return Job(
        lambda _: functions.search(frame, example.target, distribution=distribution, shuffles=19, jobs=1)
    )
