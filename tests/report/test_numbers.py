import math

import pytest

from modelsearch.report import numbers


@pytest.mark.parametrize(
    ("value", "shown"),
    [
        (0.005204321, "0.005204"),
        (-1.467349, "-1.467"),
        (1.5, "1.500"),
        (9.99996, "10.00"),
        (1234567.8, "1,234,568"),
        (0.00001234, "0.00001234"),
        (1.2344e-12, "1.234e-12"),
        (2e14, "2.000e14"),
        (-0.0, "0"),
        (-math.inf, "-∞"),
    ],
)
def test_significant_digits(value, shown):
    assert numbers.significant(value) == shown


@pytest.mark.parametrize("missing", [None, math.nan])
@pytest.mark.parametrize("show", [numbers.significant, numbers.p_value, numbers.percent, numbers.count])
def test_a_missing_value_is_a_dash(show, missing):
    assert show(missing) == "–"


def test_p_values():
    assert [numbers.p_value(p) for p in (0, 0.00009, 0.0001, 1)] == [*["< 0.0001"] * 2, "0.0001", "1.0000"]
    assert [numbers.p_clause(p) for p in (1e-9, 0.05551)] == ["p < 0.0001", "p = 0.0555"]


def test_rounding_to_zero_drops_the_sign():
    assert (numbers.fixed(-0.0001, 2), numbers.percent(-0.0001)) == ("0.00", "0%")


def test_counts_and_shares():
    assert (numbers.count(49107), numbers.percent(0.7326, 1)) == ("49,107", "73.3%")
    assert [numbers.plural(n, "row") for n in (0, 1, 1200)] == ["0 rows", "1 row", "1,200 rows"]
    assert numbers.plural(8, "criterion", "criteria") == "8 criteria"


def test_lists_in_a_sentence():
    assert [numbers.join_words("abc"[:n]) for n in range(4)] == ["", "a", "a and b", "a, b and c"]
    assert numbers.join_words(["a", "b"], "or") == "a or b"
