"""The exact search for a likelihood against fitting every subset with statsmodels."""

from itertools import combinations

import numpy as np
import pytest

from modelsearch.engine.workers import Workers
from modelsearch.procedures.likelihood import best_subsets
from tests.glm.oracle import LikelihoodDesign
from tests.glm.samples import NAMES, prepared, table
from tests.oracle.design import divisors, positions, term_order
from tests.oracle.searching import Model, _ranked
from tests.refusals import refused

TOP = 5


def brute_force(design, terms, max_terms=99, hierarchy=False, keep=(), sign=None):
    groups, models = list(dict.fromkeys(map(positions, terms))), []
    for chosen in (c for size in range(1, len(groups) + 1) for c in combinations(groups, size)):
        held = sorted((term for term in terms if positions(term) in chosen), key=term_order)
        if len(held) > max_terms or not {design.parse(text) for text in keep} <= set(held):
            continue
        if hierarchy and not all(divisors(term) <= set(held) for term in held):
            continue
        if np.linalg.matrix_rank(design.matrix(held)) <= len(held) or design.is_separated(held):
            continue
        if not (sign and design.average_effect(held, *sign) < -1e-10):
            models.append(Model(len(models), "", [design.spell(t) for t in held], design.glm(held).deviance))
    return models


def assert_equals_brute_force(frame, distribution, interactions=0, **steering):
    options = {"exact": True, "rules": False, "top": TOP, "degree": 1, "interactions": str(interactions)}
    procedure, sample = prepared(frame, distribution, **options | steering)
    selection, design = procedure.run(sample, Workers()), LikelihoodDesign(frame, "y", distribution)
    models = brute_force(design, design.terms_of(1, interactions, range(len(design.names))), **steering)
    ranking, task = selection.ranking, sample.task
    assert selection.proved

    def deviances(numbers):
        return ranking.models.sse[numbers] * task.total_squares

    ranked = _ranked(models, design.n)[:TOP]
    assert deviances(ranking.order[:TOP]) == pytest.approx([model.sse for model in ranked], rel=1e-6)
    assert ranking.wins[ranking.order[:TOP]].tolist() == [model.wins for model in ranked]
    by_aic = ranking.order[np.argsort(ranking.akaike[0][ranking.order])][:TOP]
    expected = sorted(models, key=lambda model: model.sse + 2 * len(model.terms))[:TOP]
    assert deviances(by_aic) == pytest.approx([model.sse for model in expected], rel=1e-6)
    score = selection.winner.score
    assert procedure.winner(task).score == pytest.approx(score)
    assert procedure.score(task, score * 1.0001)[0] == pytest.approx(score)
    assert procedure.score(task, score * 0.9)[0] == np.inf
    return [str(sample.design.encoding.term(p)) for p in selection.winner.products], ranked[0].terms


@pytest.mark.parametrize("distribution", NAMES)
def test_equals_brute_force(distribution):
    found, expected = assert_equals_brute_force(
        table(0, distribution, predictors=6, category=True), distribution
    )
    assert found == expected


@pytest.mark.parametrize(
    "steering", [{"hierarchy": True}, {"keep": ("x2",)}, {"max_terms": 2}, {"sign": {"x1": "+"}}]
)
def test_steering(steering):
    assert_equals_brute_force(table(1, "binomial"), "binomial", 1, **steering)


def test_dependent_and_separated_subsets_are_passed_over():
    frame = table(2, "binomial", rows=80, predictors=4)
    frame = frame.assign(gap=frame.x0 - frame.x1, leak=frame.y * (np.arange(80) < 12))
    found, _ = assert_equals_brute_force(frame, "binomial")
    assert "leak" not in found


@pytest.mark.parametrize("distribution", ["binomial", "poisson"])
@pytest.mark.parametrize("seed", range(3))
def test_small_tables_with_many_separated_subsets(distribution, seed):
    frame = table(seed, distribution, rows=30, predictors=4, category=True, strength=2)
    frame.loc[frame.g == "abc"[seed], "y"] *= seed == 0
    assert_equals_brute_force(frame, distribution, max_terms=5)


def test_a_level_without_events_does_not_spoil_the_bounds():
    frame = table(4, "binomial", rows=400, predictors=14, category=True)
    frame.loc[frame.g == "a", "y"] = 0.0
    options = {"exact": True, "rules": False, "degree": 1, "interactions": "0"}
    found = []
    for columns in (frame, frame.drop(columns="g")):
        procedure, sample = prepared(columns, "binomial", **options)
        found.append(procedure.run(sample, Workers()))
    assert found[0].winner.products == found[1].winner.products
    assert found[0].proof.nodes == found[1].proof.nodes + 1


def test_rounds_change_nothing_and_a_time_limit_leaves_a_gap(monkeypatch):
    frame = table(3, "binomial", predictors=12)
    options = {"exact": True, "rules": False, "degree": 1, "interactions": "0"}
    procedure, sample = prepared(frame, "binomial", **options)
    whole = procedure.run(sample, Workers())
    monkeypatch.setattr(best_subsets, "_ROUND_WORK", 1)
    assert procedure.run(sample, Workers()).ranking.top(20) == whole.ranking.top(20)
    cut = prepared(frame, "binomial", time_limit=1e-9, **options)[0].run(sample, Workers())
    assert (cut.proved, cut.stopped) == (False, "time")
    assert cut.winner.score * (1 - cut.proof.gap) <= whole.winner.score < cut.winner.score


@pytest.mark.parametrize(
    ("options", "message"),
    [({"exact": True}, "--no-rules"), ({"exact": True, "rules": False, "vif": 5}, "--vif")],
)
def test_what_does_not_carry_over_is_refused_by_name(options, message):
    with refused(message):
        prepared(table(0, "binomial"), "binomial", **options)
