"""Word tables that fit the page: first by wrapping, then by a smaller font, then in several panels."""

from collections.abc import Sequence

from docx.document import Document as WordFile
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.shared import Pt

from modelsearch.report import document as model
from modelsearch.report.formats.columns import ColumnWidths, fit_to_page, share_width
from modelsearch.report.formats.word import styles

_ROWS_KEPT_ON_ONE_PAGE = 15
_SIZE_WHEN_SPLIT = 9


def add_table(word: WordFile, table: model.TableBlock) -> None:
    margins = 2 * float(styles.CELL_MARGIN.pt) + 1
    size, panels = fit_to_page(
        table, (*styles.TABLE_FONT_SIZES, _SIZE_WHEN_SPLIT), margins, styles.TEXT_WIDTH.pt
    )
    for panel in panels:
        _add_panel(word, table, panel, size)
        # Word joins tables that touch, and has no setting for the space below one.
        word.add_paragraph(style=f"Table Text {size}")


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
