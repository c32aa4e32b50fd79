"""Workbooks, SPSS, Stata, Parquet and DataFrames."""

import zipfile
from datetime import date
from decimal import Decimal

import numpy as np
import openpyxl
import pandas as pd
import pyreadstat
import pytest

from modelsearch.reading.cells.typed import levels, numbers, times
from tests.data.helpers import dataset_of, roles, table_of
from tests.refusals import refused


def workbook(folder, merge=None, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    if merge:
        sheet.merge_cells(merge)
    book.save(folder / "book.xlsx")
    return folder / "book.xlsx"


def test_a_sheet_with_a_title_and_an_offset(tmp_path):
    rows = [[], [None, "Sales"], [], [None, "day", "y"], [None, date(2024, 1, 31), 1.5], [], [None, None, 2]]
    table = table_of(workbook(tmp_path, Notes=[["Read me"]], Data=rows))
    assert table.names == ("day", "y")
    assert table.row_numbers.tolist() == [5, 7]
    assert numbers(table, "y").tolist() == [1.5, 2]
    assert times(table, "day").astype("datetime64[D]").tolist() == [date(2024, 1, 31), None]
    assert "Sheet 'Data' is read" in table.notes[0]


def test_choosing_a_sheet(tmp_path):
    path = workbook(tmp_path, First=[["a", "b"], [1, 2]], Second=[["c", "d"], [3, 4]])
    assert table_of(path, sheet="second").names == table_of(path, sheet="2").names == ("c", "d")
    with refused("Did you mean 'Second'"):
        table_of(path, sheet="Secnd")


def test_stored_numbers_are_not_reread_with_the_decimal_mark_of_the_text(tmp_path):
    path = workbook(tmp_path, Data=[["x", "y"], [1.234, 1], ["2,5", 2], ["#N/A", 3]])
    np.testing.assert_array_equal(numbers(table_of(path), "x"), [1.234, 2.5, np.nan])


def test_an_error_cell_is_not_taken_for_an_empty_one(tmp_path):
    path = workbook(tmp_path, Data=[["x", "y"], [1, 1], ["#DIV/0!", 2], [3, 3]])
    with refused("Row 3, column 'x' holds '#DIV/0!'"):
        dataset_of(path)


def test_a_cell_merged_over_rows_counts_for_each(tmp_path):
    path = workbook(tmp_path, "A2:A3", Data=[["region", "y"], ["West", 1], [None, 2], ["East", 3]])
    assert levels(table_of(path), "region").tolist() == ["West", "West", "East"]


def test_opendocument(tmp_path):
    text = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'.format
    number = '<table:table-cell office:value-type="float" office:value="{}"/>'.format
    rows = [text("x") + text("y"), number(1.5) + number(2), number(3) + number(4)]
    body = "".join(f"<table:table-row>{row}</table:table-row>" for row in rows)
    with zipfile.ZipFile(tmp_path / "book.ods", "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        archive.writestr("content.xml", f'<table:table table:name="Data">{body}</table:table>')
    assert numbers(table_of(tmp_path / "book.ods"), "x").tolist() == [1.5, 3]


@pytest.fixture(params=["sav", "dta"])
def survey(request, tmp_path):
    frame = pd.DataFrame(
        {"y": [2.5, 3.5, 1.0, 4.0, 6.0, 5.5], "sex": [1, 2, 2, 1, 2, 1], "liking": [1, 3, 5, 2, 99, 4]}
    )
    about = {
        "column_labels": {"y": "Monthly spend"},
        "variable_value_labels": {"sex": {1: "male", 2: "female"}, "liking": {1: "hate", 5: "love"}},
    }
    path = tmp_path / f"survey.{request.param}"
    if request.param == "sav":
        pyreadstat.write_sav(frame, path, missing_ranges={"liking": [99]}, **about)
    else:
        frame["liking"] = frame["liking"].astype(object).replace(99, "a")
        pyreadstat.write_dta(frame, path, missing_user_values={"liking": ["a"]}, **about)
    return path


def test_value_labels_and_declared_missing_values(survey):
    dataset = dataset_of(survey)
    assert dataset.frame["sex"].tolist() == ["male", "female", "female", "male", "male"]
    assert dataset.frame["liking"].to_dict() == {1: 1, 2: 3, 3: 5, 4: 2, 6: 4}
    assert dataset.labels == {"y": "Monthly spend"}


def test_labelled_columns_can_be_used_by_code(survey):
    assert dataset_of(survey, numeric=("sex",)).frame["sex"].tolist() == [1, 2, 2, 1, 1]
    for condition in ("sex = Female", "sex = 2", "sex > 1"):
        assert dataset_of(survey, where=(condition,)).frame.index.tolist() == [2, 3]


def test_parquet_keeps_a_saved_index_of_dates(tmp_path):
    frame = pd.DataFrame({"y": [1.5, 2.5]}, index=pd.date_range("2024-01-01", periods=2, name="day"))
    frame.to_parquet(tmp_path / "sales.parquet")
    table = table_of(tmp_path / "sales.parquet")
    assert numbers(table, "y").tolist() == [1.5, 2.5]
    assert times(table, "day")[1] == np.datetime64("2024-01-02")


@pytest.mark.parametrize(
    ("start", "suffix"), [(b"PK\x03\x04", ".xlsx"), (b"$FL2", ".sav"), (b"q", ".dta"), (b"PAR1", ".parquet")]
)
def test_damaged_files_are_refused(start, suffix):
    with refused("cannot be read"):
        table_of(start + bytes(range(200)), suffix)


def test_every_pandas_type_is_treated_by_its_meaning():
    frame = pd.DataFrame(
        {
            "y": np.array([3, 1, 4, 1, 5, 9], dtype="int8"),
            "nullable": pd.array([1, None, 5, 2, 8, 3], dtype="Int64"),
            "arrow": pd.array([1, 7, 5, 2, 8, 3], dtype="double[pyarrow]"),
            "mixed": [1, "2.5", Decimal("3.5"), 4.0, "NA", 7],
            "flag": [True, False] * 3,
            "coded": pd.Categorical([10, 20, 10, 20, 10, 20], categories=[10, 20, 30]),
            "when": pd.date_range("2024-01-01", periods=6, tz="Asia/Tokyo"),
            7: [0.5, 0.25, 2, 8, 1, 3],
        }
    ).set_axis([5, 5, 4, 4, 0, 0])
    before = frame.copy()
    dataset = dataset_of(frame)
    assert dataset.frame.loc[3].tolist() == [4, 5, 5, 3.5, "True", "10", 2]
    assert dataset.frame.index.tolist() == [1, 3, 4, 6]
    assert roles(dataset)["when"] == "left out"
    pd.testing.assert_frame_equal(frame, before)


def test_a_dataset_does_not_change_with_the_frame_it_came_from():
    frame = pd.DataFrame({"y": [1.0, 5.0, 2.0], "x": [4.0, 2.0, 8.0]})
    dataset = dataset_of(frame)
    frame.iloc[0, 0] = 99
    assert dataset.frame["y"].tolist() == [1, 5, 2]
