"""Running items of work on this machine's threads, through joblib."""

import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import AbstractContextManager
from functools import cache
from typing import Any

from joblib import Parallel, ParallelBackendBase, delayed
from threadpoolctl import ThreadpoolController

from modelsearch.arrays import Arrays

_this_thread = threading.local()


class Threads:
    """The threads start on first use, serve every call, and end when this object is dropped."""

    def __init__(self, jobs: int) -> None:
        self.jobs = jobs
        self._pool = ThreadPoolExecutor(jobs) if jobs > 1 else None

    def run(
        self, function: Callable[[Any, Any], Arrays], shared: Any, items: Sequence[Any]
    ) -> Iterator[Arrays]:
        if self._pool is None or len(items) < 2:
            for item in items:
                _stop_if_abandoned()
                yield function(shared, item)
            return
        abandoned = threading.Event()

        def run_one(item: Any) -> Arrays:
            _this_thread.abandoned = abandoned
            _stop_if_abandoned()
            return function(shared, item)

        parallel = Parallel(
            self.jobs, _Waiting(self._pool), return_as="generator", batch_size=1, pre_dispatch="all"
        )
        try:
            yield from parallel(map(delayed(run_one), items))
        finally:
            abandoned.set()


def _stop_if_abandoned() -> None:
    """After Ctrl-C, items that wait are skipped, and a search inside an item stops at its next batch."""
    if hasattr(_this_thread, "abandoned") and _this_thread.abandoned.is_set():
        raise InterruptedError


class _Waiting(ParallelBackendBase):  # type: ignore[misc]
    """A joblib back end that waits on each result. Its own polls every 10 ms, longer than many searches take."""

    supports_return_generator = uses_threads = supports_sharedmem = True

    def __init__(self, pool: ThreadPoolExecutor) -> None:
        super().__init__()
        self._pool = pool

    def effective_n_jobs(self, n_jobs: int) -> int:
        return n_jobs

    def submit(self, func: Callable[[], Any], callback: Callable[[], None]) -> Future[Any]:
        def run() -> Any:
            try:
                return func()
            finally:
                callback()  # Before the result is out, or joblib would sleep until it hears of it.

        return self._pool.submit(run)

    def retrieve_result(self, out: Future[Any], timeout: float | None = None) -> Any:
        return out.result(timeout)


def one_blas_thread() -> AbstractContextManager[Any]:
    """BLAS's own threads would compete with the workers, and their number changes its rounding."""
    limiter: AbstractContextManager[Any] = _thread_pools().limit(limits=1, user_api="blas")
    return limiter


@cache
def _thread_pools() -> ThreadpoolController:
    return ThreadpoolController()
