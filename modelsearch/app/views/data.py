"""Step 1: opening a table, and choosing the response."""

import json
from itertools import groupby

from htmltools import Tag, TagChild, tags

from modelsearch.app.actions import may_set
from modelsearch.app.choices import FIELDS, ROLES
from modelsearch.app.pages import label_of
from modelsearch.app.tab import Tab
from modelsearch.app.views.columns import column_asked_about, columns_section, first_rows
from modelsearch.app.views.fields import as_texts, field
from modelsearch.app.views.widgets import (
    Regions,
    box,
    button,
    labelled,
    problem,
    select,
    sentence,
    upload_button,
    waiting,
)
from modelsearch.data.preview import Preview
from modelsearch.examples import EXAMPLES
from modelsearch.options import READING, SearchOptions, opt
from modelsearch.report.document import printable
from modelsearch.report.numbers import plural
from modelsearch.report.sections.data import rows_sentence
from modelsearch.report.sections.dependence import cautions

_SIGNS = {
    "=": "is",
    "!=": "is not",
    ">=": "is at least",
    "<=": "is at most",
    ">": "is above",
    "<": "is below",
}
_ELSEWHERE = ("target", "where", *(name for name in ROLES if "off" not in FIELDS[name].metadata))


def data_step(tab: Tab, regions: Regions) -> TagChild:
    if tab.source is None or tab.preview is None:
        return _welcome()
    preview, job = tab.preview.value, tab.preview
    heading = regions.add("file", _file(tab, preview))
    if not job.done:
        return [heading, waiting(job)]
    if preview is None:
        return [
            heading,
            problem(job.error or "", answers=True),
            _chips(tab),
            regions.add("more", _more(tab, READING)),
        ]
    return [
        heading,
        tags.section(
            regions.add("choose", _choose(tab, preview)),
            regions.add("status", _status(tab, preview), _chips(tab)),
            class_="card",
        ),
        columns_section(tab, preview, regions),
        regions.add("filter", _filter(preview), key=(job, len(tab.keywords.get("where", ())))),
        regions.add("more", _more(tab), key=tab.revision),
        regions.add("rows", first_rows(preview)),
    ]


def _welcome() -> TagChild:
    examples = (
        tags.li(button(f"Explain {one.target}", "example", name), tags.small(one.credit))
        for name, one in EXAMPLES.items()
    )
    return [
        tags.h1("Find the best regression model for your table"),
        tags.section(
            tags.h2("Drop a file here"),
            upload_button("Choose a file", class_="primary"),
            tags.p("CSV, Excel, OpenDocument, SPSS, Stata or Parquet, or a model.json that you saved."),
            tags.p("Your data stay on this computer."),
            class_="drop",
        ),
        tags.h2("Or try an example"),
        tags.ul(*examples, class_="examples"),
    ]


def _file(tab: Tab, preview: Preview | None) -> Tag:
    assert tab.source is not None
    size = (
        f"{plural(len(preview.table.row_numbers), 'row')}, {plural(len(preview.names), 'column')}"
        if preview
        else ""
    )
    sheets = None
    if preview and len(preview.table.sheets) > 1:
        control = select(
            preview.table.sheets, preview.table.sheet, id="sheet", name="value", data_change="sheet"
        )
        sheets = labelled("Sheet", control)
    title = tags.div(tags.h1(printable(tab.source.path.name)), tags.span(size, class_="quiet"))
    return tags.div(title, sheets, button("Open another file", "close"), class_="file")


def _choose(tab: Tab, preview: Preview) -> Tag:
    chosen = tab.keywords.get("target", "")
    names = {"": "Choose a column"} | {name: name for name in (*preview.names, *filter(None, [chosen]))}
    control = select(names, chosen, id="target", name="value", data_change="target")
    return tags.div(
        labelled("Response: the column to explain", control),
        button("Find the best model", "run", class_="primary", disabled=bool(tab.running)),
        class_="choose",
    )


def _status(tab: Tab, preview: Preview) -> TagChild:
    job, notes = tab.study, [note for note in preview.notes if str(opt.sheet) not in note]
    if job is None:
        state: TagChild = tags.p("That is the only choice needed.", class_="quiet")
    elif not job.done:
        state = tags.p(tags.span(class_="spinner"), "Finding each column's role…", class_="waiting")
    elif job.value:
        state = tags.p(sentence(rows_sentence(job.value)), class_="quiet")
        others = (
            note
            for note in job.value.notes
            if note not in preview.notes and not column_asked_about(tab, preview, note)
        )
        notes += [*others, *cautions(job.value.dependence)]
    elif column := column_asked_about(tab, preview, job.error or ""):
        state = tags.p(
            "First answer ",
            tags.a(printable(f"the question beside {column}"), href="#question"),
            ".",
            class_="problem",
        )
    else:
        state = problem(job.error or "", answers=True)
    return [
        state,
        notes and tags.ul(*(tags.li(sentence(note, answers=True)) for note in notes), class_="notes"),
    ]


def _chips(tab: Tab) -> TagChild:
    """Every choice that departs from the defaults, with a way to take it back."""
    chips = []
    for name, value in tab.keywords.items():
        for one in [] if name in ("target", "sheet") else value if isinstance(value, list) else [value]:
            text = printable(label_of(getattr(opt, name)(one)))
            chips.append(
                button([text, tags.span("×")], "undo", json.dumps([name, one]), aria_label=f"Remove {text}")
            )
    return chips and tags.div(tags.span("Your choices", class_="quiet"), *chips, class_="chips")


def _filter(preview: Preview) -> Tag:
    return tags.form(
        tags.h2("Rows"),
        tags.div(
            labelled(
                "Keep only the rows where", select(preview.names, None, name="column", id="where-column")
            ),
            labelled("Test", select(_SIGNS, None, name="sign", id="where-sign")),
            labelled("Value", box(type="text", name="value", id="where-value", required=True)),
            tags.button("Add the filter", id="where-add"),
            class_="row",
        ),
        data_submit="where",
    )


def _more(tab: Tab, only: str | None = None) -> Tag:
    items = [item for item in SearchOptions.by_panel() if may_set(item.name) and item.name not in _ELSEWHERE]
    panels = []
    for panel, some in groupby(items, lambda item: item.metadata["panel"]):
        controls = []
        for item in some if only in (None, panel) else ():
            value = tab.keywords.get(item.name, item.default if item.default is True else None)
            values = {item.name: as_texts(value is False if "off" in item.metadata else value)}
            controls.append(field(item, values, {}, data_change="option", data_subject=item.name))
        panels += [tags.fieldset(tags.legend(panel), tags.div(*controls, class_="grid"))] * bool(controls)
    advice = tags.p("None of these is needed. Put a semicolon between several values.", class_="quiet")
    return tags.details(
        tags.summary("More options"),
        None if only else advice,
        *panels,
        class_="more",
        id="reading-options" if only else "more-options",
        open=bool(only),
    )
