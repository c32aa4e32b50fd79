"""How often the 95% intervals of a default search hold the truth, and their width beside plain regression's.

A coefficient's truth is what least squares on the same terms gives for the response without its noise.
"""

import sys
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pandas as pd
from joblib import Parallel, delayed

import modelsearch
from benchmarks.common import show

NAMES = list("abcde")
MEASURES = ("the winner's coefficients", "the model's coefficients", "effects", "mean response", "new rows")


class Kind(NamedTuple):
    rows: int
    mean: Callable[[pd.DataFrame], pd.Series]
    noise: Callable[[pd.DataFrame, np.random.Generator], np.ndarray] = lambda x, r: r.normal(size=len(x))
    correlation: float = 0.0
    twins: float = 0.0


KINDS = {
    "y = a + 0.3 b; 60 rows": Kind(60, lambda x: x.a + 0.3 * x.b),
    "the same, spread growing with a": Kind(
        60, lambda x: x.a + 0.3 * x.b, lambda x, r: r.normal(size=len(x)) * np.exp(0.5 * x.a - 0.25)
    ),
    "the same, skewed noise and correlated predictors": Kind(
        60, lambda x: x.a + 0.3 * x.b, lambda x, r: r.exponential(size=len(x)) - 1, 0.5
    ),
    "y = a + 0.5 b² + 0.5 a c + 0.15 d; 200 rows": Kind(
        200, lambda x: x.a + 0.5 * x.b**2 + 0.5 * x.a * x.c + 0.15 * x.d
    ),
    "y = a + 0.3 b, and any two predictors have r = 0.9; 60 rows": Kind(
        60, lambda x: x.a + 0.3 * x.b, correlation=0.9
    ),
    "y = a + 0.3 b, and c stands in for a (r = 0.98); 60 rows": Kind(
        60, lambda x: x.a + 0.3 * x.b, twins=0.98
    ),
    "y = a + 0.3 b + 0.2 b², a curve that is often missed; 60 rows": Kind(
        60, lambda x: x.a + 0.3 * x.b + 0.2 * x.b**2
    ),
}


def _table(kind: Kind, rows: int, random: np.random.Generator) -> pd.DataFrame:
    common, own = random.normal(size=(rows, 1)), random.normal(size=(rows, len(NAMES)))
    x = pd.DataFrame(kind.correlation**0.5 * common + (1 - kind.correlation) ** 0.5 * own, columns=NAMES)
    x["c"] = kind.twins * x.a + (1 - kind.twins**2) ** 0.5 * x.c
    return x.assign(truth=kind.mean(x), y=kind.mean(x) + kind.noise(x, random))


def _coefficients(model, frame: pd.DataFrame) -> np.ndarray:
    """The truth, the interval's ends and the classical width, for each term."""
    if model is None or not model.terms or model.response != "y":
        return np.empty((0, 4))
    truth, classical = (modelsearch.fit(frame, name, model.terms).term_table[1:] for name in ("truth", "y"))
    table = model.term_table[1:]
    return np.column_stack(
        [truth.estimate, table.ci_low, table.ci_high, classical.ci_high - classical.ci_low]
    )


def one_run(number: int, seed: int) -> list[np.ndarray]:
    kind, random = list(KINDS.values())[number], np.random.default_rng([number, seed])
    frame, new = _table(kind, kind.rows, random), _table(kind, 50, random)
    result = modelsearch.search(frame, "y", predictors=NAMES, jobs=1, seed=seed)
    found = [_coefficients(result.best, frame), _coefficients(result.model, frame)]
    if result.model is None:
        return found + [np.empty((0, 4))] * 3
    plain = modelsearch.fit(frame, "y", NAMES).best
    widths = plain.term_table.set_index("term").eval("ci_high - ci_low")
    effects = []
    for effect in result.to_dict()["effects"]:
        name = effect["predictor"]
        slopes = (kind.mean(frame.assign(**{name: frame[name] + 1e-6})) - frame.truth) / 1e-6
        effects.append([slopes.mean(), effect["ci_low"] or 0.0, effect["ci_high"] or 0.0, widths[name]])
    ours, theirs = result.model.predict(new), plain.predict(new)
    return [
        *found,
        np.array(effects),
        np.column_stack([new.truth, ours.ci_low, ours.ci_high, theirs.ci_high - theirs.ci_low]),
        np.column_stack([new.y, ours.pi_low, ours.pi_high, theirs.pi_high - theirs.pi_low]),
    ]


def main(runs: int = 400, first_seed: int = 0, *numbers: int) -> None:
    rows, seeds = [], range(first_seed, first_seed + runs)
    for number in numbers or range(len(KINDS)):
        cells = []
        for parts in zip(*Parallel(-1)(delayed(one_run)(number, seed) for seed in seeds), strict=True):
            truth, low, high, other = np.vstack(parts).T
            cells.append(
                f"{np.mean((low <= truth) & (truth <= high)):.1%} ({np.median((high - low) / other):.2f})"
            )
        rows.append([list(KINDS)[number], *cells])
    show(f"Coverage (and median relative width) over {runs} tables of each kind", ["data", *MEASURES], rows)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
