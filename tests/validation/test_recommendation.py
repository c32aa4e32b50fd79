"""The recommendation, and stability."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm

import modelsearch
from modelsearch.validation.resampling import Resampling
from tests.samples import example, noise, shop, signal


@pytest.mark.parametrize("time", [None, "year"])
def test_a_u_shape_over_the_years_is_found_by_centring(time, tmp_path):
    year = np.arange(1990, 2020)
    frame = pd.DataFrame(
        {"year": year, "y": (year - 2004.5) ** 2 + np.random.default_rng(0).normal(0, 3, 30)}
    )
    result = modelsearch.search(frame, "y", predictors="year", time=time)
    assert result.best is None
    assert result.recommended.terms == ["year^2"]
    assert "(year - 2004.5)^2" in result.summary()
    predicted = modelsearch.predict(
        result.save(tmp_path) / "recommended.json", pd.DataFrame({"year": [2021]})
    )
    assert predicted.prediction[0] == pytest.approx(16.5**2, rel=0.03)
    assert not (tmp_path / "model.json").exists()


def test_nothing_is_recommended_over_the_true_model():
    result = modelsearch.search(signal(500, 3), "y")
    assert (result.best.terms, result.recommended) == (["x1", "x2:x3"], None)
    assert not result.best.verdict.poor


def linear_in_everything():
    frame = noise(40, 6, seed=1)
    return frame.assign(y=frame.y + 0.6 * frame.drop(columns="y").sum(axis=1))


def test_plain_regression_is_recommended_where_the_search_overfits():
    frame = linear_in_everything()
    result = modelsearch.search(frame, "y")
    assert result.recommended.id == "plain"
    expected = sm.OLS(frame.y, sm.add_constant(frame.drop(columns="y"))).fit()
    np.testing.assert_allclose(result.recommended.term_table.estimate, expected.params)
    assert result.best.verdict.poor
    assert "plain regression predicts new rows better" in result.best.verdict.text


@pytest.mark.parametrize("steering", [{"keep": "x1:x2"}, {"sign": "x1=-"}])
def test_a_recommendation_keeps_to_what_the_user_asked(steering):
    recommended = modelsearch.search(linear_in_everything(), "y", **steering).recommended
    assert recommended is None or recommended.id != "plain"


def test_the_bootstrap_counts_whole_searches():
    frame = example("fresh")[["demand", "price_difference", "advertising"]]
    result = modelsearch.search(frame, "demand", bootstrap=25, validate=False)
    samples = (frame.iloc[Resampling(seed=0).bootstrap(result.study.rows, draw)] for draw in range(25))
    chosen = [modelsearch.search(rows, "demand", validate=False).best.terms for rows in samples]
    assert result.stability.winner == np.mean([terms == result.best.terms for terms in chosen])
    assert result.stability.terms == pytest.approx(
        (pd.Series(chosen).explode().value_counts() / 25).to_dict()
    )
    assert result.stability.predictors["advertising"] == np.mean(
        ["advertising" in str(terms) for terms in chosen]
    )


def test_akaike_weights():
    frame = example("fresh")
    result = modelsearch.search(example="fresh", validate=False)
    aic = []
    for model in result.models:
        columns = [frame.eval(term.replace(":", "*").replace("^", "**")) for term in model.terms]
        aic.append(sm.OLS(frame.demand, sm.add_constant(np.column_stack(columns))).fit().aic)
    support = np.exp(-(np.array(aic) - min(aic)) / 2)
    np.testing.assert_allclose(result.ranking.akaike_weight, support / support.sum())
    assert result.rivals == np.sum(np.array(aic[1:]) - aic[0] <= 2)


def test_a_seed_gives_the_same_result_whatever_the_jobs():
    one, three, other = (
        modelsearch.search(shop(), "sales", bootstrap=6, jobs=jobs, seed=seed).to_dict()
        for jobs, seed in ((1, 5), (3, 5), (1, 6))
    )
    assert one == three
    assert one["validation"]["cv_rmse"] != other["validation"]["cv_rmse"]


def test_idle_predictors_are_seldom_recommended_on_top_of_the_true_model():
    frames = (noise(60, 3, seed).assign(y=lambda rows: rows.y / 2 + rows.x1) for seed in range(30))
    right = [
        r for r in (modelsearch.search(frame, "y", shuffles=19) for frame in frames) if r.best.terms == ["x1"]
    ]
    assert len(right) >= 10
    assert sum(result.recommended is not None for result in right) <= 2
