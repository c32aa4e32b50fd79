"""Named yes/no and count models, against R and statsmodels."""

import numpy as np
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from scipy import stats
from sklearn.metrics import roc_auc_score

import modelsearch
from tests.responses.tables import customers, warpbreaks

REFERENCES = {"wool": "A", "tension": "L"}


def close(values):
    return pytest.approx(values, rel=2e-6)


def logistic(frame, formula, **fitting):
    coded = frame.assign(left=1.0 * (frame.left == "Yes"))
    return smf.glm(formula, coded, family=sm.families.Binomial()).fit(tol=1e-13, **fitting)


def test_logistic_regression_is_that_of_r():
    # m = glm(many ~ wool + tension + t, binomial); drop1(m, test = "Chisq")
    result = modelsearch.fit(warpbreaks(), "many", "wool, tension, t", reference=REFERENCES)
    table, model = result.term_table, result.model
    assert table.estimate.tolist() == close([0.22666904, -0.58016299, -1.12108943, -2.41413854, 0.71526537])
    assert table.std_error.tolist() == close([0.96031430, 0.62856170, 0.77472999, 0.82757128, 0.39682182])
    figures = [model.sse, model.goodness.null_deviance, result.statistics.aic, result.statistics.bic]
    assert figures == close([60.76975235, 74.56332765, 70.76975235, 80.71467258])
    assert result.anova_table.chi_squared.tolist() == close([0.8656319, 10.2539300, 3.4910442])


def test_overdispersed_poisson_counts_get_the_errors_of_quasipoisson():
    # m = glm(breaks ~ wool + tension + offset(log(t)), quasipoisson); drop1(m, test = "Chisq")
    result = modelsearch.fit(warpbreaks(), "breaks", "wool, tension", exposure="t", reference=REFERENCES)
    table, model = result.term_table, result.model
    assert table.estimate.tolist() == close([2.99881596, -0.20598844, -0.32132043, -0.51848850])
    assert table.std_error.tolist() == close([0.13791493, 0.15662453, 0.18303070, 0.19424837])
    assert [model.sse, model.goodness.null_deviance] == close([381.408418, 468.388741])
    assert result.anova_table.chi_squared.tolist() == close([1.7388664, 7.6912411])
    assert result.diagnostics["overdispersion"].matters
    assert "dispersion of 9.22" in result.summary(width=500)


def test_the_negative_binomial_is_that_of_glm_nb():
    options = {"distribution": "negative-binomial", "reference": REFERENCES}
    result = modelsearch.fit(warpbreaks(), "breaks", "wool, tension", **options)
    table, record = result.term_table, result.to_dict()["model"]
    assert table.estimate.tolist() == close([3.67335457, -0.18621105, -0.29922724, -0.51139552])
    assert table.std_error.tolist() == close([0.09790305, 0.10096140, 0.12172850, 0.12373986])
    figures = [record[key] for key in ("deviance", "null_deviance", "aic", "bic", "theta")]
    assert figures == close([53.7225707, 75.4639791, 408.7638078, 418.7087280, 9.9443854])

    # anova(glm.nb(breaks ~ wool), glm.nb(breaks ~ wool + tension))
    compared = modelsearch.compare(warpbreaks(), "breaks", ["wool", "wool, tension"], **options)
    test = compared.nestings[0].test
    assert [test.statistic, test.p] == close([15.21090944, 0.000497729043])
    # At its own, lower theta the smaller model has as low a deviance, and would win.
    assert compared.best.id == "B"
    assert compared.models[0].goodness.compared_deviance == close(71.267434)
    assert "likelihood-ratio" in compared.summary()


