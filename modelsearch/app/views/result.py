"""Step 2: the first screen, and the report's other parts."""

from htmltools import TagChild, tags

from modelsearch.app.pages import METHOD, SUMMARY
from modelsearch.app.questions import FORMS, TRACE
from modelsearch.app.tab import EXPLORE, SAVE, Tab
from modelsearch.app.views.forms import question
from modelsearch.app.views.widgets import Regions, button, document, problem, switcher, waiting


def result_step(tab: Tab, regions: Regions) -> TagChild:
    assert tab.run is not None
    job = tab.run.pages
    pages, titles = job.value or {SUMMARY: ""}, {SUMMARY: SUMMARY}
    for name in pages:
        titles |= {name: name} | ({TRACE: FORMS[TRACE].title} if name == METHOD else {})
    part = tab.part if tab.part in titles else SUMMARY
    parts = regions.add("parts", switcher("Parts of the report", "part", titles, part))
    if part == TRACE:
        return [parts, question(tab, TRACE, regions)]
    body = document(pages[part], data_sortable=part == METHOD) if job.done else waiting(job)
    content = regions.add("part", problem(job.error) if job.error else body, key=(job, job.done, part))
    if part != SUMMARY:
        return [parts, content]
    onward = tags.div(
        button("Explore this model", "go", EXPLORE, class_="primary")
        if tab.run.model and tab.run.model.terms
        else None,
        button("Save the report", "go", SAVE),
        button("Change the choices", "revise"),
        class_="row onward",
    )
    return [parts, document(tab.run.summary), onward, content]
