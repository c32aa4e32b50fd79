"""Rows that are not observations, and rows that only look so."""

import io

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.data.helpers import FILES, coefficients, dataset_of, table_of
from tests.refusals import refused

ADS = [-1.9041, 0.028406, 0.013557]
SURVEY = [0.77748, 0.98694, 0.57356]
REGIONS = ["East", "North", "West"]


@pytest.mark.parametrize(
    ("name", "target", "terms", "expected", "row"),
    [
        ("ads_totals", "Conversions", ("Clicks", "Cost"), ADS, 34),
        ("total_on_top", "Purchases", ("Sessions", "Ad cost"), ADS, 2),
        ("ga4", "Purchases", ("Sessions", "Ad cost"), ADS, 8),
        ("fred_md", "CLAIMS", ("INDPRO",), [202.151, -1.02227], 2),
        ("qualtrics", "Q4", ("Q1", "Q2"), SURVEY, 2),
        ("surveymonkey", "Overall rating", ("Ease", "Price"), SURVEY, 2),
    ],
)
def test_exports(name, target, terms, expected, row):
    for options in ({}, {"predictors": terms, "drop_rows": row}):
        dataset = dataset_of(FILES / f"{name}.csv", target, **options)
        assert len(dataset.frame) == dataset.rows_read == 30
        assert coefficients(dataset, *terms) == pytest.approx(expected, rel=1e-4)
        assert any(str(row) in note for note in dataset.notes)


def stores(seed=0, each=5):
    random = np.random.default_rng(seed)
    figures = random.uniform(10, 90, (3 * each, 2)).round(1)
    frame = pd.DataFrame(figures, columns=["x", "y"])
    frame.insert(0, "store", [f"s{number}" for number in range(len(frame))])
    frame.insert(0, "region", np.repeat(REGIONS, each))
    return frame


def summary(rows, region, store="", statistic="sum"):
    return pd.DataFrame([{"region": region, "store": store, **rows[["x", "y"]].agg(statistic).round(1)}])


def text_of(*parts):
    return pd.concat(parts).to_csv(index=False)


def assert_only(frame, text, **options):
    dataset = dataset_of(text, predictors=("x",), **options)
    assert dataset.frame["y"].tolist() == frame["y"].tolist()


@settings(max_examples=25, deadline=None, derandomize=True)
@given(
    seed=st.integers(0, 1000),
    labels=st.sampled_from(
        [
            ("{} Total", ""),
            ("Total {}", ""),
            ("{}", "Total"),
            ("Subtotal", ""),
            ("{}", ""),
            ("", ""),
            ("{}", "All"),
        ]
    ),
    place=st.sampled_from(["below", "above", "foot"]),
    grand=st.sampled_from([None, "Total", "Grand Total", "Company"]),
)
def test_subtotals_anywhere(seed, labels, place, grand):
    frame, parts, foot = stores(seed), [], []
    for region, rows in frame.groupby("region"):
        subtotal = summary(rows, labels[0].format(region), labels[1])
        parts += {"below": [rows, subtotal], "above": [subtotal, rows], "foot": [rows]}[place]
        foot += [subtotal] if place == "foot" else []
    assert_only(frame, text_of(*parts, *foot, *([summary(frame, grand)] if grand else [])))


@pytest.mark.parametrize("statistics", [["mean"], ["sum", "mean"]])
def test_group_means(statistics):
    frame, parts = stores(), []
    for region, rows in frame.groupby("region"):
        parts += [rows, *(summary(rows, f"{region} {name}", statistic=name) for name in statistics)]
    assert_only(frame, text_of(*parts))


def test_margins_of_weighted_means():
    frame = stores()
    margin = summary(frame[:4], "All", statistic="mean")
    assert_only(frame, text_of(frame, margin))


def test_statistics_at_the_foot():
    frame = stores()
    names = ["mean", "median", "std", "min", "max"]
    assert_only(frame, text_of(frame, *(summary(frame, name, statistic=name) for name in names)))


