"""Trend, season, lags and adstock, and their continuation on new rows."""

import dataclasses
import json

import numpy as np
import pandas as pd
import pytest
from scipy.signal import lfilter

from modelsearch.data.dataset import drop_incomplete
from modelsearch.data.time.features import add_time_features, carried_features
from modelsearch.options import ModelOptions
from tests.data.helpers import details, selected, table_of
from tests.refusals import refused

ALL = {"trend": True, "season": "month", "lag": "price=2,y=1", "adstock": "TV=0.6"}
DERIVED = ["adstock(tv)", "trend", "month", "lag2(price)", "lag1(y)"]


def series(dates):
    values = np.random.default_rng(0).uniform(1, 9, (len(dates), 3))
    return pd.DataFrame(values, columns=["y", "tv", "price"]).assign(date=dates)


WEEKS = series(pd.date_range("2023-11-06", periods=30, freq="7D"))


def with_features(frame, time="date", **options):
    table, options = table_of(frame), ModelOptions.of(options)
    return add_time_features(selected(table, time=time), options, carried_features(options, table.names))


def expected_features(frame):
    columns = [
        lfilter([1], [1, -0.6], frame["tv"]),
        np.arange(len(frame), dtype=float),
        frame["date"].dt.month_name().str[:3],
        frame["price"].shift(2),
        frame["y"].shift(1),
    ]
    return pd.DataFrame(dict(zip(DERIVED, columns, strict=True)))


def assert_features(found, expected):
    found, expected = (
        frame[DERIVED].astype({"month": str}).reset_index(drop=True) for frame in (found, expected)
    )
    pd.testing.assert_frame_equal(found, expected, rtol=1e-13)


def test_features_of_shuffled_rows():
    dataset, _ = with_features(WEEKS.sample(frac=1, random_state=1), **ALL)
    assert_features(dataset.frame, expected_features(WEEKS))
    assert dataset.predictors == ("adstock(tv)", "price", *DERIVED[1:])
    assert drop_incomplete(dataset).missing_by_column == {"lag2(price)": 2, "lag1(y)": 1}


@pytest.mark.parametrize("rows", [range(20), range(20, 30), range(30), range(18, 30)])
def test_replay_continues_the_series(rows):
    _, features = with_features(WEEKS[:20], **ALL)
    backwards = list(rows)[::-1]
    expected = expected_features(WEEKS)
    if rows[0] == 18:
        expected.loc[[18, 19], ["adstock(tv)", "lag2(price)"]] = np.nan
        expected.loc[18, "lag1(y)"] = np.nan
    assert_features(features.replay(WEEKS.loc[backwards]), expected.loc[backwards])


def test_scenarios_for_one_date_share_the_past_but_give_no_single_future():
    dataset, features = with_features(WEEKS[:20], adstock="tv=0.5", lag="y=1")
    replayed = features.replay(pd.DataFrame({"date": WEEKS["date"][[20, 20, 21]], "tv": [0.0, 10.0, 1.0]}))
    carried = dataset.frame["adstock(tv)"].iloc[-1] / 2
    np.testing.assert_array_equal(replayed["adstock(tv)"], [carried, carried + 10, np.nan])
    np.testing.assert_array_equal(replayed["lag1(y)"], [WEEKS["y"][19], WEEKS["y"][19], np.nan])


def test_features_are_plain_and_short():
    _, features = with_features(WEEKS.drop(28), lag="price=3")
    saved = json.loads(json.dumps(dataclasses.asdict(features), allow_nan=False))
    assert saved["derived"][0]["tail"] == [WEEKS["price"][27], None, WEEKS["price"][29]]


@pytest.mark.parametrize(
    ("times", "step"),
    [
        *[
            (pd.date_range("2023-01-01", periods=14, freq=frequency), step)
            for frequency, step in [
                ("h", "1 hour"), ("D", "1 day"), ("B", "1 business day"), ("W", "1 week"), ("14D", "14 days"),
                ("28D", "28 days"), ("MS", "1 month"), ("ME", "1 month"), ("BME", "1 month"),
                ("QE", "1 quarter"), ("YS", "1 year"),
            ]
        ],
        (pd.period_range("2023-01", periods=14, freq="M"), "1 month"),
        (np.arange(1950, 2020, 5), "5"),
        (np.round(2020 + np.arange(14) / 12, 3), "0.0833"),
    ],
)  # fmt: skip
def test_the_step_is_found_despite_a_gap(times, step):
    frame = series(times).drop(8)
    dataset, _ = with_features(frame, trend=True, lag="price=1")
    assert f"in steps of {step}" in details(dataset)["date"]
    assert dataset.frame["trend"].tolist() == frame.index.tolist()
    assert np.flatnonzero(dataset.frame["lag1(price)"].isna()).tolist() == [0, 8]
    assert "1 missing between" in dataset.notes[0]


