"""ANOVA by term, the likelihood figures and the omitted predictors, against statsmodels and R."""

import numpy as np
import pytest
import statsmodels.formula.api as smf
from hypothesis import given, settings
from hypothesis import strategies as st
from statsmodels.stats.anova import anova_lm

import modelsearch
from tests.samples import example, noise, shop, signal


@pytest.mark.parametrize("weights", [None, "w"])
def test_type_two_anova_equals_statsmodels(weights):
    frame = shop()
    ours = modelsearch.fit(frame, "sales", "price*ads*region, ads^2", weights=weights).anova_table
    fit = smf.wls(
        "sales ~ price * ads * region + I(ads**2)", frame, weights=frame.w if weights else 1.0
    ).fit()
    theirs = anova_lm(fit, typ=2).rename(index={"I(ads ** 2)": "ads^2"})
    assert len(ours) == len(theirs) - 1
    for row in ours.itertuples():
        squares, df, f, p = theirs.loc[row.term]
        assert (row.sum_of_squares, row.df, row.f, row.p) == pytest.approx((squares, df, f, p), rel=1e-6)
        assert row.partial_eta_squared == pytest.approx(squares / (squares + fit.ssr))
        omega = (squares - df * fit.mse_resid) / (squares + (len(frame) - df) * fit.mse_resid)
        assert row.partial_omega_squared == pytest.approx(max(omega, 0))


@settings(max_examples=10, deadline=None, derandomize=True)
@given(st.integers(0, 1000), st.sampled_from(["North", "South", "West"]), st.booleans())
def test_anova_does_not_depend_on_the_reference_or_on_centring(seed, reference, center):
    frame = shop(60, seed)
    usual = modelsearch.fit(frame, "sales", "price*region").anova_table
    other = modelsearch.fit(frame, "sales", "price*region", reference={"region": reference}, center=center)
    np.testing.assert_allclose(other.anova_table.f, usual.f, rtol=1e-7)


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        # m <- lm(sales ~ price + advert, andy); c(logLik(m), AIC(m), BIC(m), sum(rstandard(m, type = "pred")^2))
        ({}, (-223.86951608, 455.73903216, 465.00898462, 1854.4491599)),
        ({"weights": "advert"}, (-222.74990983, 453.49981966, 462.76977211, 2944.7785791)),
        ({"intercept": False}, (-290.22690584, 586.45381167, 593.40627601, 10625.602787)),
    ],
)
def test_likelihood_figures_equal_r(options, expected):
    frame = example("andy").assign(spend=lambda rows: rows.advert)
    result = modelsearch.fit(frame, "sales", "price, spend", **options)
    found, k = result.statistics, result.best.parameters + 1
    assert (found.log_likelihood, found.aic, found.bic, found.press) == pytest.approx(expected, rel=1e-8)
    assert found.aicc == pytest.approx(-2 * expected[0] + 2 * k * 75 / (75 - k - 1))
    assert result.to_dict()["statistics"]["aic"] == found.aic


@pytest.mark.parametrize("weights", [None, "w"])
def test_omitted_predictors_and_cp_equal_refits(weights):
    frame = signal(80).assign(group=shop(80).region, w=shop(80).w)
    result = modelsearch.search(
        frame,
        "y",
        predictors="x1,x2,x3,x4,group",
        max_predictors=1,
        degree=1,
        validate=False,
        weights=weights,
    )

    def refit(terms):
        return smf.wls(f"y ~ {' + '.join(terms)}", frame, weights=frame.w if weights else 1.0).fit()

    own, omitted = refit(result.model.terms), result.omitted_table
    assert sorted([*omitted.predictor, *result.model.terms]) == ["group", "x1", "x2", "x3", "x4"]
    assert omitted.p.is_monotonic_increasing
    for row in omitted.itertuples():
        larger = refit([*result.model.terms, row.predictor])
        assert (row.f, row.p, row.df) == pytest.approx(larger.compare_f_test(own))
        assert row.r2_gain == pytest.approx(larger.rsquared - own.rsquared)
    full = refit(["x1", "x2", "x3", "x4", "group"])
    assert result.statistics.mallows_cp == pytest.approx(own.ssr / full.mse_resid - 80 + 2 * 2)


def test_figures_that_do_not_exist_are_none():
    frame = noise(5, 2).assign(group=list("aabbc"))
    statistics = modelsearch.fit(frame, "y", "x1, group").statistics
    assert (statistics.aicc, statistics.press, statistics.mallows_cp) == (None, None, None)
    exact = modelsearch.fit(frame.assign(y=2 * frame.x1), "y", "x1")
    assert exact.statistics.aic is None
    assert exact.anova_table.empty
