"""Workers, limits, progress and the ends of the range of pools."""

from types import SimpleNamespace

import numpy as np
import pytest

from modelsearch.engine import checkpoint
from modelsearch.engine.threads import Threads
from modelsearch.engine.workers import Workers
from modelsearch.method import ranking
from modelsearch.options import SearchOptions
from modelsearch.procedures.exact import branch_and_bound, proofs
from modelsearch.procedures.exact.incumbents import Goal
from modelsearch.procedures.exact.proofs import search_subsets
from tests.exact.problems import curved, task_for, weak_signals
from tests.refusals import refused


@pytest.fixture(scope="module")
def task():
    """35 entangled terms: enough for several rounds of several items."""
    return task_for(curved(3, 1000, 4), 3, 3)


@pytest.fixture(scope="module")
def proof(task):
    return search_subsets(task, SearchOptions(), Workers())


def contents(outcome):
    models = outcome.models
    listed = [(models.terms_of(model), models.sse[model]) for model in range(len(models))]
    return listed, outcome.best_by_size, outcome.proved, outcome.sizes_proved, outcome.gap, outcome.nodes


def lowest_mean(outcome):
    return ranking.geometric_means(1000, outcome.models.sizes, outcome.models.sse).min()


def assert_honest(outcome, proof, stopped):
    assert (outcome.proved, outcome.sizes_proved, outcome.stopped) == (False, False, stopped)
    assert 0 < outcome.gap <= 1
    if len(outcome.models):
        assert lowest_mean(outcome) * (1 - outcome.gap) <= lowest_mean(proof) <= lowest_mean(outcome)
    else:
        assert outcome.gap == 1


def interrupt_after(share):
    def progress(stage, done, total):
        if "subset" in stage and done > share * total:
            raise KeyboardInterrupt

    return progress


@pytest.mark.parametrize(("rules", "limit"), [(True, 10**9), (False, 10**9), (True, 30_000)])
def test_any_number_of_threads_gives_the_same_outcome(task, rules, limit):
    options = SearchOptions(rules=rules)
    first, second, third = (
        search_subsets(task, options, Workers(Threads(jobs)), limit) for jobs in (1, 2, 3)
    )
    assert first.nodes > 25_000
    assert contents(first) == contents(second) == contents(third)


@pytest.mark.parametrize("limit", [0, 1, 500, 5000, 20_000])
def test_a_node_limit_claims_no_proof(task, proof, limit):
    outcome = search_subsets(task, SearchOptions(), Workers(), limit)
    assert_honest(outcome, proof, "nodes")
    assert limit <= outcome.nodes < 1.1 * limit + 200


def test_a_limit_after_the_ranking_leaves_only_the_sizes_unproved(task, proof):
    ranking_alone = branch_and_bound.BranchAndBound(task, SearchOptions(), Workers(), spare_work=np.inf)
    assert ranking_alone.prove(Goal()) is None
    outcome = search_subsets(task, SearchOptions(), Workers(), ranking_alone.nodes + 100)
    assert (outcome.proved, outcome.sizes_proved, outcome.gap, outcome.stopped) == (True, False, 0, "nodes")
    assert lowest_mean(outcome) == lowest_mean(proof)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("jobs", [1, 2])
@pytest.mark.parametrize("share", [0.3, 0.6, 0.8])
def test_a_time_limit_claims_no_proof(task, proof, monkeypatch, jobs, share):
    clock = [0.0]
    monkeypatch.setattr(branch_and_bound, "time", SimpleNamespace(monotonic=lambda: clock[0]))
    workers = Workers(
        Threads(jobs),
        lambda stage, done, total: clock.__setitem__(0, clock[0] + 60 * (total == 1 and done > share)),
    )
    assert_honest(search_subsets(task, SearchOptions(time_limit=30), workers), proof, "time")


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("jobs", [1, 2])
@pytest.mark.parametrize("share", [0.0, 0.6, 0.8])
def test_ctrl_c_returns_the_best_so_far(task, proof, jobs, share):
    outcome = search_subsets(task, SearchOptions(), Workers(Threads(jobs), interrupt_after(share)))
    assert len(outcome.models)
    assert_honest(outcome, proof, "interrupt")


def test_an_interrupted_search_resumes_to_the_same_outcome(task, proof, tmp_path, monkeypatch):
    monkeypatch.setattr(checkpoint, "SAVE_EVERY_SECONDS", 0)
    journal = checkpoint.Checkpoint(tmp_path / "run", "identity", resume=False)
    assert not search_subsets(task, SearchOptions(), Workers(None, interrupt_after(0.7), journal)).proved
    journal.close()
    journal = checkpoint.Checkpoint(tmp_path / "run", "identity", resume=True)
    assert contents(search_subsets(task, SearchOptions(), Workers(checkpoint=journal))) == contents(proof)
    journal.close()


def test_progress_rises_from_nothing_to_all(task):
    stages = {}
    search_subsets(
        task,
        SearchOptions(),
        Workers(progress=lambda stage, done, total: stages.setdefault(stage, []).append(done / total)),
    )
    subsets = [shares for stage, shares in stages.items() if "subset" in stage]
    assert len(subsets) == 2
    for shares in subsets:
        assert (shares[0], shares[-1]) == (0, 1)
        assert shares[-2] == pytest.approx(1)
        assert (np.diff(shares) > -1e-12).all()


def test_the_ordinary_search_waits_until_the_nodes_have_cost_as_much(monkeypatch):
    monkeypatch.setattr(proofs, "CHEAP_WORK", 0)
    task = task_for(curved(0, 1000, 6), 3, 2)
    short, long = (search_subsets(task, SearchOptions(), Workers(), limit) for limit in (1_000, 30_000))
    assert short.ordinary is None
    assert lowest_mean(long) <= lowest_mean(long.ordinary) * (1 + 1e-12)


def test_a_pool_of_hundreds_yields_the_true_terms_long_before_a_proof():
    task = task_for(curved(0, 1000, 8, noise=0.5), 3, 2)
    outcome = search_subsets(task, SearchOptions(), Workers(), 60_000)
    best = ranking.best(1000, outcome.models.sizes, outcome.models.sse)
    assert (len(task.pool.products), outcome.proved) == (164, False)
    assert {(0,), (1, 2), (3, 3, 3)} <= {task.pool.products[term] for term in outcome.models.terms_of(best)}


@pytest.mark.parametrize("rules", [True, False])
@pytest.mark.parametrize("columns", [[], ["x1"]], ids=["empty", "constant"])
def test_a_pool_with_nothing_to_use_is_a_proved_result(rules, columns):
    frame = weak_signals(0, 30, 1).assign(x1=2.0)[[*columns, "y"]]
    outcome = search_subsets(task_for(frame), SearchOptions(rules=rules), Workers())
    assert contents(outcome) == ([], (), True, True, 0, 0)


def test_too_large_a_pool_is_refused():
    with refused(r"500 terms.* 601.*--degree.*--interactions.*--predictors"):
        search_subsets(task_for(curved(0, 40, 9), 3, 8), SearchOptions(), Workers())
