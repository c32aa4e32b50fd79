"""Coverage of a treatment's effect, findings in designed experiments, and tests on few uneven groups."""

import sys
from itertools import product

import numpy as np
import pandas as pd
import statsmodels.formula.api as smf
from joblib import Parallel, delayed
from scipy import special

import modelsearch


def covers(seed: int, kind: str) -> bool:
    random = np.random.default_rng(seed)
    x = random.normal(size=(300, 50 if kind == "50 covariates" else 6))
    pull, push = {
        "weak confounder": (2 * x[:, 0], 0.15 * x[:, 0] + x[:, 1]),
        "curved confounder": (x[:, 0] ** 2 - 1, 0.7 * x[:, 0] ** 2 + x[:, 1]),
        "50 covariates": (
            x @ (1 / np.arange(1, x.shape[1] + 1) ** 2),
            x @ (1 / np.arange(1, x.shape[1] + 1) ** 2),
        ),
        "yes/no response": (x[:, 0], 0.7 * x[:, 0] + 0.5 * x[:, 1]),
    }[kind]
    treated, truth = 1.0 * (random.random(300) < special.expit(pull)), 0.5
    y = truth * treated + push + random.normal(size=300)
    if kind == "yes/no response":
        y = 1.0 * (random.random(300) < special.expit(truth * treated + push))
        truth = np.mean(special.expit(truth + push) - special.expit(push))
    frame = pd.DataFrame(x).add_prefix("x").assign(treated=treated, y=y)
    result = modelsearch.search(frame, "y", treatment="treated", shuffles=19, folds=2, jobs=1)
    effect = result.treated[0].effects[0].effect
    return bool(effect.low <= truth <= effect.high)


def experiment(seed: int, kind: str) -> list[bool]:
    """Whether noise gets a model; and whether two effects of three standard errors do, here and by the overall F."""
    points = list(product([-1.0, 1.0], repeat=4 if kind == "factorial" else 2))
    points += [] if kind == "factorial" else [*1.414 * np.eye(2), *-1.414 * np.eye(2), *[(0.0, 0.0)] * 5]
    frame = pd.DataFrame(np.array(points), columns=list("abcd"[: len(points[0])]))
    errors = np.random.default_rng(seed).normal(size=len(frame))
    signal = frame.assign(y=errors + 3 * (frame.a + frame.b) / np.linalg.norm(frame.a))
    formula = "y ~ (a + b + c + d) ** 2" if kind == "factorial" else "y ~ a * b + I(a**2) + I(b**2)"
    found = (modelsearch.search(rows, "y", jobs=1).model for rows in (frame.assign(y=errors), signal))
    return [*(bool(one and one.terms) for one in found), smf.ols(formula, signal).fit().f_pvalue <= 0.05]


def rejects(seed: int) -> bool:
    random = np.random.default_rng(seed)
    count = random.integers(4, 11)
    group = np.repeat(np.arange(count), random.integers(3, 60, count))
    x, y = random.normal(size=(2, count))[:, group] + random.normal(size=(2, len(group)))
    frame = pd.DataFrame({"g": group, "x": x, "y": y})
    return bool(modelsearch.fit(frame, "y", "x", group="g").term_table.p[1] <= 0.05)


if __name__ == "__main__":
    seeds, run = range(int(sys.argv[1]) if sys.argv[1:] else 400), Parallel(-1)
    for kind in ("weak confounder", "curved confounder", "50 covariates", "yes/no response"):
        print(f"{kind}: covered {np.mean(run(delayed(covers)(seed, kind) for seed in seeds)):.1%}")
    for kind in ("factorial", "composite"):
        print(
            kind,
            "noise, signal, signal by F:",
            np.mean(run(delayed(experiment)(seed, kind) for seed in seeds), axis=0),
        )
    print(f"few groups: rejected {np.mean(run(map(delayed(rejects), seeds))):.1%}")
