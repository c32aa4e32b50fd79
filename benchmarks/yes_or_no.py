"""A default search of yes/no responses: held-out log loss on real tables, and its claims on simulated ones."""

import sys

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from scipy import special
from sklearn.metrics import log_loss

import modelsearch
from benchmarks import peers
from benchmarks.common import show
from benchmarks.real_data import predictions
from benchmarks.real_tables import YES_OR_NO, RealTable

NAMES = list("abcd")
# Rows, and the intercept that gives about this share of events.
KINDS = {"half are events; 200 rows": (200, 0.0), "5% are events; 600 rows": (600, -3.0)}


def held_out(table: RealTable) -> list[float]:
    """The terms, and each log loss over plain logistic regression's."""
    target, parts, terms = table.target, [], []
    event = max(table.load()[target])
    for split in table.splits():
        training, new = (rows.assign(**{target: (rows[target] == event) * 1.0}) for rows in split)
        result = modelsearch.search(training, target, jobs=1)
        ours = (predictions(model, training, new, target).prediction for model in (result.model, result.best))
        others = (peer(training, new, target) for peer in (peers.logistic_lasso, peers.forest_classifier))
        parts.append(np.array([new[target], peers.logistic(training, new, target), *ours, *others]))
        terms.append(len(result.model.terms) if result.model else 0)
    observed, *predicted = np.hstack(parts)
    # A forest can give a probability of exactly 0, so all are kept to what its hundred trees can tell.
    plain, *losses = (
        log_loss(observed, np.clip(one, 0.005, 0.995) if n == 4 else one) for n, one in enumerate(predicted)
    )
    return [np.median(terms), *(np.array(losses) / plain)]


def simulated(rows: int, intercept: float, seed: int) -> list[float]:
    """Whether noise is called real, and the coverage of each kind of interval where a and b matter."""
    random = np.random.default_rng([rows, seed])
    frame = pd.DataFrame(random.normal(size=(rows + 50, len(NAMES))), columns=NAMES)
    chances = special.expit(intercept + frame.a + 0.4 * frame.b)
    known, new = frame[:rows], frame[rows:]
    noise = modelsearch.search(
        known.assign(y=random.random(rows) < special.expit(intercept)), "y", jobs=1, seed=seed
    )
    result = modelsearch.search(known.assign(y=random.random(rows) < chances[:rows]), "y", jobs=1, seed=seed)
    found = [
        (noise.validation.chance_p or 1) <= 0.05,
        bool(noise.model and noise.model.terms),
        result.validation.signal,
    ]
    if result.model is None:
        return [*found, np.nan, np.nan]
    slope = (chances * (1 - chances))[:rows].mean()
    truths = {"a": slope, "b": 0.4 * slope, "c": 0.0, "d": 0.0}
    effects = [
        (one["ci_low"] or 0.0) <= truths[one["predictor"]] <= (one["ci_high"] or 0.0)
        for one in result.to_dict()["effects"]
    ]
    means = result.model.predict(new)
    return [
        *found,
        np.mean(effects),
        np.mean((means.ci_low <= chances[rows:]) & (chances[rows:] <= means.ci_high)),
    ]


def main(runs: int = 200) -> None:
    figures = np.array(Parallel(-1)(delayed(held_out)(table) for table in YES_OR_NO))
    rows = [
        [table.source.split("/")[1], f"{one[0]:g}", *(f"{ratio:.3f}" for ratio in one[1:])]
        for table, one in zip(YES_OR_NO, figures, strict=True)
    ]
    means = np.exp(np.log(figures[:, 1:]).mean(axis=0))
    rows.append(["**geometric mean**", f"{np.median(figures[:, 0]):g}", *(f"{mean:.3f}" for mean in means)])
    header = ["table", "terms", "the model to use", "the winner", "logistic lasso", "forest"]
    show("Held-out log loss relative to plain logistic regression", header, rows)
    rows = []
    for name, kind in KINDS.items():
        shares = np.nanmean(Parallel(-1)(delayed(simulated)(*kind, seed) for seed in range(runs)), axis=0)
        rows.append([name, *(f"{share:.1%}" for share in shares)])
    header = [
        "data",
        "noise: chance_p <= 0.05",
        "noise: a model with terms",
        "signal found",
        "effects covered",
    ]
    show(f"{runs} tables of each kind", [*header, "probabilities covered"], rows)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
