"""The parents that are searched, and the automatic limits on them."""

import numpy as np
import pytest

import modelsearch
from modelsearch.errors import ModelSearchError
from modelsearch.method.budget import choose_family
from modelsearch.method.costs import family_terms
from modelsearch.method.family import Family
from modelsearch.method.pool import Dimensions
from tests.method import tables
from tests.method.agreement import search
from tests.oracle.design import Design
from tests.oracle.steps import Rules, Run


def numbers(count):
    return Dimensions((1,) * count, (3,) * count)


@pytest.mark.parametrize("predictors", [1, 2, 5, 8])
def test_up_to_eight_numeric_predictors_get_the_complete_family(predictors):
    family = search(tables.numeric(0, predictors=predictors)).family
    assert family.complete
    assert family.parents == 3 * predictors * 2 ** (predictors - 1)
    assert choose_family(numbers(predictors), 10_000_000, 3, None, None) == family


def test_dummies_narrow_the_automatic_family():
    frame = tables.numeric(0, rows=400, predictors=6)
    assert search(frame).family.complete
    for seed, name in enumerate(["x1", "x2", "x3", "x4"]):
        frame[name] = np.random.default_rng(seed).choice(list("abcdefghijkl"), 400)
    assert not search(frame).family.complete


@pytest.mark.parametrize("degree", [1, 2, 3])
@pytest.mark.parametrize("order", [0, 1, 2, 3])
def test_terms_are_counted_without_listing_them(degree, order):
    frame = tables.mixed(0).assign(two=np.resize([0, 1], 70), three=np.resize([0, 1, 5], 70))
    shape = Dimensions((1, 2, 1, 1, 1), (3, 1, 3, 1, 2))
    listed = Design(frame, "y").terms_of(degree, order, range(5))
    assert family_terms(shape, choose_family(shape, 70, degree, order, None)) == len(listed)


@pytest.mark.parametrize(
    ("shape", "order", "cause"),
    [
        (numbers(30), 0, "3,221,225,469 parent models"),
        (Dimensions((99, 99), (1, 1)), 1, "9,999 different terms, dummies counted"),
        (Dimensions((4,) * 21, (1,) * 21), 1, "times the work"),
    ],
)
def test_a_family_too_large_is_refused(shape, order, cause):
    with pytest.raises(
        ModelSearchError, match=f"{cause}.*max_predictors=, degree=. Without interactions= and"
    ):
        choose_family(shape, 1_000, 3, order, len(shape.widths))


def test_a_refusal_names_only_flags_that_can_help():
    with pytest.raises(ModelSearchError, match="6,000 different terms") as refusal:
        choose_family(numbers(2_000), 300, 3, None, None, aside=True)
    assert "--interactions" not in str(refusal.value)
    assert "--max-predictors" not in str(refusal.value)


@pytest.mark.parametrize("rows", [5, 8, 50, 300, 5_000, 1_000_000])
@pytest.mark.parametrize("predictors", [9, 13, 40, 5_000])
def test_a_wide_table_gets_many_predictors_and_no_high_orders(rows, predictors):
    family = choose_family(numbers(predictors), rows, 3, None, None)
    assert family.interactions <= 1
    assert family.predictors >= 8
    assert family.max_predictors == family.predictors if rows >= 50 else family.max_predictors < rows / 2


@pytest.mark.parametrize(("order", "size"), [(0, 20), (None, 2), (1, 3)])
def test_a_limit_on_the_predictors_of_a_parent_turns_screening_off(order, size):
    assert choose_family(numbers(20), 300, 3, order, size).predictors == 20


@pytest.mark.parametrize("iterative", [False, True])
@pytest.mark.parametrize("predictors", [15, 40])
def test_naming_the_order_leaves_screening_on(predictors, iterative):
    table = numbers(predictors)._replace(iterative=iterative)
    automatic = choose_family(table, 300, 3, None, None)
    assert choose_family(table, 300, 3, automatic.interactions, None) == automatic
    for order in range(3):
        family = choose_family(table, 300, 3, order, None)
        assert family.interactions == order
        assert family.predictors < predictors


def test_naming_every_order_gives_the_complete_family():
    assert choose_family(numbers(10), 300, 3, 10, None) == Family(10, 3, 9, 10)


def test_a_named_order_is_refused_if_the_screened_family_is_too_large():
    with pytest.raises(ModelSearchError, match=r"different terms.*Without interactions=,"):
        choose_family(Dimensions((99,) * 3, (1,) * 3), 1_000, 3, 1, None)


def test_predictors_past_the_64th():
    frame = tables.numeric(0, rows=120, predictors=70).eval("y = x2 * x66 + x63 + x64 + y / 5")
    result = modelsearch.search(frame, "y", degree=1, interactions=1, max_predictors=2, validate=False)
    design, parents = Design(frame, "y"), result.parent_table
    terms = dict(zip(result.model_table.id, result.model_table.terms, strict=True))
    assert result.best.terms[-1] == "x2:x66"
    for index, parent in enumerate(design.parents(1, 1, 2)):
        if set(parent[2]) <= {0, 2, 63, 64, 66, 69}:
            run = Run(design, design.terms_of(*parent), Rules())
            spelt = ", ".join(map(design.spell, run.terms)) if run.status == "selected" else None
            assert (parents.status[index], terms.get(parents.model[index])) == (run.status, spelt)
