"""Spreading work over threads or a cluster, with progress and a checkpoint."""

from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate
from typing import Any, Protocol, TypeVar

import numpy as np

from modelsearch.arrays import Arrays
from modelsearch.engine.checkpoint import Checkpoint
from modelsearch.engine.threads import Threads

Shared = TypeVar("Shared")
Item = TypeVar("Item")
# Called with a stage's name, the work done and the work in all.
Progress = Callable[[str, float, float], None]

_MOST_CELLS_AT_ONCE = 10_000_000


class Backend(Protocol):
    def run(
        self, function: Callable[[Any, Any], Arrays], shared: Any, items: Sequence[Any]
    ) -> Iterator[Arrays]:
        """`function(shared, item)` for each item, in order."""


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
        cells: int = 0,
    ) -> Iterator[Arrays]:
        """`function(shared, item)` for each item, in order. A cluster is sent `shared` once.

        `cells` is the size of the table that each item copies, which limits how many run at once here.
        """
        call, self._calls = self._calls, self._calls + 1
        known = self._checkpoint.finished(call) if self._checkpoint else 0
        done = list(accumulate(np.ones(len(items)) if costs is None else costs))
        fresh = self._with_room_for(cells).run(function, shared, items[known:])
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

    def within_item(self, cells: int) -> "Workers":
        """For an item's own work. It gets this machine's threads if there is room for only one item at a time."""
        items = self._with_room_for(cells)
        return Workers(self.local if isinstance(items, Threads) and items.jobs == 1 else None)

    def _with_room_for(self, cells: int) -> Backend:
        if isinstance(self._backend, Threads) and self._backend.jobs * cells > _MOST_CELLS_AT_ONCE:
            return Threads(max(_MOST_CELLS_AT_ONCE // cells, 1))
        return self._backend

    @property
    def local(self) -> Threads:
        """For work on the rows themselves, which is neither sent to a cluster nor saved."""
        return self._backend if isinstance(self._backend, Threads) else Threads(1)

    def report(self, stage: str, done: float, total: float) -> None:
        if self._progress:
            self._progress(stage, done, total)
