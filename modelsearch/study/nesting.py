"""Units within units: numbers that restart in each arm, and the whole plots of a split-plot experiment."""

from dataclasses import replace
from itertools import product

import numpy as np
import pandas as pd
from scipy import special

from modelsearch.arrays import Floats
from modelsearch.data.dataset import Dataset
from modelsearch.data.membership import FEWEST_GROUPS, Groups, groups_in
from modelsearch.data.roles import Treatment
from modelsearch.data.rows import Rows
from modelsearch.design.learning import Design
from modelsearch.reading.cells.identifiers import names_blocks

_MOST_CELLS, _MOST_PAIRS, _LEVEL = 2e6, 12, 0.05


def with_nested_unit(dataset: Dataset, rows: Rows, design: Design) -> Dataset:
    """With a group for each pair of a unit and a level, if those pairs have effects of their own.

    A unit of many values that has an effect beyond theirs is one unit in every level, and stays the group.
    """
    categories = [name for name in dataset.predictors if rows.is_categorical(name)]
    blocks = [name for name in categories if names_blocks(name, rows.columns[name].categories)]
    pairs = [
        (unit, arm)
        for unit, arm in product([*dataset.codes, *blocks], categories)
        if arm not in (unit, *blocks)
    ]
    if (
        dataset.group
        or dataset.absorb
        or dataset.time
        or len(pairs) > _MOST_PAIRS
        or design.distribution.iterative
    ):
        return dataset
    p, unit, arm = min(
        ((_p(rows, design, unit, arm), unit, arm) for unit, arm in pairs), default=(1.0, "", "")
    )
    if p * len(pairs) > _LEVEL or not pairs:
        return dataset
    name, crossed = f"{unit} within {arm}", groups_in(rows, unit).crossed(groups_in(rows, arm))
    return replace(
        dataset,
        frame=dataset.frame.assign(**{name: pd.Categorical(crossed.codes.astype(str))}),
        codes=(name, *(one for one in dataset.codes if one != unit)),
        nested=(name,),
        treatments=(*dataset.treatments, Treatment(name, "group", f"{crossed.count:,} groups")),
    )


def _p(rows: Rows, design: Design, unit: str, arm: str) -> float:
    units, arms = groups_in(rows, unit), groups_in(rows, arm)
    crossed = units.crossed(arms)
    nests = max(units.count, arms.count, FEWEST_GROUPS - 1) < crossed.count <= len(rows) / 2
    if not nests or len(rows) * (arms.count + len(design.deviations)) > _MOST_CELLS:
        return 1.0
    columns = np.vstack([design.deviations, arms.codes == np.arange(arms.count)[:, None]])
    fits = (
        _left(groups, columns, design.response)
        for groups in (Groups(np.zeros(len(rows), np.int64)), units, crossed)
    )
    (none, none_df), (added, added_df), (own, own_df) = fits
    if not (own > 0 and added_df > own_df > 0):
        return 1.0
    between = (added - own) / (added_df - own_df)
    if units.count >= FEWEST_GROUPS and (df := none_df - added_df):
        shared = (none - added) / df / max(between, 1e-300)
        if special.fdtrc(df, added_df - own_df, shared) < _LEVEL:
            return 1.0
    return float(special.fdtrc(added_df - own_df, own_df, between / (own / own_df)))


def _left(groups: Groups, columns: Floats, response: Floats) -> tuple[float, int]:
    """SSE and its degrees of freedom, with an intercept for each group."""
    within, values = groups.within(columns), groups.within(response)
    within = within[np.linalg.norm(within, axis=1) > 1e-9 * np.linalg.norm(columns, axis=1)]
    slopes, _, rank, _ = np.linalg.lstsq(within.T, values, rcond=1e-9)
    return float(np.sum(np.square(values - slopes @ within))), len(values) - groups.count - int(rank)
