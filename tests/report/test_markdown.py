import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from modelsearch.report.document import CodeBlock, Document, Paragraph, Strong, TableBlock
from modelsearch.report.formats import to_markdown
from tests.report.samples import AWKWARD, in_every_place, markup, small_report

PARSER = MarkdownIt("commonmark").enable(["table", "strikethrough"])
STRONG_TAGS = {"<strong>", "</strong>"}


def characters(inline):
    """Each character as parsed, with its kind of span. Fails on any other markup."""
    kind, found = str, []
    for token in inline.children:
        if token.type == "text":
            found += [(c, kind) for c in token.content]
        elif token.tag == "strong" or token.content in STRONG_TAGS:
            kind = Strong if kind is str else str
        else:
            assert token.content in ("<span>", "</span>")
    return found


def read_back(document):
    inlines = [token for token in PARSER.parse(to_markdown(document)) if token.type == "inline"]
    return [characters(inline) for inline in inlines]


def assert_stays_text(text):
    shown = ["".join(c for c, _ in line).strip() for line in read_back(in_every_place(text))]
    assert shown == [text.strip()] * 4 + [f"Table 1. {text}".strip()] + [text.strip()] * 3


def raw(text):
    return to_markdown(Document("t", [Paragraph(text)])).splitlines()[-1]


@pytest.mark.parametrize("text", AWKWARD)
def test_awkward_text_stays_text_everywhere(text):
    assert_stays_text(text)


@settings(derandomize=True, max_examples=200, deadline=None)
@given(markup)
def test_any_markup_stays_text_everywhere(text):
    assert_stays_text(text)


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.lists(st.tuples(markup, st.sampled_from([str, Strong])), min_size=1, max_size=4))
def test_spans_keep_their_kind_beside_any_neighbour(parts):
    _, line = read_back(Document("t", [Paragraph([kind(text) for text, kind in parts])]))
    expected = [(c, kind) for text, kind in parts for c in text if c != " "]
    assert [pair for pair in line if pair[0] != " "] == expected


@pytest.mark.parametrize(
    "text",
    ["price_difference", "advertising^3", "p < 0.05", "region[West]:tv:radio", "-0.5 * x", "R&D > 1.5 (#2)"],
)
def test_ordinary_text_is_written_as_it_is(text):
    assert raw(text) == text


@pytest.mark.parametrize(
    ("text", "written"),
    [
        ("cost in $", r"cost in \$"),
        ("$a$", r"<span>\$</span>a<span>\$</span>"),
        ("http://www.a.example", r"http\://www\.a.example"),
        ("a@b.example", "a<span>@</span>b.example"),
        (":tv:", "<span>:</span>tv:"),
    ],
)
def test_what_only_github_reads_as_markup_is_escaped(text, written):
    assert raw(text) == written


def test_a_code_block_cannot_be_closed_from_inside():
    code = "a\n```\n# b"
    assert PARSER.parse(to_markdown(Document("t", [CodeBlock(code)])))[-1].content == f"{code}\n"


def test_a_table_without_rows_is_still_a_table():
    assert "<th>b</th>" in PARSER.render(to_markdown(Document("t", [TableBlock("c", ["a", "b"], [])])))


def test_a_small_report():
    html = PARSER.render(to_markdown(small_report()))
    assert "<h1>Demand</h1>\n<h2>Fit</h2>" in html
    assert '<td style="text-align:right"><strong>1.50</strong></td>' in html
    assert '<img src="residuals.png" alt="Figure 1" /></p>\n<p><strong>Figure 1.</strong> Residuals' in html
    assert "<strong>Table 2.</strong> Coefficients" in html
