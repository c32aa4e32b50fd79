"""Decisions that rounding must not settle."""

import numpy as np
import pandas as pd
import pytest

import modelsearch
from modelsearch.errors import ModelSearchError
from tests.method import tables
from tests.method.agreement import assert_agrees, search

UNITS = [1, 3, 0.1, 7, 1.7, 1e-3, 11, 0.37]


def never_together(seed, amounts):
    frame = tables.numeric(seed)
    channel = np.random.default_rng(seed).integers(0, 4, 60)
    for number in range(3):
        frame[f"x{number}"] = (channel == number) * (np.exp(frame[f"x{number}"]) if amounts else 1.0)
    return frame


@pytest.mark.parametrize("amounts", [False, True], ids=["indicators", "amounts"])
def test_the_product_of_numbers_that_are_never_both_above_zero_is_constant(amounts):
    frame = never_together(0, amounts).eval("y = y + 4 * x0")
    assert_agrees(frame, degree=2)
    with pytest.raises(ModelSearchError, match="x0:x1"):
        modelsearch.fit(frame, "y", "x0, x0:x1", numeric=["x0", "x1"])


def test_the_product_of_a_rate_and_its_inverse_is_constant():
    frame = tables.numeric(0, predictors=2).eval("x0 = exp(2 * x0)").eval("x1 = 100 / x0")
    assert list(map(str, modelsearch.explain(frame, "y", 4).trace.constant)) == ["x0:x1"]


def agreeing_indicators(mismatches):
    """Two balanced indicators whose correlation is exactly 1 - mismatches / 20."""
    first = np.repeat([0.0, 1.0], 40)
    second = np.roll(first, mismatches)
    return pd.DataFrame({"a": first, "b": second, "y": first + second + tables.noise(0, 80, 0.1)})


@pytest.mark.parametrize("unit", UNITS)
def test_a_correlation_equal_to_the_threshold_is_not_above_it(unit):
    frame = agreeing_indicators(1).eval(f"b = b * {unit}")
    assert search(frame, degree=1, interactions=0).best.terms == ["a", "b"]


@pytest.mark.parametrize("unit", UNITS)
def test_a_vif_equal_to_the_limit_is_not_above_it(unit):
    frame = agreeing_indicators(12).eval(f"b = b * {unit}")
    assert search(frame, degree=1, interactions=0, vif=1 / (1 - 0.4**2)).best.terms == ["a", "b"]


@pytest.mark.parametrize("sign", "+-")
def test_an_average_effect_of_zero_disagrees_with_neither_sign(sign):
    frame = tables.numeric(0, predictors=2)
    frame["y"] = (frame.x0 - frame.x0.mean()) * (frame.x1 - frame.x1.mean()) + tables.noise(0, 60, 0.1)
    best = search(frame, degree=1, center=True, sign={"x0": sign}).best
    assert best.terms == search(frame, degree=1, center=True).best.terms
    assert len(best.terms) == 1


@pytest.mark.parametrize("sign", "+-")
def test_a_kept_term_without_effect_disagrees_with_neither_sign(sign):
    frame = tables.numeric(0, predictors=2).eval("y = 3 * x1")
    assert search(frame, degree=1, keep="x0", sign={"x0": sign}).best.terms == ["x0", "x1"]


@pytest.mark.parametrize("seed", range(8))
def test_a_dependence_that_two_small_pivots_hide(seed):
    p, q, r, s, y = np.random.default_rng(seed).normal(size=(5, 60))
    frame = pd.DataFrame({"a": p, "b": s, "c": p + s + q / 500, "d": p + q + r / 500, "e": r + s, "y": y})
    assert search(frame, degree=1, interactions=0).parent_table.removed.iloc[-1] == 1


def test_forward_selection_tells_two_close_fits_apart():
    x = 1e5 + tables.noise(0, 60)
    frame = pd.DataFrame({"x": x, "y": x**2 + tables.noise(1, 60, 0.01)})
    result = search(frame, method="forward", degree=2)
    assert result.best.terms == ["x^2"]
    assert result.selection.path.moves[0].f == pytest.approx(result.best.global_test.f, rel=1e-5)
