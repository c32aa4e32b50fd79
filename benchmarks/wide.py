"""Default runs on 300 rows of independent predictors: with ten true ones, and with a response of pure noise.

A true predictor has coefficient 1, and the noise has SD 1. The arguments are how many tables of each kind to make.
"""

import sys
import time
from statistics import median

import numpy as np
import pandas as pd
from joblib import Parallel, delayed

import modelsearch
from benchmarks.common import show

ROWS, TRUE = 300, 10
WIDTHS = (40, 200, 2_000)


def table(predictors: int, true: int, seed: int) -> tuple[pd.DataFrame, list[str]]:
    random = np.random.default_rng([predictors, true, seed])
    frame = pd.DataFrame(random.normal(size=(ROWS, predictors))).add_prefix("x")
    names = random.choice(frame.columns, true, replace=False).tolist()
    return frame.assign(y=frame[names].sum(axis=1) + random.normal(size=ROWS)), names


def with_signal(predictors: int, seed: int) -> tuple[bool, int, float]:
    """Whether the winner holds every true predictor as a term, how many terms it has, and the seconds."""
    frame, names = table(predictors, TRUE, seed)
    start = time.process_time()
    terms = modelsearch.search(frame, "y", jobs=1).best.terms
    return set(names) <= set(terms), len(terms), time.process_time() - start


def with_noise(predictors: int, seed: int) -> tuple[bool, bool]:
    """Whether the winner passes its chance test, and whether the report leads with a model said to beat chance."""
    validation = modelsearch.search(table(predictors, 0, seed)[0], "y", jobs=1).validation
    return bool(validation.chance and validation.chance.passed), validation.model_chance_p <= 0.05


def main(signals: int = 5, noises: int = 40) -> None:
    rows = []
    for predictors in WIDTHS:
        found, terms, seconds = zip(
            *Parallel(-1)(delayed(with_signal)(predictors, seed) for seed in range(signals)), strict=True
        )
        fooled = np.sum(Parallel(-1)(delayed(with_noise)(predictors, seed) for seed in range(noises)), axis=0)
        sizes = f"{sum(found)} of {signals}", f"{median(terms):g}", f"{median(seconds):.1f} s"
        rows.append([f"{predictors:,}", *sizes, *(f"{count} of {noises}" for count in fooled)])
    header = [
        "predictors",
        "winner holds all 10",
        "its terms",
        "time",
        "noise: winner passes",
        "noise: called real",
    ]
    show("Wide tables (terms and processor time are medians)", header, rows)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
