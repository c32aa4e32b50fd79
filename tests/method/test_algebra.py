"""The F tail and the compression of the rows, against scipy and a direct QR."""

from itertools import product

import numpy as np
import pytest
from scipy import stats

from modelsearch.engine.compression import compress
from modelsearch.method.algebra.tails import log_f_tail
from tests.method import tables
from tests.method.agreement import assert_agrees, search
from tests.oracle.design import Design


def test_the_f_tail():
    tails = [1 - 1e-9, 0.99, 0.5, 0.3, 0.05, 1e-4, 1e-12]
    for numerator, denominator, tail in product([1, 2, 7, 199, 3_000], [1, 2, 5, 26, 1_000, 10**7], tails):
        statistic = stats.f.isf(tail, numerator, denominator)
        expected = stats.f.logsf(statistic, numerator, denominator)
        if tail > 0.5:  # An older scipy rounds a tail near 1 to 1.
            expected = np.log1p(-stats.f.cdf(statistic, numerator, denominator))
        tolerance = 1e-10 + 2e-14 * denominator
        found = log_f_tail.py_func(statistic, numerator, denominator)
        # Its isf can also overshoot, to where its tail underflows.
        assert max(found, -700) == pytest.approx(max(expected, -700), rel=tolerance)


def test_the_f_tail_at_its_ends():
    assert log_f_tail.py_func(0.0, 3, 10) == log_f_tail.py_func(-1e-17, 3, 10) == 0
    # With two numerator degrees of freedom the tail is (1 + 2F/d)^(-d/2), far below the smallest float here.
    assert log_f_tail.py_func(1e6, 2, 1_000) == pytest.approx(-500 * np.log1p(2_000))


@pytest.mark.parametrize(
    ("rows", "responses", "weighted"),
    [(50_000, 1, False), (9_000, 200, True), (12, 3, True), (40, 90, False)],
)
def test_compression_keeps_every_regression(rows, responses, weighted):
    frame = tables.numeric(0, rows)
    weights = np.exp(tables.noise(0, rows)) if weighted else np.ones(rows)
    options = {"weights": "w"} if weighted else {}
    result = search(frame.assign(w=weights) if weighted else frame, **options)
    design, products = result.study.design, result.selection.ordinary.task.pool.products
    values = 50 + frame.y.to_numpy() + np.random.default_rng(1).normal(size=(responses, rows))
    compressed = compress(design, products, values)

    plain = Design(frame, "y")
    columns = [plain.column(term) for term in plain.terms_of(3, 2, range(3))]
    direct = np.linalg.qr((np.vstack([np.ones(rows), *columns, values]) * np.sqrt(weights)).T, "r")[1:, 1:]
    scales = np.ldexp(1.0, [design.encoding.exponent(term) for term in products])
    found = np.vstack([compressed.terms * scales[:, None], compressed.responses])
    norms = np.linalg.norm(direct, axis=0)
    np.testing.assert_allclose((found @ found.T - direct.T @ direct) / np.outer(norms, norms), 0, atol=1e-12)
    assert compressed.total_weight == pytest.approx(weights.sum())
    assert compressed.response_means == pytest.approx(np.average(values, axis=1, weights=weights))


def test_a_search_over_several_blocks_of_rows():
    frame = tables.numeric(0, rows=150_000, predictors=2, noise=30)
    assert assert_agrees(frame.assign(w=np.exp(tables.noise(0, 150_000))), weights="w", degree=1).ranking
