"""A table with dates, searched with no other option."""

import numpy as np
import pandas as pd
import pytest
from scipy.signal import lfilter
from statsmodels.tsa.arima.model import ARIMA

import modelsearch
from tests.predictive.test_models import real, search
from tests.predictive.test_textbook import screen
from tests.refusals import refused


def weekly(rows=110):
    random = np.random.default_rng(1)
    tv, price = random.uniform(0, 200, rows) * (random.random(rows) < 0.6), random.uniform(2, 3, rows)
    sales = 1000 + lfilter([0.8], [1, -0.6], tv) - 80 * price + random.normal(0, 15, rows)
    return pd.DataFrame(
        {
            "week": pd.date_range("2020-01-06", periods=rows, freq="7D"),
            "tv": tv,
            "price": price,
            "sales": sales,
        }
    )


def effect(result, name):
    return next(one["estimate"] for one in result.to_dict()["effects"] if one["predictor"] == name)


def test_dates_are_the_time_unless_overruled():
    result = search(weekly(), "sales")
    pd.testing.assert_frame_equal(result.term_table, search(weekly(), "sales", time="week").term_table)
    assert "series in order of week; time=False ignores" in screen(result)
    assert search(weekly(), "sales", time=False).study.dataset.time is None


def test_of_several_dates_the_one_that_orders_the_rows_is_taken():
    frame = weekly().assign(born=lambda rows: rows.week.sample(frac=1, random_state=0).to_numpy())
    assert search(frame, "sales").study.dataset.time == "week"
    with refused("none orders the rows.*--time.*--no-time"):
        search(frame.sort_values("price"), "sales")


@pytest.mark.parametrize("spelling", ["joined", "apart"])
def test_years_and_weeks_are_dates(spelling):
    frame, parts = weekly(), weekly().week.dt.isocalendar()
    other = (
        frame.assign(week=parts.year * 100 + parts.week)
        if spelling == "joined"
        else frame.assign(**parts[["year", "week"]])
    )
    found, expected = search(other[:100], "sales").model, search(frame[:100], "sales").model
    pd.testing.assert_frame_equal(found.predict(other[100:]), expected.predict(frame[100:]))


@pytest.mark.parametrize("rows", [np.delete(np.arange(110), 50), np.insert(np.arange(110), 50, 50)])
def test_carry_over_survives_a_missing_or_repeated_week(rows):
    result = search(weekly().iloc[rows], "sales")
    assert effect(result, "tv") == pytest.approx(2.0, rel=0.12)
    assert "Carry-over passes a gap" in screen(result) or "repeated time carries over" in screen(result)


def test_a_promotion_is_not_credited_with_its_weekday():
    random, days = np.random.default_rng(0), pd.date_range("2023-01-01", periods=300)
    promo = 1.0 * ((days.day_of_week == 4) & (random.random(300) < 0.5))
    frame = pd.DataFrame(
        {
            "date": days,
            "promo": promo,
            "y": 100 + 10 * promo + 40 * (days.day_of_week == 4) + random.normal(0, 3, 300),
        }
    )
    result = search(frame, "y")
    assert effect(result, "promo") == pytest.approx(10, abs=2)
    assert modelsearch.fit(frame, "y", "promo, weekday").model.sse == pytest.approx(result.model.sse)
    poor = modelsearch.fit(frame, "y", "promo").model
    assert "vary with the weekday" in screen(modelsearch.whatif(poor, "promo=1"))


def test_holidays_are_a_predictor():
    days = pd.date_range("2023-01-01", periods=365)
    frame = pd.DataFrame({"date": days, "y": np.random.default_rng(0).normal(size=365)})
    model = modelsearch.fit(frame, "y", "trend", holidays="us").model
    found = model.predict(pd.DataFrame({"date": pd.to_datetime(["2030-07-03", "2030-07-04"])})).prediction
    assert found.diff()[1] == pytest.approx(model.term_table.estimate[1:].sum())
    with refused("--holidays takes a code"):
        modelsearch.fit(frame, "y", "trend", holidays="Narnia")


def test_the_dip_after_a_deal_is_found():
    frame = weekly(150).assign(deal=1.0 * (np.random.default_rng(5).random(150) < 0.25))
    frame["sales"] += 200 * frame.deal - 60 * frame.deal.shift(fill_value=0)
    assert effect(search(frame, "sales"), "deal") == pytest.approx(140, abs=15)


def test_a_shared_trend_is_seldom_an_effect():
    def clear(seed):
        x, y = np.arange(104) / 30 + np.random.default_rng(seed).normal(size=(2, 104))
        effects = search(pd.DataFrame({"week": weekly(104).week, "x": x, "y": y}), "y").to_dict()["effects"]
        return any(one["predictor"] == "x" and one["ci_low"] * one["ci_high"] > 0 for one in effects)

    assert sum(map(clear, range(20))) <= 3


def test_a_seasonal_series_alone_gets_a_model():
    values = real("fpp2", "elecequip").value
    result = search(
        pd.DataFrame({"date": pd.date_range("1996-01-01", periods=len(values), freq="MS"), "y": values}), "y"
    )
    assert "month[Aug]" in result.model.terms
    assert "for repeating the last season" in screen(result)


def test_forecasts_start_from_where_the_series_is(tmp_path):
    random, frame = np.random.default_rng(2), weekly(313)[["week", "price"]]
    frame["y"] = 100 - 30 * frame.price + lfilter([1], [1, -0.85], random.normal(size=313))
    result, plan = search(frame[:300], "y", degree=1), frame[300:].drop(columns="y")
    found = modelsearch.load(result.save(tmp_path / "out")).predict(plan)
    other = ARIMA(frame.y[:300], frame.price[:300], (1, 0, 0)).fit().get_forecast(13, exog=plan.price)
    np.testing.assert_allclose(found.prediction, other.predicted_mean, atol=0.5)
    widths = (found.pi_high - found.pi_low).to_numpy()
    assert (widths / (2 * 1.96 * other.se_mean)).between(0.95, 1.7).all()
    assert widths[-1] > 1.4 * widths[0]
    total = modelsearch.predict(result.model, plan, total="all").iloc[0]
    assert total.pi_high - total.pi_low > 2 * np.linalg.norm(widths)
    assert not found.note.str.contains("trend").any()


def test_na_for_no_event_is_a_level(tmp_path):
    weekly().assign(event=["fair", "fair", "sale", "sale", *["na"] * 106]).to_csv(
        tmp_path / "a.csv", index=False
    )
    (tmp_path / "a.csv").write_text((tmp_path / "a.csv").read_text().replace(",na", ',"na"'))
    assert modelsearch.fit(tmp_path / "a.csv", "sales", "event").model.rows == 110
