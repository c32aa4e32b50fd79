"""Which columns and rows an analysis uses, and the reasons given."""

import numpy as np
import pandas as pd
import pytest

from tests.data.helpers import dataset_of, details, roles, selected, table_of
from tests.refusals import refused

Y = [3.1, 4.7, 1.2, 5.9, 2.6, 8.3, 7.4, 6.5]
X = [2.0, 9.0, 4.0, 4.5, 7.0, 1.0, 8.0, 3.0]
SHOP = pd.DataFrame(
    {
        "y": Y,
        "price": X,
        "region": ["West", "East", "North", "West", "East", "North", "West", None],
        "day": pd.date_range("2024-01-29 09:00", periods=8).astype(str),
    }
)


def with_column(name, cells):
    return pd.DataFrame({"y": Y, "price": X, name: cells})


@pytest.mark.parametrize(
    ("name", "cells", "reason"),
    [
        ("Person", range(1, 9), "numbers the rows"),
        ("Unnamed: 0", range(8), "identifier"),
        ("StoreID", [7, 7, 3, 3, 9, 9, 1, 1], "identifier"),
        ("Case no", [71, 12, 33, 94, 55, 26, 87, 48], "identifier"),
        ("name", list("abcdefgh"), "free text"),
        ("comment", ["late", "broken", *[None] * 6], "free text"),
        ("sold", [f"{day}/01/2024" for day in range(1, 9)], "dates"),
        ("date", range(20240101, 20240109), "dates"),
        ("wave", [2] * 8, "constant"),
        ("country", ["Peru", "PERU"] * 4, "constant"),
        ("spare", [None] * 8, "empty"),
    ],
)
def test_columns_that_are_no_predictors_are_left_out_with_the_reason(name, cells, reason):
    dataset = dataset_of(with_column(name, cells))
    assert dataset.predictors == ("price",)
    assert reason in details(dataset)[name]
    assert len(dataset.frame) == 8


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("season", range(2001, 2009)),
        ("week", range(1, 9)),
        ("x1", range(1, 9)),
        ("paid", [5, 3, 8, 1, 9, 2, 7, 4]),
        ("index", [100, 104, 111, 109, 120, 131, 128, 140]),
        ("number of stores", [5, 3, 8, 1, 9, 2, 7, 4]),
        ("sales to date", range(31_000, 39_000, 1_000)),
    ],
)
def test_real_predictors_are_not_taken_for_identifiers(name, cells):
    assert roles(dataset_of(with_column(name, cells)))[name] == "numeric"


def test_a_count_is_the_predictor_when_there_is_no_other():
    assert dataset_of(pd.DataFrame({"y": Y, "visit": range(1, 9)})).predictors == ("visit",)


def test_listed_predictors_are_kept_in_the_order_given():
    frame = with_column("id", [1] * 8).assign(**{"size, cm": X[::-1]})
    assert dataset_of(frame, predictors=("ID,size, cm", " Price")).predictors == ("id", "size, cm", "price")


def test_a_stray_word_is_an_error_only_where_it_is_in_use():
    frame = with_column("size", [1, 2, "big", 4, 1, 2, 4, 1])
    with refused(r"Row 3, column 'size' holds 'big'.*--categorical"):
        dataset_of(frame)
    assert dataset_of(frame, exclude=("size",)).predictors == ("price",)
    assert dataset_of(frame, drop_rows=(3,)).frame["size"].tolist() == [1, 2, 4, 1, 2, 4, 1]
    assert set(dataset_of(frame, categorical=("size",)).frame["size"]) == {"1", "2", "4", "big"}


def test_repeated_headers_are_an_error_until_one_is_chosen():
    text = "x,y,x\n1,5,7\n4,2,3\n2,9,8\n"
    for selection in ({}, {"predictors": ("x",)}):
        with refused(r"headed 'x'.*'x \(column 1\)', 'x \(column 3\)'"):
            dataset_of(text, **selection)
    assert dataset_of(text, exclude=("x (column 1)",)).frame["x (column 3)"].tolist() == [7, 3, 8]


def test_a_totals_row_is_named_and_left_out():
    dataset = dataset_of("x,y\n1,5\n4,2\n2,9\n7,1\nTotal,17\n")
    assert dataset.frame["x"].tolist() == [1, 4, 2, 7]
    assert dataset.notes == ("Row 6 is left out as a totals row: it is labelled 'Total'.",)


@pytest.mark.parametrize(
    "frame",
    [
        with_column("name", [*"abcdefg", "Total Recall"]),
        with_column("name", [*"abcdefg", "Max"]),
        with_column("kind", ["Part", "Total"] * 4),
        pd.DataFrame({"y": 2.0 ** np.arange(20), "x": 3 * 2.0 ** np.arange(20)}),
        pd.DataFrame({"y": [1, 2, 3, 4, 10], "x": [5, 1, 4, 2, 3]}),
    ],
)
def test_a_last_row_of_data_is_not_taken_for_totals(frame):
    assert len(dataset_of(frame).frame) == len(frame)


