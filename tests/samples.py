"""Seeded tables that several test modules use."""

import numpy as np
import pandas as pd

from modelsearch.examples import EXAMPLES


def example(name):
    return pd.read_csv(EXAMPLES[name].path)


def shop(rows=120, seed=0):
    """Sales with a curve, an interaction, a three-level factor and uneven noise."""
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            "price": random.uniform(2, 6, rows),
            "ads": random.uniform(1, 9, rows),
            "region": random.choice(["North", "South", "West"], rows, p=[0.5, 0.3, 0.2]),
            "w": random.uniform(0.5, 3, rows),
        }
    )
    mean = 60 - 4 * frame.price + 3 * frame.ads - 0.2 * frame.ads**2 + 0.3 * frame.price * frame.ads
    return frame.assign(sales=mean + 5 * (frame.region == "West") + random.normal(0, 2 / np.sqrt(frame.w)))


def noise(rows=60, predictors=4, seed=0):
    values = np.random.default_rng(seed).normal(2, 1, (rows, predictors + 1))
    return pd.DataFrame(values, columns=["y", *(f"x{number + 1}" for number in range(predictors))])


def signal(rows=200, predictors=4, seed=0):
    frame = noise(rows, predictors, seed)
    return frame.assign(y=frame.y + 2 * frame.x1 - frame.x2 * frame.x3)


NOT_REPEATS = {"check_sample_weight_equivalence_on_dense_data": "A row of weight 2 is one row in a test."}