def test_ratios_tests_and_influence_agree_with_statsmodels():
    frame = customers()
    result, other = modelsearch.fit(frame, "left", "plan, age"), logistic(frame, "left ~ plan + age")
    table = result.term_table
    assert table.p.tolist() == close(other.pvalues.tolist())
    assert table[["ratio_low", "ratio_high"]][1:].to_numpy() == close(np.exp(other.conf_int()[1:]).to_numpy())
    assert result.model.global_test.p == close(stats.chi2.sf(other.null_deviance - other.deviance, 2))
    assert result.row_table.cooks_distance.tolist() == close(other.get_influence().cooks_distance[0])
    assert result.statistics.auc == close(roc_auc_score(frame.left, other.fittedvalues))


def test_a_product_is_tested_after_its_main_effects_and_they_without_it():
    frame = customers()
    formulas = ["left ~ age", "left ~ plan", "left ~ plan + age", "left ~ plan * age"]
    no_plan, no_age, both, whole = (logistic(frame, formula).deviance for formula in formulas)
    found = modelsearch.fit(frame, "left", "plan * age").anova_table.chi_squared
    assert found.tolist() == close([no_plan - both, no_age - both, both - whole])


def test_clustered_errors_weights_and_no_intercept():
    frame = customers().assign(branch=[f"b{row % 80}" for row in range(400)])
    other = logistic(frame, "left ~ age", cov_type="cluster", cov_kwds={"groups": np.arange(400) % 80})
    assert modelsearch.fit(frame, "left", "age", group="branch").term_table.std_error.tolist() == close(
        other.bse.tolist()
    )

    other = sm.GLM(frame.left == "Yes", frame[["age"]], sm.families.Binomial(), var_weights=frame.years).fit(
        tol=1e-13
    )
    (row,) = modelsearch.fit(frame, "left", "age", weights="years", intercept=False).model.coefficients
    scores = other.model.score_obs(other.params)
    error = np.linalg.norm(scores) * other.cov_params().iloc[0, 0] * np.sqrt(400 / 399)
    assert [row.estimate, row.std_error] == close([other.params.age, error])


def test_separation_is_named_and_leaves_the_other_estimates():
    frame = customers()
    frame.loc[frame.index[frame.left == "No"][:12], "plan"] = "staff"
    result = modelsearch.fit(frame, "left", "plan, age")
    assert "Separation: plan[staff] foretells left without error in 12 of the 400 rows" in result.summary(
        width=500
    )
    rows = {row.term: row for row in result.model.coefficients}
    assert rows["plan[staff]"].p is None
    other = logistic(frame[frame.plan != "staff"], "left ~ plan + age")
    assert [rows["age"].estimate, rows["age"].std_error] == close([other.params.age, other.bse.age])
    assert result.model.verdict.poor


def test_complete_separation_claims_nothing():
    frame = customers().assign(left=lambda frame: frame.age > 45)
    result = modelsearch.fit(frame, "left", "age, years")
    assert result.model.goodness.separating == ("age",)
    assert result.term_table.p.isna().all()
    assert result.to_dict()["effects"] == []


def test_checks_suit_the_distribution():
    frame = customers(1500)
    right = modelsearch.fit(frame, "calls", "age, plan", exposure="years", distribution="negative-binomial")
    assert not [key for key, check in right.diagnostics.items() if check.matters]
    assert not {"shapiro_wilk", "breusch_pagan", "outliers"} & set(right.diagnostics)
    assert stats.shapiro(right.row_table["quantile"]).pvalue > 0.01
    wrong = modelsearch.fit(frame, "calls", "age, plan", exposure="years")
    assert stats.shapiro(wrong.row_table["quantile"]).pvalue < 1e-4

    random = np.random.default_rng(1)
    inflated = frame.assign(calls=random.poisson(8, 1500) * (random.random(1500) > 0.2))
    assert (
        modelsearch.fit(inflated, "calls", "age", distribution="negative-binomial")
        .diagnostics["zeros"]
        .matters
    )
    curved = frame.assign(left=random.random(1500) < 1 / (1 + np.exp(2 - ((frame.age - 35) / 10) ** 2)))
    assert modelsearch.fit(curved, "left", "age").diagnostics["reset"].matters
