"""Returns on spend from a default search of simulated media histories, beside a fit that is given the true terms.

Three years of weeks. Each channel has its own unknown rate of carry-over and saturates by a Hill curve, which the
search does not have among its shapes. Two channels run in flights. There is a yearly season, and errors with
autocorrelation 0.5.
"""

import sys

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from scipy.signal import lfilter

import modelsearch
from benchmarks.common import show

CHANNELS = ("tv", "radio", "search")
WEEKS, AFTER = 156, 60


def _spend(channel: str, random: np.random.Generator) -> np.ndarray:
    amounts = random.lognormal(np.log(10_000), 0.5, WEEKS)
    if channel == "search":
        return amounts
    return amounts * np.repeat(random.random(WEEKS // 4) < 0.45, 4)


def _response(spend: np.ndarray, rate: float, half: float) -> np.ndarray:
    """With the weeks after the last, into which spend carries over."""
    stock = lfilter([1], [1, -rate], np.append(spend, np.zeros(AFTER)))
    return stock / (stock + half)


def one_run(seed: int) -> list[list[float]]:
    random, angles = np.random.default_rng(seed), 2 * np.pi * np.arange(WEEKS) / 52.18
    frame = pd.DataFrame({"week": pd.date_range("2022-01-03", periods=WEEKS, freq="7D")})
    season = np.sin(angles + random.uniform(0, 2 * np.pi))
    errors = lfilter([1], [1, -0.5], random.normal(0, 3_000, WEEKS + 50))[50:]
    sales, true_terms, truths, units = 200_000 + 10_000 * season + errors, {"season": season}, [], []
    for channel in CHANNELS:
        frame[channel] = spend = _spend(channel, random)
        rate = random.uniform(0, 0.7)
        half = random.uniform(1, 3) * spend[spend > 0].mean() / (1 - rate)
        shape, rate_of_return = _response(spend, rate, half), random.uniform(0, 1.5)
        units.append(shape.sum() / spend.sum())
        sales = sales + (1 + rate_of_return) / units[-1] * shape[:WEEKS]
        true_terms[channel] = shape[:WEEKS]
        truths.append(rate_of_return)
    result = modelsearch.search(frame.assign(sales=sales), "sales", time="week", jobs=1, seed=seed)
    returns = modelsearch.whatif(result.model, spend=",".join(CHANNELS)).returns
    told = modelsearch.fit(pd.DataFrame(true_terms).assign(sales=sales), "sales", [*list(CHANNELS), "season"])
    oracle = told.term_table.estimate[1:4] * units - 1
    return [
        [truth, found.average.estimate, found.average.low, found.average.high, known]
        for truth, found, known in zip(truths, returns, oracle, strict=True)
    ]


def main(runs: int = 200, first_seed: int = 0) -> None:
    outcomes = np.array(Parallel(-1)(delayed(one_run)(seed) for seed in range(first_seed, first_seed + runs)))
    rows = []
    for channel, (truth, estimate, low, high, known) in zip(
        CHANNELS, outcomes.transpose(1, 2, 0), strict=True
    ):
        covered = np.mean((low <= truth) & (truth <= high))
        medians = (np.median(abs(values)) for values in (high - low, estimate - truth, known - truth))
        rows.append([channel, f"{covered:.1%}", *(f"{100 * median:.0f}" for median in medians)])
    header = ["channel", "coverage", "median width", "median error", "the same, given the true terms"]
    show(f"The average return over {runs} histories, in percentage points", header, rows)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
