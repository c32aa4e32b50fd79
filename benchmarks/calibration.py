"""How often a default search is fooled by noise, and how often it finds what was planted."""

import sys
from collections.abc import Callable

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from scipy.signal import lfilter

import modelsearch
from benchmarks.common import show

Maker = Callable[[np.random.Generator], np.ndarray]
FIVE = [f"x{number}" for number in range(1, 6)]


def _uneven(random: np.random.Generator) -> np.ndarray:
    x = random.normal(2, 1, (60, 4))
    return np.column_stack([random.normal(size=60) * np.exp(0.7 * x[:, 0]), x])


def _planted(random: np.random.Generator) -> np.ndarray:
    x = random.normal(2, 1, (60, 4))
    signal = x[:, 0] - 0.5 * x[:, 1] * x[:, 2]  # Its variance is 3.25.
    return np.column_stack([signal + random.normal(0, np.sqrt(3.25), 60), x])


def _five_of_ten(random: np.random.Generator) -> np.ndarray:
    x = random.normal(5, 1, (200, 10))
    return np.column_stack([x[:, :5].sum(axis=1) + random.normal(size=200), x])


KINDS: dict[str, Maker] = {
    "normal noise; 60 rows, 4 predictors": lambda random: random.normal(2, 1, (60, 5)),
    "lognormal noise and predictors; 60 rows, 4 predictors": lambda random: random.lognormal(0, 1, (60, 5)),
    "noise whose spread grows with a predictor; 60 rows, 4 predictors": _uneven,
    "noise with autocorrelation 0.8, not labelled; 104 rows, 3 predictors": lambda random: (
        10 + lfilter([1], [1, -0.8], random.normal(size=(304, 4)), axis=0)[200:]
    ),
    "a planted model with R² of 0.5; 60 rows, 4 predictors": _planted,
    "5 straight effects; 200 rows, 10 predictors": _five_of_ten,
}


def one_run(kind: int, seed: int) -> tuple[bool, ...]:
    values = list(KINDS.values())[kind](np.random.default_rng([kind, seed]))
    frame = pd.DataFrame(values, columns=["y", *(f"x{number}" for number in range(1, values.shape[1]))])
    result = modelsearch.search(frame, "y", jobs=1, seed=seed)
    chance_p, terms = result.validation.chance_p, result.model.terms if result.model else []
    return result.best is not None, chance_p is not None and chance_p <= 0.05, bool(terms), terms == FIVE


def main(runs: int = 400, first_seed: int = 0, *kinds: int) -> None:
    rows, seeds = [], range(first_seed, first_seed + runs)
    for kind in kinds or range(len(KINDS)):
        outcomes = Parallel(-1)(delayed(one_run)(kind, seed) for seed in seeds)
        rows.append([list(KINDS)[kind], *(f"{share:.1%}" for share in np.mean(outcomes, axis=0))])
    header = ["data", "a winner", "chance_p <= 0.05", "the model to use has terms", "exactly x1 to x5"]
    show(f"{runs} tables of each kind, with default settings", header, rows)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
