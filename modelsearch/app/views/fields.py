"""The controls of an option, built from its entry in `options.py`."""

from collections.abc import Mapping, Sequence
from dataclasses import MISSING, Field
from typing import Any

from htmltools import Tag, tags

from modelsearch.app.pages import label_of
from modelsearch.app.tab import Values
from modelsearch.app.views.widgets import box, id_of, labelled, select, sentence
from modelsearch.model.inputs import ColumnSummary
from modelsearch.options import Pairs, opt, types_of
from modelsearch.report.document import printable
from modelsearch.report.sections.effect_sentences import value_text

_CHANGE = "+10%, -1 or a value"


def as_texts(value: Any) -> list[str]:
    """A keyword's value as its control holds it."""
    if value is None or isinstance(value, bool):
        return ["on"] * bool(value)
    return ["; ".join(value) if isinstance(value, list) else str(value)]


def field(item: Field[Any], values: Values, columns: Mapping[str, ColumnSummary], **sends: str) -> Tag:
    """A model's `columns` are offered wherever the option takes columns."""
    name, about = item.name, item.metadata
    title, help_text = label_of(getattr(opt, name)), sentence(about["help"])
    held, shared = next(iter(values.get(name, ())), ""), {"name": name, "id": id_of("option", name), **sends}
    numbers = [column for column, summary in columns.items() if not summary.levels]
    if "off" in about:
        return labelled(about["off"].rstrip("."), box(type="checkbox", checked=bool(held), **shared))
    if item.type == Pairs:
        boxes = [_change(name, column, values) for column in columns.values()]
        return _group(title, boxes, None if name == "changes" else help_text)
    if about["metavar"] == "COLUMNS" and columns:
        return _group(
            title,
            [
                _tick(name, one, values.get(f"{name}[]", ()))
                for one in (columns if name == "vary" else numbers)
            ],
            help_text,
        )
    if types_of(item)[1] is bool:
        control = box(type="checkbox", checked=bool(held), **shared)
    elif choices := numbers if name == "price" else about.get("choices"):
        blank = {"": "default" if "choices" in about else "Choose a column"} if item.default is None else {}
        control = select(blank | {one: one for one in choices}, held or str(item.default or ""), **shared)
    elif about["metavar"] == "TERMS" and name == "terms":
        control = box(type="text", value=held, spellcheck="false", class_="wide", **shared)
    else:
        form = about["metavar"].lower() if {"=", "|"} & set(about["metavar"]) else ""
        hint = form if form or item.default in (None, (), MISSING) else str(item.default).removesuffix(".0")
        control = box(type="text", value=held, placeholder=hint, spellcheck="false", **shared)
    return labelled(title, control, help_text)


def _group(title: str, controls: Sequence[Tag], help_text: Any) -> Tag:
    return tags.fieldset(
        tags.legend(title), help_text and tags.small(help_text), tags.div(*controls, class_="grid")
    )


def _tick(name: str, column: str, ticked: Sequence[str]) -> Tag:
    control = box(
        type="checkbox", name=f"{name}[]", value=column, checked=column in ticked, id=id_of(name, column)
    )
    return labelled(column, control)


def _change(name: str, column: ColumnSummary, values: Values) -> Tag:
    key = f"{name}:{column.name}"
    held, shared = next(iter(values.get(key, ())), ""), {"name": key, "id": id_of(key)}
    if column.levels:
        return labelled(
            column.name, select({"": "as it is"} | {one: one for one in column.levels}, held, **shared)
        )
    control = box(type="text", value=held, placeholder=_CHANGE if name == "changes" else "as it is", **shared)
    return labelled(
        column.name, control, printable(f"Fitted from {value_text(column.low)} to {value_text(column.high)}")
    )
