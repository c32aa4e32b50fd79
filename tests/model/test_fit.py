"""Named models against statsmodels, published figures and NIST's certified values."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from statsmodels.stats.anova import anova_lm

import modelsearch
from benchmarks.accuracy import correct_digits, fit_set
from modelsearch import ModelSearchError
from tests.samples import example, shop

NIST = Path(__file__).parents[3] / "shared" / "data" / "nist"
NIST_SETS = [
    "Norris",
    "Pontius",
    "NoInt1",
    "NoInt2",
    "Longley",
    "Filip",
    *(f"Wampler{n}" for n in range(1, 6)),
]
TERMS = "region, price, ads, ads^2, price:ads"
FORMULA = "sales ~ region + price + ads + I(ads**2) + price:ads"


def in_statsmodels_order(table):
    return table.set_index("term").loc[
        ["Intercept", "region[South]", "region[West]", "price", "ads", "ads^2", "price:ads"]
    ]


def test_andy_as_published():
    model = modelsearch.fit(example="andy", terms="advert").best
    intercept, slope = model.coefficients
    assert (intercept.estimate, intercept.std_error) == pytest.approx((74.1797, 1.7990), abs=5e-5)
    assert (slope.estimate, slope.std_error, slope.p) == pytest.approx((1.7326, 0.8903, 0.0555), abs=5e-5)
    assert (slope.ci_low, slope.ci_high) == pytest.approx((-0.04179661, 3.507028), abs=5e-7)
    assert (slope.t, model.global_test.f) == pytest.approx((1.946, 3.787), abs=5e-4)
    assert (round(model.residual_se, 2), model.df_residual) == (6.37, 73)
    assert (model.r2, model.adj_r2) == pytest.approx((0.04932, 0.0363), abs=5e-6)


@pytest.mark.parametrize("weights", [None, "w"])
@pytest.mark.parametrize(
    ("errors", "covariance"),
    [
        ("classical", {}),
        ("hc3", {"cov_type": "HC3"}),
        ("newey-west", {"cov_type": "HAC", "cov_kwds": {"maxlags": 4, "use_correction": True}}),
    ],
)
def test_inference_equals_statsmodels(errors, covariance, weights):
    frame = shop()
    model = modelsearch.fit(frame, "sales", TERMS, errors=errors, weights=weights, level=0.9).best
    expected = smf.wls(FORMULA, frame, weights=frame.w if weights else 1.0).fit(use_t=True, **covariance)
    table = in_statsmodels_order(model.term_table)
    np.testing.assert_allclose(
        table[["estimate", "std_error", "p"]].T, [expected.params, expected.bse, expected.pvalues], rtol=1e-7
    )
    np.testing.assert_allclose(table[["ci_low", "ci_high"]], expected.conf_int(0.1), rtol=1e-8)
    assert (model.sse, model.r2, model.adj_r2) == pytest.approx(
        (expected.ssr, expected.rsquared, expected.rsquared_adj)
    )


def test_anova_and_standardised_coefficients():
    frame = example("andy")
    model = modelsearch.fit(frame, "sales", "price, advert").best
    expected = smf.ols("sales ~ price + advert", frame).fit()
    total = model.goodness.null_deviance
    assert (total - model.sse, total) == pytest.approx((expected.ess, expected.centered_tss))
    scaled = smf.ols("sales ~ price + advert", (frame - frame.mean()) / frame.std()).fit()
    assert model.standardised == pytest.approx(tuple(scaled.params[1:]))


def test_no_intercept():
    frame = shop()
    result = modelsearch.fit(frame, "sales", "price, ads^2", intercept=False, errors="hc3")
    expected = smf.ols("sales ~ 0 + price + I(ads**2)", frame).fit(cov_type="HC3")
    np.testing.assert_allclose(
        result.term_table[["estimate", "std_error"]].T, [expected.params, expected.bse]
    )
    assert (result.best.r2, result.best.adj_r2) == pytest.approx((expected.rsquared, expected.rsquared_adj))
    np.testing.assert_allclose(result.best.predict(frame).prediction, expected.fittedvalues)


def test_without_an_intercept_a_category_has_a_dummy_for_every_level():
    frame = shop()
    result = modelsearch.fit(frame, "sales", "region, price", intercept=False)
    expected = smf.ols("sales ~ 0 + region + price", frame).fit()
    assert sorted(result.term_table.estimate) == pytest.approx(sorted(expected.params))


@pytest.mark.skipif(not NIST.is_dir(), reason="NIST's reference sets are not in ../shared/data/nist")
@pytest.mark.parametrize("name", NIST_SETS)
def test_nist_certified_values(name):
    entry = json.loads((NIST / "certified.json").read_text())[name]
    model = fit_set(NIST, entry)
    assert correct_digits(model.term_table.estimate, entry["estimates"]) >= 10
    assert correct_digits(model.term_table.std_error.fillna(0), entry["standard_errors"]) >= 6
    assert correct_digits([model.residual_se, model.r2], [entry["residual_sd"], entry["r_squared"]]) >= 9


def test_dependent_terms_are_named():
    with pytest.raises(
        ModelSearchError, match="price_difference is an exact linear function of price, industry_price"
    ):
        modelsearch.fit(example="fresh", terms="advertising, price, industry_price, price_difference")


def test_only_the_named_columns_cost_rows():
    frame = shop().assign(other=np.nan, note="x")
    frame.loc[3, "price"] = np.nan
    assert modelsearch.fit(frame, "sales", "price").best.rows == len(frame) - 1


def test_the_terms_that_a_search_prints_fit_the_same_model():
    frame = shop().rename(columns={"price": "a:b, [c]", "ads": "x^2", "region": "`q`", "w": "Intercept"})
    frame["`q`"] = frame["`q`"].replace({"West": "W]e,st"})
    best = modelsearch.search(frame, "sales", validate=False, keep="Intercept").best
    again = modelsearch.fit(frame, "sales", ", ".join(best.terms)).best
    assert {"`Intercept`", "```q```[`W]e,st`]"} & set(best.terms)
    assert again.sse == pytest.approx(best.sse, rel=1e-10)


def test_compare_gives_the_partial_f_on_the_same_rows():
    frame = shop()
    frame.loc[:9, "ads"] = np.nan
    result = modelsearch.compare(frame, "sales", ["price", ["price", "ads", "price:ads"], "ads^2"])
    small, large = (
        smf.ols(formula, frame.dropna()).fit() for formula in ("sales ~ price", "sales ~ price * ads")
    )
    (nesting,) = result.nestings
    expected = anova_lm(small, large).iloc[1]
    assert (nesting.smaller, nesting.larger, result.best.id) == ("A", "B", "B")
    assert (nesting.test.f, nesting.test.p) == pytest.approx((expected["F"], expected["Pr(>F)"]))
    assert nesting.r2_change == pytest.approx(large.rsquared - small.rsquared)


def test_the_printed_equation_keeps_enough_digits():
    year = np.arange(1990.0, 2020)
    frame = pd.DataFrame(
        {"year": year, "y": (year - 2004) ** 2 / 7 + np.random.default_rng(0).normal(size=30)}
    )
    result = modelsearch.fit(frame, "y", "year, year^2")
    equation = result.to_dict()["best"]["equation"].replace("- ", "-").replace("+ ", "").split()
    printed = np.polyval([float(equation[at]) for at in (5, 3, 2)], year)
    assert np.abs(printed - np.polyval(np.polyfit(year - 2004, frame.y, 2), year - 2004)).max() < 0.02


def test_a_product_of_predictors_with_huge_outliers_keeps_its_digits():
    random = np.random.default_rng(0)
    values = random.uniform(1, 3, (40, 3))
    np.fill_diagonal(values, 1e10)
    product = values.prod(axis=1) / 1e10
    frame = pd.DataFrame(values, columns=list("abc")).assign(
        p=product, y=product + random.normal(0, 0.01, 40)
    )
    assert modelsearch.fit(frame, "y", "a:b:c").best.sse == pytest.approx(smf.ols("y ~ p", frame).fit().ssr)
