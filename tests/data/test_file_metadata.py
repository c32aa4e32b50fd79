"""What SPSS, Stata, Parquet and workbook files say about themselves."""

import struct
import zipfile
from datetime import date, time, timedelta

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pyreadstat
import pytest

from modelsearch.data.dataset import drop_incomplete
from modelsearch.reading.cells.typed import levels, numbers, times
from tests.data.helpers import FILES, coefficients, dataset_of, details, roles, selected, table_of
from tests.refusals import refused

Y = [2.0, 7.0, 1.0]


def saved(folder, suffix, values, display):
    path = folder / f"file.{suffix}"
    write = pyreadstat.write_sav if suffix == "sav" else pyreadstat.write_dta
    write(pd.DataFrame({"t": values, "y": Y}), path, variable_format={"t": display})
    return path


@pytest.mark.parametrize("name", ["stata_float.dta", "stata_float.csv"])
@pytest.mark.parametrize(("where", "rows"), [((), 57), ("dose <= 0.2", 38)])
def test_stata_floats_equal_the_numbers_typed(name, where, rows):
    dataset = drop_incomplete(
        selected(table_of(FILES / name, missing="99.9"), where=where, categorical="dose")
    )
    assert len(dataset.frame) == rows
    assert set(dataset.frame["dose"]) <= {"0.1", "0.2", "0.3"}


@pytest.mark.parametrize("dtype", ["float32", "Float32", "float[pyarrow]", "category", "parquet"])
def test_single_precision_in_any_container(dtype, tmp_path):
    frame = pd.DataFrame({"x": np.float32([0.1, 0.2, 99.9, 0.3, 2e6, np.nan]), "y": Y * 2})
    frame.to_parquet(tmp_path / "a.parquet")
    source = tmp_path / "a.parquet" if dtype == "parquet" else frame.astype({"x": dtype})
    table = table_of(source, missing="99.9")
    assert levels(table, "x").tolist() == ["0.1", "0.2", None, "0.3", "2000000", None]
    assert np.isnan(numbers(table, "x")[2])
    assert selected(table, where="x <= 0.2").frame.index.tolist() == [1, 2]
    assert selected(table, where="x = 0.3").frame.index.tolist() == [4]


SPSS_DAY = (date(2020, 4, 1) - date(1582, 10, 14)).days * 86_400.0
STATA_DAY = float((date(2020, 4, 1) - date(1960, 1, 1)).days)
SPSS_DATES = "DATE11 ADATE10 EDATE10 JDATE7 SDATE10 QYR8 MOYR8 WKYR10 DATETIME20 YMDHMS19"


@pytest.mark.parametrize(
    ("suffix", "display", "value", "expected"),
    [
        *(("sav", display, SPSS_DAY, "2020-04-01") for display in SPSS_DATES.split()),
        *(("dta", display, STATA_DAY, "2020-04-01") for display in ("%td", "%d", "%-tdMon_dd,_CCYY")),
        ("dta", "%tc", STATA_DAY * 864e5 + 36e5, "2020-04-01T01:00"),
        ("dta", "%tCDDmonCCYY_HH:MM", STATA_DAY * 864e5 + 27_000, "2020-04-01"),
        ("dta", "%tw", 60 * 52 + 13.0, "2020-04-01"),
        ("dta", "%tmCCYY-NN", 723.0, "2020-04-01"),
        ("dta", "%tq", 241.0, "2020-04-01"),
        ("dta", "%tq", -1.0, "1959-10-01"),
        ("dta", "%th", 121.0, "2020-07-01"),
    ],
)
def test_date_formats(suffix, display, value, expected, tmp_path):
    table = table_of(saved(tmp_path, suffix, [value, np.nan, value], display))
    np.testing.assert_array_equal(times(table, "t"), np.array([expected, "NaT", expected], "datetime64[us]"))
    assert roles(selected(table))["t"] == "left out"


