import io
import subprocess
import sys
import time

import docx
import matplotlib
import pytest
from PIL import ImageFont

from modelsearch.report.document import Document, Figure, Paragraph, Strong, TableBlock
from modelsearch.report.formats import to_docx
from modelsearch.report.formats.word.styles import CELL_MARGIN
from tests.report.samples import AWKWARD, MATRIX, WIDE_TABLE, blank_png, in_every_place, small_report


def read_back(document):
    return docx.Document(io.BytesIO(to_docx(document)))


def text_of(paragraph):
    """With the values of fields, which python-docx leaves out."""
    return "".join(paragraph._p.xpath(".//w:t/text()"))


def text_width(word):
    page = word.sections[0]
    return page.page_width - page.left_margin - page.right_margin


def test_blocks_get_real_styles_and_numbered_captions():
    word = read_back(small_report())
    assert [(p.style.name, text_of(p)) for p in word.paragraphs if text_of(p)] == [
        ("Title", "Demand"),
        ("Heading 1", "Fit"),
        ("Normal", "The best is M11, with x^3."),
        ("Caption", "Table 1. Coefficients"),
        ("Caption", "Figure 1. Residuals"),
        ("List Bullet", "one"),
        ("List Bullet", "two"),
        ("Caption", "Table 2. Coefficients"),
        ("Code Block", "run --it"),
    ]


def test_a_table_has_a_repeating_header_and_bold_cells():
    table = read_back(small_report()).tables[0]
    assert [bool(row._tr.xpath("w:trPr/w:tblHeader")) for row in table.rows] == [True, False, False]
    runs = [cell.paragraphs[0].runs[0] for cell in table.rows[1].cells]
    assert [(run.text, bool(run.bold)) for run in runs] == [("price", False), ("1.50", True)]


def test_awkward_text_stays_text_everywhere():
    text = " ".join(AWKWARD)
    word = read_back(in_every_place(text))
    assert [text_of(p) for p in word.paragraphs if p.text] == [text] * 4 + [f"Table 1. {text}"]
    assert [cell.text for cell in word.tables[0].columns[0].cells] == [text] * 3


def test_characters_that_xml_forbids_are_marked():
    assert read_back(Document("\x00", [Paragraph("a\x08\uffff")])).paragraphs[1].text == "a\ufffd\ufffd"


SMALL_PRINT = TableBlock("", WIDE_TABLE.header[:8], [row[:8] for row in WIDE_TABLE.rows])


@pytest.mark.parametrize(("table", "is_split"), [(SMALL_PRINT, False), (WIDE_TABLE, True), (MATRIX, True)])
def test_wide_tables_fit_the_page_and_lose_no_column(table, is_split):
    word = read_back(Document("t", [table]))
    assert (len(word.tables) > 1) == is_split
    for panel in word.tables:
        assert sum(column.width for column in panel.columns) <= 1.001 * text_width(word)
        assert panel.cell(0, 0).text == table.header[0]
    assert [cell.text for panel in word.tables for cell in panel.rows[0].cells[1:]] == table.header[1:]


def test_a_large_picture_shrinks_to_the_page():
    word = read_back(Document("t", [Figure("f.png", "f", blank_png(2000, 100))]))
    (picture,) = word.inline_shapes
    assert (picture.width, picture.height) == pytest.approx((text_width(word), text_width(word) / 20), 1e-3)


def test_the_bytes_do_not_depend_on_the_clock(monkeypatch):
    first = to_docx(small_report())
    monkeypatch.setattr(time, "time", lambda: 1e9)
    assert to_docx(small_report()) == first


def test_other_formats_do_not_import_python_docx():
    code = "import sys, modelsearch.report.formats; sys.exit('docx' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


@pytest.mark.parametrize("number", ["-1,234,567.8901", "< 0.0001", "−8.888e-10", "[0.123]", "100.0%"])
def test_a_number_fits_its_cell_in_a_wider_font_than_times(number):
    font = ImageFont.truetype(f"{matplotlib.get_data_path()}/fonts/ttf/DejaVuSerif-Bold.ttf", 1000)
    for count in range(2, 14):
        table = TableBlock("", ["Term", *"b" * count], [["a long name " * 9, *[Strong(number)] * count]])
        for panel in read_back(Document("t", [table])).tables:
            size = panel.cell(1, 1).paragraphs[0].style.font.size.pt
            assert size * font.getlength(number) / 1000 <= panel.columns[1].width.pt - 2 * CELL_MARGIN.pt


@pytest.mark.parametrize("word", ["Outcome", "SCHWARZ", "Maximum", "Kurtosis", "Elasticity"])
def test_a_header_does_not_break_inside_a_word(word):
    font = ImageFont.truetype(f"{matplotlib.get_data_path()}/fonts/ttf/DejaVuSerif-Bold.ttf", 1000)
    table = TableBlock("", ["Term", *[word] * 5], [["a long name " * 30, *"1" * 5]])
    (panel,) = read_back(Document("t", [table])).tables
    size = panel.cell(0, 1).paragraphs[0].style.font.size.pt
    assert size * font.getlength(word) / 1000 <= panel.columns[1].width.pt - 2 * CELL_MARGIN.pt
