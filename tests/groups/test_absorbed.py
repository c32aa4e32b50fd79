"""Absorbed intercepts against a dummy for each group."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from hypothesis import given, settings
from hypothesis import strategies as st

import modelsearch
from modelsearch.engine import compression
from tests.groups.tables import repeated_measures

ABSORBED = {"absorb": "subject_id", "group": False}


@settings(max_examples=15, deadline=None, derandomize=True)
@given(st.integers(2, 60), st.integers(5, 40), st.booleans(), st.sampled_from([1, 200, 2**19]))
def test_equal_to_the_dummy_fit_however_blocks_cut_the_groups(groups, size, weighted, cells):
    frame = repeated_measures(groups, groups, size)[1:]
    frame = frame.assign(w=1.0 + weighted * (frame.index % 4))
    expected = smf.wls("y ~ x + I(z**2) + x:trait + C(subject_id)", frame, weights=frame["w"]).fit()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(compression, "_BLOCK_CELLS", cells)
        patch.setattr(compression, "_LEAST_STRIP_WORK", 5_000)
        result = modelsearch.fit(
            frame, "y", terms="x, z^2, x:trait", weights="w" if weighted else None, **ABSORBED
        )
    found = result.term_table[["estimate", "std_error", "p"]][1:]
    np.testing.assert_allclose(found, np.column_stack([expected.params, expected.bse, expected.pvalues])[-3:])
    assert result.model.df_residual == expected.df_resid
    np.testing.assert_allclose(result.row_table["fitted"], expected.fittedvalues)


def test_leverage_likelihood_and_omitted_predictors():
    frame = repeated_measures()[:170]
    expected = smf.ols("y ~ x + C(subject_id)", frame).fit()
    result = modelsearch.search(frame, "y", degree=1, interactions=0, validate=False, **ABSORBED)
    np.testing.assert_allclose(result.row_table["cooks_distance"], expected.get_influence().cooks_distance[0])
    assert result.examined.statistics.aic == pytest.approx(expected.aic + 2)  # The variance counts too.
    (omitted,) = result.examined.omitted
    assert omitted.p == pytest.approx(smf.ols("y ~ x + z + C(subject_id)", frame).fit().pvalues["z"])


def test_a_saved_model_predicts_for_known_and_new_groups(tmp_path):
    frame = repeated_measures(groups=300, size=3, level_spread=3)
    expected = smf.ols("y ~ x + C(subject_id)", frame).fit()
    modelsearch.fit(frame, "y", terms="x", **ABSORBED).save(tmp_path / "out")
    model, rows = modelsearch.load(tmp_path / "out/model.json"), frame[:20].assign(x=np.linspace(-2, 2, 20))
    known = model.predict(rows).drop(columns="note")
    np.testing.assert_allclose(known, expected.get_prediction(rows).summary_frame().drop(columns="mean_se"))

    others = repeated_measures(1, groups=2000, size=1, level_spread=3).drop(columns="subject_id")
    new = model.predict(others)
    assert others["y"].between(new["pi_low"], new["pi_high"]).mean() == pytest.approx(0.95, abs=0.025)
    pd.testing.assert_frame_equal(model.predict(others.assign(subject_id="unseen")), new)
    assert "for a new subject_id" in new["note"][0]


@pytest.mark.parametrize("options", [{}, {"exact": True}, {"method": "stepwise"}])
def test_every_procedure_sees_through_a_confounding_intercept(options):
    frame = repeated_measures(groups=40, size=4)
    frame["y"] -= 3 * frame.groupby("subject_id")["x"].transform("mean")
    expected = smf.ols("y ~ x + C(subject_id)", frame).fit()
    best = modelsearch.search(frame, "y", degree=1, validate=False, **ABSORBED, **options).best
    assert best.terms == ["x"]
    assert (best.sse, best.df_residual) == pytest.approx((expected.ssr, expected.df_resid))
    assert best.coefficients[1].t == pytest.approx(expected.tvalues["x"])


def test_the_second_search_and_its_intervals_work_within_groups():
    frame = repeated_measures(groups=40, size=6, level_spread=3)
    frame["y"] = np.exp((frame["y"] - 20) / 4)
    result = modelsearch.search(frame, "y", absorb="subject_id", jobs=1)
    assert (result.model.response, result.model.terms) == ("log(y)", ["x"])
    own, average = (result.model.predict(frame, average=flag)["prediction"] for flag in (False, True))
    np.testing.assert_allclose(average, own, rtol=0.15)
    # The error for a known subject is of the order of the noise, and far below the subjects' own spread.
    assert result.validation.rmse < result.validation.cv_rmse < 1.4 * result.validation.rmse


def test_a_what_if_finds_the_fitted_rows_again(tmp_path):
    frame = repeated_measures().astype({"subject_id": "Int64"})
    frame.loc[:4, "subject_id"] = None
    frame.to_csv(tmp_path / "data.csv", index=False)
    modelsearch.fit(tmp_path / "data.csv", "log(y)", terms="x", **ABSORBED).save(tmp_path / "out")
    used = frame.dropna().astype({"subject_id": int})
    fit = smf.ols("np.log(y) ~ x + C(subject_id)", used).fit()
    expected = np.exp(fit.fittedvalues).mean() * np.exp(fit.resid).mean() * np.expm1(fit.params["x"])
    effect = modelsearch.whatif(tmp_path / "out/model.json", "x=+1").to_dict()["effect"]
    assert effect["estimate"] == pytest.approx(expected)