@pytest.mark.parametrize(
    ("suffix", "display", "hour"),
    [("sav", "TIME8", 3600), ("sav", "DTIME11", 3600), ("sav", "MTIME8", 3600), ("dta", "%tcHH:MM", 36e5)],
)
def test_durations_are_hours(suffix, display, hour, tmp_path):
    dataset = dataset_of(saved(tmp_path, suffix, np.array([0.5, 70, 25]) * hour, display))
    assert dataset.frame["t"].tolist() == [0.5, 70, 25]
    assert details(dataset)["t"] == "in hours"


@pytest.mark.parametrize(
    "values", [[timedelta(minutes=30), None, timedelta(hours=23)], [time(0, 30), None, time(23)]]
)
def test_durations_and_times_of_day_in_other_sources(values, tmp_path):
    stored = pa.table({"t": values, "y": Y})
    pq.write_table(stored, tmp_path / "a.parquet")
    book = openpyxl.Workbook()
    for row in [("t", "y"), *zip(values, Y, strict=True)]:
        book.active.append(row)
    book.save(tmp_path / "a.xlsx")
    frames = stored.to_pandas(), stored.to_pandas(types_mapper=pd.ArrowDtype)
    for source in (tmp_path / "a.parquet", tmp_path / "a.xlsx", *frames):
        np.testing.assert_allclose(numbers(table_of(source), "t"), [0.5, np.nan, 23])


def test_spss_weekdays_are_levels(tmp_path):
    assert dataset_of(saved(tmp_path, "sav", [1.0, 7, 1], "WKDAY3")).frame["t"].tolist() == [
        "Sun",
        "Sat",
        "Sun",
    ]


def test_periods_and_a_range_index():
    assert times(table_of(FILES / "stata_tm.dta"), "m")[0] == np.datetime64("2020-01")
    assert times(table_of(FILES / "pq_period.parquet"), "month")[0] == np.datetime64("2019-01")
    assert numbers(table_of(FILES / "pq_set_index_year.parquet"), "year").tolist() == list(range(1960, 2020))
    hours = dataset_of(FILES / "spss_dtime.sav").frame["dur"]
    assert (hours.min(), hours.max()) == (1, 70)


def test_an_index_without_a_name_is_no_predictor(tmp_path):
    frame = pd.DataFrame({"x": [4, 1, 9], "y": Y})
    frame.set_axis(pd.period_range("2020Q2", periods=3, freq="Q")).to_parquet(tmp_path / "a.parquet")
    frame.set_axis([70, 3, 12]).to_parquet(tmp_path / "b.parquet")
    assert times(table_of(tmp_path / "a.parquet"), "index")[0] == np.datetime64("2020-04")
    assert dataset_of(tmp_path / "b.parquet").predictors == ("x",)


def test_an_impossible_date_matters_only_where_it_is_used():
    assert len(dataset_of(FILES / "bad_date.sav").frame) == 10
    with refused("Row 4, column 'seen'"):
        dataset_of(FILES / "bad_date.sav", time="seen")


def test_a_far_date_in_parquet_stops_nothing(tmp_path):
    days = pa.array([0, 2_000_000_000, 5], pa.int32()).cast(pa.date32())
    pq.write_table(pa.table({"t": days, "x": [4, 1, 9], "y": Y}), tmp_path / "a.parquet")
    assert dataset_of(tmp_path / "a.parquet").predictors == ("x",)


@pytest.mark.parametrize("suffix", ["sav", "dta", "parquet"])
def test_undecodable_text_matters_only_where_it_is_used(suffix, tmp_path):
    frame = pd.DataFrame({"note": ["abQQcd", "b", "b"], "g": ["u", "v", "u"], "y": Y})
    path = tmp_path / f"a.{suffix}"
    if suffix == "parquet":
        frame.to_parquet(path, compression=None)
    else:
        (pyreadstat.write_sav if suffix == "sav" else pyreadstat.write_dta)(frame, path)
    path.write_bytes(path.read_bytes().replace(b"abQQcd", b"ab\xff\xfecd"))
    dataset = dataset_of(path)
    assert dataset.predictors == ("g",)
    assert "cannot be read" in details(dataset)["note"]
    with refused("'note' cannot be read"):
        dataset_of(path, predictors=("note",))


