"""A question's form, and its answer."""

import numpy as np
import pandas as pd
from htmltools import Tag, TagChild, tags

from modelsearch.app.questions import EDIT, FORMS, TRACE, Answer, fit_keywords
from modelsearch.app.tab import Tab
from modelsearch.app.views.charts import Frame, prediction_chart
from modelsearch.app.views.columns import cells_table
from modelsearch.app.views.fields import as_texts, field
from modelsearch.app.views.widgets import Regions, button, document, link, problem, upload_button, waiting
from modelsearch.decisions.focal import Focals
from modelsearch.fitted.model import Model
from modelsearch.report.document import printable
from modelsearch.report.families import outcome_name
from modelsearch.report.numbers import count, plural, significant
from modelsearch.report.sections.model import level_text

_MOST_ROWS, _MOST_COLUMNS, _MOST_FIELDS = 50, 12, 60
_NUMBERS = ["prediction", "ci_low", "ci_high", "pi_low", "pi_high"]


def question(tab: Tab, name: str, regions: Regions) -> TagChild:
    assert tab.run is not None
    form, draft, model = FORMS[name], tab.draft(name), tab.run.model
    values = draft.values or ({"terms": as_texts(fit_keywords(tab.run)["terms"])} if name == EDIT else {})
    columns = {}
    if model:
        focals = Focals(model)
        offered = (focals.used | focals.offered).values()
        own = [one for one in offered if one.levels or not model.all_inputs.derived(one.name)]  # Not a trend.
        columns = {one.name: one for one in own[:_MOST_FIELDS]}
    main, more = (
        [field(form.kind.__dataclass_fields__[one], values, columns) for one in some]
        for some in (form.main, form.more)
    )
    controls = tags.form(
        *main,
        regions.add("given", _rows(tab, name)) if form.rows else None,
        tags.details(tags.summary("More options"), *more, id=f"more-{name}") if more else None,
        tags.button(form.button, class_="primary", id=f"ask-{name}"),
        class_="card question",
        data_submit="ask",
        data_change="draft",
        data_subject=name,
    )
    job, answer = draft.job, None
    if job:
        answer = (
            problem(job.error) if job.error else _answer(tab, name, job.value) if job.value else waiting(job)
        )
    return [
        regions.add("question_form", controls, key=(tab.run, name)),
        regions.add("answer", answer, key=(job, job and job.done)),
    ]


def _rows(tab: Tab, name: str) -> Tag:
    assert tab.run is not None
    given, table = tab.draft(name).rows, tab.run.source if tab.run.result else tab.source
    source = given or table
    return tags.div(
        tags.span(
            f"{FORMS[name].rows}: ", tags.strong(printable(source.path.name) if source else "none yet")
        ),
        upload_button("Choose another file" if source else "Choose a file"),
        button(printable(f"Back to {table.path.name}"), "own_rows", name) if given and table else None,
        class_="row",
    )


def _answer(tab: Tab, name: str, answer: Answer) -> TagChild:
    assert tab.run is not None
    if name == TRACE:
        return document(answer.html)
    if answer.run:
        return [
            document(answer.html),
            tags.div(button("Go on with this model", "adopt", name, class_="primary"), class_="row onward"),
        ]
    key = tab.desk.offer(answer.result)
    if isinstance(answer.result, pd.DataFrame):
        assert tab.run.model is not None
        links = tags.div(
            link("Download for Excel", key, "xlsx"), link("Download as CSV", key, "csv"), class_="row"
        )
        return [document(answer.html), links, *_predictions(answer.result, tab.run.model)]
    links = tags.div(
        link("Download for Word", key, "docx"), link("Download for Excel", key, "xlsx"), class_="row onward"
    )
    return [document(answer.html), links]


def _predictions(table: pd.DataFrame, model: Model) -> list[TagChild]:
    first = table.head(_MOST_ROWS).set_axis(range(1, min(len(table), _MOST_ROWS) + 1))
    numbers = first[[name for name in _NUMBERS if name in first]].astype(float)
    finite = numbers.to_numpy()[np.isfinite(numbers.to_numpy())]
    title = f"Predicted {outcome_name(model)} for {plural(len(table), 'row')}"
    parts: list[TagChild] = [
        tags.h2(printable(title + f"; the first {count(_MOST_ROWS)} are shown" * (len(table) > _MOST_ROWS)))
    ]
    if len(finite):
        margin = 0.05 * (np.ptp(finite) or 1.0)
        frame = Frame(860, 240, finite.min() - margin, finite.max() + margin)
        parts += [
            prediction_chart(numbers.reindex(columns=_NUMBERS), frame, title, joined=False),
            legend(model, numbers),
        ]
    given = first.drop(columns=[*numbers.columns, "note"]).iloc[:, :_MOST_COLUMNS]
    shown = pd.concat([numbers.dropna(axis=1, how="all").map(significant), first[["note"]], given], axis=1)
    return [*parts, cells_table(shown, title)]


def legend(model: Model, rows: pd.DataFrame) -> Tag:
    level, new = level_text(model.confidence), has_new_cases(model, rows)
    keys = {"ci": f"{level} interval for the mean"} | (
        {"pi": f"{level} interval for one new case"} if new else {}
    )
    return tags.p(*(tags.span(tags.i(class_=kind), text) for kind, text in keys.items()), class_="legend")


def has_new_cases(model: Model, rows: pd.DataFrame) -> bool:
    return "pi_low" in rows and bool(rows["pi_low"].notna().any()) and not model.distribution.binary
