import base64
import re

import lxml.html
import pytest

from modelsearch.report.document import Document, Figure, Paragraph
from modelsearch.report.formats import to_html, to_html_fragment
from tests.report.samples import AWKWARD, blank_png, in_every_place, small_report


@pytest.mark.parametrize("text", AWKWARD)
def test_awkward_text_stays_text_everywhere(text):
    page = lxml.html.fromstring(to_html(in_every_place(text)))
    shown = [node.text_content() for node in page.xpath("//title | //h1 | //h2 | //p | //li | //th | //td")]
    assert shown == [text] * 8
    assert page.find(".//figcaption").text_content() == f"Table 1. {text}"


def test_a_caption_cannot_leave_its_attribute():
    caption = '" onerror="x'
    page = lxml.html.fromstring(to_html(Document("t", [Figure("f.png", caption, b"")])))
    assert dict(page.find(".//img").attrib) == {"alt": caption, "src": "data:image/png;base64,"}


def test_the_page_is_self_contained():
    html = to_html(small_report())
    page = lxml.html.fromstring(html)
    assert [link for _, _, link, _ in page.iterlinks()] == [
        "data:image/png;base64," + base64.b64encode(blank_png()).decode()
    ]
    assert "<script" not in html
    captions = [node.text_content() for node in page.iter("figcaption")]
    assert captions == ["Table 1. Coefficients", "Figure 1. Residuals", "Table 2. Coefficients"]


def test_the_fragment_styles_only_itself():
    root = lxml.html.fragment_fromstring(to_html_fragment(small_report()))
    rules = re.findall(r"^([^@{}\n]+)\{", re.sub(r"\(.*?\)", "", root.find("style").text), re.MULTILINE)
    selectors = [selector for rule in rules for selector in rule.split(",")]
    assert {selector.split()[0] for selector in selectors} == {".modelsearch-report"}
    assert "modelsearch-report" in root.classes


def test_mathjax_finds_no_pair_of_delimiters():
    root = lxml.html.fragment_fromstring(to_html_fragment(Document("t", [Paragraph(r"$a$ \(b\)")])))
    assert {"tex2jax_ignore", "mathjax_ignore"} <= set(root.classes)
    assert list(root.find("p").itertext()) == ["$", "a", "$", " ", "\\", "(b", "\\", ")"]
