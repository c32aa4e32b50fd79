"""Checkpoints, and a real Dask cluster of worker processes on loopback."""

import os
import signal
import socket
import subprocess
import sys
from pathlib import Path

import pytest
from distributed import LocalCluster

import modelsearch
from modelsearch import ModelSearchError
from modelsearch.engine import checkpoint
from modelsearch.engine.problem import Task
from tests import samples
from tests.glm.samples import NAMES, table

EXACT = {"exact": True, "rules": False, "degree": 1, "interactions": 0}

# Kills itself, with no chance to tidy up, halfway through the given stage.
KILLED_RUN = """
import os, signal, sys
import modelsearch
from modelsearch.engine import checkpoint
from tests.samples import signal as data
checkpoint.SAVE_EVERY_SECONDS = 0
def progress(stage, done, total):
    if stage.startswith(sys.argv[2]) and done > total / 2:
        os.kill(os.getpid(), signal.SIGKILL)
modelsearch.search(data(300, 8), "y", checkpoint=sys.argv[1], progress=progress)
"""


@pytest.fixture(scope="module")
def cluster():
    with LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as local:
        yield local


@pytest.mark.parametrize("stage", ["Searching", "Chance"])
def test_a_killed_search_resumes_with_the_same_result(stage, tmp_path, monkeypatch):
    killed = subprocess.run(
        [sys.executable, "-c", KILLED_RUN, tmp_path, stage], cwd=Path(__file__).parents[2]
    )
    assert killed.returncode == -signal.SIGKILL
    frame, batches, run_batch = samples.signal(300, 8), [], Task.run_batch
    for other_data, other_options in ((frame.assign(y=frame.y + 1), {}), (frame, {"alpha": 0.01})):
        with pytest.raises(ModelSearchError, match="from other data, other options"):
            modelsearch.search(other_data, "y", checkpoint=tmp_path, resume=True, **other_options)

    monkeypatch.setattr(Task, "run_batch", lambda *span: batches.append(1) or run_batch(*span))
    resumed = modelsearch.search(frame, "y", checkpoint=tmp_path, resume=True, jobs=1)
    resumed_batches = len(batches)
    assert resumed.to_dict() == modelsearch.search(frame, "y").to_dict()
    assert resumed_batches < len(batches) - resumed_batches
    assert list(tmp_path.glob("*.checkpoint"))
    resumed.save(tmp_path)
    assert not list(tmp_path.glob("*.checkpoint"))


def test_an_interrupted_exact_search_returns_its_best_so_far_and_resumes(tmp_path, monkeypatch):
    monkeypatch.setattr(checkpoint, "SAVE_EVERY_SECONDS", 0)
    frame, options = (
        samples.noise(200, 42),
        {
            "exact": True,
            "rules": False,
            "degree": 1,
            "interactions": 0,
            "validate": False,
        },
    )

    def interrupt(stage, done, total):
        if "subset" in stage and 0 < done < total:
            raise KeyboardInterrupt

    stopped = modelsearch.search(frame, "y", checkpoint=tmp_path, progress=interrupt, **options)
    assert stopped.interrupted
    assert stopped.best
    assert not stopped.selection.proof.sizes_proved
    resumed = modelsearch.search(frame, "y", checkpoint=tmp_path, resume=True, **options)
    assert resumed.proved_optimal
    assert resumed.to_dict() == modelsearch.search(frame, "y", **options).to_dict()


def test_a_damaged_checkpoint_is_refused(tmp_path):
    identity = modelsearch.search(example="fresh").study.identity
    checkpoint.Checkpoint(tmp_path, identity, resume=False).path.write_text("not a database" * 100)
    with pytest.raises(ModelSearchError, match="Cannot use the checkpoint"):
        modelsearch.search(example="fresh", checkpoint=tmp_path, resume=True)


@pytest.mark.parametrize(
    "options", [{"bootstrap": 4}, {"exact": True, "degree": 2, "interactions": 1, "shuffles": 19}]
)
def test_a_cluster_gives_the_local_result(cluster, options):
    frame = samples.signal(200, 5)
    remote = modelsearch.search(frame, "y", scheduler=cluster.scheduler_address, **options)
    assert remote.validation
    assert remote.to_dict() == modelsearch.search(frame, "y", **options).to_dict()


@pytest.mark.parametrize("distribution", NAMES)
@pytest.mark.parametrize("options", [{"bootstrap": 4}, {**EXACT, "shuffles": 19}])
def test_a_cluster_runs_likelihood_searches(cluster, distribution, options):
    frame = table(0, distribution, rows=200, predictors=4)
    options = {**options, "distribution": distribution}
    tasks_before = cluster.scheduler.n_tasks
    remote = modelsearch.search(frame, "y", scheduler=cluster.scheduler_address, **options)
    assert cluster.scheduler.n_tasks > tasks_before
    assert remote.validation
    assert remote.best.distribution.iterative
    assert remote.to_dict() == modelsearch.search(frame, "y", **options).to_dict()


def test_a_worker_may_be_killed_midway(cluster):
    frame, options = samples.signal(300, 13), {"interactions": 1, "max_predictors": 13, "validate": False}
    victims = [next(iter(cluster.workers.values())).pid]

    def kill(stage, done, total):
        if done > total / 10 and victims:
            os.kill(victims.pop(), signal.SIGKILL)

    remote = modelsearch.search(frame, "y", scheduler=cluster.scheduler_address, progress=kill, **options)
    local = modelsearch.search(frame, "y", **options)
    assert not victims
    assert remote.to_dict() == local.to_dict()
    assert remote.parent_table.equals(local.parent_table)


def test_an_unreachable_scheduler_is_a_clear_error():
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))  # Bound but not listening, so connections are refused.
        with pytest.raises(ModelSearchError, match="Cannot reach a Dask scheduler"):
            modelsearch.search(example="fresh", scheduler=f"tcp://127.0.0.1:{reserved.getsockname()[1]}")
