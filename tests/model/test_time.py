"""Time features from the fit to the forecast, on simulated weekly sales."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from statsmodels.stats.anova import anova_lm
from statsmodels.tsa.filters.filtertools import recursive_filter

import modelsearch
from docs.tutorials.simulate_weekly_sales import ELASTICITY, weekly_sales


@pytest.fixture(scope="module")
def weekly():
    frame = weekly_sales()
    return frame.assign(week=pd.to_datetime(frame.week))


def test_elasticity_is_recovered_whether_the_season_is_named_or_found(weekly):
    options = {
        "time": "week",
        "adstock": {"tv": 0.5},
        "transform": "units=log,price=log",
        "degree": 1,
        "interactions": 0,
    }
    without, with_season = (
        modelsearch.search(weekly, "units", season=season, **options) for season in (None, "month")
    )
    found, recovered = (
        result.term_table.set_index("term").loc["log(price)"] for result in (without, with_season)
    )
    assert [found.estimate, recovered.estimate] == pytest.approx([ELASTICITY] * 2, abs=0.15)
    assert "seasonality" not in with_season.diagnostics  # Every month is in the model.


def test_seasonality_is_checked_even_without_the_time_option(weekly):
    check = modelsearch.fit(weekly, "units", "price", time=False).diagnostics["seasonality"]
    frame = weekly.assign(month=weekly.week.dt.month)
    expected = anova_lm(
        smf.ols("units ~ price", frame).fit(), smf.ols("units ~ price + C(month)", frame).fit()
    )
    assert check.statistic == pytest.approx(expected["F"][1])
    assert check.advice == "Add --time week --season month."


def test_a_forecast_continues_the_history(weekly, tmp_path):
    past, future = weekly[:150], weekly[150:]
    result = modelsearch.fit(
        past, "units", "price, tv", time="week", trend=True, season="quarter", lag="price=2", adstock="tv=0.6"
    )
    frame = weekly.assign(
        stock=recursive_filter(weekly.tv, [0.6]),
        lagged=weekly.price.shift(2),
        quarter=weekly.week.dt.quarter,
        step=weekly.index,
    )
    expected = smf.ols("units ~ price + stock + lagged + C(quarter) + step", frame[2:150]).fit()
    ours = modelsearch.predict(result.save(tmp_path) / "model.json", future.drop(columns="units"))
    theirs = expected.get_prediction(frame[150:]).summary_frame()
    np.testing.assert_allclose(ours[["prediction", "pi_low"]], theirs[["mean", "obs_ci_lower"]])

    lasting = modelsearch.whatif(result.best, {"tv": "+10", "price": "+1"})
    assert lasting.changes[0].alone.estimate == pytest.approx(10 * expected.params["stock"] / 0.4)
    assert lasting.changes[1].alone.estimate == pytest.approx(expected.params[["price", "lagged"]].sum())


def test_a_row_without_its_history_is_blank_and_says_why(weekly):
    model = modelsearch.fit(weekly[:150], "units", "price, lag1(units)", time="week").best
    predictions = model.predict(weekly.iloc[[150, 152]].drop(columns="units"))
    assert predictions.prediction.notna().tolist() == [True, False]
    assert "needs earlier values of units" in predictions.note.iloc[1]


def test_a_lag_is_on_the_scale_of_its_column(weekly):
    model = modelsearch.fit(weekly, "log(units)", "price", time="week", lag="units=1").best
    expected = smf.ols("np.log(units) ~ price + np.log(units.shift(1))", weekly).fit()
    np.testing.assert_allclose(model.term_table.estimate, expected.params)


def test_a_plan_at_the_end_of_the_fitted_file_can_be_forecast_alone(weekly):
    planned = weekly.assign(units=weekly.units.where(weekly.index < 150))
    model = modelsearch.fit(planned, "units", "tv", time="week", adstock="tv=0.5").best
    np.testing.assert_allclose(
        model.predict(planned[150:]).prediction, model.predict(planned).prediction[150:]
    )


def test_spend_can_be_compared_with_its_own_adstock(weekly):
    result = modelsearch.compare(
        weekly, "units", ["price, tv", "price, adstock(tv)"], time="week", adstock="tv=0.5"
    )
    frame = weekly.assign(stock=recursive_filter(weekly.tv, [0.5]))
    expected = [smf.ols(f"units ~ price + {spend}", frame).fit().ssr for spend in ("tv", "stock")]
    assert [model.sse for model in result.models] == pytest.approx(expected)


@pytest.mark.parametrize(("sign", "accepted"), [("-", True), ("+", False)])
def test_a_sign_is_that_of_the_lasting_effect(weekly, sign, accepted):
    noise = np.random.default_rng(0).normal(0, 0.05, len(weekly))
    frame = weekly.assign(y=weekly.price - 3 * weekly.price.shift(1) + noise)
    options = {
        "predictors": "price",
        "time": "week",
        "lag": "price=1",
        "degree": 1,
        "interactions": 0,
        "validate": False,
    }
    best = modelsearch.search(frame, "y", sign={"price": sign}, **options).best
    assert (best is not None and best.terms == ["price", "lag1(price)"]) is accepted
