"""Branch and bound in rounds, which share their incumbents and never depend on the number of workers."""

import sys
import time
import warnings
from collections.abc import Generator
from math import inf
from typing import cast

import numpy as np

from modelsearch.arrays import Arrays
from modelsearch.engine.models import Models
from modelsearch.engine.problem import Task
from modelsearch.engine.workers import Workers
from modelsearch.procedures.exact import rounds
from modelsearch.procedures.exact.depth_first import Findings, Item, run_item
from modelsearch.procedures.exact.incumbents import Goal, Incumbents
from modelsearch.procedures.exact.nodes import Nodes, deal, join, pick, whole_tree
from modelsearch.procedures.exact.options import ExactOptions, ExactOutcome, Stop
from modelsearch.procedures.exact.rounds import PATIENCE, neighbourhoods, seed_nodes
from modelsearch.procedures.exact.subsets import SubsetProblem, define_subsets


def search_subsets(
    task: Task, options: ExactOptions, workers: Workers, seeds: Models | None = None
) -> ExactOutcome:
    """Prove the ranking, then the best subset of each size. Admissible `seeds` give the first bounds."""
    search = define_subsets(task, options)
    run = _Run(search, options, workers)
    proved = sizes_proved = False
    stopped: Stop | None = None
    try:
        if seeds is not None:
            run.seed(seeds)
        stopped = run.prove(
            Goal(),
            f"Searching every subset of {len(task.pool.products)} terms (Ctrl-C gives the best so far)",
        )
        proved = stopped is None
        if proved and options.by_size:
            if sizes := run.incumbents.unsettled_sizes(run.listed_sizes()):
                stopped = run.prove(Goal(sizes), "Proving the best subset of each size")
            sizes_proved = stopped is None
    except KeyboardInterrupt:
        stopped = "interrupt"
    return ExactOutcome(
        models=run.incumbents.models(),
        best_by_size=run.incumbents.best_by_size(run.listed_sizes()),
        proved=proved,
        sizes_proved=sizes_proved,
        gap=0.0 if proved else run.gap(),
        nodes=run.nodes,
        stopped=stopped,
    )


class _Run:
    """The frontier changes only after a round's finds are kept, so Ctrl-C can land anywhere."""

    def __init__(self, search: SubsetProblem, options: ExactOptions, workers: Workers) -> None:
        self._search, self._options, self._workers = search, options, workers
        self._frontier = whole_tree(~search.problem.constant)
        self._stage, self._done, self._deadline = "", 0.0, inf
        self.incumbents = Incumbents.none(search, max(options.top, 1))
        self.nodes = 0

    def listed_sizes(self) -> int:
        """With rules, a size that has no admissible subset may take very long to settle."""
        if not self._options.by_size:
            return 0
        return self.incumbents.winning_size() if self._options.rules else self._search.space.largest

    def gap(self) -> float:
        best, bound = self.incumbents.means().min(initial=inf), self._frontier.bounds.min(initial=inf)
        if best == inf:
            return 1.0
        return float(1 - bound / best) if bound < best else 0.0

    def seed(self, seeds: Models) -> None:
        roots = seed_nodes(self._search, seeds)
        if len(roots.shares):
            self._run([Item(roots, self.incumbents.cutoffs(Goal()), sys.maxsize, 1)])

    def prove(self, goal: Goal, stage: str) -> Stop | None:
        if not self._search.space.largest:
            return None
        self._frontier, self._stage, self._done = whole_tree(~self._search.problem.constant), stage, 0.0
        self._workers.report(stage, 0.0, 1.0)
        pool, spent, scouted = len(self._search.space.forced), 0, 0
        while len(self._frontier.shares):
            before = self.nodes
            allowed = inf if self._options.node_limit is None else self._options.node_limit - before
            if allowed <= 0:
                return "nodes"
            if time.monotonic() >= self._deadline:
                return "time"
            items, scouts = rounds.neighbourhood_round(pool, spent, scouted, allowed)
            if items:
                fruitful = self._search_neighbourhoods(goal, items, scouts)
                scouted += items * scouts * PATIENCE * (1 if fruitful else rounds.FRUITLESS)
            else:
                self._advance(goal, *rounds.proof_round(pool, spent, allowed))
                spent += self.nodes - before
            if self._deadline == inf and self._options.time_limit is not None:
                # The first round is short, but may have to compile the kernels.
                self._deadline = time.monotonic() + self._options.time_limit
        self._workers.report(stage, 1.0, 1.0)
        return None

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
