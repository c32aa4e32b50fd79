"""Word tables that fit the page: first by wrapping, then by a smaller font, then in several panels."""

from collections.abc import Sequence
from functools import partial

from docx.document import Document as WordFile
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.shared import Pt

from modelsearch.report import document as model
from modelsearch.report.formats.columns import ColumnWidths, measure_columns, share_width, split_into_panels
from modelsearch.report.formats.word import styles

_ROWS_KEPT_ON_ONE_PAGE = 15
_SIZE_WHEN_SPLIT = 9
# Upper bounds in ems; any other character gets a whole em. Those of letters are for bold Times. Those of the
# characters in numbers are for bold DejaVu Serif, the widest font that commonly takes its place.
_CHARACTER_WIDTHS = {
    **dict.fromkeys("abdghknopqsuvxyzc_$*^–", 0.57),
    **dict.fromkeys("ABCDEFGHJKLNOPQRSTUVXYZw", 0.78),
    **dict.fromkeys("0123456789e", 0.7),
    **dict.fromkeys("<>=+−", 0.84),
    **dict.fromkeys(" .,:;|/fijltI²", 0.35),
    **dict.fromkeys("r-()[]", 0.48),
}


def add_table(word: WordFile, table: model.TableBlock) -> None:
    for size in (*styles.TABLE_FONT_SIZES, _SIZE_WHEN_SPLIT):
        columns = measure_columns(table, partial(_cell_width, size))
        panels = split_into_panels(columns, styles.TEXT_WIDTH.pt)
        if len(panels) == 1:
            break
    for panel in panels:
        _add_panel(word, table, panel, size)
        # Word joins tables that touch, and has no setting for the space below one.
        word.add_paragraph(style=f"Table Text {size}")


def _cell_width(size: int, text: str) -> float:
    ems = sum(_CHARACTER_WIDTHS.get(character, 1) for character in text)
    return size * ems + 2 * float(styles.CELL_MARGIN.pt) + 1


def _add_panel(word: WordFile, table: model.TableBlock, columns: Sequence[ColumnWidths], size: int) -> None:
    grid = word.add_table(0, len(columns), "Report Table")
    grid.autofit = False
    widths = share_width(columns, styles.TEXT_WIDTH.pt)
    stretch = min(1.5, styles.TEXT_WIDTH.pt / sum(widths))
    for grid_column, width in zip(grid.columns, widths, strict=True):
        grid_column.width = Pt(width * stretch)
    # Setting a style by name searches all styles again for each cell.
    style_id = word.styles[f"Table Text {size}"].style_id
    alignments = [WD_ALIGN_PARAGRAPH.from_xml(alignment) for alignment in table.alignments]
    kept_with_next = len(table.rows) if len(table.rows) <= _ROWS_KEPT_ON_ONE_PAGE else 2
    for position, cells in enumerate((table.header, *table.rows)):
        row = grid.add_row()
        properties = ["cantSplit", "tblHeader"] if position == 0 else ["cantSplit"]
        row._tr.get_or_add_trPr().extend(map(styles.element, properties))
        for cell, column in zip(row.cells, columns, strict=True):
            paragraph = cell.paragraphs[0]
            paragraph._p.style = style_id
            paragraph.alignment = alignments[column.position]
            paragraph.paragraph_format.keep_with_next = position < kept_with_next
            styles.add_text(paragraph, cells[column.position])
