"""Choosing the columns to give up when few rows are complete."""

from collections.abc import Collection, Mapping

import numpy as np

from modelsearch.arrays import Flags, Ints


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
