"""Step 4: the files to take away, and the calls that repeat the run."""

from htmltools import Tag, TagChild, tags

from modelsearch.api.results.search import SearchResult
from modelsearch.app.runs import Run
from modelsearch.app.tab import Tab
from modelsearch.app.views.widgets import Regions, link
from modelsearch.report.document import printable
from modelsearch.report.reproduction import run_command

_VERSIONS = {
    "short": ("Short report", "The methods and results, ready for a paper."),
    "full": ("Full report", "Everything that the tabs show."),
    "method": ("Method report", "The four phases of Zainodin's procedure, as its papers present them."),
}


def save_step(tab: Tab, _: Regions) -> TagChild:
    assert tab.run is not None
    run, items = tab.run, []
    if run.result:
        key = tab.desk.offer(run.result)
        for version, about in _VERSIONS.items():
            if version != "method" or isinstance(run.result, SearchResult):
                items.append(
                    _item(*about, link("Word", key, "docx", version), link("HTML", key, "html", version))
                )
        about = "Workbook", "The tables, and a calculator that predicts by Excel's own formulas."
        items.append(_item(*about, link("Excel", key, "xlsx")))
        about = "The report's folder", "As the command line writes it, with the figures and tables as files."
        items.append(_item(*about, link("ZIP", key, "zip")))
    if run.model:
        about = "Model file", "Open it here again to explore it, or give it to modelsearch predict."
        items.append(_item(*about, link("model.json", tab.desk.offer(run), "json")))
    return [tags.h1("Take it away"), tags.ul(*items, class_="downloads"), _calls(run)]


def _item(title: str, about: str, *links: Tag) -> Tag:
    for one in links:
        one.attrs["aria-label"] = f"{title}: {one.children[0]}"
    return tags.li(tags.div(tags.strong(title), tags.small(about)), *links)


def _calls(run: Run) -> TagChild:
    if run.result is None:
        return None
    study = run.result.study
    arguments = [] if run.source.example else [repr(run.source.path.name)]
    arguments += [f"{name}={value!r}" for name, value in study.options.given().items()]
    calls = {
        "In a terminal": run_command(study),
        "In Python": f"modelsearch.{study.command}({', '.join(arguments)})",
    }
    return [
        tags.h2("Repeat this run"),
        *(
            tags.div(
                tags.h3(title),
                tags.pre(printable(call), id=f"call-{at}"),
                tags.button(
                    "Copy", type="button", data_copy=f"call-{at}", aria_label=f"Copy the call: {title}"
                ),
                class_="call",
            )
            for at, (title, call) in enumerate(calls.items())
        ),
    ]
