"""Lags and carry-over run within each series of a panel."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from scipy.signal import lfilter

import modelsearch

SPANS = {"north": range(20), "south": range(4, 20), "east": range(2, 15)}
TERMS = "adstock(tv, 0.6), lag2(price)"


def panel(spans):
    frame = pd.DataFrame([(area, week) for area in spans for week in spans[area]], columns=["area", "week"])
    frame[["y", "tv", "price"]] = np.random.default_rng(0).uniform(1, 9, (len(frame), 3))
    by_area = frame.groupby("area")
    stock = by_area["tv"].transform(lambda tv: lfilter([1], [1, -0.6], tv))
    return frame.assign(stock=stock, before=by_area["price"].shift(2)).sample(frac=1, random_state=0)


@pytest.mark.parametrize("options", [{}, {"group": "area"}, {"group": False}])
def test_each_series_goes_on_from_its_own_end(options, tmp_path):
    frame = panel(SPANS | {"west": range(6, 12)})
    ahead = frame["week"] > frame.groupby("area")["week"].transform("max") - 3
    later = ahead | (frame["area"] == "west")
    result = modelsearch.fit(frame[~later], "y", terms=TERMS, time="week", **options)
    expected = smf.ols("y ~ stock + before", frame[~later]).fit()
    np.testing.assert_allclose(result.term_table["estimate"], expected.params)

    result.save(tmp_path / "out")
    predicted = modelsearch.load(tmp_path / "out" / "model.json").predict(frame[later])
    np.testing.assert_allclose(predicted["prediction"], expected.predict(frame[later]))


def test_a_gap_is_placed_in_its_series():
    frame = panel(SPANS).query("not (area == 'south' and week == 9)")
    notes = modelsearch.fit(frame, "y", terms=TERMS, time="week").study.notes
    assert "1 missing between 8 and 10 for area south" in " ".join(notes)


def test_a_rate_is_fitted_within_absorbed_groups():
    frame = panel(dict.fromkeys("abcdefghij", range(20)))
    frame["y"] = frame["stock"] + frame["y"] / 20 + 30 * frame["area"].map(ord)
    model = modelsearch.fit(frame, "y", terms="tv", time="week", adstock="tv", absorb="area").model
    (rate,) = model.carry_over
    assert rate.estimate == pytest.approx(0.6, abs=0.02)
    np.testing.assert_allclose(model.predict(frame)["prediction"], frame["y"], atol=1)
    np.testing.assert_allclose(model.predict(frame, average=True)["prediction"], frame["y"], atol=1)
