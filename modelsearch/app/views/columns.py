"""The table's columns with their roles and questions, and its first rows."""

import pandas as pd
from htmltools import Tag, TagChild, tags

from modelsearch.app.choices import ROLES, found_roles, named_role, plain_role
from modelsearch.app.tab import COLUMNS_SHOWN, Tab
from modelsearch.app.views.charts import histogram
from modelsearch.app.views.widgets import Regions, box, id_of, labelled, problem, select, sentence
from modelsearch.data.preview import ColumnPreview, Preview
from modelsearch.names import listed, quoted
from modelsearch.reading.cells.texts import cell_text
from modelsearch.report.document import printable
from modelsearch.report.numbers import capitalised, count, plural
from modelsearch.report.sections.effect_sentences import value_text

_FIRST_ROWS, _LONGEST_CELL = 10, 40


def column_asked_about(tab: Tab, preview: Preview, message: str) -> str | None:
    """The first column on the page that a message names."""
    places = {name: message.find(quoted(name)) for name in _shown(tab, preview)}
    return min((name for name, at in places.items() if at >= 0), key=places.__getitem__, default=None)


def columns_section(tab: Tab, preview: Preview, regions: Regions) -> Tag:
    search = None
    if len(preview.names) > COLUMNS_SHOWN:
        control = box(type="search", id="find", name="value", value=tab.find, data_change="find")
        about = f"At most {COLUMNS_SHOWN} of the {count(len(preview.names))} columns are listed."
        search = regions.add("finder", labelled("Find a column by its name", control, about), key=tab.preview)
    # While a new study is made, the roles that are on the page stay.
    waits = bool(tab.study and not tab.study.done)
    return tags.section(
        tags.h2("Columns"),
        search,
        regions.add("columns", _table(tab, preview), key=Regions.KEPT if waits else None),
    )


def _shown(tab: Tab, preview: Preview) -> list[str]:
    return [name for name in preview.names if tab.find.casefold() in name.casefold()][:COLUMNS_SHOWN]


def _table(tab: Tab, preview: Preview) -> Tag:
    study, error = (tab.study.value, tab.study.error) if tab.study else (None, None)
    found, rows = found_roles(study) if study else {}, []
    notes = [
        (column_asked_about(tab, preview, note), note)
        for note in (study.notes if study else ())
        if note not in preview.notes
    ]
    asked = column_asked_about(tab, preview, error or "")
    for name in _shown(tab, preview):
        column = preview.column(name)
        role, reason = found.get(name) or (("exclude", "") if study else plain_role(preview, name))
        if named := named_role(tab.keywords, name):
            role, reason = named, reason if role == "exclude" != named else ""
        about = preview.table.labels.get(name)
        choice: TagChild = tags.strong("response")
        if name != tab.keywords.get("target"):
            sends = {"data_change": "role", "data_subject": name, "aria_label": printable(f"Role of {name}")}
            choice = [
                select(ROLES, role, id=id_of("role", name), name="value", **sends),
                reason and tags.small(sentence(f"{capitalised(reason)}.")),
            ]
        cells = [
            tags.th(printable(name), about and tags.small(printable(about)), scope="row"),
            tags.td(column.kind),
            tags.td(
                count(column.gaps) if column.gaps else "none", class_="number" + " quiet" * (not column.gaps)
            ),
            tags.td(
                tags.div(
                    histogram(column.counts, f"The spread of {name}"),
                    tags.small(printable(_spread(column))),
                    class_="spread",
                )
            ),
            tags.td(choice),
        ]
        rows.append(
            tags.tr(
                *cells,
                class_="response"
                if name == tab.keywords.get("target")
                else "unused"
                if role == "exclude"
                else None,
            )
        )
        remarks = [tags.p(sentence(note, answers=True)) for owner, note in notes if owner == name]
        remarks += [tags.div(problem(error or "", answers=True), id="question")] if name == asked else []
        rows += [tags.tr(tags.td(*remarks, colspan=len(cells)), class_="remark")] * bool(remarks)
    header = (
        tags.th(text, scope="col", class_="number" if text == "Gaps" else None)
        for text in ("Column", "Holds", "Gaps", "Values", "Role")
    )
    return tags.table(tags.thead(tags.tr(*header)), tags.tbody(*rows), class_="columns")


def _spread(column: ColumnPreview) -> str:
    if column.ends:
        return " to ".join(
            f"{end:%Y-%m-%d}" if isinstance(end, pd.Timestamp) else value_text(end) for end in column.ends
        )
    return listed((level[:_LONGEST_CELL] for level in column.levels), 3)


def first_rows(preview: Preview) -> Tag:
    table, names = preview.table, preview.names[:COLUMNS_SHOWN]
    frame = pd.DataFrame({name: table.columns[name].iloc[:_FIRST_ROWS].to_numpy(object) for name in names})
    title = f"The first {plural(len(frame), 'row')}, as read"
    return tags.section(tags.h2(title), cells_table(frame.set_axis(table.row_numbers[:_FIRST_ROWS]), title))


def cells_table(frame: pd.DataFrame, title: str) -> Tag:
    """Its index has the rows' numbers."""
    header = tags.tr(*(tags.th(printable(str(name)), scope="col") for name in ("Row", *frame.columns)))
    rows = (
        tags.tr(
            tags.th(number, scope="row"),
            *(
                tags.td("" if pd.isna(cell) else printable(cell_text(cell)[: 3 * _LONGEST_CELL]))
                for cell in cells
            ),
        )
        for number, *cells in frame.itertuples()
    )
    return tags.div(
        tags.table(tags.thead(header), tags.tbody(*rows)),
        class_="cells",
        tabindex="0",
        role="region",
        aria_label=title,
    )