def test_totals_are_found_whichever_rows_are_chosen():
    frame = stores()
    text = text_of(
        *(part for region, rows in frame.groupby("region") for part in (rows, summary(rows, region, "Total")))
    )
    assert_only(frame[1:], text, drop_rows="2")
    assert_only(frame, text, drop_rows="7")
    assert_only(frame[frame["x"] > 40], text, where="x > 40")
    assert_only(frame[:5], text, where="region = East")
    assert_only(frame, text, where="store != Total")
    assert_only(frame.groupby("region")[["y"]].sum().round(1), text, where="store = Total")


@pytest.mark.parametrize("position", [0, 7, 14])
@pytest.mark.parametrize("name", ["Total", "Total Recall", "Mean Girls", "Max", "Overall: good", ""])
def test_an_observation_with_such_a_name_stays(name, position):
    frame = stores()
    frame.loc[position, "store"] = name
    assert_only(frame, text_of(frame))
    assert_only(frame, text_of(frame, summary(frame, "Total")))


@pytest.mark.parametrize("position", [0, 4, 14])
def test_a_row_that_merely_equals_a_sum_stays(position):
    frame = stores()
    frame.loc[position, "x"] = frame["x"][:position].sum() or frame["x"][1:].sum()
    assert_only(frame, text_of(frame))


def test_a_firm_called_total_with_one_figure_that_is_a_sum_stays():
    frame = stores()
    frame.loc[4, ["store", "x"]] = "Total", frame["x"][:4].sum()
    assert_only(frame, text_of(frame))


def test_a_total_that_does_not_add_up_is_a_question():
    frame = stores()
    text = text_of(frame[:12], summary(frame, "Total", "any"))
    with refused(r"Row 14.*look like totals.*--drop-rows 14"):
        dataset_of(text)
    assert_only(frame[:12], text, drop_rows="14")


@pytest.mark.parametrize(
    "rows",
    [",,kg,EUR", "Region,Store,Spend in 2024,Sales\n,,(kg),(%)", "(1),(2),(3),(4)", "1,2,3,4", "Code:,,7,9"],
)
def test_rows_under_the_names(rows):
    header, body = text_of(stores()).split("\n", 1)
    text = f"{header}\n{rows}\n{body}"
    assert_only(stores(), text)
    assert_only(stores(), pd.read_csv(io.StringIO(text)))


def test_names_repeated_where_files_were_joined():
    assert_only(stores(), text_of(stores()[:6]) + text_of(stores()[6:]))


@pytest.mark.parametrize(
    ("header", "names"),
    [
        ("id,Rate,,,,y\n,a,b,c,d,Response", ("id", "a", "b", "c", "d", "y")),
        ("id,A,,B,,y\n,low,high,low,high,", ("id", "A low", "A high", "B low", "B high", "y")),
        ("id,A,A,B,B,y\n,low,high,low,high,", ("id", "A low", "A high", "B low", "B high", "y")),
    ],
)
def test_two_rows_of_names(header, names):
    assert table_of(header + "\n1,5,3,2,8,4" * 5).names == names


def test_a_slip_in_the_first_row_is_not_a_header():
    with refused("Row 2, column 'y' holds 'absent'"):
        dataset_of("name,y\nAda,absent\nBo,3\nCy,4\nDi,9\n")


def test_codes_without_a_plain_caption_are_a_question():
    text = (FILES / "fred_md.csv").read_text()
    with refused(r"Row 2 .*row of codes.*--drop-rows 2"):
        dataset_of(text.replace("Transform:", "transform"), "CLAIMS")
    assert len(dataset_of(text.replace("Transform:", "transform"), "CLAIMS", drop_rows=2).frame) == 30
    assert len(dataset_of(text.replace("Transform:,5,2", "unknown,101,99"), "CLAIMS").frame) == 31