def test_incomplete_rows_are_counted_by_column():
    frame = SHOP.assign(price=[np.nan, np.nan, *X[2:]], day=None)
    assert selected(table_of(frame)).frame["price"].isna().sum() == 2
    dataset = dataset_of(frame, drop_rows=(4,))
    assert dataset.frame.index.tolist() == [3, 5, 6, 7]
    assert (dataset.rows_read, dataset.rows_filtered, dataset.rows_missing) == (8, 1, 3)
    assert list(dataset.missing_by_column.items()) == [("price", 2), ("region", 1)]
    assert "'East' (row 5), 'West' (row 7)" in dataset.notes[-1]


@pytest.mark.parametrize(
    ("selection", "rows"),
    [
        ({"drop_rows": (1, "3-5, 7")}, [2, 6, 8]),
        ({"where": ("price>=7",)}, [2, 5, 7]),
        ({"where": ("price > 2", "PRICE < 4.5")}, [3, 8]),
        ({"where": ("region == 'west'",)}, [1, 4, 7]),
        ({"where": ("region != West",)}, [2, 3, 5, 6]),
        ({"where": ("price < 5", "region = East, North")}, [3, 6]),
        ({"where": ("day <= 2024-01-30",)}, [1, 2]),
        ({"where": ("age<30 = 1",)}, [1, 3, 5, 7]),
    ],
)
def test_choosing_rows(selection, rows):
    frame = SHOP.assign(**{"age<30": [1, 0] * 4})
    assert dataset_of(frame, predictors=("price",), **selection).frame.index.tolist() == rows


@pytest.mark.parametrize(
    ("selection", "message"),
    [
        ({"target": None}, "--target. The columns are: y, price, region, day"),
        ({"target": "prise"}, "Did you mean 'price'"),
        ({"target": "region"}, "has 3 classes"),
        ({"predictors": ("y",)}, "both --target and --predictors"),
        ({"predictors": (",",)}, "names no column"),
        ({"predictors": ("day",)}, "--time"),
        ({"numeric": ("region",)}, "Row 1, column 'region'"),
        ({"numeric": ("price",), "categorical": ("price",)}, "both"),
        ({"drop_rows": (9,)}, "rows 1 to 8"),
        ({"drop_rows": ("first",)}, "7 or 10-12"),
        ({"drop_rows": ("1-8",)}, "leaves no rows"),
        ({"where": ("price",)}, "takes a comparison"),
        ({"where": ("price > 1 + 1",)}, "a number"),
        ({"where": ("price > 99",)}, "No row meets"),
        ({"where": ("region > East",)}, "holds text"),
        ({"where": ("region = Wst",)}, "Did you mean 'West'"),
        ({"weights": "region"}, "--weights needs a column of numbers"),
    ],
)
def test_a_wrong_selection_is_explained(selection, message):
    with refused(message):
        dataset_of(SHOP, **selection)


def test_weights_are_positive_and_no_predictor():
    frame = with_column("w", [1, 2, 0, 1, 2, 1, 2, 1])
    with refused("Row 3, column 'w' holds the weight 0"):
        dataset_of(frame, weights="w")
    assert dataset_of(frame, weights="w", where=("w > 0",)).predictors == ("price",)


def test_too_many_levels():
    frame = pd.DataFrame({"y": np.sin(np.arange(804)), "town": [f"town {row % 201}" for row in range(804)]})
    assert dataset_of(frame).predictors == ()
    with refused("201 levels"):
        dataset_of(frame, categorical=("town",))


def gappy():
    frame = pd.DataFrame(
        np.random.default_rng(0).normal(size=(20, 5)), columns=["y", "x", "pool", "fence", "lot"]
    )
    frame.loc[2:, "pool"] = frame.loc[:7, "fence"] = frame.loc[15:, "lot"] = np.nan
    return frame


def test_the_columns_that_cost_most_rows_are_left_out():
    dataset = dataset_of(gappy())
    assert (dataset.predictors, len(dataset.frame)) == (("x", "lot"), 15)
    assert details(dataset)["pool"] == "it is missing in 18 of 20 rows"
    assert "'pool', 'fence'" in dataset.notes[0]


def test_gaps_cost_rows_while_half_are_left_or_where_the_column_is_asked_for():
    assert len(dataset_of(gappy(), exclude=("pool", "lot")).frame) == 12
    assert len(dataset_of(gappy(), predictors=("fence", "lot")).frame) == 7
    assert dataset_of(gappy(), transform="fence=tukey").predictors == ("x", "fence", "lot")
    assert dataset_of(gappy()[["y", "pool"]]).predictors == ("pool",)
