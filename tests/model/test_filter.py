"""The filter behind errors that last, against scipy's."""

import numpy as np
import pytest
from scipy.signal import lfilter

from modelsearch.model.memory import filtered, polynomial


@pytest.mark.parametrize("shape", [(1,), (5,), (200,), (3, 200)])
@pytest.mark.parametrize("below", [(0.0, 0.0), (0.9, 0.0), (-0.4, 0.7)])
def test_a_ratio_of_lag_polynomials(shape, below):
    values = np.random.default_rng(0).normal(size=shape)
    polynomials = polynomial(0.6, 0.85, 12), polynomial(*below, 12)
    assert filtered(*polynomials, values) == pytest.approx(lfilter(*polynomials, values), rel=1e-10)
