"""What effects cost beside the fit that they are of: with many levels, many rows and many predictors."""

from functools import partial

import numpy as np
import pandas as pd

import modelsearch
from benchmarks.common import median_seconds, planted, show


def categories(rows: int = 20_000, levels: int = 200) -> pd.DataFrame:
    random = np.random.default_rng(0)
    codes, x = random.integers(levels, size=(3, rows)), random.normal(size=rows)
    y = 50 + x + random.normal(size=levels)[codes].sum(axis=0) + random.normal(size=rows)
    columns = {name: [f"{name}{code}" for code in own] for name, own in zip("abc", codes, strict=True)}
    return pd.DataFrame(columns | {"x": x, "y": y})


def fit_alone(frame: pd.DataFrame, target: str, terms: str) -> None:
    modelsearch.fit(frame, target, terms)


def fit_and_whatif(frame: pd.DataFrame, target: str, terms: str, change: str) -> None:
    modelsearch.whatif(modelsearch.fit(frame, target, terms).model, change).to_dict()


def main() -> None:
    wide = planted(2_000, 4_000)
    workloads = {
        "three categories of 200 levels, 20,000 rows": (categories(), "y", "x, a, b, c", "x=+1"),
        "the same with log(y)": (categories(), "log(y)", "x, a, b, c", "x=+1"),
        "1,000,000 rows": (planted(5, 1_000_000), "y", "x1, x2*x3, x4^3", "x4=+1"),
        "2,000 predictors, 4,000 rows": (wide, "y", ", ".join(wide.columns[:-1]), "x1=+1"),
    }
    rows = []
    for name, (*model, change) in workloads.items():
        alone, both = median_seconds(
            [partial(fit_alone, *model), partial(fit_and_whatif, *model, change)], repeats=3
        )
        rows.append([name, f"{alone:.2f} s", f"{both:.2f} s", f"{both / alone:.1f}"])
    show("Every average effect, with its interval", ["table", "fit", "fit and whatif", "ratio"], rows)


if __name__ == "__main__":
    main()
