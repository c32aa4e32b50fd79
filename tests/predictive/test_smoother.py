"""The smoother, against scikit-learn's kernel ridge regression with the noise found by brute force."""

from types import SimpleNamespace

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats
from sklearn.kernel_ridge import KernelRidge

from modelsearch.procedures.predictive.forms import Form, Kind
from modelsearch.procedures.predictive.regression import Regression
from modelsearch.procedures.predictive.smoother import kernel_of, smoothed


def forms_of(x, cells):
    dummies = (cells == np.arange(1, 3)[:, None]).astype(float)
    numeric = [Form(owner, Kind.STRAIGHT, (), values[None]) for owner, values in enumerate(x)]
    return [*numeric, Form(len(x), Kind.STRAIGHT, (), dummies, cells)]


def fitted(forms, weights, responses):
    at = np.arange(len(weights))[:200]
    return smoothed(Regression(SimpleNamespace(landmarks=at), weights), kernel_of(forms, at), responses)


@settings(max_examples=10, deadline=None, derandomize=True)
@given(st.integers(0, 10**6))
def test_each_response_gets_its_posterior_mean(seed):
    random, rows = np.random.default_rng(seed), 80
    x, cells, weights = random.normal(size=(2, rows)), np.arange(rows) % 3, random.uniform(0.5, 2, rows)
    forms, weights = forms_of(x, cells), weights / weights.mean()
    responses = np.sin(2 * x[0]) + x[1] * cells + [[0.3], [1.0]] * random.normal(size=(2, rows))
    centring = np.eye(rows) - weights / rows
    kernel = centring @ kernel_of(forms, np.arange(rows)) @ centring.T

    def likelihood(noise, response):
        covariance = kernel + np.diag(noise / weights)
        size = response @ np.linalg.solve(covariance, response) / rows
        return stats.multivariate_normal(cov=size * covariance).logpdf(response)

    for response, found in zip(responses, fitted(forms, weights, responses), strict=True):
        level = np.average(response, weights=weights)
        noise = max(np.logspace(-4, 1.5, 16), key=lambda noise: likelihood(noise, response - level))
        ridge = KernelRidge(alpha=noise, kernel="precomputed").fit(kernel, response - level, weights)
        np.testing.assert_allclose(found, level + ridge.predict(kernel), atol=1e-3)


def test_a_few_landmarks_recover_a_surface_from_many_rows():
    random, rows = np.random.default_rng(0), 3000
    x, cells = random.uniform(-2, 2, (2, rows)), np.arange(rows) % 3
    truth = np.sin(x[0]) * x[1] + (cells == 1)
    response = truth + random.normal(0, 0.5, rows)
    assert np.std(fitted(forms_of(x, cells), np.ones(rows), response[None]) - truth) < 0.1


def test_the_kernel_ignores_units_origins_and_the_reference_level():
    x, cells = np.random.default_rng(0).normal(size=(2, 30)), np.arange(30) % 3
    np.testing.assert_allclose(
        kernel_of(forms_of(1e3 * x + 7, (cells + 1) % 3), np.arange(30)),
        kernel_of(forms_of(x, cells), np.arange(30)),
    )
