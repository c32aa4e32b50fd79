"""Branch and bound in rounds, which share their incumbents and never depend on the number of workers."""

import sys
import time
import warnings
from collections.abc import Generator
from math import inf
from typing import Literal, TypeAlias, cast

import numpy as np

from modelsearch.arrays import Arrays
from modelsearch.engine.family_search import FamilySearch, search_parents
from modelsearch.engine.problem import Task
from modelsearch.engine.workers import Workers
from modelsearch.method.costs import parents_work
from modelsearch.options import SearchOptions
from modelsearch.procedures.exact import rounds
from modelsearch.procedures.exact.depth_first import Findings, Item, run_item
from modelsearch.procedures.exact.incumbents import Goal, Incumbents
from modelsearch.procedures.exact.nodes import Nodes, deal, join, pick, whole_tree
from modelsearch.procedures.exact.rounds import PATIENCE, neighbourhoods, seed_nodes
from modelsearch.procedures.exact.subsets import define_subsets

Stop: TypeAlias = Literal["time", "nodes", "interrupt"]


class BranchAndBound:
    """The frontier changes only after a round's finds are kept, so Ctrl-C can land anywhere.

    The `ordinary` search gives good incumbents, but can cost far more than the proof. It runs once it
    costs no more than the nodes so far and `spare_work`. `node_limit` stops every run at the same place.
    """

    def __init__(
        self,
        task: Task,
        options: SearchOptions,
        workers: Workers,
        node_limit: int = sys.maxsize,
        spare_work: float = 0.0,
    ) -> None:
        self._task, self._search, self._workers = task, define_subsets(task, options), workers
        self._node_limit, self._time_limit, self._deadline = node_limit, options.time_limit or inf, inf
        self._spare_work = spare_work
        self._frontier, self._stage, self._done = whole_tree(~task.problem.constant), "", 0.0
        self.incumbents = Incumbents.none(self._search, options.top)
        self.ordinary: FamilySearch | None = None
        self.nodes = 0

    def gap(self) -> float:
        best, bound = self.incumbents.means().min(initial=inf), self._frontier.bounds.min(initial=inf)
        if best == inf:
            return 1.0
        return float(1 - bound / best) if bound < best else 0.0

    def prove(self, goal: Goal, stage: str = "") -> Stop | None:
        """Search the whole tree. Returns what stopped it, if anything did."""
        if not self._search.space.largest:
            return None
        self._frontier, self._stage, self._done = whole_tree(~self._search.problem.constant), stage, 0.0
        task, pool, spent, scouted = self._task, len(self._search.space.forced), 0, 0
        ordinary_work = parents_work(task.pool.dimensions, task.problem.rows, task.family)
        self._workers.report(stage, 0.0, 1.0)
        while len(self._frontier.shares):
            before, allowed = self.nodes, self._node_limit - self.nodes
            if allowed <= 0:
                return "nodes"
            if time.monotonic() >= self._deadline:
                return "time"
            items, scouts = rounds.neighbourhood_round(pool, spent, scouted, allowed)
            if self.ordinary is None and ordinary_work <= self._spare_work + rounds.work_of(pool, before):
                self._seed(goal, allowed)
                continue
            if items:
                fruitful = self._search_neighbourhoods(goal, items, scouts)
                scouted += items * scouts * PATIENCE * (1 if fruitful else rounds.FRUITLESS)
            else:
                self._advance(goal, *rounds.proof_round(pool, spent, allowed))
                spent += self.nodes - before
            # The clock starts after the first round, which is short but may have to compile the kernels.
            self._deadline = min(self._deadline, time.monotonic() + self._time_limit)
        self._workers.report(stage, 1.0, 1.0)
        return None

    def _seed(self, goal: Goal, budget: int) -> None:
        start, self.ordinary = time.monotonic(), search_parents(self._task, self._workers)
        self._deadline += time.monotonic() - start  # This too may compile.
        roots = seed_nodes(self._search, self.ordinary.models)
        if len(roots.shares):
            self._run([Item(roots, self.incumbents.cutoffs(goal), budget, 1)])

    def _search_neighbourhoods(self, goal: Goal, items: int, scouts: int) -> bool:
        roots = neighbourhoods(self._search, self.incumbents.centres(goal.sizes), items * scouts, self.nodes)
        cutoffs, hands = self.incumbents.cutoffs(goal), np.arange(items * scouts).reshape(items, scouts)
        self._run([Item(pick(roots, hand), cutoffs, 2 * scouts * PATIENCE, PATIENCE) for hand in hands])
        return not np.array_equal(cutoffs.reach, self.incumbents.cutoffs(goal).reach)

    def _advance(self, goal: Goal, items: int, budget: int) -> None:
        dealt, waiting = deal(self._frontier, items)
        cutoffs = self.incumbents.cutoffs(goal)
        findings = self._run([Item(roots, cutoffs, budget, budget) for roots in dealt])
        parts = [waiting, *dealt[len(findings) :]]
        for roots, finding in zip(dealt, findings, strict=False):
            parts += [pick(roots, slice(finding.counts[1], None)), Nodes(*finding[3:])]
        self._frontier = join(parts)

    def _run(self, items: list[Item]) -> list[Findings]:
        """Run items until the time is up, and keep what they find, also on Ctrl-C."""
        results = cast(Generator[Arrays, None, None], self._workers.map(run_item, self._search, items))
        findings: list[Findings] = []
        try:
            for result, item in zip(results, items, strict=True):
                finding = Findings(*result)
                findings.append(finding)
                self._done += item.roots.shares[: finding.counts[1]].sum() - finding.shares.sum()
                self._workers.report(self._stage, min(max(float(self._done), 0.0), 1.0), 1.0)
                if len(findings) < len(items) and time.monotonic() >= self._deadline:
                    break
        finally:
            if len(findings) < len(items):
                with warnings.catch_warnings():
                    warnings.simplefilter("ignore")  # joblib warns of the items that it cancels.
                    results.close()
            self._keep(findings)
        return findings

    def _keep(self, findings: list[Findings]) -> None:
        if findings:
            subsets = np.concatenate([finding.subsets for finding in findings])
            self.incumbents = self.incumbents.joined_by(
                subsets, np.concatenate([finding.sse for finding in findings])
            )
            self.nodes += sum(int(finding.counts[0]) for finding in findings)
