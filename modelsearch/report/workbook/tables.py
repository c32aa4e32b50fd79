"""A report's text and tables on a sheet, with its figures as numbers, and a DataFrame on another."""

import re
from math import ceil

import pandas as pd

from modelsearch.report import document as model
from modelsearch.report.workbook.book import Sheet
from modelsearch.results.examined import Examined

_PRINTED = re.compile(r"[-+]?\d[\d,]*(?:\.(\d+))?(e-?\d+)?(%)?")
# What a spreadsheet would make a number of with nothing lost: not 007, nor a long identifier.
_TYPED = r"-?(?:0|[1-9]\d{0,14})(?:\.\d+)?(?:[eE][-+]?\d+)?"
_FIRST_WIDTH, _WIDTH, _PROSE_COLUMNS, _LINE_HEIGHT = 34, 15, 7, 15


def add_document(sheet: Sheet, document: model.Document) -> None:
    sheet.cells.hide_gridlines(2)
    sheet.cells.set_column(0, 0, _FIRST_WIDTH)
    sheet.cells.set_column(1, 40, _WIDTH)
    sheet.put(0, 0, model.plain(document.title), "title")
    row = 2
    for block, label in document.labelled_blocks():
        match block:
            case model.Heading(text, level):
                sheet.put(row, 0, model.plain(text), "title" if level == 1 else "strong")
                row += 1
            case model.Paragraph(text):
                row = _prose(sheet, row, [model.plain(text)]) + 1
            case model.Bullets(items, opening):
                row = _prose(sheet, row, [opening, *(f"• {model.plain(item)}" for item in items)]) + 1
            case model.CodeBlock():
                row = _prose(sheet, row, block.lines) + 1
            case model.TableBlock():
                row = (
                    _table(sheet, _prose(sheet, row, [model.plain(model.full_caption(block, label))]), block)
                    + 1
                )


def add_frame(sheet: Sheet, frame: pd.DataFrame) -> None:
    sheet.cells.freeze_panes(1, 0)
    for column, (name, cells) in enumerate(frame.items()):
        if cells.dtype.kind == "O" and not isinstance(cells.dtype, pd.CategoricalDtype):
            typed = cells.astype(str).str.fullmatch(_TYPED, na=False)
            cells = cells.astype(object).mask(typed, pd.to_numeric(cells[typed]))
        longest = max(map(len, [str(name), *(cell for cell in cells.head(100) if isinstance(cell, str))]))
        sheet.cells.set_column(column, column, min(max(longest + 2, 12), 50))
        sheet.put(0, column, str(name), "right header" if cells.dtype.kind in "fiu" else "header")
        for row, value in enumerate(cells.tolist(), 1):
            sheet.put(row, column, value)


def fitted_rows(examined: Examined, most: int) -> pd.DataFrame:
    """The model's columns, the response and its prediction in their own units, and then the residuals' figures."""
    fitted, part = examined.model, slice(most)
    rows, equation = examined.residuals.rows.take(part), fitted.equation
    names = [
        examined.study.dataset.time,
        equation.encoding.absorbed,
        *equation.encoding.columns,
        fitted.target,
    ]
    given = pd.DataFrame({name: rows.columns[name] for name in names if name and name in rows.columns})
    found = examined.row_table.iloc[part].reset_index()
    found.insert(1, "prediction", equation.expected(rows))
    if equation.link.transform:
        found = found.rename(
            columns={name: f"{name} {fitted.response}" for name in ("observed", "fitted", "residual")}
        )
    else:
        found = found.drop(columns=["observed", "fitted"])
    return pd.concat([found.iloc[:, :1], given, found.iloc[:, 1:]], axis="columns")


def _prose(sheet: Sheet, row: int, lines: list[str]) -> int:
    for line in filter(None, lines):
        sheet.cells.merge_range(row, 0, row, _PROSE_COLUMNS - 1, "", sheet.book.format("prose"))
        sheet.cells.set_row(
            row, _LINE_HEIGHT * ceil(len(line) / (_FIRST_WIDTH + (_PROSE_COLUMNS - 1) * _WIDTH))
        )
        sheet.put(row, 0, line, "prose")
        row += 1
    return row


def _table(sheet: Sheet, top: int, table: model.TableBlock) -> int:
    """Columns that are aligned left hold names. Any other holds numbers, and an interval takes two."""
    column = 0
    for position, alignment in enumerate(table.alignments):
        heading, *cells = (model.plain(row[position]) for row in (table.header, *table.rows))
        if alignment == "left":
            for row, cell in enumerate([heading, *cells], top):
                sheet.put(row, column, cell, "header" if row == top else "prose")
            column += 1
            continue
        ends = [cell.split(" to ", 1) for cell in cells]
        headings = [f"{heading}, from", "to"] if any(pair[1:] for pair in ends) else [heading]
        for offset, name in enumerate(headings):
            sheet.put(top, column + offset, name, "right header")
        for row, pair in enumerate(ends, top + 1):
            for offset, cell in enumerate(pair):
                _figure(sheet, row, column + offset, cell)
        column += len(headings)
    return top + len(table.rows) + 1


def _figure(sheet: Sheet, row: int, column: int, text: str) -> None:
    if (found := _PRINTED.fullmatch(text)) is None:
        return sheet.put(row, column, text, "right")
    decimals, exponent, percent = found.groups("")
    shown = "#,##0" if "," in text else "0"
    shown += f".{'0' * len(decimals)}" * bool(decimals) + "E+00" * bool(exponent) + percent
    return sheet.put(
        row, column, float(text.replace(",", "").removesuffix("%")) / (100 if percent else 1), "", shown
    )
