"""Likelihood searches through the public call: workers, checkpoints, the automatic family and odd tables."""

import numpy as np
import pandas as pd
import pytest

import modelsearch
from modelsearch.engine.checkpoint import Checkpoint
from modelsearch.engine.workers import Workers
from modelsearch.method import costs
from modelsearch.method.budget import choose_family
from modelsearch.method.pool import Dimensions
from modelsearch.procedures.likelihood import best_subsets, tasks
from tests.glm.samples import prepared, table

EXACT = {"exact": True, "rules": False, "degree": 1, "interactions": "0"}


def test_threads_change_nothing():
    frame = table(0, "binomial", rows=1_000, predictors=6)
    one, two = (modelsearch.search(frame, "y", interactions="all", validate=False, jobs=n) for n in (1, 2))
    task = one.selection.ranking.task
    assert len(costs.batches(task.pool.dimensions, 1_000, task.family)[0]) > 1
    pd.testing.assert_frame_equal(one.parent_table, two.parent_table, check_exact=True)
    pd.testing.assert_frame_equal(one.model_table, two.model_table, check_exact=True)


@pytest.mark.parametrize("options", [{}, EXACT])
def test_a_checkpoint_replays_the_search_without_fitting(options, tmp_path, monkeypatch):
    monkeypatch.setattr(best_subsets, "_ROUND_WORK", 1e5)
    procedure, sample = prepared(table(1, "poisson", predictors=5), "poisson", **options)
    found = []
    for resume in (False, True):
        checkpoint = Checkpoint(tmp_path, "identity", resume=resume)
        found.append(procedure.run(sample, Workers(checkpoint=checkpoint)).ranking.top(10))
        checkpoint.flush()
        checkpoint.close()
        monkeypatch.setattr(tasks, "run_parents", None)
        monkeypatch.setattr(best_subsets, "explore", None)
    assert found[0] == found[1] != ()


def test_the_automatic_family_counts_the_rows():
    def parents(rows, iterative):
        return choose_family(Dimensions((1,) * 8, (3,) * 8, iterative), rows, 3, None, None).parents

    assert parents(100_000, False) > parents(300, True) > parents(100_000, True)
    with pytest.raises(modelsearch.ModelSearchError, match="likelihood fits"):
        choose_family(Dimensions((1,) * 6, (3,) * 6, True), 5_000_000, 3, 1, 6)


def test_screening_keeps_the_predictors_that_matter():
    frame = table(2, "binomial", rows=1_000, predictors=40, strength=1.5)
    result = modelsearch.search(frame[frame.columns[::-1]], "y", validate=False, jobs=1)
    assert result.family.predictors < 40
    assert {"x0", "x1"} <= set(result.best.terms)


@pytest.mark.parametrize("options", [{}, EXACT, {"method": "stepwise"}])
@pytest.mark.parametrize("events", [1, 2])
def test_too_few_events_give_no_model(options, events):
    frame = table(3, "binomial", rows=30).assign(y=(np.arange(30) < events) * 1)
    assert modelsearch.search(frame, "y", jobs=1, validate=False, **options).best is None


def test_a_perfect_predictor_does_not_win():
    frame = table(4, "binomial", rows=300)
    frame["leak"] = frame.y * 4 + np.tanh(frame.x2)
    result = modelsearch.search(frame, "y", validate=False, jobs=1)
    assert result.status_counts["separated"]
    assert result.best.sse > 100
