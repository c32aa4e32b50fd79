"""A result's document as HTML, in the parts that the app shows one at a time."""

from collections.abc import Sequence

from modelsearch.api.results.report import Report
from modelsearch.messages import Option
from modelsearch.report.document import Block, Document, Figure, Heading, plain, reworded
from modelsearch.report.formats import to_html_fragment

SUMMARY, METHOD = "Summary", "Method"
# How the headings of each part's sections begin. Any other section is about the model.
_PARTS = {
    "Coefficients": (),
    "Checks": ("Observed and fitted", "Checks"),
    METHOD: ("Phase",),
    "Validation": ("Validation", "Stability"),
    "Data and methods": ("Data", "Methods"),
}


def label_of(option: Option) -> str:
    """An option as the app's controls name it."""
    name = "Response" if option.keyword == "target" else option.flag.replace("-", " ").capitalize()
    if option.value is None or option.value is True:
        return name
    values = option.value if isinstance(option.value, list) else [option.value]
    return f"{name}: {'; '.join('off' if one is False else str(one) for one in values)}"


def html_of(blocks: Sequence[Block], title: str = "") -> str:
    return to_html_fragment(reworded(Document(title, blocks), lambda option: f"“{label_of(option)}”"))


def summary_of(result: Report) -> str:
    page = result.summary_document()
    return html_of(page.blocks, page.title)


def whole_of(result: Report) -> str:
    page = result.documents("full")["full"]
    return html_of(page.blocks, page.title)


def pages_of(result: Report) -> dict[str, str]:
    """The summary's part has only the short report's figures, since its words are ready sooner."""
    pages = result.documents("short", "full")
    figures = {one.file_name: one for one in pages["full"].blocks if isinstance(one, Figure)}
    parts: dict[str, list[Block]] = {name: [] for name in (SUMMARY, *_PARTS)}
    parts[SUMMARY] = [figures[one.file_name] for one in pages["short"].blocks if isinstance(one, Figure)]
    part = None
    for block in pages["full"].blocks:
        if isinstance(block, Heading) and block.level == 1:
            fitting = (name for name, starts in _PARTS.items() if plain(block.text).startswith(starts))
            part = next(fitting, next(iter(_PARTS)))
        if part:
            parts[part].append(block)
    return {name: html_of(blocks) for name, blocks in parts.items() if blocks or name == SUMMARY}
