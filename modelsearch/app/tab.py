"""What one browser tab shows. It lives on the server, so that a reload loses nothing."""

from collections.abc import Iterator, Mapping, Sequence
from copy import copy
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, TypeAlias

from modelsearch.api import functions
from modelsearch.app.choices import Keywords
from modelsearch.app.jobs import Job
from modelsearch.app.pages import SUMMARY
from modelsearch.app.questions import Answer
from modelsearch.app.runs import Desk, Run, Source, warm_up
from modelsearch.data.preview import Preview
from modelsearch.decisions.profiler import Setting
from modelsearch.options import ReadingOptions, SearchOptions
from modelsearch.procedures.dispatch import check_search_options
from modelsearch.reading import read_table
from modelsearch.study.preparation import study_for_search
from modelsearch.study.study import Study

Values: TypeAlias = Mapping[str, Sequence[str]]
DATA, RESULT, EXPLORE, SAVE = STEPS = "Data", "Result", "Explore", "Save"
PROFILER, COLUMNS_SHOWN = "profiler", 60


@dataclass(frozen=True)
class Draft:
    """One form of one run: what is typed in it, the file given to it, and its answer."""

    values: Values = field(default_factory=dict)
    rows: Source | None = None
    job: Job[Answer] | None = None


@dataclass
class Tab:
    """`revision` counts the changes to `keywords` that were not typed under More, which is then drawn again."""

    desk: Desk
    step: str = DATA
    notice: str = ""
    source: Source | None = None
    keywords: Keywords = field(default_factory=dict)
    revision: int = 0
    find: str = ""
    preview: Job[Preview] | None = None
    study: Job[Study] | None = None
    running: Job[Run] | None = None
    run: Run | None = None
    part: str = SUMMARY
    form: str = PROFILER
    drafts: Mapping[tuple[Run, str], Draft] = field(default_factory=dict)
    settings: Mapping[Run, Setting] = field(default_factory=dict)

    def fork(self) -> "Tab":
        """Its fields are replaced and never changed in place, so the two do not disturb each other."""
        return copy(self)

    def open(self, source: Source, keywords: Keywords | None = None) -> None:
        if source.path.suffix.lower() == ".json":
            return self.show(Run(source, functions.load(source.path)))
        self.source, self.step, self.find, self.preview = source, DATA, "", None
        self.study = None
        self.choose(keywords or {})

    def choose(self, keywords: Keywords, *, typed: bool = False) -> None:
        assert self.source is not None
        source, reading = self.source, ReadingOptions.among(keywords)
        if self.preview is None or reading != ReadingOptions.among(self.keywords):
            self.preview = Job(lambda _: _preview(source.path, reading), "Reading the table")
        self.keywords, self.revision = keywords, self.revision + (not typed)
        earlier = self.study
        self.study = Job(lambda _: _study(source, keywords, earlier)) if "target" in keywords else None

    def show(self, run: Run) -> None:
        if run not in self.desk.runs:
            self.desk.runs.append(run)
        self.run, self.part, self.form = run, SUMMARY, PROFILER
        self.step = RESULT if run.result else EXPLORE

    def draft(self, form: str) -> Draft:
        return self.drafts.get((self.run, form), Draft()) if self.run else Draft()

    def redraft(self, form: str, **changes: Any) -> None:
        assert self.run is not None
        self.drafts = {**self.drafts, (self.run, form): replace(self.draft(form), **changes)}

    def settle(self) -> None:
        """Take in a search that has ended."""
        if (job := self.running) and job.done:
            self.running, self.notice = None, job.error or ""
            if job.value:
                self.show(job.value)

    def jobs(self) -> Iterator[Job[Any]]:
        drafts = (draft.job for draft in self.drafts.values())
        yield from filter(
            None, [self.preview, self.study, self.running, self.run and self.run.pages, *drafts]
        )

    def allows(self, step: str) -> bool:
        run = self.run
        return bool({DATA: True, RESULT: run and run.result, EXPLORE: run and run.model, SAVE: run}[step])


def _preview(path: Path, reading: Keywords) -> Preview:
    preview = Preview(read_table(path, ReadingOptions.of(reading)))
    for name in preview.names[:COLUMNS_SHOWN]:
        preview.column(name)
    return preview


def _study(source: Source, keywords: Keywords, earlier: Job[Study] | None) -> Study:
    """The search's own first step, which finds the roles and asks its questions."""
    if earlier:  # One at a time, or quick clicks on a large table would fill the memory.
        earlier.wait()
    options = SearchOptions.of({**keywords, "example": source.example})
    check_search_options(options)
    study = study_for_search("search", None if source.example else source.path, options)
    warm_up(study.design.distribution.name)
    return study
