"""The checks against statsmodels, scipy and R."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy import stats
from scipy.spatial.distance import mahalanobis
from statsmodels.sandbox.stats.runs import runstest_1samp
from statsmodels.stats.diagnostic import het_breuschpagan, linear_reset
from statsmodels.stats.outliers_influence import variance_inflation_factor

import modelsearch
from modelsearch.study.description import describe
from modelsearch.study.normality import Normality
from tests.samples import example, noise, shop, signal


@pytest.fixture(scope="module")
def both():
    frame = shop()
    design = sm.add_constant(frame[["price", "ads"]].assign(both=frame.price * frame.ads))
    return modelsearch.fit(frame, "sales", "price, ads, price:ads"), sm.OLS(frame.sales, design).fit()


def test_statistics_and_p_values(both):
    ours, theirs = both
    trend = stats.linregress(np.arange(len(theirs.resid)), theirs.resid)
    curvature = linear_reset(theirs, power=3, use_f=True)
    expected = {
        "randomness": (trend.slope / trend.stderr, trend.pvalue),
        "runs": runstest_1samp(theirs.resid, cutoff=0, correction=False),
        "shapiro_wilk": stats.shapiro(theirs.resid),
        "breusch_pagan": het_breuschpagan(theirs.resid, theirs.model.exog)[:2],
        "reset": (curvature.fvalue, curvature.pvalue),
    }
    for key, values in expected.items():
        assert (ours.diagnostics[key].statistic, ours.diagnostics[key].p) == pytest.approx(
            tuple(values), rel=1e-6
        ), key
    assert ours.diagnostics["reset"].passed is bool(curvature.pvalue > 0.05)


def test_rows_and_terms(both):
    ours, theirs = both
    influence, terms = theirs.get_influence(), theirs.model.exog[:, 1:]
    np.testing.assert_allclose(ours.row_table.leverage, influence.hat_matrix_diag)
    np.testing.assert_allclose(ours.row_table.cooks_distance, influence.cooks_distance[0])
    precision = np.linalg.inv(np.cov(terms.T))
    np.testing.assert_allclose(
        ours.row_table.mahalanobis, [mahalanobis(row, terms.mean(0), precision) ** 2 for row in terms]
    )
    factors = [variance_inflation_factor(theirs.model.exog, column) for column in (1, 2, 3)]
    assert list(ours.diagnostics["vif"].details.values()) == pytest.approx(factors)


def test_weighted_rows():
    frame = shop()
    root = np.sqrt(frame[["w"]].to_numpy())
    influence = (
        sm.OLS(frame.sales * root[:, 0], sm.add_constant(frame[["price", "ads"]]) * root)
        .fit()
        .get_influence()
    )
    rows = modelsearch.fit(frame, "sales", "price, ads", weights="w").row_table
    np.testing.assert_allclose(rows.cooks_distance, influence.cooks_distance[0])
    np.testing.assert_allclose(
        rows.mahalanobis, modelsearch.fit(frame, "sales", "price, ads").row_table.mahalanobis
    )


def test_durbin_watson_equals_r():
    # lmtest::dwtest(lm(sales ~ price + advert, andy), exact = FALSE, alternative = "two.sided")
    check = modelsearch.fit(example="andy", terms="price, advert").diagnostics["durbin_watson"]
    assert (check.statistic, check.p) == pytest.approx((2.1830374, 0.4040361), abs=1e-6)


def test_a_large_sample_gets_jarque_bera_and_its_usual_outliers():
    result = modelsearch.fit(signal(6_000, seed=1), "y", "x1, x2:x3")
    check = result.diagnostics["jarque_bera"]
    assert (check.statistic, check.p) == pytest.approx(tuple(stats.jarque_bera(result.row_table.residual)))
    assert result.diagnostics["outliers"].rows
    assert result.diagnostics["outliers"].passed
    assert result.to_dict()["diagnostics"]["shapiro_wilk"]["p"] is None


def test_an_outlier_goes_by_its_row_in_the_file(tmp_path):
    frame = example("andy")
    frame.loc[40, "sales"], frame.loc[5, "price"] = 150, np.nan
    frame.to_csv(tmp_path / "a.csv", index=False)
    check = modelsearch.fit(tmp_path / "a.csv", "sales", "price").diagnostics["outliers"]
    assert (check.passed, check.rows) == (False, (42,))
    assert "--drop-rows" in check.advice


def test_a_file_sorted_by_the_response_is_told_so():
    check = modelsearch.fit(example("andy").sort_values("sales"), "sales", "price").diagnostics["randomness"]
    assert (check.passed, check.p < 0.001) == (None, True)
    assert "sorted by the response" in check.verdict


def test_tiny_units_do_not_pass_as_normal():
    frame = noise()
    frame["y"] = np.exp(2 * frame.y) * 1e-30
    assert modelsearch.fit(frame, "y", "x1").diagnostics["shapiro_wilk"].p < 0.001


@pytest.mark.parametrize(
    ("rows", "terms", "passed"),
    [
        (19, "x1", False),
        (20, "x1", True),
        (49, "x1, x2", False),
        (50, "x1, x2", True),
        (59, "x1, x2, x3, x4", False),
    ],
)
def test_sample_size(rows, terms, passed):
    assert modelsearch.fit(noise(rows), "y", terms).diagnostics["sample_size"].passed is passed


def test_an_exact_fit_gives_reasons_in_place_of_tests():
    frame = noise().assign(y=lambda rows: rows.x1 + rows.x2)
    result = modelsearch.fit(frame, "y", "x1, x2")
    assert result.diagnostics["shapiro_wilk"].verdict == "Not tested: the fit is exact."
    assert result.best.coefficients[1].t is None


def test_descriptive_statistics():
    frame = example("andy")
    description = modelsearch.fit(frame, "sales", "price, advert").study.description
    for variable in description.variables:
        column = frame[variable.name]
        assert (variable.sd, variable.skewness, variable.kurtosis) == pytest.approx(
            (column.std(), column.skew(), column.kurt())
        )
    np.testing.assert_allclose(description.correlations, pd.DataFrame(frame).corr())


@pytest.mark.parametrize("rows", [3, 4, 5, 6, 11, 12, 300, 5_000])
@pytest.mark.parametrize("power", [1, 2, 5])
def test_shapiro_and_wilk_at_every_size_where_the_formulas_change(rows, power):
    values = np.random.default_rng(rows).normal(size=rows) ** power
    ours, theirs = Normality.of(values), stats.shapiro(values)
    assert ours.statistic == pytest.approx(theirs.statistic, abs=1e-7)
    assert ours.p == pytest.approx(theirs.pvalue, rel=1e-4, abs=0)


def test_the_description_of_a_table_of_several_blocks():
    frame = signal(40_000, 3)
    study = modelsearch.fit(frame, "y", "x1, x2").study
    found = describe(study.design, study.rows)
    assert found.correlations == pytest.approx(frame[["y", "x1", "x2"]].corr().to_numpy())
    scatter = found.scatters[0]
    assert len(scatter.trends) == 3
    for degree, trend in enumerate(scatter.trends, 1):
        assert trend == pytest.approx(np.polyval(np.polyfit(frame.x1, frame.y, degree), scatter.grid))
