"""Taking each group's mean out of the columns, during the one pass over the rows.

The rows come group by group. Each block is centred on the parts of groups that it holds, and what a group that
spans blocks still differs by is added at the end, so memory grows neither with the groups nor with their sizes.
"""

import numpy as np

from modelsearch.arrays import Floats, Ints
from modelsearch.data.membership import Groups


def centre_block(block: Floats, codes: Ints, weights: Floats | None) -> Floats:
    """Centre each run of equal `codes` in place. Gives rows of code, weight and means; code -1 is the inner runs."""
    starts = np.flatnonzero(np.diff(codes, prepend=-1))
    totals = np.add.reduceat(block if weights is None else block * weights, starts, axis=1)
    means = totals / totals[0]  # The first column is the intercept's.
    block -= means.take(np.repeat(np.arange(len(starts)), np.diff(starts, append=len(codes))), axis=1)
    parts = [[codes[starts[end]], totals[0, end], *means[:, end]] for end in sorted({0, len(starts) - 1})]
    if len(starts) > 2:
        inner = totals[:, 1:-1].sum(axis=1)
        parts.append([-1, inner[0], *(inner / inner[0])])
    return np.array(parts)


def complete_factor(factor: Floats, parts: Floats) -> Floats:
    """From the factor of the centred blocks, that of the rows centred on whole groups, with their means on top."""
    codes, weights, means = parts[:, 0], parts[:, 1], parts[:, 2:]
    ends = codes >= 0
    differences = (
        Groups.of(codes[ends], weights[ends]).within(means[ends].T).T * np.sqrt(weights[ends])[:, None]
    )
    within = np.linalg.qr(np.vstack([factor, differences])[:, 1:], mode="r")
    completed = np.zeros((1 + len(within), factor.shape[1]))
    completed[0], completed[1:, 1:] = weights @ means / np.sqrt(weights.sum()), within
    return completed
