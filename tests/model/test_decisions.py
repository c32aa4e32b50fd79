"""What-if and due-to, against statsmodels and against the definition of a Shapley value."""

from itertools import permutations

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf

import modelsearch
from modelsearch import ModelSearchError
from tests.samples import shop

TERMS = "price, ads, ads^2, price:ads, region, price:ads:region"
FORMULA = " ~ price * ads + I(ads**2) + region + price:ads:region"


@pytest.fixture(scope="module")
def frame():
    return shop().assign(week=pd.date_range("2023-01-02", periods=120, freq="7D"))


@pytest.fixture(scope="module")
def model(frame):
    return modelsearch.fit(frame, "sales", TERMS).best


def contrast(frame, before, after, response="sales"):
    """statsmodels' test of the difference between two rows' predictions."""
    fit = smf.ols(response + FORMULA, frame).fit()
    rows = fit.get_prediction(pd.DataFrame([before, after]))
    design = smf.ols(
        response + FORMULA, pd.concat([frame, pd.DataFrame([before, after]).assign(sales=1.0)])
    ).exog[-2:]
    np.testing.assert_allclose(design @ fit.params, rows.predicted_mean)
    test = fit.t_test(design[1] - design[0])
    return np.array([test.effect[0], *test.conf_int()[0]])


def numbers(interval):
    return [interval.estimate, interval.low, interval.high]


def test_several_changes_at_once(frame, model):
    before = {"price": frame.price.mean(), "ads": 4.0, "region": "North"}
    after = {"price": 0.95 * before["price"], "ads": 5.0, "region": "West"}
    result = modelsearch.whatif(model, ["price=-5%", "ads=+1", "region=west"], at={"ads": 4})
    assert numbers(result.effect) == pytest.approx(contrast(frame, before, after))
    assert numbers(result.changes[1].alone) == pytest.approx(contrast(frame, before, before | {"ads": 5.0}))
    assert result.outside == ()
    assert modelsearch.whatif(model, {"price": -1}).outside == ("price",)


def test_marginal_effects_go_through_powers_and_interactions(frame, model):
    at = {"price": 3.0, "ads": 4.0, "region": "West"}
    result = modelsearch.whatif(model, at=at)
    (ads,) = (row for row in result.marginals if row.column == "ads")
    expected = contrast(frame, at | {"ads": 3.5}, at | {"ads": 4.5})  # Exact for a quadratic.
    assert numbers(ads.effect) == pytest.approx(expected)
    assert ads.elasticity.estimate == pytest.approx(expected[0] * 4 / result.before.estimate)


def test_a_change_in_a_logged_response(frame):
    before = {"price": 3.0, "ads": 4.0, "region": "North"}
    result = modelsearch.whatif(modelsearch.fit(frame, "log(sales)", TERMS).best, "price=4", at=before)
    expected = np.expm1(contrast(frame, before, before | {"price": 4.0}, "np.log(sales)"))
    assert np.array(numbers(result.effect)) / result.before.estimate == pytest.approx(expected)


@pytest.mark.parametrize("changes", [(), "advert=+1"])
def test_andys_return_on_spend(changes):
    result = modelsearch.whatif(modelsearch.fit(example="andy", terms="advert").best, changes, value=1)
    assert [round(100 * share) for share in numbers(result.return_on_spend.rate)] == [73, -104, 251]
    assert "one unit of sales is worth 1" in result.summary(200)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ("price=5%", "Write \\+5%"),
        ("prise=+1", "Did you mean 'price'"),
        ("region=East", "no level 'East'"),
        ("price", "NAME=VALUE"),
    ],
)
def test_a_bad_change_is_explained(model, change, message):
    with pytest.raises(ModelSearchError, match=message):
        modelsearch.whatif(model, change)


def shapley(predict, before, after):
    """The mean gain from moving each column, over every order of moving them and every pair of rows."""
    pairs = before.merge(after, how="cross", suffixes=("", "_new"))
    gains = dict.fromkeys(before, 0.0)
    for order in permutations(before):
        rows = pairs[list(before)]
        for name in order:
            start, rows = predict(rows).mean(), rows.assign(**{name: pairs[f"{name}_new"]})
            gains[name] += (predict(rows).mean() - start) / 6
    return gains


@pytest.mark.parametrize(
    ("start", "end", "before", "after"),
    [(3, 10, slice(2, 3), slice(9, 10)), ("2023Q1", "2023-07-01..2023-08", slice(0, 13), slice(26, 35))],
)
def test_parts_are_shapley_values_and_add_up(frame, model, start, end, before, after):
    result = modelsearch.dueto(model, frame, start, end, time="week")
    columns = frame[["price", "ads", "region"]]
    expected = shapley(smf.ols("sales" + FORMULA, frame).fit().predict, columns[before], columns[after])
    assert result.parts == pytest.approx(expected)
    assert result.part_table.change.sum() == pytest.approx(
        frame.sales[after].mean() - frame.sales[before].mean(), abs=1e-12
    )


def test_parts_of_a_logged_response_add_up_on_the_original_scale(frame):
    result = modelsearch.dueto(modelsearch.fit(frame, "log(sales)", TERMS).best, frame, "1..20", "21..50")
    fit = smf.ols("np.log(sales)" + FORMULA, frame).fit()
    predicted = np.exp(fit.fittedvalues) * np.exp(fit.resid).mean()
    assert sum(result.parts.values()) == pytest.approx(predicted[20:50].mean() - predicted[:20].mean())


@pytest.mark.parametrize(("start", "message"), [("500", "nothing in row 500"), ("03/04/2023", "year first")])
def test_a_bad_period_is_explained(frame, model, start, message):
    with pytest.raises(ModelSearchError, match=message):
        modelsearch.dueto(model, frame, start, 2, time="week")


def test_a_flag_starts_from_its_usual_value(frame):
    flagged = frame.assign(promo=(frame.region == "West") * 1)
    result = modelsearch.whatif(modelsearch.fit(flagged, "sales", "promo, price").best, {"promo": 1})
    assert result.effect.estimate == pytest.approx(
        smf.ols("sales ~ promo + price", flagged).fit().params["promo"]
    )


def test_a_cut_in_spend_that_does_not_pay_is_a_gain():
    result = modelsearch.whatif(modelsearch.fit(example="andy", terms="advert").best, "advert=-1", value=0.25)
    assert f"a net gain of {1 - 0.25 * 1.732616:.4f}" in result.summary(999)
