"""The whole `search()` call, warm and without validation, beside the statsmodels loop.

The loop is timed on a random sample of the parents and scaled up. The sample is stratified by the
number of terms, since a few large parents take most of the time. Its term columns are made
beforehand, and it must select the same models as the search.
"""

import time
from functools import partial
from math import prod

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

import modelsearch
from benchmarks.common import median_seconds, planted, show
from benchmarks.loop import select_model

STRATA = 50
WORKLOADS = (("8 predictors, all interactions", 8, "all"), ("13 predictors, first order", 13, 1))


def loop_seconds(frame: pd.DataFrame, result: modelsearch.SearchResult) -> float:
    parents = list(result.parent_terms())
    columns = pd.DataFrame(
        {str(term): prod(frame[f.name] ** f.power for f in term.factors) for term in max(parents, key=len)}
    )
    selected = result.parent_table["model"].map(result.model_table.set_index("id")["terms"]).fillna("")
    order = np.argsort([len(terms) for terms in parents], kind="stable")
    # Strata hold equal shares of the likely work, so those of large parents are small.
    work = np.cumsum([len(parents[index]) ** 2 for index in order])
    strata = np.split(order, np.unique(np.searchsorted(work, np.arange(1, STRATA) * work[-1] / STRATA)))
    random, total = np.random.default_rng(0), 0.0
    for stratum in strata:
        index = random.choice(stratum)
        start = time.perf_counter()
        terms = select_model(columns[[str(term) for term in parents[index]]], frame["y"])
        total += (time.perf_counter() - start) * len(stratum)
        if ", ".join(terms or ()) != selected[index]:
            raise RuntimeError(f"The loop and the search disagree on M{index + 1}.")
    return total


def main() -> None:
    rows = []
    for name, predictors, interactions in WORKLOADS:
        frame = planted(predictors)
        family = {"interactions": interactions, "max_predictors": predictors}
        search = partial(modelsearch.search, frame, "y", validate=False, **family)
        one, two = median_seconds([partial(search, jobs=1), partial(search, jobs=2)], repeats=15)
        with threadpool_limits(1):
            loop = loop_seconds(frame, result := search())
        ratios = f"{loop / one:,.0f}", f"{loop / two:,.0f}", f"{one / two:.2f}"
        rows.append(
            [
                name,
                f"{result.family.parents:,}",
                f"{loop:,.0f} s",
                f"{one * 1e3:.0f} ms",
                f"{two * 1e3:.0f} ms",
                *ratios,
            ]
        )
    header = [
        "workload",
        "parents",
        "loop (scaled up)",
        "1 thread",
        "2 threads",
        "loop / 1",
        "loop / 2",
        "1 / 2",
    ]
    show("The search beside the loop", header, rows)


if __name__ == "__main__":
    main()
