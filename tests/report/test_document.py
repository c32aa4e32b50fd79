import pytest

from modelsearch.report.document import Document, Figure, Paragraph, Strong, TableBlock, plain, spans


def test_tables_and_figures_are_numbered_apart():
    table, bare, figure = TableBlock("t", ["a"], []), TableBlock("", ["a"], []), Figure("f.png", "f", b"png")
    document = Document("", [table, figure, Paragraph("p"), bare, table])
    assert [label for _, label in document.labelled_blocks()] == ["Table 1", "Figure 1", "", "", "Table 2"]
    assert document.figure_files == {"f.png": b"png"}


def test_neighbouring_spans_of_one_kind_are_joined():
    assert spans(["a", Strong(""), "b", Strong("c"), Strong("d")]) == ["ab", Strong("cd")]


def test_line_breaks_become_spaces_and_controls_a_mark():
    assert plain("a\r\nb\tc\x1b\x00\x9b\u202e\udc80") == "a b c" + "\ufffd" * 5


@pytest.mark.parametrize(("rows", "align"), [([["1"]], ""), ([["1", "2"]], "l")])
def test_a_ragged_table_is_refused(rows, align):
    with pytest.raises(ValueError, match="each column"):
        TableBlock("t", ["a", "b"], rows, align)
