"""One fit against R, the distributions against scipy, and separation against a linear programme."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import optimize, stats

from modelsearch.families.binomial import Binomial
from modelsearch.families.counts import LARGEST_THETA, NegativeBinomial, Poisson
from modelsearch.families.distributions import Outcome
from modelsearch.families.normal import Normal
from modelsearch.fitting.irls import fit_likelihood, separating_columns

# i <- 1:40; x <- i/10; z <- (i*7)%%11; w <- 1+i%%3; t <- 1+i%%4
# b <- as.numeric((i*13)%%17 < i/2.5); n <- ((i*5)%%13)^2%/%9*(1+i%/%15)
ROW = np.arange(1.0, 41)
COLUMNS = np.array([np.ones(40), ROW / 10, ROW * 7 % 11])
WEIGHTS, OFFSET = 1 + ROW % 3, np.log(1 + ROW % 4)
EVENTS, COUNTS = (ROW * 13 % 17 < ROW / 2.5).astype(float), (ROW * 5 % 13) ** 2 // 9 * (1 + ROW // 15)


@pytest.mark.parametrize(
    ("outcome", "coefficients", "errors", "deviance", "log_likelihood"),
    [
        (  # glm(b ~ x + z, binomial, weights = w)
            Outcome(Binomial(), EVENTS, WEIGHTS),
            [-2.81462342998, 1.22826315013, 0.105043921906],
            [0.767327195034, 0.280852790293, 0.0869218102579],
            80.9378772587,
            -40.4689386293,
        ),
        (  # glm(n ~ x + z + offset(log(t)), quasipoisson, weights = w), and poisson for logLik
            Outcome(Poisson(), COUNTS, WEIGHTS, OFFSET),
            [0.420467377914, 0.228025570952, 0.0838835911721],
            [0.539429514098, 0.160792524558, 0.0590658046406],
            901.548357944,
            -573.42913601,
        ),
        (  # MASS::glm.nb(n ~ x + z + offset(log(t)), weights = w)
            Outcome(NegativeBinomial(), COUNTS, WEIGHTS, OFFSET),
            [0.428008433458, 0.205851042193, 0.117763085585],
            [0.381846597073, 0.128981135106, 0.0485258719206],
            92.3590440884,
            -259.28445978,
        ),
    ],
)
def test_fits_equal_r(outcome, coefficients, errors, deviance, log_likelihood):
    fit = fit_likelihood(COLUMNS, outcome)
    assert fit.coefficients == pytest.approx(coefficients, rel=1e-6)
    assert np.sqrt(fit.dispersion * np.diag(np.linalg.inv(fit.factor.T @ fit.factor))) == pytest.approx(
        errors, rel=1e-6
    )
    assert (fit.deviance, fit.log_likelihood) == pytest.approx((deviance, log_likelihood), rel=1e-7)
    assert not fit.separated


def test_theta_equals_r_and_is_capped_without_overdispersion():
    fit = fit_likelihood(COLUMNS, Outcome(NegativeBinomial(), COUNTS, WEIGHTS, OFFSET))
    assert fit.distribution.theta == pytest.approx(0.612684250396, rel=1e-7)
    even = fit_likelihood(COLUMNS, Outcome(NegativeBinomial(), 5 + ROW % 2))
    assert even.distribution.theta == LARGEST_THETA


def test_a_normal_response_gets_least_squares():
    fit = fit_likelihood(COLUMNS, Outcome(Normal(), COUNTS))
    assert fit.coefficients == pytest.approx(np.linalg.lstsq(COLUMNS.T, COUNTS)[0])


@pytest.mark.parametrize(
    ("distribution", "known"),
    [
        (Binomial(), stats.bernoulli(0.3)),
        (Poisson(), stats.poisson(0.3)),
        (NegativeBinomial(2.0), stats.nbinom(2.0, 2 / 2.3)),
    ],
)
def test_distributions_equal_scipy(distribution, known):
    values, mean = np.array([0.0, 1.0]), np.full(2, 0.3)
    assert distribution.log_likelihoods(values, distribution.link(mean)) == pytest.approx(
        known.logpmf(values)
    )
    assert distribution.cdf(values - 1, mean) == pytest.approx(known.cdf(values - 1))
    assert distribution.variance(mean) == pytest.approx(known.var())


@settings(max_examples=150, deadline=None, derandomize=True)
@given(st.integers(0, 10**6), st.booleans())
def test_separation_is_found_where_a_linear_programme_finds_it(seed, binary):
    random = np.random.default_rng(seed)
    columns = np.array([np.ones(20), *random.normal(size=(2, 20)), np.arange(20) < 3])
    distribution = Binomial() if binary else Poisson()
    mean = distribution.mean(1.5 * columns[1] - 0.5)
    response = (random.random(20) < mean if binary else random.poisson(mean)).astype(float)
    signed = (columns * (2 * np.minimum(response, 1) - 1)).T
    fixed = np.zeros(20, bool) if binary else response > 0
    free = signed[~fixed]
    programme = optimize.linprog(
        -free.sum(axis=0), -free, np.zeros(len(free)), signed[fixed], np.zeros(fixed.sum()), (-1, 1)
    )
    assert fit_likelihood(columns, Outcome(distribution, response)).separated == (programme.fun < -1e-7)


def test_the_columns_that_separate_are_named():
    columns = np.vstack([COLUMNS, ROW <= 3])
    fit = fit_likelihood(columns, Outcome(Binomial(), np.where(ROW <= 3, 0, EVENTS)))
    assert np.flatnonzero(fit.separated_rows).tolist() == [0, 1, 2]
    assert separating_columns(columns, fit) == [3]
    complete = fit_likelihood(columns, Outcome(Binomial(), (ROW > 17).astype(float)))
    assert separating_columns(columns, complete) == [1]
