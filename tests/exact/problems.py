"""Seeded tables, and the tasks that the engine makes of them."""

import numpy as np
import pandas as pd

from modelsearch.data.rows import Rows
from modelsearch.design.learning import Recipe, learn_design
from modelsearch.design.shapes import Plain
from modelsearch.engine.problem import Plan, prepare
from modelsearch.method.family import Family
from modelsearch.method.rules import Rules
from modelsearch.method.steering import Steering


def task_for(frame, degree=1, interactions=0, steering=None, rules=None):
    """A search for column y on all the others. Duplicate and constant predictors stay in."""
    names = [name for name in frame.columns if name != "y"]
    recipe = Recipe(Plain("y"), tuple(map(Plain, names)))
    family = Family.within(len(names), degree, interactions, len(names))
    plan = Plan(recipe, family, rules or Rules(), steering or Steering())
    return prepare(plan, learn_design(recipe, Rows.from_frame(frame), screen=False))


def table(columns, response):
    return pd.DataFrame(columns, columns=[f"x{i + 1}" for i in range(columns.shape[1])]).assign(y=response)


def weak_signals(seed, rows, count, slope=0.05, shared=0.0):
    """Half of the columns have the same slope. `shared` mixes a common factor into all of them."""
    random = np.random.default_rng(seed)
    columns = random.normal(size=(rows, count)) + shared * random.normal(size=(rows, 1))
    return table(columns, slope * columns[:, : count // 2].sum(axis=1) + random.normal(size=rows))


def curved(seed, rows, count, mean=2.0, noise=2.0):
    random = np.random.default_rng(seed)
    x = random.normal(mean, 1, (rows, count))
    signal = 1 + x[:, 0] - 0.8 * x[:, 1 % count] * x[:, 2 % count] + 0.1 * x[:, 3 % count] ** 3
    return table(x, signal + random.normal(0, noise, rows))