def test_two_codes_with_one_label_stay_apart():
    dataset = dataset_of(FILES / "duplabel.sav")
    assert list(dataset.frame["g"].cat.categories) == ["North", "Other (2)", "Other (3)"]
    assert coefficients(dataset, "q", "g")[1] == pytest.approx(0.98911, abs=1e-5)


@pytest.mark.parametrize(("mark", "left"), [("other", {"North"}), ("Other (3)", {"North", "Other (2)"})])
def test_missing_takes_a_value_label(mark, left):
    table = table_of(FILES / "duplabel.sav", missing=mark)
    assert set(levels(table, "g")) == {*left, None}
    assert np.nanmax(numbers(table, "g")) == len(left)


def test_weight_by_is_a_frequency():
    path = FILES / "spss_weighted.sav"
    assert len(dataset_of(path).frame) == pyreadstat.read_sav(path)[0].wt.sum()
    unweighted, weighted = dataset_of(path, weights="none"), dataset_of(path, weights="wt")
    assert unweighted.predictors == weighted.predictors == ("price", "adv")
    assert (unweighted.weights, weighted.weights) == (None, "wt")


def test_the_weight_is_found_after_long_texts(tmp_path):
    path = tmp_path / "a.sav"
    frame = pd.DataFrame({"y": Y, "text": ["a" * 20] * 3, "n": [2.0, 3, 1], "x": Y})
    pyreadstat.write_sav(frame, path, column_labels={"y": "Spend"}, missing_ranges={"y": [99]})
    content = bytearray(path.read_bytes())
    struct.pack_into("<i", content, 76, 5)  # one record for y, three for the text
    assert table_of(bytes(content), ".sav").frequency_weight == "n"


@pytest.mark.parametrize("name", ["a.por", "a.xpt", "a.dat"])
def test_other_formats_are_refused_as_such(name, tmp_path):
    write = pyreadstat.write_xport if name == "a.xpt" else pyreadstat.write_por
    write(pd.DataFrame({"Y": Y}), tmp_path / name)
    with refused("not in a format that is read"):
        table_of(tmp_path / name)


@pytest.mark.parametrize("column", ["AN", "BZ"])
def test_a_far_stray_cell_is_named(column):
    with refused(f"cell {column}1048576"):
        table_of(FILES / f"stray_{column}.xlsx")


def test_a_stray_cell_in_the_last_column_is_named(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(("x", "y"))
    book.active["XFD1"] = "x"
    book.save(tmp_path / "a.xlsx")
    with refused("cell XFD1"):
        table_of(tmp_path / "a.xlsx")


def test_a_far_cell_that_is_only_formatted_or_on_another_sheet_is_harmless(tmp_path):
    book = openpyxl.Workbook()
    for row in [("x", "y"), (1, 2), (3, 5)]:
        book.active.append(row)
    book.active["BZ1048576"].number_format = "0.0"
    book.create_sheet("Other")["BZ1048576"] = "x"
    book.save(tmp_path / "a.xlsx")
    assert numbers(table_of(tmp_path / "a.xlsx"), "y").tolist() == [2, 5]


def test_a_far_stray_cell_in_opendocument(tmp_path):
    cell = '<table:table-cell office:value-type="float" office:value="1"/>'
    content = (
        '<table:table xmlns:table="urn:oasis:names:tc:opendocument:xmlns:table:1.0" xmlns:office="office" '
        f'table:name="Data"><table:table-row>{cell}</table:table-row>'
        '<table:table-row table:number-rows-repeated="999998"><table:table-cell/></table:table-row>'
        f'<table:table-row><table:table-cell table:number-columns-repeated="26"/>{cell}</table:table-row>'
        "</table:table>"
    )
    with zipfile.ZipFile(tmp_path / "a.ods", "w") as archive:
        archive.writestr("content.xml", content)
    with refused("cell AA1000000"):
        table_of(tmp_path / "a.ods")
