"""Forecasts that feed on themselves, and totals of a period, against formulas and statsmodels."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from scipy import stats
from scipy.signal import lfilter
from statsmodels.tsa.ar_model import AutoReg

import modelsearch
from modelsearch import ModelSearchError
from tests.decisions.by_hand import delta_method
from tests.samples import shop


def series(seed=0, rows=112):
    random = np.random.default_rng(seed)
    ads = random.uniform(0, 4, rows)
    sales = 50 + lfilter([1], [1, -0.5, -0.3], 2 * ads + random.normal(size=rows))
    return pd.DataFrame(
        {"week": pd.date_range("2023-01-02", periods=rows, freq="7D"), "ads": ads, "sales": sales}
    )


FRAME = series()
HISTORY, PLAN = FRAME[:100], FRAME[100:].drop(columns="sales")


@pytest.fixture(scope="module")
def model():
    return modelsearch.fit(HISTORY, "sales", "ads, lag1(sales), lag2(sales)", time="week").best


@pytest.fixture(scope="module")
def fit():
    return smf.ols("sales ~ ads + sales.shift(1) + sales.shift(2)", HISTORY).fit()


def path(b):
    values = list(HISTORY.sales[-2:])
    for ads in PLAN.ads:
        values.append(b @ [1, ads, values[-1], values[-2]])
    return np.array(values[2:])


def responses(fit):
    """To one error, over the weeks of the plan."""
    return lfilter([1], [1, *-fit.params.iloc[2:]], np.eye(12)[0])


def test_every_row_of_a_plan_is_forecast_with_widening_intervals(model, fit):
    found = model.predict(PLAN[::-1])[::-1]
    theirs = AutoReg(HISTORY.sales.to_numpy(), 2, exog=HISTORY[["ads"]].to_numpy()).fit()
    np.testing.assert_allclose(found.prediction, theirs.forecast(12, exog=PLAN[["ads"]].to_numpy()))
    means = np.array([delta_method(lambda b, week=week: path(b)[week], fit) for week in range(12)])
    np.testing.assert_allclose(found[["prediction", "ci_low", "ci_high"]], means, rtol=1e-7)
    noise = stats.t.ppf(0.975, fit.df_resid) * np.sqrt(fit.scale * np.cumsum(responses(fit) ** 2))
    np.testing.assert_allclose(
        found.pi_high - found.prediction, np.hypot(noise, means[:, 2] - means[:, 0]), rtol=1e-6
    )


def test_a_forecasts_total_counts_errors_that_are_passed_on(model, fit):
    whole, december = modelsearch.predict(model, PLAN, total=["all", "2024-12"]).itertuples()
    mean = delta_method(lambda b: path(b).sum(), fit)
    noise = stats.t.ppf(0.975, fit.df_resid) * np.sqrt(fit.scale * np.sum(np.cumsum(responses(fit)) ** 2))
    assert [whole.prediction, whole.ci_low, whole.ci_high] == pytest.approx(mean)
    assert whole.pi_high - whole.prediction == pytest.approx(np.hypot(noise, mean[2] - mean[0]))
    assert (december.rows, december.prediction) == (5, pytest.approx(path(fit.params.to_numpy())[:5].sum()))


def test_the_total_of_independent_rows():
    frame = shop()
    fit = smf.ols("sales ~ price + ads", frame).fit()
    total = modelsearch.predict(
        modelsearch.fit(frame, "sales", "price, ads").best, frame[:9], total="all"
    ).iloc[0]
    test = fit.t_test(fit.model.exog[:9].sum(axis=0))
    reach = stats.t.ppf(0.975, fit.df_resid) * np.sqrt(test.sd.item() ** 2 + 9 * fit.scale)
    assert total[["ci_low", "ci_high"]].tolist() == pytest.approx(test.conf_int()[0])
    assert total[["pi_low", "pi_high"]].tolist() == pytest.approx(test.effect[0] + np.array([-reach, reach]))


def test_a_total_with_a_blank_row_is_refused(model):
    with pytest.raises(ModelSearchError, match=r"no prediction for rows 3, 4.*ads is missing"):
        modelsearch.predict(model, PLAN[:4].assign(ads=[1, 1, None, 1]), total="all")


def test_each_series_of_a_panel_feeds_on_itself():
    frame = pd.concat([series(seed).assign(store=f"s{seed}") for seed in range(6)], ignore_index=True)
    past = frame.week < PLAN.week.min()
    model = modelsearch.fit(frame[past], "sales", "ads, lag1(sales)", time="week").best
    plan = frame[~past].drop(columns="sales")
    together, alone = model.predict(plan)[plan.store == "s3"], model.predict(plan[plan.store == "s3"])
    pd.testing.assert_frame_equal(together, alone)
    assert together.prediction.notna().all()


def test_a_searched_model_forecasts_and_averages_its_neighbours():
    history, plan = (rows.assign(junk=np.sin(rows.index)) for rows in (HISTORY, PLAN))
    model = modelsearch.search(history, "sales", time="week", lag="sales=1", jobs=1).model
    own, average = (modelsearch.predict(model, plan, average=flag) for flag in (False, True))
    widths = own.pi_high - own.pi_low
    assert widths.iloc[-1] > widths.iloc[0]
    assert (average.prediction != own.prediction).all()
    assert average.prediction.between(own.ci_low, own.ci_high).all()
    total = modelsearch.predict(model, plan, total="all", average=True).iloc[0]
    assert total.prediction == pytest.approx(average.prediction.sum())
    assert total.pi_low < total.ci_low < total.prediction < total.ci_high < total.pi_high


def test_a_total_allows_for_absorbed_intercepts():
    frame = shop().assign(store=[f"s{row % 20}" for row in range(120)])
    model = modelsearch.fit(
        frame, "sales", "price, ads", absorb="store", errors="classical", group=False
    ).best
    fit, inside = smf.ols("sales ~ price + ads + store", frame).fit(), frame.store.isin(["s1", "s2"])
    total = modelsearch.predict(model, frame[inside].assign(ads=2 * frame.ads), total="all").iloc[0]
    contrast = fit.model.exog[inside].sum(axis=0) * np.where(fit.params.index == "ads", 2, 1)
    assert total[["ci_low", "ci_high"]].tolist() == pytest.approx(fit.t_test(contrast).conf_int()[0])


def test_a_whatif_over_a_plan_is_the_difference_of_two_forecasts(model):
    longer = pd.concat([PLAN, PLAN.assign(week=PLAN.week + pd.Timedelta(weeks=12))])
    result = modelsearch.whatif(model, "ads=+1", data=longer, spend="ads")
    without = model.predict(longer.assign(ads=0.0)).prediction
    np.testing.assert_allclose(result.contributions["(base)"], without)
    assert result.rows == 24
