"""The exact search beside R's lmSubsets and leaps, on two threads, and as the pool grows.

Every figure times the whole of `search` on a DataFrame, and each R package its formula call on a data
frame. All find the best subset of every size; ours also proves the top 20 by the eight criteria.
Name any of lmSubsets, leaps, threads, independent and cubic to run only those parts.
"""

import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from statistics import median

import numpy as np
import pandas as pd

from benchmarks.common import median_seconds, planted, show, timed
from modelsearch import search

SEEDS = range(3)
# The numbers of predictors that each package has time for.
PEERS = {"lmSubsets": (20, 35, 40, 45), "leaps": (20, 35)}
INDEPENDENT_POOLS = (20, 30, 40, 50, 60, 70)
# The number of terms up to cubics, from so many predictors and so high an order of interaction.
CUBIC_POOLS = {12: (4, 0), 30: (4, 1), 35: (4, 3), 45: (5, 1), 55: (5, 2)}
CUBIC_SECONDS = 20.0
_NOT_INSTALLED = 3  # The status with which exact.R says so.

exact = partial(search, target="y", exact=True, validate=False, jobs=1)
linear = partial(exact, degree=1, interactions=0)
best_subsets = partial(linear, rules=False)


def independent(predictors: int, seed: int = 0) -> pd.DataFrame:
    """1,000 rows of N(0, 1) predictors, half with coefficient 0.05, and N(0, 1) noise."""
    random = np.random.default_rng(seed)
    x = random.normal(size=(1_000, predictors))
    frame = pd.DataFrame(x, columns=[f"x{number}" for number in range(1, predictors + 1)])
    return frame.assign(y=0.05 * x[:, : predictors // 2].sum(axis=1) + random.normal(size=len(x)))


def run_peer(package: str, frames: Sequence[pd.DataFrame]) -> list[list[str]] | None:
    """For each frame, the seconds and then the subsets. None if the package is not installed."""
    return run_script(Path(__file__).with_suffix(".R"), [package], frames)


def run_script(
    script: Path, arguments: Sequence[str], frames: Sequence[pd.DataFrame]
) -> list[list[str]] | None:
    if not shutil.which("Rscript"):
        return None
    with tempfile.TemporaryDirectory() as folder:
        files = [Path(folder, f"{number}.csv") for number in range(len(frames))]
        for frame, file in zip(frames, files, strict=True):
            frame.to_csv(file, index=False)
        command: list[str | Path] = ["Rscript", script, *arguments, *files]
        run = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=False)
    if run.returncode == _NOT_INSTALLED:
        return None
    run.check_returncode()
    return [line.split() for line in run.stdout.splitlines()]


def race(frame: pd.DataFrame, theirs: Sequence[str]) -> list[float]:
    """The peer's seconds, ours, and ours when the model of every size is fitted too."""
    seconds, *subsets = theirs
    ours = [
        "".join(str(int(name in model.terms)) for name in frame.columns[:-1])
        for model in best_subsets(frame).best_by_size
    ]
    if ours != subsets:
        raise RuntimeError(f"The best subsets of {len(frame.columns) - 1} predictors differ from the peer's.")
    calls: list[Callable[[], object]] = [
        lambda: best_subsets(frame),
        lambda: best_subsets(frame).best_by_size,
    ]
    return [float(seconds), *median_seconds(calls, 9)]


def beside(package: str) -> None:
    rows = []
    for count in PEERS[package]:
        frames = [independent(count, seed) for seed in SEEDS]
        answers = run_peer(package, frames)
        if answers is None:
            print(f"\nSkipped: R's {package} is not installed.")
            return
        times = [race(frame, answer) for frame, answer in zip(frames, answers, strict=True)]
        for seed, seconds in [*enumerate(times), ("mean", np.mean(times, axis=0))]:
            rows.append(
                [count, seed, *(f"{1e3 * s:,.1f}" for s in seconds), f"{seconds[0] / seconds[1]:,.2f}"]
            )
    header = ["terms", "seed", f"{package} (ms)", "search (ms)", "with best_by_size (ms)", "times faster"]
    show(f"The best subset of every size, on one thread (all equal to those of {package})", header, rows)


def two_threads() -> None:
    searches = {
        "40 independent, no rules": (partial(best_subsets, independent(40)), 9),
        "70 independent, no rules": (partial(best_subsets, independent(70)), 1),
        "45 up to cubics, rules": (partial(exact, planted(5), interactions=1), 1),
    }
    rows = []
    for name, (call, repeats) in searches.items():
        one, two = median_seconds([partial(call, jobs=jobs) for jobs in (1, 2)], repeats)
        rows.append([name, f"{one:.3f}", f"{two:.3f}", f"{one / two:.2f}"])
    show("Two threads", ["terms", "one (s)", "two (s)", "times faster"], rows)


def independent_growth() -> None:
    rows = []
    for count in INDEPENDENT_POOLS:
        frames = [independent(count, seed) for seed in SEEDS]
        seconds = [
            median(timed(partial(call, frame))[0] for frame in frames) for call in (best_subsets, linear)
        ]
        rows.append([count, *(f"{value:.3f}" for value in seconds)])
    title = "Independent predictors, one thread, median of three seeds"
    show(title, ["terms", "no rules (s)", "rules (s)"], rows)


def cubic_growth() -> None:
    rows = []
    for terms, (predictors, order) in CUBIC_POOLS.items():
        seconds, result = timed(
            partial(exact, planted(predictors), interactions=order, time_limit=CUBIC_SECONDS)
        )
        rows.append([terms, f"{seconds:.3f}", "yes" if result.proved_optimal else "no"])
    title = f"Powers and products up to cubics, with rules, one thread, for at most {CUBIC_SECONDS:.0f} s"
    show(title, ["terms", "seconds", "proved"], rows)


if __name__ == "__main__":
    exact(planted(4), interactions=0, time_limit=1)  # Compiles or loads every kernel that is timed.
    parts = {peer: partial(beside, peer) for peer in PEERS}
    others = {"threads": two_threads, "independent": independent_growth, "cubic": cubic_growth}
    for name in sys.argv[1:] or [*parts, *others]:
        {**parts, **others}[name]()
