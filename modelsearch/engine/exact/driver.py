"""Running the search in rounds, which share their bounds and never depend on the number of workers."""

import time
import warnings
from collections.abc import Generator
from typing import cast

import numpy as np

from modelsearch.engine.checkpoint import Arrays
from modelsearch.engine.exact.frontier import deal, join, pick, whole_tree
from modelsearch.engine.exact.guesses import admissible_seeds
from modelsearch.engine.exact.items import Item, run_item
from modelsearch.engine.exact.leaders import Leaders
from modelsearch.engine.exact.options import ExactOptions, ExactOutcome, Stop
from modelsearch.engine.exact.space import Search, define_search
from modelsearch.engine.exact.tree import Subtrees
from modelsearch.engine.models import Models
from modelsearch.engine.problem import Task
from modelsearch.engine.workers import Workers

_FEWEST_ITEM_NODES = 4096
# A node costs up to the square of the pool's size, and a running kernel cannot be interrupted.
_MOST_ITEM_WORK = 6e8
_MOST_ITEMS = 256


def search_subsets(
    task: Task, options: ExactOptions, workers: Workers, seeds: Models | None = None
) -> ExactOutcome:
    """Prove the ranking, then the best subset of each size. Admissible `seeds` give the first bounds."""
    search = define_search(task, options)
    run = _Run(search, options, workers)
    proved = sizes_proved = False
    stopped: Stop | None = None
    try:
        if seeds is not None:
            run.leaders = run.leaders.joined_by(*admissible_seeds(search, seeds))
        stopped = run.prove(0, "Searching every subset of terms")
        proved = stopped is None
        if proved and options.by_size:
            if sizes := run.listed_sizes():
                stopped = run.prove(sizes, "Proving the best subset of each size")
            sizes_proved = stopped is None
    except KeyboardInterrupt:
        stopped = "interrupt"
    return ExactOutcome(
        models=run.leaders.models(),
        best_by_size=run.leaders.best_by_size(run.listed_sizes()),
        proved=proved,
        sizes_proved=sizes_proved,
        gap=0.0 if proved else run.gap(),
        nodes=run.nodes,
        stopped=stopped,
    )


class _Run:
    """The frontier changes only after a round's finds are kept, so Ctrl-C can land anywhere."""

    def __init__(self, search: Search, options: ExactOptions, workers: Workers) -> None:
        self._search, self._options, self._workers = search, options, workers
        self._deadline = time.monotonic() + (np.inf if options.time_limit is None else options.time_limit)
        self._frontier = whole_tree(~search.problem.constant)
        self.leaders = Leaders.none(search, max(options.top, 1))
        self.nodes = 0

    def listed_sizes(self) -> int:
        """With rules, a size that has no admissible subset can only be settled by trying them all."""
        if not self._options.by_size:
            return 0
        return self.leaders.winning_size() if self._options.rules else self._search.space.largest

    def gap(self) -> float:
        best = self.leaders.means().min(initial=np.inf)
        bound = self._frontier.bounds.min(initial=np.inf)
        return 1.0 if best == np.inf else float(1 - bound / best) if bound < best else 0.0

    def prove(self, sizes: int, stage: str) -> Stop | None:
        """Search the whole tree for the ranking (`sizes` 0), or for the best of each size up to `sizes`."""
        if not self._search.space.largest:
            return None
        self._frontier, start = whole_tree(~self._search.problem.constant), self.nodes
        while len(self._frontier.shares):
            self._workers.report(stage, max(0.0, 1 - float(self._frontier.shares.sum())), 1.0)
            if self._options.node_limit is not None and self.nodes >= self._options.node_limit:
                return "nodes"
            if self.nodes and time.monotonic() >= self._deadline:
                return "time"
            self._round(sizes, *self._round_size(self.nodes - start))
        self._workers.report(stage, 1.0, 1.0)
        return None

    def _round_size(self, spent: int) -> tuple[int, int]:
        """How many items, of how many nodes. Rounds grow with the search, since early bounds change fast."""
        nodes = max(spent, _FEWEST_ITEM_NODES)
        if self._options.node_limit is not None:
            nodes = min(nodes, self._options.node_limit - self.nodes)
        longest = int(_MOST_ITEM_WORK / max(len(self._search.space.forced), 48) ** 2)
        items = min(max(min(nodes // _FEWEST_ITEM_NODES, 16), nodes // (4 * longest), 1), _MOST_ITEMS)
        return items, min(nodes // items, longest)

    def _round(self, sizes: int, hands: int, budget: int) -> None:
        dealt, waiting = deal(self._frontier, hands)
        targets = self.leaders.targets(sizes)
        items = [Item(roots, targets, budget) for roots in dealt]
        results = cast(Generator[Arrays, None, None], self._workers.map(run_item, self._search, items))
        finished: list[Arrays] = []
        try:
            for result in results:
                finished.append(result)
                if time.monotonic() >= self._deadline:
                    break
        finally:
            if len(finished) < len(items) or time.monotonic() >= self._deadline:
                _abandon(results)
            self._keep(finished, dealt, waiting)

    def _keep(self, finished: list[Arrays], dealt: list[Subtrees], waiting: Subtrees) -> None:
        if not finished:
            return
        counts, subsets, sse, *_ = zip(*finished, strict=True)
        self.leaders = self.leaders.joined_by(np.concatenate(subsets), np.concatenate(sse))
        self.nodes += sum(int(nodes) for nodes, _ in counts)
        unstarted = [
            pick(roots, slice(started, None)) for roots, (_, started) in zip(dealt, counts, strict=False)
        ]
        unfinished = [Subtrees(*result[3:]) for result in finished]
        self._frontier = join([waiting, *dealt[len(finished) :], *unstarted, *unfinished])


def _abandon(results: Generator[Arrays, None, None]) -> None:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # joblib warns of the items that it cancels.
        results.close()
