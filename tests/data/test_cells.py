"""Numbers, levels and dates as people write them."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import modelsearch
from modelsearch.reading.cells.typed import level_key, levels, numbers, times
from tests.data.helpers import FILES, coefficients, column_table, dataset_of, roles, table_of
from tests.refusals import refused


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["1,234.5", "12", "1,000"], [1234.5, 12, 1000]),
        (["1.234,5", "12", "1.000"], [1234.5, 12, 1000]),
        (["1,234,567", "1,234"], [1234567, 1234]),
        (["0,125", "1,234"], [0.125, 1.234]),
        (["1\u00a0234,5", "2 000"], [1234.5, 2000]),
        (["1'234.5", "12,34,567"], [1234.5, 1234567]),
        (["$1,234", "-$5", "($7)", "$-2", "9"], [1234, -5, -7, -2, 9]),
        (["3,50 €", "-1,25 €"], [3.5, -1.25]),
        (["12%", "0.5 %", "0"], [12, 0.5, 0]),
        (["−1.5", "2.5-", "+.5", "1e-3", "5."], [-1.5, -2.5, 0.5, 0.001, 5]),
        (["1,5E+03", "2"], [1500, 2]),
        (["1", "", "NA", "n/a", ".", "#N/A", "NaN"], [1, *[np.nan] * 6]),
    ],
)
def test_numbers(cells, expected):
    np.testing.assert_array_equal(numbers(column_table(cells), "x"), expected)


@settings(derandomize=True, max_examples=40, deadline=None)
@given(
    st.lists(st.floats(allow_nan=False, allow_infinity=False), min_size=1, max_size=5), st.sampled_from(".,")
)
def test_numbers_are_read_to_the_last_bit(values, decimal):
    cells = [repr(value).replace(".", decimal) for value in values]
    assert numbers(column_table(cells, ";", decimal=decimal), "x").tolist() == values


@pytest.mark.parametrize(("cell", "separator", "mark"), [("1,234", "|", ","), ("1.234", ";", ".")])
def test_a_number_with_two_readings_needs_the_flag(cell, separator, mark):
    with refused(f"Row 3, column 'x' holds '{cell}'.*--decimal"):
        numbers(column_table(["7", cell], separator), "x")
    assert numbers(column_table([cell], separator, decimal=mark), "x") == [1.234]
    assert numbers(column_table([cell], separator, decimal=",."[mark == ","]), "x") == [1234]


def test_other_columns_settle_the_decimal_mark():
    assert numbers(table_of("x;y\n1,234;0,5\n"), "x") == [1.234]
    assert numbers(table_of("x;y\n1,234;0.5\n"), "x") == [1234]
    assert numbers(table_of("x;y\n1.234;0,5\n"), "x") == [1234]
    assert numbers(table_of("x,y\n1.234,5\n"), "x") == [1.234]


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (["1.5", "2.5", "ten"], "Row 4, column 'x' holds 'ten', which is not a number"),
        (["1.5", "2.5", "3,5"], "Row 4, column 'x' holds '3,5'"),
        (["1.5", "1,23,4"], "Row 3"),
        (["1.5", "-Inf"], "Row 3, column 'x' holds '-Inf', which is infinite"),
        (["1.5", "1e999"], "infinite"),
        (["$5", "€6"], "one unit"),
        (["50%", "0.5"], "one unit"),
    ],
)
def test_cells_that_are_not_numbers_are_named(cells, message):
    with refused(message):
        numbers(column_table(cells), "x")


def test_added_missing_marks():
    table = column_table(["1", "-99.0", "?"], missing=("-99", "?"))
    np.testing.assert_array_equal(numbers(table, "x"), [1, np.nan, np.nan])
    assert levels(table, "x").tolist() == ["1", None, None]


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["yes", "Yes", " YES", "Yes", "no"], ["Yes", "Yes", "Yes", "Yes", "no"]),
        (["None", "Some", ""], ["None", "Some", None]),
        (["North", "north", "NORTH", "North", "M", "m", "M"], ["North"] * 4 + ["M"] * 3),
        (["NY"] * 10 + ["ny", "CA"], ["NY"] * 11 + ["CA"]),
        *(
            (cells, cells)
            for cells in (
                ["AA"] * 30 + ["Aa", "aa"],
                ["AABB", "aabb", "AaBb"],
                ["mM", "MM", "mM"],
                ["A", "a", "B", "b"],
                ["ABC", "abc", "AbC"],
            )
        ),
        (["1.0", "1", "2.50", "10", "NA"], ["1", "1", "2.5", "10", None]),
        (["NA", "Europe"], ["NA", "Europe"]),
        (["male", "female", "NA"], ["male", "female", None]),
    ],
)
def test_levels(cells, expected):
    assert levels(column_table(cells), "x").tolist() == expected


def test_na_is_missing_in_text_where_the_table_shows_that_it_is():
    assert levels(table_of("x,y\nAsia,NA\nNA,2\n"), "x").tolist() == ["Asia", None]
    assert levels(table_of('"x","y"\n"Asia",1\nNA,2\n'), "x").tolist() == ["Asia", None]
    assert levels(table_of("x,y\nEMEA,NA\nNA,2\n"), "x").tolist() == ["EMEA", "NA"]


def test_level_keys():
    assert level_key(" New  York") == level_key("NEW YORK") != level_key("NewYork")
    assert level_key("1.0") == level_key("1") != level_key("10")


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        *[
            (cell, "2024-03-31")
            for cell in (
                "2024-03-31", "2024/3/31", "20240331", "31.03.2024", "31/03/24", "3/31/2024", "31-Mar-24",
                "31 March 2024", "Sunday, March 31st, 2024",
            )
        ],
        *[(cell, "2024-04-01") for cell in ("Apr 2024", "Apr-24", "2024-04", "202404", "2024M04", "Q2 2024")],
        ("01.04.2024", "2024-04-01"),
        ("2024-W02", "2024-01-08"),
        ("3/31/2024 1:05 PM", "2024-03-31T13:05"),
        ("2024-03-31T23:30:00+09:00", "2024-03-31T23:30"),
    ],
)  # fmt: skip
def test_dates(cell, expected):
    found = times(column_table([cell, "NA"]), "x")
    assert found[0] == np.datetime64(expected)
    assert np.isnat(found[1])


def test_day_and_month_order():
    cells = ["01/02/2024", "01/03/2024"]
    with refused(r"Row 2.*--date-order"):
        times(column_table(cells), "x")
    assert times(column_table(cells, date_order="dmy"), "x")[0] == np.datetime64("2024-02-01")
    assert times(column_table([*cells, "01/13/2024"]), "x")[0] == np.datetime64("2024-01-02")


@pytest.mark.parametrize("cell", ["2024-02-30", "soon", "May 24"])
def test_a_cell_that_is_not_a_date_is_named(cell):
    with refused(f"Row 4, column 'x' holds '{cell}'"):
        times(column_table(["2024-01-01", "2024-01-02", cell]), "x")


def test_times_that_are_numbers():
    table = table_of(pd.DataFrame({"year": [2023, 2024], "date": [45292, np.nan]}))
    assert times(table, "year").tolist() == [2023, 2024]
    assert times(table, "date")[0] == np.datetime64("2024-01-01")


def test_ticked_answers_are_levels_where_other_columns_use_a_point():
    dataset = dataset_of(FILES / "multiselect_dec.csv", "rating")
    assert "1,2" in set(dataset.frame["channels"])
    assert coefficients(dataset, "hours", "channels")[1] == pytest.approx(1.1616, abs=1e-4)
    assert (
        dataset_of(FILES / "multiselect_dec.csv", "rating", numeric="channels").frame["channels"].iloc[0]
        == 2.3
    )
    assert dataset_of("x;y\n1,2;5\n3,4;2\n2;9\n").frame["x"].tolist() == [1.2, 3.4, 2]
    assert roles(dataset_of("x;y\n" + "1,2;5\n1,2,4;2\n2;9\n" * 2))["x"] == "categorical"


@pytest.mark.parametrize("zone", ["GMT+1", "GMT-03:30", "CEST", "UTC +0200"])
def test_a_named_time_zone_is_ignored(zone):
    table = column_table([f"2024/01/05 1:00:00 PM {zone}", f"2024/01/12 12:00:00 AM {zone}"])
    assert times(table, "x").astype("datetime64[h]").astype(str).tolist() == [
        "2024-01-05T13",
        "2024-01-12T00",
    ]


def test_two_dots_are_missing():
    assert len(dataset_of(FILES / "wb_databank.csv", "Income").frame) == 27


def test_a_final_period_or_full_width_letters_make_no_new_level():
    cells = ["West", "West.", "\uff37\uff45\uff53\uff54", "West", "East"]
    assert levels(column_table(cells), "x").tolist() == ["West"] * 4 + ["East"]


def test_a_typed_category_keeps_its_case():
    cells = ["North", "north", "North", "South"]
    table = table_of(pd.DataFrame({"x": pd.Categorical(cells), "y": [1.0, 2, 4, 3]}))
    assert levels(table, "x").tolist() == cells


def test_genotypes_stay_apart_in_a_fit_a_filter_and_new_rows():
    frame = pd.DataFrame({"genotype": ["AA", "Aa", "aa"] * 4, "y": [10, 5, 0] * 4 + np.linspace(-1, 1, 12)})
    model, means = modelsearch.fit(frame, "y", "genotype").model, frame.groupby("genotype").y.mean()
    new = pd.DataFrame({"genotype": ["aa"] * 20 + ["AA"]})
    np.testing.assert_allclose(model.predict(new).prediction, means[new.genotype])
    assert modelsearch.fit(frame, "y", "genotype", where="genotype != Aa").model.rows == 8
    with refused("has not seen"):
        model.predict(pd.DataFrame({"genotype": ["aA"]}))
