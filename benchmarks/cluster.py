"""What one batch costs on a Dask cluster of two worker processes on this machine."""

import pickle
import time
from contextlib import closing
from functools import partial

import numpy as np
from distributed import LocalCluster

import modelsearch
from benchmarks.common import median_seconds, planted, show
from modelsearch.engine.cluster import MOST_ITEMS_PER_TASK, Cluster
from modelsearch.engine.workers import Workers

EMPTY_BATCHES = 8_000


def _nothing(shared: object, item: int) -> tuple[np.ndarray]:
    return (np.zeros(1),)


def main() -> None:
    calls = []
    search = partial(modelsearch.search, planted(16), "y", interactions=1, max_predictors=16, validate=False)
    result = search(progress=lambda *report: calls.append(report))
    with LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as local:
        address = local.scheduler_address
        threads, cluster = median_seconds(
            [partial(search, jobs=2), partial(search, scheduler=address)], repeats=3
        )
        with closing(Cluster(address)) as backend:
            start = time.perf_counter()
            list(Workers(backend).map(_nothing, result.selection.ordinary.task, range(EMPTY_BATCHES)))
            overhead = (time.perf_counter() - start) / EMPTY_BATCHES
    batches = len(calls) - 1
    rows = [
        ["parents", f"{result.family.parents:,}"],
        ["batches", batches],
        [
            "data sent once to each worker",
            f"{len(pickle.dumps(result.selection.ordinary.task)) / 1e6:.1f} MB",
        ],
        ["two threads", f"{threads:.2f} s"],
        ["two Dask workers", f"{cluster:.2f} s"],
        ["work in a batch", f"{2 * threads / batches * 1e3:.0f} ms"],
        [
            f"cost of a task of {MOST_ITEMS_PER_TASK} empty batches",
            f"{overhead * MOST_ITEMS_PER_TASK * 1e3:.1f} ms",
        ],
    ]
    show("16 predictors, first order", ["", "measured"], rows)


if __name__ == "__main__":
    main()
