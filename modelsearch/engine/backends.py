"""Choosing where the work runs."""

from collections.abc import Iterator
from contextlib import closing, contextmanager

from joblib import cpu_count

from modelsearch.engine.cluster import Cluster
from modelsearch.engine.threads import Threads
from modelsearch.engine.workers import Backend


@contextmanager
def open_backend(jobs: int | None, scheduler: str | None) -> Iterator[Backend]:
    if scheduler is None:
        yield Threads(cpu_count() if jobs is None or jobs < 0 else jobs)
        return
    with closing(Cluster(scheduler)) as cluster:
        yield cluster