def test_repeated_dates_are_noted_and_keep_their_order():
    dataset, _ = with_features(WEEKS.loc[[1, 0, 1, 9]], season="quarter")
    assert dataset.frame["quarter"].to_dict() == {2: "Q4", 1: "Q4", 3: "Q4", 4: "Q1"}
    assert dataset.frame.index.tolist() == [2, 1, 3, 4]
    assert "2023-11-13 (rows 1, 3)" in " ".join(dataset.notes)


def test_a_row_without_a_date_is_dropped():
    dataset, _ = with_features(WEEKS.assign(date=WEEKS["date"].mask(WEEKS.index == 0)), **ALL)
    assert drop_incomplete(dataset).frame.index.tolist() == list(range(4, 31))


def test_the_season_has_another_name_when_the_time_column_has_its_own():
    dataset, _ = with_features(WEEKS.rename(columns={"date": "Month"}), time="month", season="month")
    assert dataset.predictors == ("tv", "price", "season")


def test_without_a_time_column_nothing_changes():
    dataset, features = with_features(WEEKS, time=None)
    assert (dataset.predictors, features) == (("tv", "price"), None)


OFF_STEP = WEEKS.assign(date=WEEKS["date"] + pd.to_timedelta((WEEKS.index == 5) * 1, unit="D"))


@pytest.mark.parametrize(
    ("frame", "options", "message"),
    [
        (WEEKS, {"time": None, "trend": True}, "--trend needs --time"),
        (WEEKS, {"season": "week"}, "month, quarter"),
        (WEEKS, {"lag": "price=0"}, "whole number"),
        (WEEKS, {"lag": "price=1e12"}, "shorter lag"),
        (WEEKS, {"lag": "prise=1"}, "Did you mean 'price'"),
        (WEEKS, {"adstock": "tv=1.0"}, "below 1"),
        (WEEKS, {"adstock": "tv=0.1,tv=0.2"}, "two rates"),
        (WEEKS.assign(kind=["a", "b"] * 15), {"lag": "kind=1"}, "is a category"),
        (WEEKS.assign(trend=WEEKS["tv"] ** 2), {"trend": True}, "has that name"),
        (WEEKS.assign(date=range(30)), {"season": "month"}, "needs dates"),
        (WEEKS.assign(date=7), {}, "different times"),
        (WEEKS.assign(date=["spring", "fall"] * 15), {}, "'spring', which is not a date"),
        (WEEKS.loc[[0, 1, 1, 2]], {"lag": "tv=1"}, r"2023-11-13 \(rows 2, 3\).*one row for each"),
        (OFF_STEP, {"lag": "tv=1"}, r"2023-12-12 \(row 6\).*even steps"),
        (
            WEEKS.drop([3, 4, 9, 12, 15, 18, 21]),
            ALL,
            "2 missing between 2023-11-20 and 2023-12-11.*add the missing rows",
        ),
        (WEEKS.assign(tv=WEEKS["tv"].mask(WEEKS.index == 3)), ALL, "Row 4, column 'tv' is missing"),
    ],
)
def test_what_cannot_be_derived_is_explained(frame, options, message):
    with refused(message):
        with_features(frame, **options)


def test_replay_needs_times_of_the_same_kind():
    _, features = with_features(WEEKS, trend=True)
    with refused("as dates"):
        features.replay(pd.DataFrame({"date": [31.0]}))


def test_stata_weeks_have_52_to_a_year():
    days = [pd.Timestamp(2019 + week // 52, 1, 1) + pd.Timedelta(weeks=week % 52) for week in range(45, 110)]
    frame = series(days)
    dataset, _ = with_features(frame, lag="price=1")
    np.testing.assert_array_equal(dataset.frame["lag1(price)"], frame["price"].shift())
