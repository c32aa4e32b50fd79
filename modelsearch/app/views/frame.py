"""The page around the steps: its header, the earlier runs, and a search's progress."""

from collections.abc import Callable

from htmltools import TagChild, tags

from modelsearch.app.jobs import message_of
from modelsearch.app.runs import Run
from modelsearch.app.tab import DATA, EXPLORE, RESULT, SAVE, STEPS, Tab
from modelsearch.app.views.data import data_step
from modelsearch.app.views.explore import explore_step
from modelsearch.app.views.result import result_step
from modelsearch.app.views.save import save_step
from modelsearch.app.views.widgets import Regions, button, problem, select
from modelsearch.report.numbers import plural

_VIEWS: dict[str, Callable[[Tab, Regions], TagChild]] = {
    DATA: data_step,
    RESULT: result_step,
    EXPLORE: explore_step,
    SAVE: save_step,
}


def regions_of(tab: Tab) -> Regions:
    regions = Regions()
    steps = (
        button(
            [tags.span(at, aria_hidden="true"), step],
            "go",
            step,
            disabled=not tab.allows(step),
            aria_current="step" if step == tab.step else None,
        )
        for at, step in enumerate(STEPS, 1)
    )
    regions.add("steps", tags.nav(*steps, aria_label="Steps"))
    regions.add("runs", _earlier_runs(tab))
    regions.add("notice", tab.notice and problem(tab.notice, answers=tab.step == DATA))
    try:
        regions.add("step", _VIEWS[tab.step](tab, regions))
    except Exception as error:  # The header still leads elsewhere.
        regions.add("step", problem(message_of(error)))
    return regions


def progress_of(tab: Tab) -> Regions:
    regions = Regions()
    regions.add("running", _progress(tab, regions))
    return regions


def _earlier_runs(tab: Tab) -> TagChild:
    if not (runs := tab.desk.runs):
        return None
    names = {str(at): f"{at + 1}. {_name(run)}" for at, run in enumerate(runs)}
    chosen = str(runs.index(tab.run)) if tab.run else ""
    choices = names if tab.run else {"": "Choose one", **names}
    return [
        tags.label("Runs", {"for": "earlier"}),
        select(choices, chosen, id="earlier", name="value", data_change="earlier"),
    ]


def _name(run: Run) -> str:
    target = run.result.study.response if run.result else run.model and run.model.response
    kind = run.result.study.command if run.result else "saved model"
    return f"{target}, {plural(len(run.model.terms) if run.model else 0, 'term')} ({kind}, {run.source.path.name})"


def _progress(tab: Tab, regions: Regions) -> TagChild:
    if (job := tab.running) is None:
        return None
    bar = tags.progress(value=f"{job.share:.2f}" if job.share else None, aria_label="Progress")
    return tags.div(
        regions.add("stage", f"{job.stage}…", spoken=True),
        regions.add("bar", bar),
        button("Cancel", "cancel"),
        class_="progress",
    )
