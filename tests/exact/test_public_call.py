"""The exact search through `search`."""

import json

import pytest

import modelsearch
from modelsearch.engine.problem import Task
from modelsearch.procedures import best_subsets
from modelsearch.procedures.exact import proofs
from tests.exact.problems import curved, weak_signals

LINEAR = {"degree": 1, "interactions": 0, "jobs": 1}


def test_a_costly_ordinary_search_waits_until_it_is_asked_for(tmp_path, monkeypatch):
    frame = weak_signals(0, 200, 14, slope=0.3)
    with monkeypatch.context() as patched:
        patched.delattr(Task, "run_batch")
        result = modelsearch.search(frame, "y", exact=True, rules=False, validate=False, **LINEAR)
        summary, folder = " ".join(result.summary().split()), result.save(tmp_path / "out", "markdown")
    assert "Proved best among all subsets of 14 terms" in summary
    assert "ordinary search" not in summary
    assert not (folder / "parents.csv").exists()
    record = json.loads((folder / "result.json").read_text())
    assert (record["ordinary_best"], len(record["best_by_size"])) == (None, 14)

    ordinary = modelsearch.search(frame, "y", validate=False, **LINEAR)
    assert (result.ordinary_best.id, result.ordinary_best.terms) == (ordinary.best.id, ordinary.best.terms)
    assert result.status_counts == ordinary.status_counts
    assert result.parent_table.equals(ordinary.parent_table)


def test_a_cheap_ordinary_search_is_reported():
    result = modelsearch.search(curved(0, 80, 3), "y", exact=True, validate=False, jobs=1)
    assert result.to_dict()["ordinary_best"]["id"] in " ".join(result.summary().split())


@pytest.mark.parametrize("rules", [True, False])
def test_the_chance_test_counts_what_whole_searches_would(rules, monkeypatch):
    frame = weak_signals(2, 60, 10, slope=0.15)

    def chance():
        return modelsearch.search(
            frame, "y", exact=True, rules=rules, shuffles=39, **LINEAR
        ).validation.chance

    pruned, search_winner = chance(), best_subsets.search_winner
    monkeypatch.setattr(best_subsets, "search_winner", lambda *given: search_winner(*given[:2]))
    assert pruned == chance()
    assert 0 < pruned.as_good < pruned.shuffles


def test_a_rerun_that_is_too_long_skips_validation(monkeypatch):
    monkeypatch.setattr(proofs, "NODES_PER_RERUN", 2)
    result = modelsearch.search(weak_signals(0, 80, 10, slope=0.5), "y", exact=True, **LINEAR)
    assert (result.proved_optimal, result.validation) == (True, None)
    assert "needed over 2 nodes" in " ".join(result.summary().split())
