"""Bends, shifted transforms and adstocks with their own rates, against statsmodels on columns made by hand."""

import re

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from scipy.signal import lfilter

import modelsearch
from modelsearch import ModelSearchError
from modelsearch.data.rows import Rows
from modelsearch.design.learning import Recipe, learn_design
from modelsearch.design.shapes import Bend, Plain, Transformed
from modelsearch.fitting.fitter import Fitter
from modelsearch.storage import files as storage

TERMS = (
    "x, above(x,3.0), below(`cost: net`, -1):x, log(x+2.5), sqrt(adstock(tv, 0.3)), adstock(tv, .7), "
    "above(lag1(tv), 4)"
)
FORMULA = "y ~ x + over + I(under * x) + np.log(x + 2.5) + np.sqrt(fast) + slow + late"


def weeks(rows=80):
    random = np.random.default_rng(0)
    frame = pd.DataFrame({name: random.uniform(0, 9, rows) for name in ("x", "tv")})
    frame["cost: net"], frame["week"] = random.normal(0, 3, rows), np.arange(rows)
    return frame.assign(y=9 + 2 * np.maximum(frame.x - 3, 0) + frame.tv + random.normal(0, 1, rows))


def by_hand(frame):
    return frame.assign(
        over=np.maximum(frame.x - 3, 0),
        under=np.maximum(-1 - frame["cost: net"], 0),
        fast=lfilter([1], [1, -0.3], frame.tv),
        slow=lfilter([1], [1, -0.7], frame.tv),
        late=np.maximum(frame.tv.shift(1) - 4, 0),
    )


@pytest.fixture(scope="module")
def fits(tmp_path_factory):
    path = tmp_path_factory.mktemp("shapes") / "model.json"
    path.write_text(storage.model_json(modelsearch.fit(weeks()[:70], "y", TERMS, time="week").best))
    return modelsearch.load(path), smf.ols(FORMULA, by_hand(weeks())[:70]).fit()


def test_the_fit_and_its_forecast(fits):
    model, expected = fits
    np.testing.assert_allclose(model.term_table.estimate, expected.params)
    np.testing.assert_allclose(model.term_table.std_error, expected.bse)
    np.testing.assert_allclose(
        model.predict(weeks()[70:]).prediction, expected.predict(by_hand(weeks())[70:])
    )


def test_the_printed_terms_give_the_same_fit(fits):
    model, _ = fits
    assert model.terms[1:4] == ["above(x, 3)", "x:below(`cost: net`, -1)", "log(x + 2.5)"]
    again = modelsearch.fit(weeks()[:70], "y", model.terms, time="week").best
    assert (again.terms, again.sse) == (model.terms, pytest.approx(model.sse))
    sources = [model.inputs.sources(predictor) for predictor in model.equation.encoding.predictors]
    assert sources == [(name,) for name in ("x", "x", "cost: net", "x", "tv", "tv", "tv")]


@pytest.mark.parametrize("at", [{"x": 1, "cost: net": -4, "tv": 2}, {"x": 3.5, "cost: net": 1, "tv": 6}])
def test_effects_are_those_of_a_lasting_change(fits, at):
    model, expected = fits

    def settled(setting):
        return expected.predict(by_hand(pd.DataFrame(setting, index=range(200)))).iloc[-1]

    effects = modelsearch.whatif(model, {"x": 7, "tv": 5}, at=at, typical=True)
    assert effects.effect.estimate == pytest.approx(settled(at | {"x": 7, "tv": 5}) - settled(at))
    for row in effects.marginals:
        slope = (settled(at | {row.column: at[row.column] + 1e-6}) - settled(at)) / 1e-6
        assert row.effect.estimate == pytest.approx(slope, abs=1e-5)


def test_a_change_is_due_to_columns_not_shapes(fits):
    model, expected = fits
    parts = modelsearch.dueto(model, weeks()[:70], "row 11", "row 31").parts
    assert set(parts) == {"x", "cost: net", "tv"}
    assert sum(parts.values()) == pytest.approx(expected.fittedvalues[30] - expected.fittedvalues[10])


def test_a_shifted_response_is_turned_back_and_read_as_no_elasticity():
    frame = weeks().assign(y=lambda rows: rows.y - 15)
    result = modelsearch.fit(frame, "log(y + 10)", "log(x + 1)")
    expected = smf.ols("np.log(y + 10) ~ np.log(x + 1)", frame).fit()
    mean = np.exp(expected.fittedvalues) * np.exp(expected.resid).mean() - 10
    np.testing.assert_allclose(result.best.predict(frame).prediction, mean)
    unshifted = modelsearch.fit(frame, "log(y + 10)", "log(x)")
    assert "With x 1 higher, y is" in result.summary(200)
    assert re.search(r"With x 10% higher, y is [\d.]+ higher", unshifted.summary(200))


def test_a_recipe_may_hold_several_shapes_of_a_column():
    frame = by_hand(weeks())
    shapes = Plain("x"), Transformed.of("x", "log"), Bend("x", "above", 3), Plain("tv")
    rows, products = Rows.from_frame(frame), [(0,), (1,), (2,), (2, 3)]
    design = learn_design(Recipe(Plain("y"), shapes), rows, screen=False)
    expected = smf.ols("y ~ x + np.log(x) + over + over:tv", frame).fit()
    assert Fitter.of(design, rows, products).solve(products).deviance == pytest.approx(expected.ssr)


@pytest.mark.parametrize(
    ("terms", "message"),
    [
        ("above(x)", r"as in above\(x, 12.5\)"),
        ("above(x, 99)", "is constant"),
        ("above(x, 1e999)", "too large"),
        ("above(log(x), 1)", "takes a column, or its lag"),
        ("above(y, 1)", "is the response"),
        ("below(kind, 1)", "is a category"),
        ("adstock(tv)", "needs a rate"),
        ("adstock(tv, 1)", "below 1"),
        ("log(x - 2)", "x - 2 = -.*Add a larger constant"),
    ],
)
def test_what_cannot_be_made_is_explained(terms, message):
    with pytest.raises(ModelSearchError, match=message):
        modelsearch.fit(weeks().assign(kind=["a", "b"] * 40), "y", terms, time="week")
