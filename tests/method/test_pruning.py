"""Reruns that skip parents, against the search of every parent."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import modelsearch
from modelsearch.engine.family_search import search_parents
from modelsearch.engine.problem import prepare
from modelsearch.engine.winner_search import find_contenders
from modelsearch.engine.workers import Workers
from modelsearch.method.costs import parents_work
from modelsearch.procedures.dispatch import choose_procedure
from modelsearch.procedures.selection import Candidate
from modelsearch.validation.chance import run_chance_test
from tests.method import tables

STEERING = [
    {},
    {"hierarchy": True},
    {"keep": "x1"},
    {"vif": 10},
    {"sign": {"x0": "-"}},
    {"whole_factors": False},
    {"threshold": 1.0},
    {"max_predictors": 3},
]


def table(seed, rows, noise, kind="plain", predictors=5):
    frame, random = tables.numeric(seed, rows, predictors, noise), np.random.default_rng(seed)
    if kind == "categories":
        frame["x2"] = np.where(frame.x2 > 2, "high", random.choice(["low", "least"], rows))
        frame["x3"] = random.choice(["a", "b", "c"], rows)
    elif kind == "years":
        frame["x2"] += 2_000
    elif kind == "hidden":  # The response follows a tiny difference between other predictors.
        frame["x3"] = frame.x0 - frame.x1 + 1e-6 * random.normal(size=rows)
        frame["y"] += 1e7 * (frame.x3 - frame.x0 + frame.x1)
    return frame


def prepared(frame, **options):
    result = modelsearch.search(frame, "y", validate=False, jobs=1, **options)
    procedure = choose_procedure(result.study, result.options)
    return procedure, procedure.sample(result.study.rows, Workers())


def unpruned(task):
    return Candidate.best_of(task, search_parents(task, Workers()).models)


@settings(max_examples=40, deadline=None, derandomize=True)
@given(
    seed=st.integers(0, 1_000),
    rows=st.sampled_from([15, 30, 70, 400]),
    noise=st.sampled_from([0, 0.1, 2, 20]),
    kind=st.sampled_from(["plain", "categories", "years", "hidden"]),
    options=st.sampled_from(STEERING),
)
def test_each_fold_has_the_same_winner(seed, rows, noise, kind, options):
    procedure, sample = prepared(table(seed, rows, noise, kind), **options)
    for fold in range(3):
        task = procedure.sample(sample.rows.take(np.flatnonzero(np.arange(rows) % 3 != fold)), Workers()).task
        winner = unpruned(task)
        assert procedure.winner(task) == winner
        if winner:
            assert procedure.winner(task, winner.score * (1 + 1e-9)) == winner
            assert procedure.winner(task, winner.score * 0.999) in (None, winner)


class Flips:
    """Responses unlike permutations: signs flipped in runs of five rows, so that some keep the signal."""

    def shuffler(self, rows, response, weights):
        def flipped(draw):
            signs = np.random.default_rng(draw).choice([-1, 1], len(response) // 5, p=[0.2, 0.8])
            return (response - response.mean()) * signs.repeat(5)

        return flipped


@pytest.mark.parametrize(
    ("rows", "noise", "kind", "predictors"),
    [
        (20, 3, "plain", 5),
        (60, 8, "categories", 5),
        (200, 15, "years", 5),
        (40, 6, "plain", 14),
        (600, 20, "plain", 14),
    ],
)
def test_chance_p_is_that_of_the_unpruned_search(rows, noise, kind, predictors):
    procedure, sample = prepared(table(1, rows, noise, kind, predictors), degree=2)
    design, shuffle = sample.design, Flips().shuffler(sample.rows, sample.design.response, None)
    winners = [
        unpruned(prepare(procedure.plan, replace(design, response=shuffle(draw)))) for draw in range(19)
    ]
    scores = np.array([winner.score if winner else np.inf for winner in winners])
    for score in [0.5 * scores.min(), *np.sort(scores[np.isfinite(scores)])[[0, 3]]]:
        test = run_chance_test(procedure, sample, score, 19, Flips(), Workers())
        assert test.p == (1 + np.sum(scores <= score)) / 20


def test_a_clear_signal_spares_most_of_the_work():
    task = prepared(tables.numeric(0, 1_000, 10))[1].task
    whole = parents_work(task.pool.dimensions, 1_000, task.family)
    assert find_contenders(task).work < 0.7 * whole
    assert find_contenders(task, cutoff=0.01).work < 0.01 * whole
