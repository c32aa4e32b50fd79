import csv
import io

import pandas as pd
import pytest

from modelsearch.report.spreadsheet import csv_chunks, to_csv

FORMULAS = ["=1+1", "+a", "-a", "-1+1", "-", "@SUM(A1)", "\t=1", "\r=1", "-1\n=1"]
HARMLESS = ["-1", "-1.5e-3", "-.5", "-1,5", "a=b", 'a,"b"', "a\r=1", "a\r\nb", "é", "007"]


def rows(text):
    return list(csv.reader(io.StringIO(text, newline="")))


@pytest.mark.parametrize("dtype", [object, "str", "string", "category"])
def test_only_formulas_are_marked_as_text(dtype):
    frame = pd.DataFrame({"=name": pd.Series([*FORMULAS, *HARMLESS, None], dtype=dtype), "n": -1})
    before = frame.copy()
    expected = ["'=name", *(f"'{formula}" for formula in FORMULAS), *HARMLESS, ""]
    assert [row[0] for row in rows(to_csv(frame))] == expected
    pd.testing.assert_frame_equal(frame, before)


def test_numbers_keep_every_digit():
    values = [0.1 + 0.2, -1 / 3, -1e-300, 2e14 + 0.25]
    assert [float(cell) for (cell,) in rows(to_csv(pd.DataFrame({"x": values})))[1:]] == values


def test_mixed_cells_and_repeated_headers_and_labels():
    frame = pd.DataFrame([[-2, "=a", None], ["=b", -0.5, 1.0]], columns=["a", "a", 3], index=[7, 7])
    assert to_csv(frame) == "a,a,3\n-2,'=a,\n'=b,-0.5,1.0\n"


def test_a_table_without_rows_keeps_its_header():
    assert to_csv(pd.DataFrame(columns=["a", "b"])) == "a,b\n"


def test_chunks_share_one_header_and_are_read_one_at_a_time():
    frames = (pd.DataFrame({"é": [cell]}) for cell in ["a", "=b", "c"])
    chunks = csv_chunks(frames)
    assert [next(chunks), next(chunks)] == ["é\na\n".encode(), b"'=b\n"]
    assert len(list(frames)) == 1
