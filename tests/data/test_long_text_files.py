"""A long file is split by Arrow where that can be done, and must be read as a short one is."""

import csv
import io

import numpy as np
import pandas as pd
import pytest

from modelsearch import ModelSearchError
from modelsearch.options import ReadingOptions
from modelsearch.reading.cells.typed import numbers
from modelsearch.reading.formats.delimited import read_delimited
from modelsearch.reading.formats.regular import split_regular

LINES = [f'{number / 7!r},"Café, ""{number % 9}""",{number % 5 or ""}' for number in range(6_000)]


def text(middle=(), foot=(), end="\n"):
    return end.join(["Sales", "", "x,name,y", *LINES[:3_000], *middle, *LINES[3_000:], *foot, ""])


def assert_read_as_by_the_csv_module(content, encoding="utf-8", footnotes=0):
    table = read_delimited(content.encode(encoding), ReadingOptions())
    rows = enumerate(csv.reader(io.StringIO(content, newline=""), skipinitialspace=True), 1)
    expected = {number: cells for number, cells in rows if number > 3 and "".join(cells).strip()}
    expected = list(expected.items())[: len(expected) - footnotes]
    assert (
        list(zip(table.row_numbers.tolist(), table.as_given().to_numpy().tolist(), strict=True)) == expected
    )


@pytest.mark.parametrize("end", ["\n", "\r\n"])
@pytest.mark.parametrize("encoding", ["utf_8", "cp1252"])
def test_regular_lines_go_through_arrow(end, encoding):
    content = text(foot=["", "Source: a shop", *[",,"] * 500], end=end)
    assert len(split_regular(content.encode(encoding), encoding, ",", 4, 3).columns[0]) > 5_000
    assert_read_as_by_the_csv_module(content, encoding, footnotes=1)


@pytest.mark.parametrize(
    "middle",
    [
        [""],
        [",,"],
        ["\t,\u00a0,"],
        ['1, "a",2'],
        ['1,"two\nlines",2'],
        ['1,"two\nlines",2\r3,b,4'],
        ['1,5" disk,2', '1,"a"b,2'],
        ["1,a\0b,2"],
    ],
)
def test_odd_lines_in_the_middle(middle):
    assert_read_as_by_the_csv_module(text(middle))


@pytest.mark.parametrize("after", [199, 200, 201])
def test_a_cell_of_two_lines_where_arrow_stops(after):
    assert_read_as_by_the_csv_module(text(foot=['1,a,"two\nlines"', *LINES[: after - 1]]))


@pytest.mark.parametrize(
    ("middle", "foot", "message"),
    [
        (["1,2"], [], "Row 3004 has 2 cells"),
        ([], ["1,2,3,4", *LINES[:5]], "Row 6004 has 4 cells"),
        ([], ['1,"open,2'], "Row 6004 opens a quotation"),
        ([f"1,{'a' * 140_000},2"], [], "Row 3004 opens a quotation"),
    ],
)
def test_a_fault_is_named_by_its_row(middle, foot, message):
    with pytest.raises(ModelSearchError, match=message):
        read_delimited(text(middle, foot).encode(), ReadingOptions())


@pytest.mark.parametrize("late", ["NA", "n/a", "1.5 ", "1e3"])
def test_numbers_and_gaps_are_those_of_pandas(late):
    content = text([f"{late},a,{late}"]).encode()
    table = read_delimited(content, ReadingOptions())
    expected = pd.read_csv(io.BytesIO(content), skiprows=2)
    for name in ("x", "y"):
        np.testing.assert_allclose(numbers(table, name), expected[name], rtol=1e-14)
