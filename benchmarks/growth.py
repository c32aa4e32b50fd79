"""Each feature at a usual size and at ten times that size, from a CSV file to the saved report, on one thread.

Memory is the peak of what Python and NumPy allocate, from a second run. Name workloads to run only those.
"""

import sys
import tempfile
import time
import tracemalloc
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import special

import modelsearch
from benchmarks.common import planted, show, timed


class Workload(NamedTuple):
    """`run` takes the file and, if there are `terms`, the model that was fitted with them beforehand."""

    rows: int
    table: Callable[[int], pd.DataFrame]
    run: Callable[..., Any]
    terms: str = ""
    format: str = "md"


def plain(rows: int) -> pd.DataFrame:
    levels = np.random.default_rng(1).choice(["north", "south", "east", "west"], rows)
    frame = planted(5, rows).assign(region=levels)
    return frame.assign(y=frame.y + 2 * (levels == "west"))


def gappy(rows: int) -> pd.DataFrame:
    frame = plain(rows)
    gaps = np.random.default_rng(2).random(frame.shape) < 0.08
    return frame.mask(gaps & (frame.columns != "y"))


def events(rows: int) -> pd.DataFrame:
    frame = plain(rows)
    return frame.assign(y=np.where(frame.y > frame.y.median(), "yes", "no"))


def counts(rows: int) -> pd.DataFrame:
    frame = plain(rows)
    return frame.assign(y=np.random.default_rng(3).poisson(np.exp(np.tanh(frame.y / 4) + 1)))


def treated(rows: int) -> pd.DataFrame:
    frame = plain(rows)
    given = np.random.default_rng(4).random(rows) < special.expit(frame.x1 - 2)
    return frame.assign(treated=given.astype(int), y=frame.y + given)


def grouped(rows: int) -> pd.DataFrame:
    frame, stores = plain(rows), np.arange(rows) // 20
    levels = np.random.default_rng(5).normal(0, 2, rows)[stores]
    return frame.assign(store=[f"s{store}" for store in stores], y=frame.y + levels)


def daily(rows: int) -> pd.DataFrame:
    random, days = np.random.default_rng(6), np.arange(rows)
    tv, web = random.gamma(2, 50, (2, rows))
    y = 200 + 4 * tv**0.5 + 3 * web**0.5 + 15 * np.sin(days / 58.13) + 10 * (days % 7 > 4)
    dates = pd.date_range("1990-01-01", periods=rows)
    return pd.DataFrame({"date": dates, "tv": tv, "web": web, "y": y + random.normal(0, 8, rows)})


search = partial(modelsearch.search, target="y", jobs=1)
TERMS, SPENDS = "x1, x2, x3, x2:x3, x4, x4^2, region", "sqrt(tv), sqrt(web)"
WORKLOADS = {
    "search": Workload(5_000, plain, search),
    "yes/no": Workload(2_000, events, search),
    "counts": Workload(2_000, counts, search),
    "imputation": Workload(2_000, gappy, search),
    "dates": Workload(1_000, daily, search),
    "treatment": Workload(5_000, treated, partial(search, treatment="treated")),
    "groups": Workload(5_000, grouped, partial(search, group="store")),
    "robust": Workload(5_000, plain, partial(search, robust=True)),
    "workbook": Workload(5_000, plain, partial(modelsearch.fit, target="y", terms=TERMS), format="xlsx"),
    "Word": Workload(5_000, plain, partial(modelsearch.fit, target="y", terms=TERMS), format="docx"),
    "predict": Workload(5_000, plain, lambda file, model: modelsearch.predict(model, file), TERMS),
    "whatif": Workload(5_000, plain, lambda _, model: modelsearch.whatif(model, "x2=+10%"), TERMS),
    "dueto": Workload(
        1_000, daily, lambda file, model: modelsearch.dueto(model, file, start="1990", end="1991"), SPENDS
    ),
    "budget": Workload(1_000, daily, lambda _, model: modelsearch.optimize(model, spend="tv,web"), SPENDS),
    "settings": Workload(5_000, plain, lambda _, model: modelsearch.optimize(model, vary="x2,x3,x4"), TERMS),
}


def prepared(workload: Workload, rows: int, folder: Path) -> Callable[[], object]:
    arguments = [folder / "data.csv"]
    workload.table(rows).to_csv(arguments[0], index=False)
    if workload.terms:
        arguments.append(modelsearch.fit(arguments[0], "y", workload.terms).save(folder / "fit"))

    def run() -> object:
        result = workload.run(*arguments)
        if isinstance(result, pd.DataFrame):
            return result.to_csv()
        return result.save(tempfile.mkdtemp(dir=folder), workload.format)

    return run


def seconds_and_megabytes(workload: Workload, rows: int) -> tuple[float, float]:
    with tempfile.TemporaryDirectory() as folder:
        run = prepared(workload, rows, Path(folder))
        if rows == workload.rows:
            run()  # Loads or compiles what the workload needs.
        seconds = timed(run, time.process_time)[0]
        tracemalloc.start()
        run()
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
    return seconds, peak / 2**20


def main() -> None:
    rows = []
    for name in sys.argv[1:] or WORKLOADS:
        one = WORKLOADS[name]
        (short, small), (long, large) = (seconds_and_megabytes(one, size * one.rows) for size in (1, 10))
        times = f"{short:.2f} s", f"{long:.2f} s", f"{long / short:.1f}"
        rows.append(
            [name, f"{one.rows:,}", *times, f"{small:.0f} MB", f"{large:.0f} MB", f"{large / small:.1f}"]
        )
    header = ["workload", "rows", "time", "at ten times", "ratio", "memory", "at ten times", "ratio"]
    show("Ten times the rows, in processor time", header, rows)


if __name__ == "__main__":
    main()
