"""The benchmark data, and helpers for timing and printing."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from statistics import median
from typing import IO, TypeVar

import numpy as np
import pandas as pd
from tabulate import tabulate

T = TypeVar("T")

# What a user would otherwise run. Its arguments are a file, the response, and the predictors if not all.
SCRIPT = """
import sys
import pandas as pd
import statsmodels.api as sm
file, target, *predictors = sys.argv[1:]
frame = pd.read_csv(file)
x = frame[predictors] if predictors else frame.drop(columns=target)
print(sm.OLS(frame[target], sm.add_constant(x)).fit().summary())
"""
_GO_BETWEEN = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def planted(predictors: int, rows: int = 1_000, seed: int = 0) -> pd.DataFrame:
    """Predictors N(2, 1), and y = 1 + x1 - 0.8 x2 x3 + 0.1 x4^3 + N(0, 2^2)."""
    random = np.random.default_rng(seed)
    x = random.normal(2, 1, (rows, predictors))
    frame = pd.DataFrame(x, columns=[f"x{number}" for number in range(1, predictors + 1)])
    return frame.assign(
        y=1 + x[:, 0] - 0.8 * x[:, 1] * x[:, 2] + 0.1 * x[:, 3] ** 3 + random.normal(0, 2, rows)
    )


def timed(call: Callable[[], T], clock: Callable[[], float] = time.perf_counter) -> tuple[float, T]:
    start = clock()
    result = call()
    return clock() - start, result


def median_seconds(calls: Sequence[Callable[[], object]], repeats: int) -> list[float]:
    """Each call is warmed up, and then they take turns, so that drift in the machine's speed is shared."""
    times: list[list[float]] = [[] for _ in calls]
    for _ in range(repeats + 1):
        for call, seconds in zip(calls, times, strict=True):
            seconds.append(timed(call)[0])
    return [median(seconds[1:]) for seconds in times]


def run_python(*arguments: str) -> float:
    """The seconds that a new process takes, in an empty folder."""
    return first_output_and_end(*arguments)[1]


def first_output_and_end(*arguments: str, **environment: str) -> tuple[float, float]:
    """The seconds until a new process first prints, and until it ends."""
    start = time.perf_counter()
    with _running(arguments, environment) as output:
        output.read(1)
        first = time.perf_counter() - start
    return first, time.perf_counter() - start


def seconds_and_megabytes(*arguments: str) -> tuple[float, float]:
    """The peak comes from a small go-between, since a child starts with its parent's peak."""
    start = time.perf_counter()
    with _running(("-c", _GO_BETWEEN, sys.executable, *arguments), {}) as output:
        kilobytes = int(output.read())
    return time.perf_counter() - start, kilobytes / 1024


@contextmanager
def _running(arguments: Sequence[str], environment: dict[str, str]) -> Iterator[IO[bytes]]:
    settings = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
    settings |= {"PYTHONPATH": os.getcwd()} | environment
    command = [sys.executable, *arguments]
    with (
        tempfile.TemporaryDirectory() as folder,
        subprocess.Popen(
            command, cwd=folder, env=settings, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
        ) as process,
    ):
        assert process.stdout is not None
        yield process.stdout
        process.stdout.read()
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, command)


def show(title: str, header: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    print(f"\n{title}\n\n{tabulate(rows, header, 'github', disable_numparse=True)}", flush=True)
