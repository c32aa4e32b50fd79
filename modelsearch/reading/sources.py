"""Opening a source and handing it to the reader of its format."""

import io
import os
import re
import sys
from contextlib import nullcontext
from pathlib import Path

import pandas as pd

from modelsearch import limits
from modelsearch.errors import ModelSearchError
from modelsearch.names import quoted
from modelsearch.options import ReadingOptions, opt
from modelsearch.reading.formats.delimited import read_delimited
from modelsearch.reading.formats.frames import ArrowFrame, as_pandas, read_frame
from modelsearch.reading.table import Table

_BLOCK_BYTES = 2**20
_WORKBOOK = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_SPSS = (b"$FL2", b"$FL3")
_OTHER_CONTENT = re.compile(
    rb"\x1f\x8b|BZh[1-9]1AY|\xfd7zXZ|\x28\xb5\x2f\xfd|7z\xbc\xaf|Rar!\x1a"  # compressed
    rb"|.{0,200}SPSS PORT FILE|HEADER RECORD\*{7}|RD[AX]\d\n|ARROW1\0|SQLite format|\x89HDF|MATLAB \d|%PDF-"
    rb"|(?:\xef\xbb\xbf)?\s*(?i:<\?xml|<!doctype|<html|<table)",
    re.DOTALL,
)
_OTHER_SUFFIXES = {
    ".accdb", ".arff", ".arrow", ".dbf", ".doc", ".docx", ".feather", ".gdt", ".html", ".jasp", ".jmp", ".json",
    ".jsonl", ".mat", ".mdb", ".mpx", ".mtw", ".mwx", ".npy", ".npz", ".numbers", ".omv", ".pdf", ".pickle",
    ".pkl", ".por", ".rda", ".rdata", ".rds", ".sas7bdat", ".spv", ".wf1", ".xml", ".xpt", ".zip",
}  # fmt: skip
_FORMATS = "CSV, Excel, OpenDocument, SPSS, Stata or Parquet"


def read_table(
    source: str | os.PathLike[str] | pd.DataFrame | ArrowFrame,
    options: ReadingOptions = ReadingOptions(),  # noqa: B008 (frozen)
) -> Table:
    """Read a DataFrame, a file, or standard input ("-"). The content, not the name, tells the format."""
    if options.decimal not in (None, ".", ","):
        raise ModelSearchError(f"{opt.decimal} is '.' or ',', not {quoted(options.decimal)}.")
    if options.date_order not in (None, "dmy", "mdy"):
        raise ModelSearchError(f"{opt.date_order} is dmy or mdy, not {quoted(options.date_order)}.")
    if isinstance(source := as_pandas(source), pd.DataFrame):
        return read_frame(source, options)
    if not isinstance(source, str | os.PathLike):
        raise ModelSearchError(
            f"The data must be a pandas or polars DataFrame or a path, not {type(source).__name__}."
        )
    name = os.fsdecode(source)
    content = _content(name)
    suffix = Path(name).suffix.lower()
    if _OTHER_CONTENT.match(content[:1024]) or suffix in _OTHER_SUFFIXES:
        raise ModelSearchError(f"{name} is not in a format that is read. Save it, unpacked, as {_FORMATS}.")
    if content.startswith(_WORKBOOK):
        from modelsearch.reading.formats.spreadsheets import read_spreadsheet

        return read_spreadsheet(content, options)
    if options.sheet is not None:
        raise ModelSearchError(f"{opt.sheet} is for workbooks, and {name} is not one. Omit it.")
    if content.startswith((*_SPSS, b"<stata_dta>")) or suffix == ".dta":
        from modelsearch.reading.formats.spss_stata import read_spss_or_stata

        return read_spss_or_stata(content, "SPSS" if content.startswith(_SPSS) else "Stata", options)
    if content.startswith(b"PAR1") and (content.endswith(b"PAR1") or suffix == ".parquet"):
        from modelsearch.reading.formats.parquet import read_parquet

        return read_parquet(content, options)
    return read_delimited(content, options)


def too_large(name: str) -> ModelSearchError:
    return ModelSearchError(
        f"{name} is larger than the limit of {limits.MAX_FILE_BYTES // 10**6:,} MB. "
        "Save only the columns and rows that you need."
    )


def _content(name: str) -> bytes:
    if "://" in name:
        raise ModelSearchError(f"{quoted(name)} is an address. Download the file and give its path.")
    try:
        content = _within_limit(name)
    except FileNotFoundError:
        raise ModelSearchError(f"There is no file {name}. Check the name and the folder.") from None
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", error)
        raise ModelSearchError(f"Cannot read {name}: {reason}. Give the path of a {_FORMATS} file.") from None
    shown = "Standard input" if name == "-" else name
    if content is None:
        raise too_large(shown)
    if not content:
        raise ModelSearchError(f"{shown} is empty. Give a table of data.")
    return content


def _within_limit(name: str) -> bytes | None:
    with nullcontext(sys.stdin.buffer) if name == "-" else open(os.path.expanduser(name), "rb") as file:
        if name != "-" and os.path.getsize(file.name) > limits.MAX_FILE_BYTES:
            return None
        content = io.BytesIO()
        while content.tell() <= limits.MAX_FILE_BYTES and (block := file.read(_BLOCK_BYTES)):
            content.write(block)
    return content.getvalue() if content.tell() <= limits.MAX_FILE_BYTES else None
