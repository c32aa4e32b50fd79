"""An empty Word file with the report's page and styles, and text written in those styles."""

import docx
from docx.document import Document as WordFile
from docx.enum.style import WD_STYLE_TYPE
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from docx.oxml.xmlchemy import BaseOxmlElement
from docx.shared import Mm, Pt
from docx.text.paragraph import Paragraph

from modelsearch.report import document as model

TEXT_WIDTH = Mm(160)
TEXT_HEIGHT = Mm(247)
TABLE_FONT_SIZES = (10, 9, 8, 7)
CELL_MARGIN = Pt(3)
_PAGE_MARGIN = Mm(25)
_SERIF, _MONOSPACE = "Times New Roman", "Courier New"

# In points: the size of the font, the space before and the space after.
_PARAGRAPH_STYLES = {
    "Normal": (11, 0, 6),
    "Title": (20, 0, 12),
    "Heading 1": (14, 18, 6),
    "Heading 2": (12, 12, 4),
    "Heading 3": (11, 10, 4),
    "Caption": (10, 8, 6),
    "Code Block": (9.5, 4, 8),
    **{f"Table Text {size}": (size, 1.5, 1.5) for size in TABLE_FONT_SIZES},
}
# Rules above and below the table and under its header, as in a journal.
_TABLE_STYLE = f"""
<w:name w:val="Report Table"/>
<w:basedOn w:val="TableNormal"/>
<w:tblPr>
  <w:tblBorders><w:top w:val="single" w:sz="8"/><w:bottom w:val="single" w:sz="8"/></w:tblBorders>
  <w:tblCellMar>
    <w:left w:w="{CELL_MARGIN.twips}" w:type="dxa"/><w:right w:w="{CELL_MARGIN.twips}" w:type="dxa"/>
  </w:tblCellMar>
</w:tblPr>
<w:tblStylePr w:type="firstRow">
  <w:rPr><w:b/></w:rPr>
  <w:tcPr><w:tcBorders><w:bottom w:val="single" w:sz="4"/></w:tcBorders><w:vAlign w:val="bottom"/></w:tcPr>
</w:tblStylePr>
"""


def new_word_file() -> WordFile:
    word = docx.Document()
    word.core_properties.author = word.core_properties.comments = ""
    for name, measures in _PARAGRAPH_STYLES.items():
        _set_paragraph_style(word, name, *measures)
    table_style = element("style", 'w:type="table" w:customStyle="1" w:styleId="ReportTable"', _TABLE_STYLE)
    word.styles.element.append(table_style)
    _set_page(word)
    return word


def add_text(paragraph: Paragraph, text: model.Text) -> None:
    for span in model.spans(text):
        run = paragraph.add_run(model.plain(span))
        if isinstance(span, model.Strong):
            run.bold = True


def add_field(paragraph: Paragraph, instruction: str, shown: str, bold: bool = False) -> None:
    """A number that Word keeps up to date."""
    field = element("fldSimple", f'w:instr="{instruction}"')
    run = paragraph.add_run(shown)
    run.bold = bold
    field.append(run.element)
    paragraph._p.append(field)


def element(tag: str, attributes: str = "", content: str = "") -> BaseOxmlElement:
    """Markup that python-docx has no call for. Never given users' text."""
    return parse_xml(f"<w:{tag} {nsdecls('w')} {attributes}>{content}</w:{tag}>")


def _set_paragraph_style(word: WordFile, name: str, size: float, before: float, after: float) -> None:
    if name not in word.styles:
        word.styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH).base_style = word.styles["Normal"]
    style = word.styles[name]
    # The template's theme fonts and coloured rules would win over what is set here.
    for inherited in style.element.xpath("w:rPr | w:pPr/w:pBdr"):
        inherited.getparent().remove(inherited)
    style.font.name = _MONOSPACE if name == "Code Block" else _SERIF
    style.font.size = Pt(size)
    if name.startswith(("Title", "Heading")):
        style.font.bold = True
    style.paragraph_format.space_before = Pt(before)
    style.paragraph_format.space_after = Pt(after)
    style.paragraph_format.line_spacing = 1.1 if name == "Normal" else 1.0


def _set_page(word: WordFile) -> None:
    page = word.sections[0]
    page.page_width, page.page_height = Mm(210), Mm(297)
    page.left_margin = page.right_margin = page.top_margin = page.bottom_margin = _PAGE_MARGIN
    footer = page.footer.paragraphs[0]
    footer.alignment = WD_ALIGN_PARAGRAPH.CENTER
    add_field(footer, "PAGE", "1")
