"""Plain regression's score in the chance test, beside statsmodels."""

from types import SimpleNamespace

import numpy as np
import pytest
import statsmodels.api as sm

from modelsearch.procedures.predictive.forms import Kind
from modelsearch.validation.signal import min_p
from modelsearch.validation.textbook import plain_scores
from tests.predictive.test_models import real


def score(x, y, serial):
    dictionary = SimpleNamespace(kinds=np.full(len(x), Kind.STRAIGHT), columns_of=lambda chosen: chosen)
    regression = SimpleNamespace(dictionary=dictionary, weighted=x, roots=1.0)
    return plain_scores(regression, y[None], serial=serial)[0]


def test_the_score_is_the_log_of_the_likelihood_ratio():
    frame = real("Ecdat", "Icecream")
    frame = (frame - frame.mean()) / frame.std()
    x, y = sm.add_constant(frame[["income", "price", "temp"]]).to_numpy(), frame.cons.to_numpy()
    assert score(x.T, y, False) == pytest.approx(sm.OLS(y, x[:, :1]).fit().llf - sm.OLS(y, x).fit().llf)
    assert score(x.T[[0, 1, 2, 3, 3]], y, False) == pytest.approx(score(x.T, y, False))
    mean, plain = (sm.tsa.ARIMA(y, one, (1, 0, 0), trend="n").fit().llf for one in (x[:, :1], x))
    assert score(x.T, y, True) == pytest.approx(mean - plain, abs=0.05)


def test_min_p_is_uniform_over_which_column_was_observed():
    scores = np.random.default_rng(0).normal(size=(2, 200))
    found = np.array([min_p(np.roll(scores, shift, axis=1)) for shift in range(200)])
    for level in 0.01, 0.05, 0.5:
        assert level - 0.01 <= np.mean(found <= level) <= level
