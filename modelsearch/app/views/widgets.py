"""The pieces that every view is made of. A control names an action, and `static/app.js` sends it."""

import json
from collections.abc import Iterable, Mapping
from hashlib import sha256
from typing import Any

from htmltools import HTML, Tag, TagAttrs, TagChild, TagList, tags

from modelsearch.app.actions import may_set
from modelsearch.app.jobs import Job
from modelsearch.app.pages import label_of
from modelsearch.messages import Option, pieces
from modelsearch.report.document import printable

_UNBOUND: TagAttrs = {"data-shiny-no-bind-input": ""}


class Regions(dict[str, tuple[Any, str]]):
    """The parts of the page that are drawn separately: each one's key and HTML."""

    KEPT = object()  # The key of a region that stays as it is, if it is on the page.

    def add(self, name: str, *content: TagChild, key: object = None, spoken: bool = False) -> Tag:
        """Its place on the page. With a `key` it is drawn again only when that changes, and not as the user types."""
        html = str(TagList(*content))
        self[name] = (html if key is None else key, html)
        return tags.div(id=name, class_="shiny-html-output", aria_live="polite" if spoken else "off")


def id_of(*parts: object) -> str:
    """The same after each drawing, so that the focus can return to it."""
    return "c" + sha256(repr(parts).encode(errors="replace")).hexdigest()[:12]


def button(text: TagChild, action: str, subject: str = "", **attributes: Any) -> Tag:
    sends: TagAttrs = {"data-click": action, "data-subject": subject}
    return tags.button(text, sends, type="button", id=id_of(action, subject), **attributes)


def upload_button(text: str, **attributes: Any) -> Tag:
    return tags.button(text, {"data-upload": ""}, type="button", id=id_of("upload", text), **attributes)


def box(**attributes: Any) -> Tag:
    return tags.input(_UNBOUND, autocomplete="off", **attributes)


def select(choices: Mapping[str, str] | Iterable[str], chosen: str | None, **attributes: Any) -> Tag:
    named = choices if isinstance(choices, Mapping) else {one: one for one in choices}
    items = (
        tags.option(printable(text), value=value, selected=value == chosen) for value, text in named.items()
    )
    return tags.select(_UNBOUND, *items, autocomplete="off", **attributes)


def labelled(text: str, control: Tag, help_text: TagChild = None) -> Tag:
    name = str(control.attrs["id"])
    if help_text:
        control.attrs["aria-describedby"] = f"{name}-help"
    about = tags.small(help_text, id=f"{name}-help") if help_text else None
    label = tags.label(printable(text), {"for": name})
    if control.attrs.get("type") == "checkbox":
        return tags.div(tags.div(control, label, class_="tick"), about, class_="field")
    return tags.div(label, control, about, class_="field")


def sentence(text: str, *, answers: bool = False) -> TagList:
    """One of the product's own. With `answers`, an option that it spells out is a button that sets it."""

    def shown(piece: str | Option) -> TagChild:
        if isinstance(piece, str):
            return printable(piece)
        if answers and piece.value is not None and may_set(piece.keyword):
            return button(
                printable(label_of(piece)),
                "answer",
                json.dumps([piece.keyword, piece.value]),
                class_="answer",
            )
        return tags.b(printable(label_of(piece)))

    return TagList(*map(shown, pieces(text)))


def problem(text: str, *, answers: bool = False) -> Tag:
    return tags.p(sentence(text, answers=answers), class_="problem", role="alert")


def waiting(job: Job[Any]) -> Tag:
    return tags.p(tags.span(class_="spinner"), f"{job.stage}…", class_="waiting", role="status")


def switcher(name: str, action: str, items: Mapping[str, str], current: str) -> Tag:
    buttons = (
        button(text, action, key, aria_current="true" if key == current else None)
        for key, text in items.items()
    )
    return tags.nav(*buttons, class_="switcher", aria_label=name)


def document(html: str, **attributes: Any) -> Tag:
    """For HTML from `report/formats`, which has escaped all that it holds."""
    return tags.div({"class": "document"}, HTML(html), **attributes)


def link(text: str, key: str, ending: str, version: str = "") -> Tag:
    address = f"files/{key}?format={ending}&report={version}"
    return tags.a(text, href=address, class_="button", download="", id=id_of(address))
