"""A document's blocks as Word paragraphs, tables and pictures."""

import io
import zipfile

from docx.document import Document as WordFile
from docx.shared import Emu

from modelsearch.report import document as model
from modelsearch.report.formats.word import styles
from modelsearch.report.formats.word.tables import add_table

_LONGEST_PROPERTY = 255


def write_word_file(document: model.Document) -> bytes:
    word = styles.new_word_file()
    word.core_properties.title = model.plain(document.title)[:_LONGEST_PROPERTY]
    styles.add_text(word.add_paragraph(style="Title"), document.title)
    for block, label in document.labelled_blocks():
        _add_block(word, block, label)
    saved = io.BytesIO()
    word.save(saved)
    return _without_dates(saved)


def _add_block(word: WordFile, block: model.Block, label: str) -> None:
    match block:
        case model.Heading(text, level):
            styles.add_text(word.add_heading(level=level), text)
        case model.Paragraph(text):
            styles.add_text(word.add_paragraph(), text)
        case model.Bullets(items, opening):
            if opening:
                _add_block(word, model.Paragraph(opening), "")
            for item in items:
                styles.add_text(word.add_paragraph(style="List Bullet"), item)
        case model.TableBlock():
            _add_caption(word, block, label)
            add_table(word, block)
        case model.Figure():
            _add_picture(word, block)
            _add_caption(word, block, label)
        case model.CodeBlock():
            word.add_paragraph("\n".join(block.lines), "Code Block")


def _add_caption(word: WordFile, block: model.TableBlock | model.Figure, label: str) -> None:
    """The number is a field, so it renumbers in a thesis and appears in the list of tables."""
    if not label:
        return
    kind, number = label.split()
    paragraph = word.add_paragraph(style="Caption")
    paragraph.paragraph_format.keep_with_next = isinstance(block, model.TableBlock)
    styles.add_text(paragraph, model.Strong(f"{kind} "))
    styles.add_field(paragraph, rf"SEQ {kind} \* ARABIC", number, bold=True)
    styles.add_text(paragraph, [model.Strong("."), " ", *model.spans(block.caption)])


def _add_picture(word: WordFile, figure: model.Figure) -> None:
    paragraph = word.add_paragraph()
    paragraph.paragraph_format.keep_with_next = True
    picture = paragraph.add_run().add_picture(io.BytesIO(figure.png))
    room_above_caption = 0.9 * styles.TEXT_HEIGHT
    scale = min(1, styles.TEXT_WIDTH / picture.width, room_above_caption / picture.height)
    picture.width, picture.height = Emu(int(scale * picture.width)), Emu(int(scale * picture.height))
    picture._inline.docPr.set("descr", model.plain(figure.caption))


def _without_dates(saved: io.BytesIO) -> bytes:
    """A .docx file is a zip archive, which python-docx stamps with the time."""
    undated = io.BytesIO()
    with zipfile.ZipFile(saved) as source, zipfile.ZipFile(undated, "w") as target:
        for name in source.namelist():
            target.writestr(zipfile.ZipInfo(name), source.read(name), zipfile.ZIP_DEFLATED)
    return undated.getvalue()
