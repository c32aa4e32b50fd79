"""Running work on a Dask cluster."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

from joblib import Parallel, delayed, parallel_config

from modelsearch.arrays import Arrays
from modelsearch.engine.threads import one_blas_thread
from modelsearch.errors import ModelSearchError
from modelsearch.options import opt

MOST_ITEMS_PER_TASK = 16
_CONNECT_SECONDS = 3
_WAIT_FOR_WORKERS_SECONDS = 10


@dataclass(frozen=True, eq=False)
class _Parcel:
    """Keeps Dask from looking inside what it carries."""

    content: Any


class Cluster:
    def __init__(self, address: str) -> None:
        try:
            from distributed import Client
        except ImportError as error:
            raise ModelSearchError(f"{opt.scheduler} needs Dask: pip install 'dask[distributed]'.") from error
        self._address = address
        self._sent: tuple[_Parcel, Any] | None = None
        try:
            self._client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError) as error:
            raise ModelSearchError(
                f"Cannot reach a Dask scheduler at {address}: {error}. Check the address (tcp://HOST:8786), "
                f"start one with 'dask scheduler', or leave out {opt.scheduler} to run here."
            ) from error
        try:
            self._client.wait_for_workers(1, timeout=_WAIT_FOR_WORKERS_SECONDS)
        except TimeoutError as error:
            self.close()
            raise ModelSearchError(
                f"The Dask scheduler at {address} has no workers. Start some with 'dask worker {address}'."
            ) from error

    def run(
        self, function: Callable[[Any, Any], Arrays], shared: Any, items: Sequence[Any]
    ) -> Iterator[Arrays]:
        if not items:
            return
        if self._sent is None or self._sent[0].content is not shared:
            parcel = _Parcel(shared)
            with parallel_config("dask", client=self._client, scatter=[parcel]) as config:
                self._sent = parcel, config["backend"]
        parcel, backend = self._sent
        # The scheduler's cost is per task, so items travel in groups while every thread still gets several.
        threads = max(sum(self._client.nthreads().values()), 1)
        group = min(max(len(items) // (8 * threads), 1), MOST_ITEMS_PER_TASK)
        parallel = Parallel(-1, backend, return_as="generator", batch_size=group, pre_dispatch="4*n_jobs")
        yield from parallel(delayed(_run_on_worker)(function, parcel, _Parcel(item)) for item in items)

    def close(self) -> None:
        self._sent = None
        self._client.close()


def _run_on_worker(function: Callable[[Any, Any], Arrays], shared: _Parcel, item: _Parcel) -> Arrays:
    _limit_blas()
    return function(shared.content, item.content)


@cache
def _limit_blas() -> None:
    """For good: a worker's threads would otherwise undo each other's limits."""
    one_blas_thread()
