"""The bootstrap, Akaike weights and seeds."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm

import modelsearch
from modelsearch.resampling.rows import Resampling
from tests.samples import example, shop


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
