"""A document as HTML that needs no other file, runs no script and makes no request."""

from base64 import b64encode
from collections.abc import Sequence
from html import escape
from importlib.resources import files

from modelsearch.report import document as model
from modelsearch.report.formats.columns import ColumnWidths, fit_to_page

_PAGE = """<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy"
      content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<title>{title}</title>
<style>
{page_style}</style>
</head>
<body>
{fragment}</body>
</html>
"""
_PAGE_STYLE = """body { max-width: 54rem; margin: 3rem auto; padding: 0 1.25rem; }
body { color: #1c1c1c; background: #fff; font: 17px Charter, Cambria, Georgia, serif; }
@page { margin: 2cm; }
@media print { body { max-width: none; margin: 0; padding: 0; font-size: 10.5pt; } }
"""
# MathJax 2 and 3 each skip an element of their own class.
_ROOT = '<div class="modelsearch-report tex2jax_ignore mathjax_ignore">'
_LONGEST_UNBROKEN_CELL, _FEWEST_LISTED = 24, 5
# In pixels. The last size is that of a table in several panels, and the width is that in a window of 900.
_TABLE_SIZES, _CELL_MARGINS, _PAGE_WIDTH = (15, 13, 12, 13), 14, 840


def to_html(document: model.Document) -> str:
    """A whole page."""
    return _PAGE.format(
        title=escape(model.plain(document.title)),
        page_style=_PAGE_STYLE,
        fragment=to_html_fragment(document),
    )


def to_html_fragment(document: model.Document) -> str:
    """One element for a notebook. Its styles apply only inside it, and it takes the notebook's colours."""
    style = files(__package__).joinpath("report.css").read_text(encoding="utf-8")
    blocks = [_block(block, label) for block, label in document.labelled_blocks()]
    sections = {
        at: block.text
        for at, block in enumerate(document.blocks)
        if isinstance(block, model.Heading) and block.level == 1
    }
    if len(sections) >= _FEWEST_LISTED:
        links = []
        for number, (at, text) in enumerate(sections.items(), 1):
            blocks[at] = f'<h2 id="section-{number}">{_inline(text)}</h2>'
            links.append(f'<li><a href="#section-{number}">{_inline(text)}</a></li>')
        blocks.insert(
            min(sections),
            f'<nav aria-label="Contents"><strong>Contents</strong><ul>{"".join(links)}</ul></nav>',
        )
    parts = [_ROOT, f"<style>\n{style}</style>", _element("h1", document.title), *blocks, "</div>\n"]
    return "\n".join(filter(None, parts))


def _block(block: model.Block, label: str) -> str:
    match block:
        case model.Heading(text, level):
            return _element(f"h{level + 1}", text)
        case model.Paragraph(text):
            return _element("p", text)
        case model.Bullets(items, opening):
            return "\n".join(
                [f"{_element('p', opening)}<ul>", *(_element("li", item) for item in items), "</ul>"]
            )
        case model.TableBlock():
            caption = _element("figcaption", model.full_caption(block, label))
            size, panels = fit_to_page(block, _TABLE_SIZES, _CELL_MARGINS, _PAGE_WIDTH)
            tables = "\n".join(_table(block, panel, size) for panel in panels)
            return f'<figure>{caption}<div class="scrolls">\n{tables}\n</div></figure>'
        case model.Figure(_, description, png):
            source = f"data:image/png;base64,{b64encode(png).decode()}"
            image = f'<img alt="{escape(model.plain(description))}" src="{source}">'
            return f"<figure>{image}{_element('figcaption', model.full_caption(block, label))}</figure>"
        case model.CodeBlock():
            return "<pre><code>" + escape("\n".join(block.lines)) + "</code></pre>"


def _table(table: model.TableBlock, columns: Sequence[ColumnWidths], size: int) -> str:
    shown = {column.position: table.alignments[column.position] for column in columns}
    body = "\n".join(_row("td", row, shown) for row in table.rows)
    head = _row("th", table.header, shown)
    return f'<table class="size-{size}">\n<thead>{head}</thead>\n<tbody>\n{body}\n</tbody>\n</table>'


def _row(tag: str, cells: Sequence[model.Text], alignments: dict[int, str]) -> str:
    written = []
    for at, alignment in alignments.items():
        wraps = " wraps" if len(model.plain(cells[at])) > _LONGEST_UNBROKEN_CELL else ""
        written.append(f'<{tag} class="{alignment}{wraps}">{_inline(cells[at])}</{tag}>')
    return f"<tr>{''.join(written)}</tr>"


def _element(tag: str, text: model.Text) -> str:
    return f"<{tag}>{_inline(text)}</{tag}>" if text else ""


def _inline(text: model.Text) -> str:
    return "".join(map(_span, model.spans(text)))


def _span(span: model.Span) -> str:
    # Some notebooks typeset maths whatever the class says, but none finds a delimiter across elements.
    written = escape(model.plain(span)).replace("$", "<span>$</span>").replace("\\", "<span>\\</span>")
    return f"<strong>{written}</strong>" if isinstance(span, model.Strong) else written
