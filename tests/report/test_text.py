import pytest

from modelsearch.report.document import Bullets, CodeBlock, Document, Paragraph, TableBlock, plain
from modelsearch.report.formats import to_text
from tests.report.samples import MATRIX, WIDE_TABLE, in_every_place, small_report

TABLE = """Term       Estimate
---------  --------
price          1.50
Intercept    -10.25"""


def test_a_small_report():
    assert to_text(small_report()).split("\n\n") == [
        "Demand\n======",
        "Fit\n---",
        "The best is M11, with x^3.",
        "Table 1. Coefficients",
        TABLE,
        "- one\n- two",
        "Table 2. Coefficients",
        TABLE,
        "    run --it\n",
    ]


def test_prose_is_wrapped_and_code_is_not():
    words = "one two three --max-predictors"
    text = to_text(Document("", [Paragraph(words), Bullets(["one two three"]), CodeBlock(words)]), width=10)
    assert text == f"one two\nthree\n--max-predictors\n\n- one two\n  three\n\n    {words}\n"


@pytest.mark.parametrize("table", [WIDE_TABLE, MATRIX, TableBlock("Empty", ["a", ""], [])])
def test_wide_tables_fit_and_lose_no_word(table):
    text = to_text(Document("", [table]), width=60)
    assert max(map(len, text.splitlines())) <= 60
    words = {word for row in (table.header, *table.rows) for cell in row for word in plain(cell).split()}
    assert words <= set(text.split())


def test_escape_sequences_never_reach_the_terminal():
    hostile = "a\x1b[2J\x9b\x07\r\x08b"
    text = to_text(Document(hostile, [*in_every_place(hostile).blocks, CodeBlock(hostile)]))
    assert text.replace("\n", "").isprintable()
    assert text.count("[2J") == 9
