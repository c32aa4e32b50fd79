"""Seeded tables whose response is `y`."""

from itertools import product

import numpy as np
import pandas as pd


def numeric(seed, rows=60, predictors=3, noise=2.0):
    """Predictors away from zero, so that powers and products are collinear with them."""
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(random.normal(2, 1, (rows, predictors))).add_prefix("x")
    first, last = frame.iloc[:, 0], frame.iloc[:, -1]
    return frame.assign(y=1 + first - 0.8 * first * last + 0.1 * last**3 + random.normal(0, noise, rows))


def mixed(seed, rows=70):
    """Two correlated numbers and a three-level category that changes a level and a slope."""
    random = np.random.default_rng(seed)
    a = random.normal(4, 1, rows)
    b = 0.7 * a + random.normal(0, 1, rows)
    g = random.choice(["north", "south", "west"], rows, p=[0.3, 0.4, 0.3])
    y = 0.3 * a * b - b + 1.5 * (g == "west") + 0.3 * a * (g == "north") + random.normal(0, 1.5, rows)
    return pd.DataFrame({"a": a, "g": g, "b": b, "y": y})


def factorial(levels, predictors, repeats):
    rows = list(product(levels, repeat=predictors)) * repeats
    return pd.DataFrame(rows, dtype=float).add_prefix("x")


def noise(seed, rows, scale=1.0):
    return np.random.default_rng(1_000 + seed).normal(0, scale, rows)
