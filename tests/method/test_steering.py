"""What users bring to the search: each option alone and combined, and the classical procedures."""

import numpy as np
import pytest

from tests.method import tables
from tests.method.agreement import assert_agrees, search
from tests.oracle.design import Design
from tests.oracle.searching import classical

OPTIONS = {
    "keep": ["b", "a:g[west]"],
    "hierarchy": True,
    "whole_factors": False,
    "reference": {"g": "north"},
    "weights": "w",
    "sign": {"b": "-"},
    "vif": 8,
}


def steered(seed, names, degree):
    frame = tables.mixed(seed)
    if "weights" in names:
        frame["w"] = np.exp(tables.noise(seed, len(frame)))
    return frame, {"degree": degree} | {name: OPTIONS[name] for name in names}


@pytest.mark.parametrize("name", OPTIONS)
def test_one_option(name):
    frame, options = steered(1, [name], 2)
    assert_agrees(frame, **options)
    plain = search(tables.mixed(1), degree=2, interactions="all").model_table
    assert not search(frame, interactions="all", **options).model_table.equals(plain)


@pytest.mark.parametrize(
    ("seed", "names"),
    list(
        enumerate(
            [
                ["keep", "hierarchy"],
                ["keep", "whole_factors", "reference"],
                ["hierarchy", "whole_factors"],
                ["hierarchy", "vif", "weights"],
                ["whole_factors", "vif"],
                ["weights", "sign"],
                list(OPTIONS),
            ]
        )
    ),
    ids=str,
)
def test_options_together(seed, names):
    frame, options = steered(seed, names, 3)
    assert any(run.removed for run in assert_agrees(frame, **options).runs)


def test_models_with_the_wrong_sign_are_counted():
    frame = tables.numeric(0)
    wrong = [run.status for run in assert_agrees(frame, degree=2, sign={"x0": "+"}).runs]
    counts = search(frame, degree=2, sign={"x0": "+"}).status_counts
    assert counts["sign_disagrees"] == wrong.count("sign_disagrees") > 0


def test_a_kept_term_outlasts_those_that_it_depends_on():
    frame = tables.numeric(0).eval("x2 = x0 - x1")
    expected = assert_agrees(frame, degree=1, interactions=0, keep=["x2"])
    assert expected.spell(expected.runs[-1].removed) == ["x1"]


def test_two_kept_terms_may_be_collinear():
    expected = assert_agrees(tables.numeric(0, predictors=2), keep=["x0^2", "x0^3"])
    assert {"x0^2", "x0^3"} <= set(expected.ranking[0].terms)


def test_hierarchy_holds_in_an_exact_fit():
    frame = tables.numeric(0).eval("y = x0 * x1")
    assert assert_agrees(frame, degree=2, hierarchy=True).ranking[0].terms == ["x0", "x1", "x0:x1"]


@pytest.mark.parametrize("method", ["forward", "backward", "stepwise"])
@pytest.mark.parametrize(
    ("frame", "options"),
    [
        (tables.numeric(0, noise=0.5), {}),
        (tables.mixed(1), {"alpha": 0.15}),
        (tables.mixed(1), {"alpha": 0.15, "whole_factors": False}),
        (tables.numeric(2, noise=0.3).assign(w=np.exp(tables.noise(2, 60))), {"weights": "w"}),
    ],
    ids=["numeric", "mixed", "split", "weighted"],
)
def test_classical_procedures(method, frame, options):
    design = Design(frame, "y", options.get("weights"))
    steps, terms = classical(
        design,
        design.terms_of(3, 2, range(3)),
        method,
        **{k: v for k, v in options.items() if k != "weights"},
    )
    result = search(frame, method=method, interactions="all", **options)
    encoding, products = result.study.design.encoding, result.selection.ordinary.task.pool.products
    moves = result.selection.path.moves
    assert [(move.action, *(str(encoding.term(products[t])) for t in move.terms)) for move in moves] == [
        (action, *map(design.spell, group)) for action, group, _ in steps
    ]
    assert [move.p for move in moves] == pytest.approx([p for *_, p in steps], rel=1e-6, abs=0)
    assert result.best.terms == [design.spell(term) for term in terms]
    assert result.best.sse == pytest.approx(design.sse(terms), rel=1e-8)


def test_stepwise_takes_out_a_term_that_later_ones_replace():
    frame = tables.numeric(0)
    frame["x2"] = frame.x0 + frame.x1 + tables.noise(0, 60, 0.5)
    frame["y"] = frame.x0 + frame.x1 + tables.noise(1, 60, 0.3)
    family = {"degree": 1, "interactions": 0}
    assert search(frame, method="forward", **family).best.terms == ["x0", "x1", "x2"]
    assert search(frame, method="stepwise", **family).best.terms == ["x0", "x1"]
