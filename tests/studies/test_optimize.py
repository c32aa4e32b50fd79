"""Optima against fine grids of `predict`, and a budget against its true curves."""

from itertools import product

import numpy as np
import pandas as pd
import pytest
from scipy.signal import lfilter
from typer.testing import CliRunner

import modelsearch
from modelsearch.cli.commands import app
from tests.predictive.test_textbook import screen
from tests.refusals import refused
from tests.studies.test_treatments import composite


def history(tv=3.0, radio=0.5, noise=300, rows=156):
    """The arguments are what each channel brings at saturation, in tens of thousands."""
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.lognormal(8, 0.6, (rows, 2)), columns=["tv", "radio"])
    stock = lfilter([1], [1, -0.5], frame.tv)
    sales = 1e4 * (5 + tv * stock / (stock + 6000) + radio * frame.radio / (frame.radio + 3000))
    return frame.assign(
        week=pd.date_range("2022-01-03", periods=rows, freq="7D"), sales=sales + random.normal(0, noise, rows)
    )


def test_a_named_model_s_split_is_that_of_a_grid():
    frame = history(tv=1.2, radio=1)
    model, tv, radio = (
        modelsearch.fit(frame, "log(sales)", "log(tv), sqrt(radio)").model,
        frame.tv.sum(),
        frame.radio.sum(),
    )
    totals = {
        share * tv: model.predict(
            frame.assign(tv=frame.tv * share, radio=frame.radio * (1 + (1 - share) * tv / radio))
        ).prediction.sum()
        for share in np.linspace(0.5, 1.5, 201)
    }
    plan = modelsearch.optimize(model, spend="tv, radio", bounds="tv=-50%..+50%, radio=-90%..+90%")
    assert plan.settings["tv"] == pytest.approx(max(totals, key=totals.get), rel=0.005)
    assert sum(plan.settings.values()) == pytest.approx(tv + radio)
    assert plan.predicted.estimate == pytest.approx(max(totals.values()), rel=1e-6)


def test_a_searched_model_moves_the_budget_to_the_channel_that_pays(tmp_path):
    frame = history()
    frame.to_csv(tmp_path / "a.csv", index=False)
    folder = modelsearch.search(tmp_path / "a.csv", "sales", jobs=1).save(tmp_path / "model")
    plan = modelsearch.optimize(folder, spend=["tv", "radio"])
    factor, stock = plan.settings["tv"] / frame.tv.sum(), lfilter([1], [1, -0.5], frame.tv)
    truth = 3e4 * (factor * stock / (factor * stock + 6000) - stock / (stock + 6000)).sum()
    less = frame.radio * plan.settings["radio"] / frame.radio.sum()
    truth += 5e3 * (less / (less + 3000) - frame.radio / (frame.radio + 3000)).sum()
    assert factor == pytest.approx(1.3)
    assert plan.gain.low < truth < plan.gain.high
    assert "A clear gain" in screen(plan)
    assert "tv (upper)" in screen(plan)
    done = CliRunner().invoke(
        app, ["optimize", str(folder), "--spend", "tv,radio", "--out", str(tmp_path / "plan")]
    )
    assert done.exit_code == 0
    assert (tmp_path / "plan" / "response-curves.png").exists()


def test_where_the_data_cannot_tell_the_split_is_kept():
    model = modelsearch.search(history(tv=1, radio=1, noise=4000), "sales", jobs=1).model
    plan = modelsearch.optimize(model, spend="tv, radio")
    assert "Keep the split" in screen(plan)
    assert not plan.to_dict()["clear"]


def test_a_spend_that_follows_the_season_is_named():
    frame = history()
    peak = np.exp(-np.square((frame.week.dt.day_of_year - 340) / 20))
    model = modelsearch.search(
        frame.assign(tv=frame.tv + 2e4 * peak, sales=frame.sales + 1e4 * peak), "sales", jobs=1
    ).model
    assert modelsearch.optimize(model, spend="tv, radio").to_dict()["seasonal"] == ["tv"]


@pytest.mark.parametrize("cost", [2, "cost"])
def test_the_best_price_at_a_constant_elasticity(cost):
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"price": random.uniform(2, 6, 100), "cost": [1.5, 2.5] * 50})
    frame["units"] = 1e4 * frame.price**-2.5 * random.lognormal(0, 0.1, 100)
    model = modelsearch.fit(frame, "log(units)", "log(price)").model
    elasticity = model.term_table.estimate[1]
    found = modelsearch.optimize(model, price="price", cost=cost, data=frame)
    assert found.settings["price"] == pytest.approx(2 * elasticity / (1 + elasticity), rel=1e-4)
    assert found.gain.estimate > 0


def test_a_peak_is_that_of_a_grid_and_its_interval_holds_the_truth():
    frame = composite(0).assign(y=lambda rows: 0.1 * rows.y - (rows.a - 0.5) ** 2 - 2 * rows.b**2)
    model = modelsearch.fit(frame, "y", "a * b, a^2, b^2").model
    grid = pd.DataFrame(product(np.linspace(-1, 1, 201), repeat=2), columns=["a", "b"])
    heights, found = model.predict(grid).prediction, modelsearch.optimize(model, vary="a, b")
    assert list(found.settings.values()) == pytest.approx(grid.iloc[heights.argmax()].tolist(), abs=0.01)
    assert found.predicted.estimate == pytest.approx(heights.max(), abs=1e-4)
    assert found.found.places["a"].low < 0.5 < found.found.places["a"].high
    assert modelsearch.optimize(model, vary="a, b", goal=-1).predicted.estimate == pytest.approx(-1, abs=1e-4)


def test_settings_stay_among_the_combinations_that_the_rows_have():
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"a": random.uniform(0, 10, 80), "kind": list("pq") * 40})
    frame = frame.assign(b=frame.a + random.uniform(-1, 1, 80))
    frame["y"] = frame.a - frame.b + (frame.kind == "q") + random.normal(0, 0.1, 80)
    found = modelsearch.optimize(modelsearch.fit(frame, "y", "a, b, kind").model, vary="a, b, kind")
    assert found.settings["kind"] == "q"
    assert 0.8 < found.settings["a"] - found.settings["b"] <= 1
    assert "on a bound" in screen(found)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "Say what to choose"),
        ({"price": "tv"}, "needs --cost"),
        ({"vary": "tv", "budget": 5}, "belongs to --spend"),
        ({"vary": "tv", "goal": "best"}, "max, min or a number"),
        ({"spend": "tv, radio", "bounds": "tv=9..1"}, "lower end first"),
        ({"spend": "tv, radio", "bounds": "tv=1..2, radio=1..2"}, "The bounds allow 2 to 4"),
    ],
)
def test_mistakes_are_named(options, message):
    with refused(message):
        modelsearch.optimize(modelsearch.fit(history(), "sales", "tv, radio").model, **options)
