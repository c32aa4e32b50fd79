"""A document as CommonMark with GitHub's tables. Only what could be read as markup is escaped."""

import re
from urllib.parse import quote

from tabulate import tabulate

from modelsearch.report.document import (
    Block,
    Bullets,
    CodeBlock,
    Document,
    Figure,
    Heading,
    Paragraph,
    Strong,
    TableBlock,
    Text,
    full_caption,
    plain,
    spans,
)

_INLINE_MARKUP = re.compile(
    r"""
      [`$]
    | \\(?![^\W_])                      # a backslash, unless before a letter or digit
    | (?<![ ])[*~] | [*~](?![ ])        # emphasis, unless between spaces
    | (?<![^\W_])_ | _(?![^\W_])        # emphasis, unless inside a word
    | <(?!=?[ ])                        # a tag, but not "p < 0.05"
    | &(?=\#?\w+;)                      # an entity
    | (?<=\])\( | (?<=\[)\^             # a link or footnote, but not "region[West]"
    | \^(?=[^\s^]*\^)                   # pandoc's superscript
    | :(?=//) | (?<=www)\.              # a bare address
    """,
    re.VERBOSE | re.IGNORECASE,
)
# GitHub finds e-mail addresses, emoji and maths after it has read the backslashes. An element stops it.
_EMAIL_OR_EMOJI = re.compile(r"(?<=\S)@(?=\S)|(?<![\w\]]):(?=[\w+-]+:)")
_BLOCK_START = re.compile(r"^(?=[#>\[|]|[-+](?:[-\s|:]|$))|^\d+(?=[.)](?:\s|$))")
_HEADING_END = re.compile(r"(?<![^ ])(?=#+$)")


def to_markdown(document: Document) -> str:
    """Figures are links to the files of `document.figure_files`, in the same folder."""
    parts = [_heading(document.title, 1), *(_block(*labelled) for labelled in document.labelled_blocks())]
    return "\n\n".join(filter(None, parts)) + "\n"


def _block(block: Block, label: str) -> str:
    match block:
        case Heading(text, level):
            return _heading(text, level + 1)
        case Paragraph(text):
            return _paragraph(text)
        case Bullets(items, opening):
            listing = "\n".join(f"- {_paragraph(item)}" for item in items)
            return "\n\n".join(filter(None, [opening and _paragraph(opening), listing]))
        case TableBlock():
            return f"{_paragraph(full_caption(block, label))}\n\n{_table(block)}".lstrip()
        case Figure(file_name):
            return f"![{label}]({quote(file_name)})\n\n{_paragraph(full_caption(block, label))}".rstrip()
        case CodeBlock(text):
            fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
            return "\n".join([fence, *block.lines, fence])


def _heading(text: Text, depth: int) -> str:
    return "#" * depth + " " + _HEADING_END.sub(r"\\", _inline(text))


def _paragraph(text: Text) -> str:
    return _BLOCK_START.sub(r"\g<0>\\", _inline(text), count=1)


def _table(table: TableBlock) -> str:
    header, *rows = ([_inline(c).replace("|", r"\|") for c in row] for row in (table.header, *table.rows))
    alignments = table.alignments if rows else None
    return str(tabulate(rows, header, "pipe", colalign=alignments, disable_numparse=True))


def _inline(text: Text) -> str:
    parts = spans(text)
    may_hold_maths = plain(parts).count("$") > 1
    written = [_escape(plain(part), may_hold_maths) for part in parts]
    padded = [" ", *written, " "]
    for at, part in enumerate(parts):
        if isinstance(part, Strong):
            written[at] = _strong(written[at], before=padded[at][-1], after=padded[at + 2][0])
    return "".join(written).strip()


def _escape(text: str, may_hold_maths: bool) -> str:
    escaped = _EMAIL_OR_EMOJI.sub(r"<span>\g<0></span>", _INLINE_MARKUP.sub(r"\\\g<0>", text))
    return escaped.replace(r"\$", r"<span>\$</span>") if may_hold_maths else escaped


def _strong(text: str, before: str, after: str) -> str:
    # Asterisks do not count beside a space on the inside, or between punctuation and a word.
    edges = (text[0], before), (text[-1], after)
    if all(inner.isalnum() or (not inner.isspace() and outer in " (),.:;") for inner, outer in edges):
        return f"**{text}**"
    return f"<strong>{text}</strong>" if text.strip() else text
