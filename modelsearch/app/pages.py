"""A result's document as HTML, in the parts that the app shows one at a time."""

from collections.abc import Sequence
from threading import Lock

from modelsearch.api.results.report import Report
from modelsearch.messages import Option
from modelsearch.report.document import Block, Document, Figure, Heading, plain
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
DRAWING = Lock()


def label_of(option: Option) -> str:
    """An option as the app's controls name it."""
    name = "Response" if option.keyword == "target" else option.flag.replace("-", " ").capitalize()
    if option.value is None or option.value is True:
        return name
    values = option.value if isinstance(option.value, list) else [option.value]
    return f"{name}: {'; '.join('off' if one is False else str(one) for one in values)}"


def html_of(blocks: Sequence[Block], title: str = "") -> str:
    return to_html_fragment(Document(title, [_reworded(block) for block in blocks]))


def _reworded(block: Block) -> Block:
    return block


def summary_of(result: Report) -> str:
    return html_of(result._first_screen() + result._digest(notes=True), result._title())


def whole_of(result: Report) -> str:
    with DRAWING:
        return html_of(result._first_screen() + result._sections(), result._title())


def pages_of(result: Report) -> dict[str, str]:
    """The summary's part has only its figures, since its words are ready sooner."""
    with DRAWING:
        sections = result._sections()
        parts: dict[str, list[Block]] = {name: [] for name in (SUMMARY, *_PARTS)}
        short = result._version("short", lambda: Document("", sections))
        parts[SUMMARY] = [block for block in short.blocks if isinstance(block, Figure)]
        part = default = next(iter(_PARTS))
        for block in sections:
            if isinstance(block, Heading) and block.level == 1:
                part = next(
                    (name for name, starts in _PARTS.items() if plain(block.text).startswith(starts)), default
                )
            parts[part].append(block)
        return {name: html_of(blocks) for name, blocks in parts.items() if blocks or name == SUMMARY}
