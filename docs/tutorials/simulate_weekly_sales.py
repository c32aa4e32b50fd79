"""Writes the simulated files of the weekly sales tutorial into the current folder."""

import numpy as np
import pandas as pd

ELASTICITY = -1.5
CARRY_OVER = 0.5
_SEASON = np.array([-10, -10, -5, 0, 0, 0, 0, 0, 0, 5, 25, 40]) / 100


def weekly_sales(seed: int = 1) -> pd.DataFrame:
    """Three years in which price cuts fall mostly in November and December, the peak season."""
    random = np.random.default_rng(seed)
    weeks = pd.date_range("2022-01-03", periods=156, freq="7D")
    cut = random.random(len(weeks)) < np.where(weeks.month >= 11, 0.8, 0.15)
    price = np.round(4 * np.where(cut, 0.82, 1) * np.exp(random.normal(0, 0.03, len(weeks))), 2)
    tv = np.round(random.uniform(200, 1200, len(weeks)) * (random.random(len(weeks)) < 0.5), -1)
    stock = np.convolve(tv, CARRY_OVER ** np.arange(len(weeks)))[: len(weeks)]
    log_units = 10.5 + ELASTICITY * np.log(price) + 0.00012 * stock + _SEASON[weeks.month - 1]
    units = np.exp(log_units + random.normal(0, 0.04, len(weeks))).round().astype(int)
    return pd.DataFrame({"week": weeks.date, "units": units, "price": price, "tv": tv})


if __name__ == "__main__":
    weekly_sales().to_excel("weekly_sales.xlsx", index=False)
    plan = {
        "week": pd.date_range("2024-12-30", periods=4, freq="7D"),
        "price": [4, 4, 3.4, 4],
        "tv": [0, 800, 800, 0],
    }
    pd.DataFrame(plan).to_csv("plan.csv", index=False)
