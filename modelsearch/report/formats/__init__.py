"""A document as Markdown, HTML, Word or plain text."""

from modelsearch.report.formats.html import to_html, to_html_fragment
from modelsearch.report.formats.markdown import to_markdown
from modelsearch.report.formats.text import to_text
from modelsearch.report.formats.word import to_docx

__all__ = ["to_docx", "to_html", "to_html_fragment", "to_markdown", "to_text"]
