"""Correct digits on NIST's linear regression reference sets. Give the folder that holds them."""

import json
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import statsmodels.api as sm

import modelsearch
from benchmarks.common import show


def correct_digits(computed: object, certified: object) -> float:
    """The fewest in any entry, by NIST's log relative error. Certified values have 15."""
    truth = np.array(certified, dtype=float)
    errors = np.abs(np.asarray(computed) - truth) / np.where(truth == 0, 1, np.abs(truth))
    return float(np.clip(-np.log10(max(errors.max(), 1e-15)), 0, 15))


def powers(model: dict) -> list[tuple[str, int]]:
    return [
        (name, power + 1) for name in model["predictors"] for power in range(model["polynomial_degree"] or 1)
    ]


def fit_set(folder: Path, entry: dict) -> modelsearch.Model:
    terms = [f"{name}^{power}" for name, power in powers(entry["model"])]
    return modelsearch.fit(
        folder / Path(entry["file"]).name, "y", terms, intercept=entry["model"]["intercept"]
    ).best


def main(folder: Path) -> None:
    rows = []
    for name, entry in json.loads((folder / "certified.json").read_text()).items():
        table, frame = (
            fit_set(folder, entry).term_table,
            pd.read_csv(folder / Path(entry["file"]).name, dtype=float),
        )
        columns = [frame[name] ** power for name, power in powers(entry["model"])]
        design = np.column_stack([np.ones(len(frame))] * entry["model"]["intercept"] + columns)
        others = sm.OLS(frame["y"], design).fit().params, np.linalg.lstsq(design, frame["y"])[0]
        digits = [correct_digits(estimates, entry["estimates"]) for estimates in (table["estimate"], *others)]
        digits.insert(1, correct_digits(table["std_error"].fillna(0), entry["standard_errors"]))
        rows.append([name, *(f"{value:.1f}" for value in digits)])
    show(
        "Fewest correct digits",
        ["set", "coefficients", "standard errors", "statsmodels", "numpy lstsq"],
        rows,
    )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
