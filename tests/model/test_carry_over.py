"""Rates of carry-over, and the yearly season, found in the data."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy import optimize
from scipy.signal import lfilter

import modelsearch
from modelsearch import ModelSearchError


def history(rate=0.5, season=0.0, seed=0):
    """A unit of tv earns 2 in the long run, a return of +100%."""
    random, weeks = np.random.default_rng(seed), pd.date_range("2022-01-03", periods=156, freq="7D")
    tv, search = random.gamma(2, 5000, 156) * (random.random(156) < 0.6), random.uniform(2000, 9000, 156)
    sales = 1e5 + 2 * (1 - rate) * lfilter([1], [1, -rate], tv) + 2 * search + random.normal(0, 3000, 156)
    sales += season * np.cos(2 * np.pi * (weeks.day_of_year - 1) / 365)
    return pd.DataFrame({"week": weeks, "tv": tv, "search": search, "sales": sales})


@pytest.mark.parametrize("rate", [0.0, 0.33, 0.8])
def test_a_fitted_rate_is_the_nonlinear_least_squares_one(rate):
    frame = history(rate)

    def fit_at(tried):
        return sm.OLS(
            frame.sales, np.column_stack([np.ones(156), lfilter([1], [1, -tried], frame.tv), frame.search])
        ).fit()

    expected = optimize.minimize_scalar(lambda tried: fit_at(tried).ssr, bounds=(0, 0.97), method="bounded").x
    model = modelsearch.fit(frame, "sales", "tv, search", time="week", adstock="tv").best
    (found,) = model.carry_over
    assert found.estimate == pytest.approx(expected, abs=0.011)
    assert found.ci_low <= rate <= found.ci_high < rate + 0.2
    np.testing.assert_allclose(model.term_table.estimate, fit_at(found.estimate).params)


def test_a_return_allows_for_the_rate_being_fitted(tmp_path):
    frame = history()
    result = modelsearch.fit(frame, "sales", "tv, search", time="week", adstock="tv")
    known = modelsearch.fit(
        frame, "sales", "tv, search", time="week", adstock={"tv": result.best.carry_over[0].estimate}
    )
    fitted, fixed = (modelsearch.whatif(one.best, spend="tv").return_on_spend.rate for one in (result, known))
    assert fitted.estimate == pytest.approx(fixed.estimate)
    assert fitted.low < 1 < fitted.high
    assert fitted.high - fitted.low > 1.2 * (fixed.high - fixed.low)
    assert modelsearch.load(result.save(tmp_path)).carry_over == result.best.carry_over


@pytest.mark.parametrize(("rate", "passed"), [(0.0, True), (0.5, False)])
def test_a_named_fit_is_checked_for_carry_over(rate, passed):
    check = modelsearch.fit(history(rate), "sales", "tv, search", time="week").diagnostics["carry_over"]
    assert check.passed is passed
    assert passed or "--adstock tv" in check.advice


@pytest.mark.parametrize("options", [{}, {"adstock": "tv"}])
def test_a_search_finds_carry_over_and_the_season_by_itself(options):
    frame = history(season=8000)
    model = modelsearch.search(frame, "sales", time="week", **options).model
    assert {"sine(week, 1)", "cosine(week, 1)"} <= set(model.terms)
    rates = {rate.column: rate for rate in model.carry_over}
    assert rates["tv"].ci_low <= 0.5 <= rates["tv"].ci_high
    found = modelsearch.whatif(model, spend="tv").return_on_spend.average
    assert found.low < 1 < found.high < 1.6
    if not options:
        again = modelsearch.fit(frame, model.response, model.terms, time="week", trend="trend" in model.terms)
        assert again.best.sse == pytest.approx(model.sse)


def test_a_forecast_goes_on_with_the_season_and_the_carry_over():
    frame = history(season=8000)
    model = modelsearch.search(frame[:130], "sales", time="week").model
    errors = model.predict(frame[130:].drop(columns="sales")).prediction - frame.sales[130:]
    assert np.sqrt(np.mean(errors**2)) < 4000


@pytest.mark.parametrize(
    ("terms", "options", "message"),
    [
        ("sine(week, 1)", {"time": False}, "needs --time"),
        ("sine(week)", {"time": "week"}, "cycles in a year"),
        ("sine(tv, 1)", {"time": "week"}, "needs the dates"),
        ("tv", {"time": "week", "adstock": "radio"}, "radio"),
    ],
)
def test_mistakes_are_named(terms, options, message):
    with pytest.raises(ModelSearchError) as refusal:
        modelsearch.fit(history(), "sales", terms, **options)
    assert message in refusal.value.with_flags
