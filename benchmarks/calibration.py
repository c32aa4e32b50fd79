"""How often validation is fooled by noise, and how often it finds a planted model."""

import sys
from collections.abc import Callable

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from scipy.signal import lfilter

import modelsearch
from benchmarks.common import show

Maker = Callable[[np.random.Generator], np.ndarray]


def _planted(random: np.random.Generator) -> np.ndarray:
    x = random.normal(2, 1, (60, 4))
    signal = x[:, 0] - 0.5 * x[:, 1] * x[:, 2]  # Its variance is 3.25.
    return np.column_stack([signal + random.normal(0, np.sqrt(3.25), 60), x])


KINDS: dict[str, Maker] = {
    "normal noise, 60 rows, 4 predictors": lambda random: random.normal(2, 1, (60, 5)),
    "lognormal noise, 60 rows, 4 predictors": lambda random: random.lognormal(0, 1, (60, 5)),
    "autocorrelated noise (0.8), 104 rows, 3 predictors": lambda random: (
        10 + lfilter([1], [1, -0.8], random.normal(size=(304, 4)), axis=0)[200:]
    ),
    "planted model, R² 0.5, 60 rows, 4 predictors": _planted,
}


def one_run(kind: int, seed: int) -> tuple[bool, bool, bool]:
    values = list(KINDS.values())[kind](np.random.default_rng([kind, seed]))
    frame = pd.DataFrame(values, columns=["y", *(f"x{number}" for number in range(1, values.shape[1]))])
    result = modelsearch.search(frame, "y", jobs=1, seed=seed)
    chance_p = result.validation.chance_p
    return (
        result.best is not None,
        chance_p is not None and chance_p <= 0.05,
        bool(result.recommended and result.recommended.terms),
    )


def main(runs: int = 400, first_seed: int = 0) -> None:
    rows = []
    for kind, name in enumerate(KINDS):
        outcomes = Parallel(-1)(delayed(one_run)(kind, seed) for seed in range(first_seed, first_seed + runs))
        rows.append([name, *(f"{share:.1%}" for share in np.mean(outcomes, axis=0))])
    header = ["data", "a model is found", "chance_p <= 0.05", "a model with terms is recommended"]
    show(f"{runs} data sets of each kind, with default settings", header, rows)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
