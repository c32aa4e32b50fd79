"""A report's content, apart from any file format.

A plain string is always text, whatever it holds: each format escapes it. Emphasis is a span, not markup:

    Paragraph(["The best model is ", Strong("M11.3.1"), "."])
"""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby
from typing import Literal, TypeAlias

from modelsearch.messages import Option, worded

_BREAK = re.compile(r"\r\n|[\t\n\v\f\r\x85\u2028\u2029]")
# Controls, overrides of the writing direction, and code points that UTF-8 or XML cannot hold.
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")
_ALIGNMENTS = {"l": "left", "c": "center", "r": "right"}


@dataclass(frozen=True)
class Strong:
    text: str


Span: TypeAlias = str | Strong
Text: TypeAlias = Span | Sequence[Span]


@dataclass(frozen=True)
class Heading:
    """Level 1 is a section, directly below the document's title."""

    text: Text
    level: Literal[1, 2, 3] = 1


@dataclass(frozen=True)
class Paragraph:
    text: Text


@dataclass(frozen=True)
class Bullets:
    items: Sequence[Text]
    opening: str = ""


@dataclass(frozen=True)
class TableBlock:
    """`align` has l, c or r for each column; by default the first is left and the others are right.

    A table with an empty caption takes no number.
    """

    caption: Text
    header: Sequence[Text]
    rows: Sequence[Sequence[Text]]
    align: str = ""

    def __post_init__(self) -> None:
        if any(len(row) != len(self.header) for row in (self.alignments, *self.rows)):
            raise ValueError("A table needs one alignment, and one cell in each row, for each column.")

    @property
    def alignments(self) -> list[str]:
        return [_ALIGNMENTS[letter] for letter in self.align or "l".ljust(len(self.header), "r")]


@dataclass(frozen=True, match_args=False)
class Figure:
    """`drawing` is a PNG, or a function that draws one if a report keeps this figure."""

    __match_args__ = ("file_name", "caption", "png")

    file_name: str
    caption: Text
    drawing: bytes | Callable[[], bytes]

    @cached_property
    def png(self) -> bytes:
        return self.drawing if isinstance(self.drawing, bytes) else self.drawing()


@dataclass(frozen=True)
class CodeBlock:
    """A command or an equation, shown as typed."""

    text: str

    @property
    def lines(self) -> list[str]:
        return [printable(line) for line in re.split(r"\r?\n", self.text)]


Block: TypeAlias = Heading | Paragraph | Bullets | TableBlock | Figure | CodeBlock


@dataclass(frozen=True)
class Document:
    title: str
    blocks: Sequence[Block]

    @property
    def figure_files(self) -> dict[str, bytes]:
        """The files that the Markdown links to."""
        return {block.file_name: block.png for block in self.blocks if isinstance(block, Figure)}

    def labelled_blocks(self) -> Iterator[tuple[Block, str]]:
        """Each block with its label, such as "Table 3", which is empty for a block without a caption."""
        seen: Counter[str] = Counter()
        for block in self.blocks:
            if isinstance(block, TableBlock | Figure) and block.caption:
                kind = "Table" if isinstance(block, TableBlock) else "Figure"
                seen[kind] += 1
                yield block, f"{kind} {seen[kind]}"
            else:
                yield block, ""


def printable(text: str) -> str:
    """The text on one line, with options as flags and a replacement mark for each character that cannot be shown."""
    return _UNPRINTABLE.sub("\ufffd", _BREAK.sub(" ", worded(text)))


def spans(text: Text) -> list[Span]:
    """The text as printable spans, none empty, with neighbours of one kind joined."""
    given = [text] if isinstance(text, str | Strong) else text
    return [
        kind(printable("".join(map(_characters, group))))
        for kind, group in groupby(filter(_characters, given), type)
    ]


def plain(text: Text) -> str:
    """The printable characters of the text, without emphasis."""
    return "".join(map(_characters, spans(text)))


def reworded(document: Document, wording: Callable[[Option], str]) -> Document:
    """With the options in its sentences and tables worded so, and not as flags."""

    def text(given: Text) -> Text:
        own = [given] if isinstance(given, str | Strong) else given
        return [(str if isinstance(one, str) else Strong)(worded(_characters(one), wording)) for one in own]

    def block(given: Block) -> Block:
        if isinstance(given, Bullets):
            return Bullets([*map(text, given.items)], given.opening)
        if isinstance(given, TableBlock):
            return replace(
                given,
                caption=text(given.caption) if given.caption else "",
                rows=[[*map(text, row)] for row in given.rows],
            )
        return Paragraph(text(given.text)) if isinstance(given, Paragraph) else given

    return Document(document.title, [*map(block, document.blocks)])


def full_caption(block: TableBlock | Figure, label: str) -> list[Span]:
    """The caption after its label: "Table 3. Coefficients"."""
    return [Strong(f"{label}."), " ", *spans(block.caption)] if label else []


def _characters(span: Span) -> str:
    return span if isinstance(span, str) else span.text
