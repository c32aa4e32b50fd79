"""Spreading work over threads or a cluster, through joblib."""

import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager
from functools import cache
from itertools import accumulate
from typing import Any, Protocol, TypeVar

import numpy as np
from joblib import Parallel, delayed
from joblib.parallel import ThreadingBackend
from threadpoolctl import ThreadpoolController

from modelsearch.engine.checkpoint import Arrays, Checkpoint

Shared = TypeVar("Shared")
Item = TypeVar("Item")
# Called with a stage's name, the work done and the work in all.
Progress = Callable[[str, float, float], None]

_this_thread = threading.local()


class Backend(Protocol):
    def run(
        self, function: Callable[[Any, Any], Arrays], shared: Any, items: Sequence[Any]
    ) -> Iterator[Arrays]:
        """`function(shared, item)` for each item, in order."""


class Threads:
    def __init__(self, jobs: int) -> None:
        self._jobs = jobs

    def run(
        self, function: Callable[[Any, Any], Arrays], shared: Any, items: Sequence[Any]
    ) -> Iterator[Arrays]:
        if self._jobs == 1 or len(items) < 2:
            for item in items:
                if getattr(_this_thread, "abandoned", None) and _this_thread.abandoned.is_set():
                    raise InterruptedError
                yield function(shared, item)
            return
        abandoned = threading.Event()

        def run_one(item: Any) -> Arrays:
            _this_thread.abandoned = abandoned
            return function(shared, item)

        parallel = Parallel(
            min(self._jobs, len(items)),
            _BlockingThreads(),
            return_as="generator",
            batch_size=1,
            pre_dispatch="all",
        )
        try:
            yield from parallel(map(delayed(run_one), items))
        finally:
            abandoned.set()  # After Ctrl-C, a search running inside an item stops at its next batch.


class _BlockingThreads(ThreadingBackend):  # type: ignore[misc]
    """joblib's threads, waiting on each result. Its 10 ms polling outlasts many whole searches."""

    supports_retrieve_callback = False
    supports_return_generator = True

    def retrieve_result(self, out: Any, timeout: float | None = None) -> Any:
        return self.retrieve_result_callback(out.get(timeout))


class Workers:
    """Runs items of work, reports progress and keeps a checkpoint. `Workers()` is one quiet thread.

    Results are tuples of arrays, and neither items nor results may depend on the number of workers:
    a resumed run makes the same calls in the same order and is handed the results already known.
    """

    def __init__(
        self,
        backend: Backend | None = None,
        progress: Progress | None = None,
        checkpoint: Checkpoint | None = None,
    ) -> None:
        self._backend = backend or Threads(1)
        self._progress = progress
        self._checkpoint = checkpoint
        self._calls = 0

    def map(
        self,
        function: Callable[[Shared, Item], Arrays],
        shared: Shared,
        items: Sequence[Item],
        stage: str | None = None,
        costs: Sequence[float] | None = None,
    ) -> Iterator[Arrays]:
        """`function(shared, item)` for each item, in order. A cluster is sent `shared` once."""
        call, self._calls = self._calls, self._calls + 1
        known = self._checkpoint.finished(call) if self._checkpoint else 0
        done = list(accumulate(np.ones(len(items)) if costs is None else costs))
        fresh = self._backend.run(function, shared, items[known:])
        if stage and done:
            self.report(stage, 0, done[-1])
        for index in range(len(items)):
            if self._checkpoint and index < known:
                result = self._checkpoint.load(call, index)
            else:
                result = next(fresh)
                if self._checkpoint:
                    self._checkpoint.save(call, index, result)
            if stage:
                self.report(stage, done[index], done[-1])
            yield result
        next(fresh, None)  # Lets joblib finish its call.

    def report(self, stage: str, done: float, total: float) -> None:
        if self._progress:
            self._progress(stage, done, total)


def one_blas_thread() -> AbstractContextManager[Any]:
    """BLAS's own threads would compete with the workers, and their number changes its rounding."""
    limiter: AbstractContextManager[Any] = _thread_pools().limit(limits=1, user_api="blas")
    return limiter


@cache
def _thread_pools() -> ThreadpoolController:
    return ThreadpoolController()
