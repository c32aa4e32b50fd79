"""Excel workbooks. Imported only to write one."""

import pandas as pd

from modelsearch.errors import ModelSearchError
from modelsearch.report.document import Document
from modelsearch.report.workbook.book import MOST_ROWS, Book
from modelsearch.report.workbook.calculator import add_calculator
from modelsearch.report.workbook.tables import add_document, add_frame, fitted_rows
from modelsearch.results.examined import Examined

_MOST_FITTED = 100_000


def to_xlsx(document: Document, examined: Examined | None) -> bytes:
    book = Book()
    report = book.sheet("Report")
    add_document(report, document)
    if examined:
        model = examined.model
        calculator = book.sheet("Calculator") if model.terms and not model.separated else None
        add_frame(book.sheet("Coefficients"), model.term_table)
        name = (
            "Fitted rows"
            if len(examined.row_table) <= _MOST_FITTED
            else f"First {_MOST_FITTED:,} fitted rows"
        )
        add_frame(book.sheet(name), fitted_rows(examined, _MOST_FITTED))
        if calculator:
            add_calculator(calculator, model, examined.study.rows)
    return book.closed()


def table_to_xlsx(table: pd.DataFrame, name: str) -> bytes:
    if len(table) >= MOST_ROWS:
        raise ModelSearchError(
            f"Excel holds {MOST_ROWS - 1:,} rows, and there are {len(table):,}. Write CSV instead."
        )
    book = Book()
    add_frame(book.sheet(name), table)
    return book.closed()
