"""The best split of a budget from a default search, in simulated histories whose true curves are known.

Three years of weeks and four channels, each of which carries over and saturates by a Hill curve with an exponent
from 0.8 to 1.5. Errors have autocorrelation 0.4. In the last kind, television peaks ten days before sales do.
"""

import sys

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from scipy import optimize
from scipy.signal import lfilter

import modelsearch
from benchmarks.common import show

CHANNELS, WEEKS = ["tv", "search", "social", "radio"], 156


def one_run(seed: int, kind: str) -> list[float]:
    random, dates = np.random.default_rng(seed), pd.date_range("2022-01-03", periods=WEEKS, freq="7D")
    days = dates.day_of_year.to_numpy()
    spends = random.lognormal(np.log([15_000, 7_000, 4_000, 4_000]), 0.45, (WEEKS, 4)).T
    spends[[0, 3]] *= np.repeat(
        random.random((2, WEEKS // 4)) < (1 if kind == "always on" else 0.5), 4, axis=1
    )
    sales = 200_000 + 10_000 * np.sin(2 * np.pi * (days / 365 + random.random()))
    if kind == "seasonal peak":
        spends[0] += 30_000 * np.exp(-np.square((days - 335) / 20))
        sales += 50_000 * np.exp(-np.square((days - 345) / 20))
    rates, powers = random.uniform(0, 0.7, 4), random.uniform(0.8, 1.5, 4)
    halves = random.uniform(0.5, 2.5, 4) * np.array([np.median(one[one > 0]) for one in spends]) / (1 - rates)

    def shapes(factors: np.ndarray) -> np.ndarray:
        """With the weeks after the last, in which spend goes on at its mean."""
        longer = np.hstack(
            [spends * factors[:, None], np.repeat(spends.mean(axis=1, keepdims=True), 40, axis=1)]
        )
        stocks = np.array([lfilter([1], [1, -rate], one) for rate, one in zip(rates, longer, strict=True)])
        return 1 / (1 + (halves[:, None] / np.maximum(stocks, 1e-9)) ** powers[:, None])

    totals, today = spends.sum(axis=1), shapes(np.ones(4))
    heights = random.uniform(0, 2.5, 4) * totals / today[:, :WEEKS].sum(axis=1)

    def gain(factors: np.ndarray) -> float:
        return float(heights @ (shapes(factors) - today).sum(axis=1))

    sales += heights @ today[:, :WEEKS] + lfilter([1], [1, -0.4], random.normal(0, 3_000, WEEKS))
    frame = pd.DataFrame({"week": dates, **dict(zip(CHANNELS, spends, strict=True)), "sales": sales})
    model = modelsearch.search(frame, "sales", jobs=1).model
    plan, returns = (
        modelsearch.optimize(model, spend=CHANNELS),
        modelsearch.whatif(model, spend=CHANNELS).returns,
    )
    spent = optimize.LinearConstraint(totals / totals.sum(), 1, 1)
    best = optimize.minimize(
        lambda one: -gain(one) / 1e4, np.ones(4), bounds=[(0.7, 1.3)] * 4, constraints=spent
    )
    real = gain(np.array(list(plan.settings.values())) / totals)
    slopes = [(gain(1 + step) - gain(1 - step)) / (2 * step @ totals) for step in np.eye(4) / 100]
    return [
        real / gain(best.x),
        plan.gain.estimate / gain(best.x),
        plan.gain.low <= real <= plan.gain.high,
        np.mean(
            [
                one.marginal.low <= own <= one.marginal.high
                for one, own in zip(plan.found.channels, slopes, strict=True)
            ]
        ),
        np.mean(
            [
                one.marginal.low <= own - 1 <= one.marginal.high
                for one, own in zip(returns, slopes, strict=True)
            ]
        ),
        plan.gain.low > 0,
        plan.gain.low > 0 > real,
    ]


if __name__ == "__main__":
    rows = []
    for kind in ("flighted", "always on", "seasonal peak"):
        found = np.array(
            Parallel(-1)(
                delayed(one_run)(seed, kind) for seed in range(int(sys.argv[1]) if sys.argv[1:] else 200)
            )
        )
        share, claimed = np.median(found[:, :2], axis=0)
        rows.append(
            [kind, f"{share:.0%}", f"{claimed:.2f}", *(f"{one:.1%}" for one in found[:, 2:].mean(axis=0))]
        )
    header = [
        "spend",
        "share won",
        "claimed",
        "gain covered",
        "returns covered",
        "in whatif",
        "clear",
        "clear, and loses",
    ]
    show("The best split, beside the true best", header, rows)
