"""Returns on spend, against the truth behind simulated histories and against playing them out by hand."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from matplotlib.figure import Figure
from scipy.signal import lfilter

import modelsearch
from modelsearch.decisions import scenarios
from modelsearch.report.figures import decisions as figures
from tests.decisions.by_hand import delta_method, numbers

FLIGHT, LAGGED = (
    pd.read_csv(Path(__file__).with_name("files") / name) for name in ("flight.csv", "lagged.csv")
)


@pytest.fixture(scope="module")
def flight():
    return modelsearch.fit(FLIGHT, "profit", "sqrt(adstock(tv, 0.3)), search", time="week").best


def earned(tv):
    """By the equation that made the file, with the mean spend going on after it."""
    return 150 * np.sqrt(lfilter([1], [1, -0.3], np.append(tv, np.full(50, FLIGHT.tv.mean())))).sum()


def test_more_flighted_tv_does_not_pay(flight):
    truth = (earned(1.1 * FLIGHT.tv) - earned(FLIGHT.tv)) / (0.1 * FLIGHT.tv.sum()) - 1
    result = modelsearch.whatif(flight, "tv=+10%", spend="tv")
    rate = result.return_on_spend.rate
    assert round(100 * truth) == -42
    assert rate.low < truth < rate.high
    assert rate.estimate + 1 == pytest.approx((truth + 1) * flight.coefficients[1].estimate / 150)
    assert result.outside == ("tv", "adstock(tv, 0.3)")


def test_all_the_tv_that_ran_did_pay(flight, tmp_path):
    truth = (earned(FLIGHT.tv) - earned(0 * FLIGHT.tv)) / FLIGHT.tv.sum() - 1
    result = modelsearch.whatif(flight, spend="tv,search")
    tv, search = result.returns
    assert round(100 * truth) == 19
    assert tv.average.low < truth < tv.average.high
    assert tv.contribution.estimate == pytest.approx(
        (truth + 1) * tv.spend * flight.coefficients[1].estimate / 150
    )
    assert numbers(tv.average) == pytest.approx(
        numbers(modelsearch.whatif(flight, "tv=0", spend="tv").returns[0].rate)
    )
    assert search.marginal.low < 1 < search.marginal.high
    np.testing.assert_allclose(result.contributions.sum(axis=1), flight.predict(FLIGHT).prediction)
    np.testing.assert_allclose(result.contributions["(base)"], flight.coefficients[0].estimate)
    assert [entry["column"] for entry in result.to_dict()["returns"]] == ["tv", "search"]
    assert (result.save(tmp_path) / "contributions.png").exists()


def test_the_responses_own_feedback_is_played_through():
    model = modelsearch.fit(LAGGED, "profit", "ads, lag1(ads), lag1(profit)", time="week").best
    fit = smf.ols("profit ~ ads + ads.shift(1) + profit.shift(1)", LAGGED).fit()
    found = modelsearch.whatif(model, "ads=+100", spend="ads").return_on_spend
    assert [round(100 * rate.estimate) for rate in (found.at_once, found.rate)] == [106, 143]
    assert numbers(found.at_once) == pytest.approx(delta_method(lambda b: b[1] - 1, fit))
    assert numbers(found.rate) == pytest.approx(delta_method(lambda b: (b[1] + b[2]) / (1 - b[3]) - 1, fit))


def test_feedback_through_a_logarithm():
    model = modelsearch.fit(LAGGED, "log(profit)", "ads, log(lag1(profit))", time="week").best
    fit = smf.ols("np.log(profit) ~ ads + np.log(profit.shift(1))", LAGGED).fit()
    ads = np.append(LAGGED.ads[1:], np.full(200, LAGGED.ads.iloc[-1]))
    earlier = np.append(LAGGED.profit, np.full(199, LAGGED.profit[1:].mean()))
    smearing = np.exp(fit.resid).mean()

    def total(b):
        change = gained = 0.0
        for week, (spend, last) in enumerate(zip(ads, earlier, strict=True)):
            more = np.exp(b[1] * 2000 * (week < 199)) * (last + change) ** b[2]
            change = smearing * np.exp(b[0] + b[1] * spend) * (more - last ** b[2])
            gained += change
        return gained

    assert numbers(modelsearch.whatif(model, "ads=+2000").total) == pytest.approx(
        delta_method(total, fit, coefficient=1), rel=1e-5
    )


def test_a_change_that_never_dies_away_stops_at_the_last_row():
    frame = LAGGED.assign(profit=np.cumsum(LAGGED.profit * 1.01**LAGGED.index))
    result = modelsearch.whatif(
        modelsearch.fit(frame, "profit", "ads, lag1(profit)", time="week").best, "ads=+1"
    )
    _, slope, carried = (row.estimate for row in result.model.coefficients)
    assert result.total.estimate == pytest.approx(lfilter([slope], [1, -carried], np.ones(199)).sum())
    assert "never dies away" in result.summary(200)


@pytest.mark.parametrize("most", [100_000, 60])
def test_carry_over_stays_within_each_series_and_survives_gaps_and_sampling(monkeypatch, most):
    monkeypatch.setattr(scenarios, "_MOST_ROWS", most)
    parts = (
        FLIGHT.assign(store=f"s{n}", tv=np.roll(FLIGHT.tv, n), profit=np.roll(FLIGHT.profit, n))
        for n in range(12)
    )
    frame = pd.concat(parts).sample(frac=1, random_state=0).reset_index(drop=True)
    frame.loc[::200, "profit"] = np.nan
    model = modelsearch.fit(frame, "profit", "adstock(tv, 0.5), lag2(tv)", time="week").best
    _, stock, lag = (row.estimate for row in model.coefficients)
    found = modelsearch.whatif(model, "tv=+10%", spend="tv").return_on_spend
    assert (found.rate.estimate, found.at_once.estimate) == pytest.approx((2 * stock + lag - 1, stock - 1))


@pytest.mark.parametrize("changes", [(), "advert=+1"])
def test_andys_return_on_spend(changes):
    result = modelsearch.whatif(modelsearch.fit(example="andy", terms="advert").best, changes, value=1)
    assert [round(100 * share) for share in numbers(result.return_on_spend.rate)] == [73, -104, 251]
    assert "one unit of sales is worth 1" in result.summary(200)


def test_a_cut_in_spend_that_does_not_pay_is_a_gain():
    result = modelsearch.whatif(modelsearch.fit(example="andy", terms="advert").best, "advert=-1", value=0.25)
    assert f"a net gain of {75 * (1 - 0.25 * 1.732616):.2f}" in result.summary(999)


def test_the_stacked_chart_starts_at_0(monkeypatch):
    monkeypatch.setattr(figures, "draw_chart", lambda draw, layout: draw(axes))
    axes = Figure().subplots()
    figures.contribution_chart(pd.DataFrame({"(base)": [87.0, 88.0], "tv": [13.0, 12.0]}), "sales")
    assert axes.get_ylim()[0] == 0
