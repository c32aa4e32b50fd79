"""A check fails only where that matters, and following its advice helps."""

import numpy as np
import pandas as pd
import pytest

import modelsearch
from tests.samples import noise, shop


def failures(result):
    return {key for key, check in result.diagnostics.items() if check.matters}


def drifting(rows=150, seed=0):
    frame = noise(rows, 1, seed)
    return frame.assign(y=frame.x1 + np.cumsum(frame.y - 2), day=np.arange(rows))


def test_rows_sorted_by_a_group_have_no_order_to_fail():
    frame = shop().assign(sales=lambda rows: rows.sales + 20 * (rows.region == "West"))
    frame = frame.sort_values(["region", "sales"])
    check = modelsearch.fit(frame, "sales", "region").to_dict()["diagnostics"]["durbin_watson"]
    assert (check["passed"], check["advice"]) == (None, "")
    assert check["p"] < 0.001


@pytest.mark.parametrize("options", [{}, {"time": "day"}])
def test_a_series_fails_once_and_its_advice_helps(options):
    result = modelsearch.fit(drifting(), "y", "x1", **options)
    assert failures(result) & {"durbin_watson", "runs"} == {"durbin_watson"}
    assert "--errors newey-west" in result.diagnostics["durbin_watson"].advice
    followed = modelsearch.fit(drifting(), "y", "x1", errors="newey-west", **options)
    assert not failures(followed) & {"durbin_watson", "runs"}


def test_a_line_and_its_square_are_not_collinear_but_two_near_copies_are():
    frame = noise().assign(year=np.arange(1950.0, 2010), copy=lambda rows: rows.x1 + 0.05 * rows.x2)
    alone = modelsearch.fit(frame, "y", "year, year^2, x1, year:x1").diagnostics["vif"]
    assert alone.passed
    assert alone.statistic > 1000
    assert "vif" in failures(modelsearch.fit(frame, "y", "year, year^2, x1, copy"))


def test_a_transform_is_advised_only_if_it_helps():
    frame = noise(200, 1)
    growing = frame.assign(y=np.exp(frame.x1 + 0.4 * frame.y))
    assert "--transform y=log" in modelsearch.fit(growing, "y", "x1").diagnostics["breusch_pagan"].advice
    assert not failures(modelsearch.fit(growing, "y", "x1", transform="y=log"))
    shrinking = frame.assign(y=100 + frame.x1 + (frame.y - 2) * np.exp(-frame.x1))
    result = modelsearch.fit(shrinking, "y", "x1")
    assert result.diagnostics["breusch_pagan"].advice == "Add --errors hc3."
    assert "transform" not in result.summary()


def test_a_search_does_not_advise_what_its_intervals_allow_for():
    frame = noise(200, 1)
    frame["y"] = 5 * frame.x1 + (frame.y - 2) * np.exp(frame.x1 / 2) - 20
    result = modelsearch.search(frame, "y", jobs=1)
    check = result.diagnostics["breusch_pagan"]
    assert (check.passed, check.matters, check.advice) == (False, False, "")
    assert "hc3" not in result.summary()


def test_slight_departures_in_many_rows_are_not_failures():
    random = np.random.default_rng(0)
    x = random.uniform(0, 1, 100_000)
    frame = pd.DataFrame({"x": x, "y": x + 0.3 * x**2 + random.standard_t(12, len(x)) * (1 + 0.1 * x)})
    result = modelsearch.fit(frame, "y", "x")
    assert all(result.diagnostics[key].p < 0.001 for key in ("jarque_bera", "breusch_pagan", "reset"))
    assert not failures(result)


def test_a_gross_outlier_is_one_failure():
    frame = noise(40, 1)
    frame.loc[7, ["x1", "y"]] = 12, 40
    result = modelsearch.fit(frame, "y", "x1")
    assert failures(result) & {"outliers", "cooks_distance", "leverage", "mahalanobis"} == {"cooks_distance"}


def test_a_sound_model_rarely_fails_a_check():
    failed = [bool(failures(modelsearch.fit(noise(60, 2, seed), "y", "x1, x2"))) for seed in range(60)]
    assert sum(failed) <= 7
