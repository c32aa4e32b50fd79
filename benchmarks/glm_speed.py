"""Searches for a yes/no response beside a statsmodels loop and R's BranchGLM.

Every figure times a whole public call on one thread. BranchGLM is left out if R cannot find it.
"""

import time
from functools import partial
from math import prod
from pathlib import Path

import numpy as np
import pandas as pd
import statsmodels.api as sm
from scipy import special, stats
from threadpoolctl import threadpool_limits

import modelsearch
from benchmarks.common import median_seconds, planted, show
from benchmarks.exact import run_script
from benchmarks.loop import without_collinear

# One in this many parents goes through the loop.
STRIDE = 5
SEEDS = range(3)


def planted_events(predictors: int) -> pd.DataFrame:
    """`planted`, with the response cut at its median."""
    frame = planted(predictors)
    return frame.assign(y=(frame.y > frame.y.median()).astype(int))


def correlated_events(predictors: int, seed: int) -> pd.DataFrame:
    """1,000 rows of N(0, 1) predictors with pairwise correlation 0.5. Half have the coefficients 0.4 and -0.4."""
    random = np.random.default_rng(seed)
    x = (random.normal(size=(1_000, predictors)) + random.normal(size=(1_000, 1))) / np.sqrt(2)
    linear = x[:, : predictors // 2] @ np.resize([0.4, -0.4], predictors // 2)
    frame = pd.DataFrame(x, columns=[f"x{number}" for number in range(1, predictors + 1)])
    return frame.assign(y=(random.random(len(x)) < special.expit(linear)).astype(int))


def select_model(terms: pd.DataFrame, response: pd.Series) -> list[str] | None:
    """The loop that a user would write, for one parent."""
    design = sm.add_constant(terms[without_collinear(terms, response)])
    fit = unrestricted = sm.Logit(response, design).fit(disp=False)
    if fit.llr_pvalue > 0.05:
        return None
    while fit.pvalues.drop("const").max() > 0.05:
        design = design.drop(columns=fit.tvalues.drop("const").abs().idxmin())
        if design.shape[1] == 1:
            return None
        fit = sm.Logit(response, design).fit(disp=False)
    eliminated = unrestricted.df_model - fit.df_model
    if eliminated and stats.chi2.sf(2 * (unrestricted.llf - fit.llf), eliminated) <= 0.05:
        return None
    return list(design.columns[1:]) if response.value_counts().min() >= 5 * fit.df_model else None


def beside_the_loop() -> None:
    frame = planted_events(6)
    search = partial(modelsearch.search, frame, "y", interactions="all", validate=False, jobs=1)
    (ours,), result = median_seconds([search], repeats=9), search()
    parents = list(result.parent_terms())
    columns = pd.DataFrame(
        {str(term): prod(frame[f.name] ** f.power for f in term.factors) for term in max(parents, key=len)}
    )
    selected = result.parent_table["model"].map(result.model_table.set_index("id")["terms"]).fillna("")
    start = time.perf_counter()
    for index in np.argsort([len(terms) for terms in parents], kind="stable")[STRIDE // 2 :: STRIDE]:
        terms = select_model(columns[[str(term) for term in parents[index]]], frame["y"])
        if ", ".join(terms or ()) != selected[index]:
            raise RuntimeError(f"The loop and the search disagree on M{index + 1}.")
    loop = (time.perf_counter() - start) * STRIDE
    row = [len(parents), f"{loop:.1f} s", f"{ours * 1e3:.0f} ms", f"{loop / ours:.0f}"]
    show("6 predictors, all interactions", ["parents", "loop (scaled up)", "search()", "ratio"], [row])


def beside_branchglm() -> None:
    options = {"exact": True, "rules": False, "degree": 1, "interactions": 0, "top": 10, "validate": False}
    rows = []
    for predictors in (15, 20, 25, 30):
        frames = [correlated_events(predictors, seed) for seed in SEEDS]
        if (lines := run_script(Path(__file__).with_suffix(".R"), [], frames)) is None:
            return
        searches = [partial(modelsearch.search, frame, "y", jobs=1, **options) for frame in frames]
        for search, line in zip(searches, lines, strict=True):
            models = search().model_table
            found = np.sort(models.sse + 2 * (models.terms.str.count(",") + 2))[:10]
            if not np.allclose(found, np.array(line[1:], float), rtol=0, atol=1e-3):
                raise RuntimeError(f"BranchGLM and the search disagree at {predictors} predictors.")
        ours, theirs = np.array(median_seconds(searches, 3)), np.array([float(line[0]) for line in lines])
        means = f"{theirs.mean() * 1e3:.0f} ms", f"{ours.mean() * 1e3:.0f} ms"
        rows.append([predictors, *means, f"{theirs.sum() / ours.sum():.1f}", f"{min(theirs / ours):.1f}"])
    header = ["predictors", "BranchGLM", "search()", "ratio", "lowest ratio"]
    show(f"The ten best logistic models by AIC, mean of {len(SEEDS)} tables", header, rows)


if __name__ == "__main__":
    with threadpool_limits(1):
        beside_the_loop()
        beside_branchglm()
