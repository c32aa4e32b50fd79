"""The method for a likelihood against the plain statsmodels one, parent by parent."""

from collections import Counter

import numpy as np
import pytest
import statsmodels.api as sm

from modelsearch.engine.threads import Threads
from modelsearch.engine.tracing import trace_parent
from modelsearch.engine.workers import Workers
from modelsearch.method.rules import STATUSES
from tests.glm.oracle import LikelihoodDesign, LikelihoodRun
from tests.glm.samples import NAMES, prepared, table
from tests.oracle.steps import Rules


def assert_agrees(frame, distribution, degree=2, weights=None, exposure=None, **rules):
    options = {"degree": degree, "interactions": "all", "weights": weights} | rules
    procedure, sample = prepared(frame, distribution, exposure, **options)
    search, task = procedure.run(sample, Workers()).ordinary, sample.task
    design = LikelihoodDesign(frame, "y", distribution, weights, exposure)
    parents = design.parents(degree, "all", None)
    runs = [LikelihoodRun(design, design.terms_of(*parent), Rules(**rules)) for parent in parents]
    found = zip([STATUSES[s] for s in search.status], search.removed, search.eliminated, strict=True)
    assert list(found) == [(run.status, len(run.removed), len(run.eliminated)) for run in runs]
    for parent, (run, model) in enumerate(zip(runs, search.model, strict=True)):
        if run.status == "selected":
            terms = [
                str(sample.design.encoding.term(p)) for p in task.products(search.models.terms_of(model))
            ]
            assert terms == [design.spell(term) for term in run.terms]
            assert search.models.sse[model] * task.total_squares == pytest.approx(run.sse, rel=1e-6)
        trace = trace_parent(task, sample.design.encoding, parent)
        assert trace.status == run.status
        gone = [str(term) for step in trace.eliminations for term in step.terms]
        assert gone == [design.spell(term) for term in run.eliminated]
        if run.wald:
            assert (trace.wald.f * trace.wald.df1, trace.wald.p) == pytest.approx(run.wald, abs=1e-4)
    return Counter(run.status for run in runs)


@pytest.mark.parametrize("distribution", NAMES)
@pytest.mark.parametrize(("seed", "shift", "category"), [(0, 0, False), (1, 5, False), (2, 0, True)])
def test_generated_tables(distribution, seed, shift, category):
    frame = table(seed, distribution, predictors=3 - category, category=category, shift=shift)
    assert assert_agrees(frame, distribution)["selected"]


@pytest.mark.parametrize(
    "rules",
    [
        {"hierarchy": True},
        {"keep": ("x1^2",), "whole_factors": False},
        {"vif": 2.0},
        {"sign": {"x1": "+"}, "alpha": 0.2},
        {"rows_per_term": 25},
    ],
)
def test_steering(rules):
    assert_agrees(table(3, "binomial", predictors=2, category=True), "binomial", **rules)


@pytest.mark.parametrize("distribution", NAMES)
def test_weights_and_exposure(distribution):
    frame = table(4, distribution, predictors=2).assign(w=0.5 + np.arange(150) % 3 / 2)
    if distribution != "binomial":
        frame = frame.assign(t=1.0 + np.arange(150) % 5, y=frame.y * (1 + np.arange(150) % 5))
    assert assert_agrees(frame, distribution, weights="w", exposure="t" if "t" in frame else None)["selected"]


@pytest.mark.parametrize("distribution", ["binomial", "poisson"])
def test_separated_parents_are_set_aside(distribution):
    frame = table(
        5, distribution, rows=45, predictors=2, category=True, strength=3 if distribution == "binomial" else 1
    )
    frame.loc[frame.g == "a", "y"] *= distribution == "binomial"
    statuses = assert_agrees(frame, distribution)
    assert statuses["separated"]
    assert statuses["separated"] < statuses.total()


@pytest.mark.parametrize(
    ("name", "target", "predictors", "distribution"),
    [
        ("spector", "GRADE", ["GPA", "TUCE", "PSI"], "binomial"),
        ("anes96", "vote", ["age", "selfLR", "income"], "binomial"),
        ("cpunish", "EXECUTIONS", ["INCOME", "PERPOVERTY", "SOUTH"], "poisson"),
        ("randhie", "mdvis", ["lpi", "disea", "physlm"], "poisson"),
        ("randhie", "mdvis", ["lpi", "disea", "physlm"], "negative-binomial"),
    ],
)
def test_real_tables(name, target, predictors, distribution):
    data = getattr(sm.datasets, name).load_pandas().data
    frame = data[predictors].assign(y=data[target]).iloc[:: len(data) // 500 + 1].reset_index(drop=True)
    assert assert_agrees(frame, distribution)["selected"]


@pytest.mark.parametrize("distribution", NAMES)
@pytest.mark.parametrize("seed", range(4))
def test_pruned_reruns_give_the_whole_search_s_answers(distribution, seed):
    frame = table(seed, distribution, predictors=4, shift=3 * (seed % 2), strength=0.3 + seed // 2)
    procedure, sample = prepared(frame, distribution, degree=2, interactions="2")
    whole, pruned = procedure.run(sample, Workers(Threads(2))).winner, procedure.winner(sample.task)
    assert (whole and whole.products) == (pruned and pruned.products)
    random = np.random.default_rng(seed)
    responses = np.array([frame.y, 0 * frame.y, *(random.permutation(frame.y) for _ in range(6))])
    winners = [
        procedure.run(
            prepared(frame.assign(y=y), distribution, degree=2, interactions="2")[1], Workers()
        ).winner
        for y in responses
        if y.any()
    ]
    bar = 0.995
    scores = np.concatenate(
        [lot for lot, _ in procedure.kernels.shuffled_scores(procedure, sample, responses, bar, Workers())]
    )
    assert len(scores) == len(responses)
    assert sorted(scores[scores <= bar]) == pytest.approx(
        sorted(w.score for w in winners if w and w.score <= bar)
    )
