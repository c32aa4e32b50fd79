"""Due-to, against statsmodels and against the definition of a Shapley value."""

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


def test_a_parts_interval_is_that_of_its_contrast(frame):
    result = modelsearch.dueto(modelsearch.fit(frame, "sales", "price*ads").best, frame, "1..10", "11..30")
    before, after = frame[["price", "ads"]][:10].mean(), frame[["price", "ads"]][10:30].mean()
    rise, products = after - before, frame.price * frame.ads
    crossed = after.price * before.ads - before.price * after.ads
    contrast = [0, rise.price, 0, (products[10:30].mean() - products[:10].mean() + crossed) / 2]
    test, part = (
        smf.ols("sales ~ price * ads", frame).fit().t_test(np.array(contrast)),
        result.intervals["price"],
    )
    assert [part.estimate, part.low, part.high] == pytest.approx([test.effect[0], *test.conf_int()[0]])
    total = frame.sales[10:30].sum() - frame.sales[:10].sum()
    assert result.part_table.total.sum() + result.from_rows == pytest.approx(total)
    assert result.total_change == pytest.approx(total)


@pytest.mark.parametrize("shock", [0, 30])
def test_a_change_that_the_model_misses_is_called_unexplained(frame, model, shock):
    ordered = frame.sort_values("price", ignore_index=True)
    ordered.loc[60:, "sales"] += shock
    result = modelsearch.dueto(model, ordered, "1..60", "61..120")
    assert ("Most of this change is unexplained" in result.summary(200)) == bool(shock)


def test_parts_add_up_under_the_guard(frame):
    model = modelsearch.search(frame.drop(columns="week"), "sales", jobs=1).model
    assert model.equation.guard
    beyond = frame.assign(ads=frame.ads + 8 * (frame.index >= 60))
    result, predicted = modelsearch.dueto(model, beyond, "1..60", "61..120"), model.predict(beyond).prediction
    assert sum(result.parts.values()) == pytest.approx(predicted[60:].mean() - predicted[:60].mean())
    assert result.intervals["ads"].low < result.parts["ads"] < result.intervals["ads"].high
