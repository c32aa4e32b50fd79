"""Groups and panels: false findings, coverage, the orange juice panel, and the cost of absorbing.

python -m benchmarks.groups [TABLES [ROWS]]; 0 skips a part.
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
from joblib import Parallel, delayed

import modelsearch
from benchmarks.common import median_seconds, planted, show

ORANGE_JUICE = Path("../shared/data/marketing/oj_trop.csv")
PRICES = ["price", "p_tropicana", "p_minutemaid", "p_dominicks"]
TERMS = ", ".join([*(f"log({name})" for name in PRICES), "deal", "feat", "store"])


def subjects(seed: int, slope: float, slope_spread: float, traits: bool) -> pd.DataFrame:
    """25 subjects of 8 rows. Half of the variance of a, b and the noise lies between subjects, and all of c's."""
    random = np.random.default_rng([1, seed])
    subject = np.repeat(np.arange(25), 8)
    level, own_slope, c, d, *habits = random.normal(size=(6, 25))[:, subject]
    a, b = habits + random.normal(size=(2, 200))
    y = (slope + slope_spread * own_slope) * a + slope * traits * c + level + random.normal(size=200)
    frame = pd.DataFrame({"y": y, "a": a, "b": b, "subject_id": subject + 1})
    return frame.assign(c=c, d=d) if traits else frame


def panel(seed: int, slope: float) -> pd.DataFrame:
    """20 stores by 40 weeks, with a level for each store and each week. b and c are chain-wide."""
    random = np.random.default_rng([2, seed])
    store, week = np.divmod(np.arange(800), 40)
    shock, b, c = random.normal(size=(3, 40))[:, week]
    a, noise = random.normal(size=(2, 800))
    y = slope * (a + c) + random.normal(size=20)[store] + shock + noise
    return pd.DataFrame({"y": y, "a": a, "b": b, "c": c, "store": store + 1, "week": week + 1})


KINDS = {
    "subjects; predictors vary within them": (lambda seed, slope: subjects(seed, slope, 0, False), {}),
    "subjects; two predictors do not": (lambda seed, slope: subjects(seed, slope, 0, True), {}),
    "subjects; each has its own slope": (lambda seed, slope: subjects(seed, slope, 0.7, False), {}),
    "stores by weeks": (panel, {"time": "week"}),
}


def covered(result: modelsearch.SearchResult, truth: dict[str, float]) -> dict[str, bool]:
    """A predictor without an interval is reported as having no effect."""
    effects = {one["predictor"]: one for one in result.to_dict()["effects"]}
    ends = {name: [effects.get(name, {}).get(end) or 0.0 for end in ("ci_low", "ci_high")] for name in truth}
    return {name: ends[name][0] <= value <= ends[name][1] for name, value in truth.items()}


def one_run(kind: str, seed: int) -> list[float]:
    make, options = KINDS[kind]
    noise = modelsearch.search(make(seed, 0.0), "y", jobs=1, seed=seed, **options).validation
    frame = make(seed, 1.0)
    result = modelsearch.search(frame, "y", jobs=1, seed=seed, **options)
    inside = covered(result, {"a": 1.0, "b": 0.0, "c": 1.0})
    false = [bool(noise and (noise.chance_p or 1) <= 0.05), bool(noise and noise.signal)]
    return [
        *false,
        result.validation.signal,
        inside["a"],
        inside["b"],
        inside["c"] if "c" in frame else np.nan,
    ]


def with_random_spend(frame: pd.DataFrame, seed: int) -> pd.DataFrame:
    weeks, dates = frame["date"].factorize()
    return frame.assign(spend=np.random.default_rng([3, seed]).uniform(0, 100, len(dates))[weeks])


def spend_in_fit(frame: pd.DataFrame, seed: int, **options: object) -> bool:
    frame = with_random_spend(frame, seed)
    model = modelsearch.fit(frame, "log(units)", terms=f"spend, {TERMS}", time="date", **options).model
    return model.coefficients[1].p <= 0.05


def spend_in_search(frame: pd.DataFrame, seed: int) -> bool:
    result = modelsearch.search(with_random_spend(frame, seed), "units", time="date", jobs=1, seed=seed)
    return not covered(result, {"spend": 0.0})["spend"]


def simulations(tables: int) -> None:
    rows = []
    for kind in KINDS:
        shares = np.mean(Parallel(-1)(delayed(one_run)(kind, seed) for seed in range(tables)), axis=0)
        rows.append([kind, *("" if np.isnan(share) else f"{share:.1%}" for share in shares)])
    header = [
        "data",
        "noise: chance_p <= 0.05",
        "noise: called real",
        "signal found",
        "covers a",
        "covers b (0)",
        "covers c",
    ]
    show(f"{tables} tables of each kind, with default settings", header, rows)


def orange_juice(tables: int) -> None:
    frame, rows = pd.read_csv(ORANGE_JUICE), []
    for name, options in (("fit", {}), ("fit --no-group", {"group": False})):
        model = modelsearch.fit(frame, "log(units)", terms=TERMS, time="date", **options).model
        found = Parallel(-1)(delayed(spend_in_fit)(frame, seed, **options) for seed in range(tables))
        rows.append([name, f"{model.coefficients[1].std_error:.3f}", f"{np.mean(found):.1%} of {tables}"])
    searches = max(tables // 4, 1)
    found = Parallel(-1)(delayed(spend_in_search)(frame, seed) for seed in range(searches))
    rows.append(["search", "", f"{np.mean(found):.1%} of {searches}"])
    show(
        "oj_trop.csv with --time date",
        ["command", "SE of log(price)", "a random weekly spend is significant"],
        rows,
    )


def absorbing(rows: int) -> None:
    frame, random = planted(5, rows), np.random.default_rng(0)
    store = random.integers(rows // 100, size=rows)
    grouped = frame.assign(store=store, y=frame["y"] + random.normal(size=rows // 100)[store])
    calls = [lambda: modelsearch.search(frame, "y"), lambda: modelsearch.search(grouped, "y", absorb="store")]
    plain, absorbed = median_seconds(calls, 3)
    cells = [f"{plain:.1f} s", f"{absorbed:.1f} s", f"{absorbed / plain:.2f}"]
    show(
        f"A default search of {rows:,} rows",
        ["no groups", f"{rows // 100:,} absorbed groups", "ratio"],
        [cells],
    )


def main(tables: int = 400, rows: int = 1_000_000) -> None:
    if tables:
        simulations(tables)
    if tables and ORANGE_JUICE.exists():
        orange_juice(tables)
    if rows:
        absorbing(rows)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
