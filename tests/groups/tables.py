"""Simulated tables whose rows come in groups."""

import numpy as np
import pandas as pd


def repeated_measures(seed=0, groups=25, size=8, slope=1.0, slope_spread=0.0, level_spread=1.0):
    """`x` varies within subjects and `trait` only between them. Rows are in no order."""
    random = np.random.default_rng(seed)
    subject = np.repeat(np.arange(groups), size)
    level, slopes, trait, habit = random.normal(size=(4, groups))[:, subject]
    x, z, noise = random.normal(size=(3, len(subject)))
    x += habit
    y = 20 + (slope + slope_spread * slopes) * x + level_spread * level + noise
    frame = pd.DataFrame({"y": y, "x": x, "z": z, "trait": trait, "subject_id": 100 + subject})
    return frame.sample(frac=1, random_state=seed).reset_index(drop=True)


def store_weeks(seed=0, stores=15, weeks=30):
    """Each week has a shock that all stores share. `spend` is chain-wide, and does nothing."""
    random = np.random.default_rng(seed)
    store, week = np.divmod(np.arange(stores * weeks), weeks)
    shock, spend = random.normal(size=(2, weeks))[:, week]
    price, noise = random.normal(size=(2, len(store)))
    y = 20 - price + random.normal(size=stores)[store] + shock + noise
    return pd.DataFrame({"y": y, "price": price, "spend": spend, "store": store + 1, "week": week + 1})
