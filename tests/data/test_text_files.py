"""Text files as people save them give the clean file's table, or a reason."""

import io
import sys

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from modelsearch import limits
from modelsearch.errors import ModelSearchError
from modelsearch.reading import read_table
from modelsearch.reading.cells.typed import numbers
from tests.data.helpers import dataset_of, selected, table_of
from tests.refusals import refused

EXPECTED = {
    "y": [1200.5, 980.25, 1410.0, 2050.75, 760.5, 1333.0],
    "région": ["Zürich", "Köln", "Zürich", "Köln", "Köln", "Zürich"],
    "price": [3.5, 4.25, 2.75, 1.5, 6.0, 3.0],
}
FRAME = pd.DataFrame(EXPECTED)
CLEAN = FRAME.to_csv(index=False, lineterminator="\n")
LINES = CLEAN.splitlines()
GERMAN = CLEAN.replace(",", ";").replace(".", ",")


def with_row_names(separator):
    rows = [f'"{row}",{line}' for row, line in enumerate(LINES[1:], 11)]
    return "\n".join([LINES[0], *rows]).replace(",", separator)


SAVED = {
    "clean": CLEAN,
    "semicolons and decimal commas": GERMAN,
    "thousands points": GERMAN.replace("1200", "1.200").replace("2050", "2.050"),
    "quoted decimal commas": FRAME.to_csv(index=False, decimal=","),
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "aligned with spaces": FRAME.to_string(index=False),
    "spaces and decimal commas": GERMAN.replace(";", " "),
    "byte order mark": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "windows": GERMAN.encode("cp1252"),
    "decomposed accents": CLEAN.replace("é", "e\u0301").replace("ü", "u\u0308"),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "title": "Sales, 2024\n\n" + CLEAN,
    "padded title": "Sales report,,\n,,\n" + CLEAN,
    "titles with commas": "Sales, by region\nNorth, only\n" + GERMAN,
    "export details": "Exported,2024-01-31\nRows,6\n\n" + CLEAN,
    "separator line": "sep=;\n" + GERMAN,
    "empty rows": CLEAN.replace("\n", "\n\n,,\n"),
    "empty columns": "".join(f",{line},,\n" for line in LINES),
    "separator after data rows": LINES[0] + "\n" + ",\n".join(LINES[1:]) + ",\n",
    "spaces around cells": CLEAN.replace(",", " , "),
    "row names": with_row_names(","),
    "row names and spaces": with_row_names(" "),
    "unnamed index": FRAME.to_csv(),
    "totals": CLEAN + "7735,Total,21\n",
    "unlabelled totals": CLEAN + "7735,,21\n",
    "totals and averages": CLEAN + "\n7735,Sum,21\n1289.17,Average,3.5\n",
    "footnote": CLEAN + "\nFigures are provisional\n",
    "source line": CLEAN + "Source: survey,,\n",
}


@pytest.mark.parametrize("saved", SAVED)
def test_saved_forms_give_the_clean_table(saved):
    assert dataset_of(SAVED[saved], "Y").frame.to_dict("list") == EXPECTED


def test_rows_are_numbered_as_in_the_file():
    table = table_of('Title\n\nx,y\n1,2\n\n3,"two\nlines"\n5,6\n')
    assert table.row_numbers.tolist() == [4, 6, 7]
    assert "row 3" in table.notes[0]


def test_cells_are_kept_as_written():
    given = table_of("code,price ,code\n007,$3.50,NA\n").as_given()
    assert given.columns.tolist() == ["code", "price ", "code"]
    assert given.to_numpy().tolist() == [["007", "$3.50", "NA"]]


@pytest.mark.parametrize(
    ("text", "names", "rows"),
    [
        ("unit price\n3.5\n4\n", ("unit price",), 2),
        ("region,y\nWest,\nEast,\n", ("region", "y"), 2),
        ("country,2019,2020\nPeru,1.5,2\n", ("country", "2019", "2020"), 1),
        ("Na,K\n1.5,2\n", ("Na", "K"), 1),
        ("tags,y\na;b,1\nc;d,2\n", ("tags", "y"), 2),
    ],
)
def test_small_tables_keep_their_header(text, names, rows):
    table = table_of(text)
    assert (table.names, len(table.row_numbers)) == (names, rows)


