"""The exact search beside R's leaps, on two threads, and as the pool grows. Needs Rscript and leaps.

Both sides are timed from a matrix in memory. Ours also proves the default top 20 by the eight criteria.
"""

import subprocess
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median

import numpy as np
import pandas as pd

from benchmarks.common import median_seconds, planted, show
from modelsearch.data.rows import Rows
from modelsearch.design.learning import Recipe, learn_design
from modelsearch.design.shapes import Plain
from modelsearch.engine.problem import Plan, prepare
from modelsearch.engine.threads import Threads, one_blas_thread
from modelsearch.engine.workers import Workers
from modelsearch.method.family import Family
from modelsearch.procedures.exact import ExactOptions, ExactOutcome, search_subsets

# The number of predictors, and how many seeds leaps has time for.
BESIDE_LEAPS = {35: 3, 40: 2}
INDEPENDENT_POOLS = (20, 30, 40, 50, 60, 70, 80)
# The number of terms up to cubics, from so many predictors and so high an order of interaction.
CUBIC_POOLS = {12: (4, 0), 30: (4, 1), 35: (4, 3), 45: (5, 1), 55: (5, 2), 61: (5, 4)}
CUBIC_SECONDS = 100.0
NO_RULES = ExactOptions(rules=False)


def independent(predictors: int, seed: int = 0) -> pd.DataFrame:
    """1,000 rows of N(0, 1) predictors, half with coefficient 0.05, and N(0, 1) noise."""
    random = np.random.default_rng(seed)
    x = random.normal(size=(1_000, predictors))
    frame = pd.DataFrame(x, columns=[f"x{number}" for number in range(1, predictors + 1)])
    return frame.assign(y=0.05 * x[:, : predictors // 2].sum(axis=1) + random.normal(size=len(x)))


def searcher(
    frame: pd.DataFrame, options: ExactOptions, degree: int = 1, order: int = 0, jobs: int = 1
) -> Callable[[], ExactOutcome]:
    """The call to time: from a matrix of predictors, through its QR factor, to the proof."""
    names = list(frame.columns[:-1])
    recipe = Recipe(Plain("y"), tuple(map(Plain, names)))
    plan = Plan(recipe, Family.within(len(names), degree, order, len(names)))
    design = learn_design(recipe, Rows.from_frame(frame))
    return lambda: search_subsets(prepare(plan, design)[0], options, Workers(Threads(jobs)))


def leaps(frame: pd.DataFrame) -> tuple[float, list[tuple[int, ...]]]:
    with tempfile.TemporaryDirectory() as folder:
        data = Path(folder, "data.csv")
        frame.to_csv(data, index=False)
        printed = subprocess.check_output(["Rscript", Path(__file__).with_suffix(".R"), data], text=True)
    seconds, *subsets = printed.split()
    return float(seconds), [
        tuple(term for term, mark in enumerate(marks) if mark == "1") for marks in subsets
    ]


def race(predictors: int, seed: int) -> tuple[float, float]:
    """The seconds that leaps and the exact search take to find the same subsets."""
    frame = independent(predictors, seed)
    theirs, subsets = leaps(frame)
    search = searcher(frame, NO_RULES)
    outcome = search()
    if not outcome.sizes_proved or list(map(outcome.models.terms_of, outcome.best_by_size)) != subsets:
        raise RuntimeError(f"The subsets differ from leaps's with {predictors} predictors, seed {seed}.")
    return theirs, median_seconds([search], 9)[0]


def beside_leaps() -> list[float]:
    """Returns leaps's times on the largest pool."""
    races = {count: [race(count, seed) for seed in range(seeds)] for count, seeds in BESIDE_LEAPS.items()}
    rows = [
        [count, seed, f"{theirs:.2f}", f"{ours:.4f}", f"{theirs / ours:,.0f}"]
        for count, times in races.items()
        for seed, (theirs, ours) in [*enumerate(times), ("all", np.sum(times, axis=0))]
    ]
    title = "The best subset of every size, on one thread (all equal to leaps's)"
    show(title, ["terms", "seed", "leaps (s)", "--no-rules (s)", "times faster"], rows)
    return [theirs for theirs, _ in races[max(races)]]


def two_threads() -> None:
    searches = {
        "40 independent, no rules": (partial(searcher, independent(40), NO_RULES), 9),
        "80 independent, no rules": (partial(searcher, independent(80), NO_RULES), 3),
        "55 up to cubics, rules": (partial(searcher, planted(5), ExactOptions(), 3, 2), 1),
    }
    rows = []
    for name, (call, repeats) in searches.items():
        turns = [[timed(call(jobs=jobs))[0] for jobs in (1, 2)] for _ in range(repeats)]
        one, two = np.median(turns, axis=0)
        rows.append([name, f"{one:.3f}", f"{two:.3f}", f"{one / two:.2f}"])
    show("Two threads", ["terms", "one (s)", "two (s)", "times faster"], rows)


def timed(call: Callable[[], ExactOutcome]) -> tuple[float, ExactOutcome]:
    start = time.perf_counter()
    outcome = call()
    return time.perf_counter() - start, outcome


def independent_growth() -> None:
    rows = []
    for count in INDEPENDENT_POOLS:
        frames = [independent(count, seed) for seed in range(3)]
        seconds = [
            median(timed(searcher(frame, options))[0] for frame in frames)
            for options in (NO_RULES, ExactOptions())
        ]
        rows.append([count, *(f"{value:.3f}" for value in seconds)])
    title = "Independent predictors, one thread, median of three seeds"
    show(title, ["terms", "no rules (s)", "rules (s)"], rows)


def cubic_growth(leaps_times: list[float]) -> None:
    rows = []
    for terms, (predictors, order) in CUBIC_POOLS.items():
        options = ExactOptions(time_limit=CUBIC_SECONDS)
        seconds, outcome = timed(searcher(planted(predictors), options, 3, order))
        verdict = "yes" if outcome.proved else f"no, gap {outcome.gap:.1%}"
        shares = ", ".join(f"{seconds / theirs:.2g}" for theirs in leaps_times)
        rows.append([terms, f"{seconds:.3f}", f"{outcome.nodes:,}", verdict, shares])
    title = f"Powers and products up to cubics, with rules, one thread, for at most {CUBIC_SECONDS:.0f} s"
    show(title, ["terms", "seconds", "nodes", "proved", "as a share of leaps at 40, by seed"], rows)


if __name__ == "__main__":
    with one_blas_thread():
        leaps_times = beside_leaps()
        two_threads()
        independent_growth()
        cubic_growth(leaps_times)
