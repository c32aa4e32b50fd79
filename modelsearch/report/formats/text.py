"""A document as plain text for a terminal. Figures are left out."""

import textwrap

from tabulate import tabulate

from modelsearch.report import document as model
from modelsearch.report.formats.columns import ColumnWidths, measure_columns, share_width, split_into_panels

_GAP = 2  # spaces between columns


def to_text(document: model.Document, width: int = 100) -> str:
    """Text is wrapped to `width`, except code, which must survive copying. An empty title is left out."""
    blocks = (_block(block, label, width) for block, label in document.labelled_blocks())
    return "\n\n".join(filter(None, [_underlined(document.title, "=", width), *blocks])) + "\n"


def _block(block: model.Block, label: str, width: int) -> str:
    match block:
        case model.Heading(text, level):
            return _underlined(text, "-", width) if level == 1 else _wrapped(text, width)
        case model.Paragraph(text):
            return _wrapped(text, width)
        case model.Bullets(items, opening):
            lines = [_wrapped(opening, width), *(_wrapped(item, width, marker="- ") for item in items)]
            return "\n".join(filter(None, lines))
        case model.TableBlock():
            panels = split_into_panels(measure_columns(block, _padded_length), width + _GAP)
            parts = [_panel(block, columns, width) for columns in panels]
            return "\n\n".join(filter(None, [_wrapped(model.full_caption(block, label), width), *parts]))
        case model.Figure():
            return ""
        case model.CodeBlock():
            return "\n".join(f"    {line}" for line in block.lines)


def _panel(table: model.TableBlock, columns: list[ColumnWidths], width: int) -> str:
    limits = [max(1, int(share) - _GAP) for share in share_width(columns, width + _GAP)]
    header, *rows = (
        [_wrapped(row[c.position], limit, break_words=True) for c, limit in zip(columns, limits, strict=True)]
        for row in (table.header, *table.rows)
    )
    # The header goes in as a row, since tabulate would widen a column to leave room beside it.
    rule = ["-" * limit for limit in limits]
    alignments = [table.alignments[column.position] for column in columns]
    return str(tabulate([header, rule, *rows], tablefmt="plain", colalign=alignments, disable_numparse=True))


def _padded_length(text: str) -> int:
    return max(1, len(text)) + _GAP


def _underlined(text: model.Text, mark: str, width: int) -> str:
    lines = _wrapped(text, width).splitlines()
    return "\n".join([*lines, mark * max(map(len, lines), default=0)])


def _wrapped(text: model.Text, width: int, marker: str = "", break_words: bool = False) -> str:
    return textwrap.fill(
        model.plain(text),
        width,
        initial_indent=marker,
        subsequent_indent=" " * len(marker),
        break_long_words=break_words,
        break_on_hyphens=False,
    )