def test_a_long_file_keeps_every_row_in_order():
    table = table_of("x,y\n" + "".join(f"{row},1\n" for row in range(60_000)) + "\nThe end\n")
    assert numbers(table, "x").tolist() == list(range(60_000))


def test_standard_input(monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(GERMAN.encode())))
    assert numbers(read_table("-"), "price").tolist() == EXPECTED["price"]


def test_stated_options_are_obeyed():
    assert table_of("цена,y\n1,2\n".encode("cp1251"), encoding="windows-1251").names == ("цена", "y")
    assert table_of("a:b\n1:2\n", separator=":").names == ("a", "b")
    assert table_of("a,b\nc,d\n1,2\n", header_row=2).names == ("c", "d")
    assert numbers(table_of("1,2\n3,4\n", header_row=0), "column 2").tolist() == [2, 4]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ("\n \n", "no data"),
        ("x,y\n", "no rows of data"),
        ("x,y\n1,2,3\n4,5\n6,7\n", "Row 2 has 3 cells, but the header has 2"),
        ("x,y,z\n1,2,3\n4,5\n6,7,8\n", "Row 3 has 2 cells, but the header has 3"),
        ("x,y\n3,5,1\n8,25,2\n4,5,7\n", "Row 2 has 3 cells"),
        ('x,y\n1,a\n2,"b\n3,c\n', "Row 3 opens a quotation"),
        ("1.5,2\n3.5,4\n", "--header-row 0"),
        (b"\x1f\x8b\x08\x00", "unpacked"),
        (b"x\0,\0y\0\n\0", "--encoding"),
    ],
)
def test_broken_files_are_refused_with_the_reason(content, message):
    with refused(message):
        table_of(content)


@pytest.mark.parametrize(
    "options",
    [
        {"encoding": "klingon"},
        {"encoding": "ascii"},
        {"encoding": "hex"},
        {"separator": "ab"},
        {"decimal": ";"},
        {"date_order": "ymd"},
        {"header_row": 99},
        {"header_row": -1},
        {"sheet": "Data"},
    ],
)
def test_a_wrong_option_is_named(options):
    with refused("--" + next(iter(options)).replace("_", "-")):
        table_of(CLEAN, **options)


def test_sources_that_are_not_files(tmp_path):
    for source, message in [(tmp_path / "no.csv", "no file"), (tmp_path, "Cannot read"), ([1], "not list")]:
        with refused(message):
            read_table(source)


@pytest.mark.parametrize("content", [CLEAN, FRAME])
@pytest.mark.parametrize(
    ("limit", "size", "word"),
    [("MAX_ROWS", 6, "rows"), ("MAX_COLUMNS", 3, "columns"), ("MAX_CELLS", 18, "cells")],
)
def test_limits_are_exact(monkeypatch, content, limit, size, word):
    monkeypatch.setattr(limits, limit, size)
    table_of(content)
    monkeypatch.setattr(limits, limit, size - 1)
    with refused(f"more than {size - 1} {word}"):
        table_of(content)


def test_a_file_past_the_size_limit_is_refused(monkeypatch):
    monkeypatch.setattr(limits, "MAX_FILE_BYTES", 20)
    with refused("larger than the limit"):
        table_of(CLEAN)


PIECES = [*',,,;\t\n\n\n\r" .-%$(', "y", "x", "1", "25", "NA", "Total", "inf", "2024-01-31", "é"]


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.sampled_from(["", "y,x\n", CLEAN]), st.lists(st.sampled_from(PIECES), max_size=25))
def test_any_text_gives_a_dataset_or_a_reason(start, pieces):
    try:
        dataset = selected(table_of(start + "".join(pieces)))
    except ModelSearchError:
        return
    assert dataset.frame[dataset.target].dtype == float
    assert dataset.frame.index.is_unique
