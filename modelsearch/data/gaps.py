"""The columns to give up for their gaps: there are too many, or they give away the response."""

from collections.abc import Collection, Mapping

import numpy as np

from modelsearch.arrays import Flags, Floats, Ints

_NEARLY_ALL, _FEWEST, _BEYOND_CHANCE = 0.95, 5, 15.0  # The last is chi-squared at p = 0.0001.


def costliest_columns(missing: Mapping[str, Flags], needed: Collection[str]) -> dict[str, str]:
    """The columns without which at least half of the usable rows are complete, each with its reason.

    `missing` marks each column's gaps. A row is usable if it has none in the `needed` columns.
    """
    usable = ~np.any([missing[name] for name in needed], axis=0)
    optional = [name for name in missing if name not in needed]
    gaps = {name: missing[name][usable] for name in optional if missing[name].any()}
    costs = {name: int(rows.sum()) for name, rows in gaps.items()}
    per_row = sum(gaps.values(), np.zeros(usable.sum(), dtype=np.int64))

    def too_few(per_row: Ints) -> bool:
        return bool(2 * np.count_nonzero(per_row) > len(per_row))

    given_up = []
    for name in sorted(gaps, key=lambda name: -costs[name])[: len(optional) - 1]:
        if not too_few(per_row):
            break
        per_row -= gaps[name]
        given_up.append(name)
    for name in given_up[-2::-1]:  # A later choice may have made room for an earlier one.
        if not too_few(per_row + gaps[name]):
            per_row += gaps[name]
            given_up.remove(name)
    return {name: f"it is missing in {costs[name]:,} of {len(per_row):,} rows" for name in given_up}


def emptiest_columns(
    missing: Mapping[str, Flags], needed: Collection[str], named: Collection[str]
) -> dict[str, str]:
    """Those that are too empty to impute, unless that is all of them."""
    usable = ~np.any([missing[name] for name in needed], axis=0)
    costs = {name: int(gaps[usable].sum()) for name, gaps in missing.items() if name not in needed}
    empty = [name for name, cost in costs.items() if 2 * cost > usable.sum() and name not in named]
    return {
        name: f"it is missing in {costs[name]:,} of {usable.sum():,} rows"
        for name in empty
        if len(empty) < len(costs)
    }


def gaps_give_away(gaps: Flags, response: Floats) -> bool:
    """Whether nearly all the rows with some response are blank, and few others: too neatly for chance."""
    known = ~np.isnan(response)
    gaps, response = gaps[known], response[known]
    if not 0 < gaps.sum() < len(gaps):
        return False
    values, counts = np.unique(response[gaps], return_counts=True)
    alike = response == values[counts.argmax()]
    if alike.all() or gaps[alike].mean() < _NEARLY_ALL or gaps[~alike].mean() > 0.5:
        return False
    return bool(np.corrcoef(gaps, alike)[0, 1] ** 2 * len(gaps) > _BEYOND_CHANCE and counts.max() >= _FEWEST)
