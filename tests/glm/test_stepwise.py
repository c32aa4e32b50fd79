"""The stepwise procedures for a likelihood against statsmodels' score and Wald tests."""

import numpy as np
import pytest

from modelsearch.engine.workers import Workers
from tests.glm.oracle import LikelihoodDesign
from tests.glm.samples import prepared, table


def classical(design, pool, method):
    model, steps = list(pool) if method == "backward" else [], []
    while True:
        fit = design.glm(model)
        if method != "forward" and model and (p := fit.pvalues[1:]).max() > 0.05:
            steps.append(("removed", design.spell(model.pop(int(p.argmax()))), p.max()))
            continue
        outside = [term for term in pool if term not in model and method != "backward"]
        p = np.array([fit.score_test(exog_extra=design.matrix([term])[:, 1:])[1].item() for term in outside])
        if not outside or p.min() > 0.05:
            return steps
        model.append(outside[p.argmin()])
        steps.append(("entered", design.spell(model[-1]), p.min()))


@pytest.mark.parametrize("method", ["forward", "backward", "stepwise"])
@pytest.mark.parametrize("seed", range(2))
def test_the_path_equals_statsmodels(method, seed):
    frame = table(seed, "binomial", rows=400, shift=seed)
    procedure, sample = prepared(frame, "binomial", method=method, degree=2, interactions="1")
    design, encoding = LikelihoodDesign(frame, "y", "binomial"), sample.design.encoding
    expected = classical(design, design.terms_of(2, 1, range(3)), method)
    moves = procedure.run(sample, Workers()).path.moves
    found = [(move.action, str(encoding.term(*sample.task.products(move.terms)))) for move in moves]
    assert found == [step[:2] for step in expected]
    assert [move.p for move in moves] == pytest.approx([step[2] for step in expected], rel=1e-4)


def test_a_separating_term_never_enters_and_spoils_a_backward_start():
    frame = table(0, "binomial", category=True)
    frame["leak"] = frame.y * (np.arange(150) < 90)
    options = {"degree": 1, "interactions": "0"}
    procedure, sample = prepared(frame, "binomial", method="forward", **options)
    terms = [str(sample.design.encoding.term(p)) for p in procedure.run(sample, Workers()).winner.products]
    assert "x0" in terms
    assert "leak" not in terms
    procedure, sample = prepared(frame, "binomial", method="backward", **options)
    assert "separate" in procedure.run(sample, Workers()).path.failure
