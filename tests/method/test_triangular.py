"""A factor built block by block, against NumPy's QR of the whole matrix."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from modelsearch.engine import triangular

ROWS, WIDTH = 3000, 8


def by_blocks(columns, step):
    factor = triangular.Factor(len(columns))
    for start in range(0, columns.shape[1], step):
        factor.add(columns[:, start : start + step].copy())
    return factor.finished()


def spoil(columns, kind):
    if kind == "dependent":
        columns[5] = columns[1] - 2 * columns[2]
    elif kind == "nearly dependent":
        columns[5] = columns[1] + 1e-9 * columns[5]
    elif kind == "absent at first":
        columns[3, : ROWS // 2] = 0.0
    elif kind == "late outlier":
        columns[:, -7] *= 1e9
    elif kind == "growing":
        columns *= np.geomspace(1, 1e8, ROWS)
    elif kind == "powers":
        columns[:] = (columns[0] + 5) ** np.arange(WIDTH)[:, None]
    return columns


@pytest.mark.parametrize(
    "kind", ["plain", "dependent", "nearly dependent", "absent at first", "late outlier", "growing", "powers"]
)
@settings(max_examples=10, deadline=None, derandomize=True)
@given(st.integers(0, 10**6), st.integers(WIDTH, 1500))
def test_each_column_keeps_what_the_earlier_ones_leave_of_it(kind, seed, step):
    random = np.random.default_rng(seed)
    columns = spoil(random.normal(size=(WIDTH, ROWS)), kind) * 10.0 ** random.integers(-30, 30, (WIDTH, 1))
    norms, found = np.linalg.norm(columns, axis=1), by_blocks(columns, step)
    ours, theirs = found / norms, np.linalg.qr(columns.T, "r") / norms
    np.testing.assert_allclose(ours.T @ ours, theirs.T @ theirs, atol=1e-11)
    # After a dependent column, what is left depends on the direction that rounding gave it.
    np.testing.assert_allclose(abs(ours.diagonal()[:6]), abs(theirs.diagonal()[:6]), rtol=1e-6, atol=1e-14)
    assert not np.tril(found, -1).any()
