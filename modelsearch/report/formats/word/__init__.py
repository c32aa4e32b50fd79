"""A document as a Word file."""

from modelsearch.report.document import Document


def to_docx(document: Document) -> bytes:
    """The bytes of a .docx file, the same for the same document."""
    # python-docx is slow to import, and most runs write no Word file.
    from modelsearch.report.formats.word.body import write_word_file

    return write_word_file(document)
