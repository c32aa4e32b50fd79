"""Every subset, tried one size at a time from the raw rows. It shares no arithmetic with the engine."""

from collections import Counter
from itertools import combinations, groupby

import numpy as np
import pandas as pd
from scipy import stats

from modelsearch.method.rules import Rules
from modelsearch.method.steering import Steering


def admissible_subsets(frame, products, *, rules=True, steering=None, max_terms=None, settings=None):
    """A dict from each admissible subset's term numbers to its SSE / SST, by size and then terms."""
    steering, settings = steering or Steering(), settings or Rules()
    pool = _Pool(frame, products, steering)
    rows = len(frame)
    found = {}
    for size in range(1, min(len(pool.usable), max_terms or rows) + 1):
        if 2 * (size + 1) >= rows or (rules and rows < settings.rows_per_term * size):
            break
        subsets = np.array(list(combinations(pool.usable, size)))
        member = np.zeros((len(subsets), len(products)), bool)
        np.put_along_axis(member, subsets, True, axis=1)
        locked = (member @ pool.lower) | pool.forced
        subsets, locked = _where(~((locked | member @ pool.fellows) & ~member).any(axis=1), subsets, locked)
        locked = np.take_along_axis(locked, subsets, axis=1)
        factors = np.linalg.qr(pool.columns[np.c_[subsets, np.full(len(subsets), -1)]].mT, mode="r")
        independent = (abs(np.diagonal(factors, axis1=1, axis2=2)[:, :size]) >= 1e-7).all(axis=1)
        subsets, locked, factors = _where(independent, subsets, locked, factors)
        roots = np.linalg.inv(factors[:, :size, :size])
        inverses = roots @ roots.mT
        slopes = (roots @ factors[:, :size, size:])[:, :, 0]
        sse = factors[:, size, size] ** 2
        passes = (np.einsum("dsk,sk->ds", pool.effects[:, subsets], slopes) >= 0).all(axis=0)
        if steering.vif:
            passes &= (locked | (np.diagonal(inverses, axis1=1, axis2=2) <= steering.vif)).all(axis=1)
        if rules:
            passes &= _pass_rules(pool, settings, rows, subsets, locked, inverses, slopes, sse)
        sse = np.where(sse <= 1e-20, 0.0, sse)
        found.update(zip(map(tuple, subsets[passes].tolist()), sse[passes], strict=True))
    return found


def _where(kept, *arrays):
    return [array[kept] for array in arrays]


def _pass_rules(pool, settings, rows, subsets, locked, inverses, slopes, sse):
    size = subsets.shape[1]
    pairs = subsets[:, :, None], subsets[:, None, :]
    together = pool.fellows[pairs] | np.eye(size, dtype=bool)
    collinear = abs(pool.columns @ pool.columns.T)[pairs] > settings.threshold
    clash = (collinear & ~together & ~(locked[:, :, None] & locked[:, None, :])).any(axis=(1, 2))
    # What SSE rises by without each term's group: the inverse is solved one diagonal block at a time.
    parts = slopes * np.linalg.solve(inverses * together, slopes[:, :, None])[:, :, 0]
    rises, widths = np.einsum("sij,sj->si", together, parts), together.sum(axis=2)
    freedom, exact = rows - size - 1, sse <= 1e-20
    variance = np.maximum(sse, 1e-300) / freedom
    critical = stats.f.isf(settings.alpha, np.arange(1, size + 1), freedom)
    needed = np.where(
        exact[:, None], rises > 1e-20, rises >= critical[widths - 1] * widths * variance[:, None]
    )
    return ~clash & (needed | locked).all(axis=1) & (1 - sse >= critical[-1] * size * variance)


class _Pool:
    """Unit columns for the terms and, last, the response, and what the options say about the terms."""

    def __init__(self, frame, products, steering):
        names, values = zip(*_variables(frame), strict=True)
        values = np.array(values)
        raw = np.array([values[list(product)].prod(axis=0) for product in products] + [frame["y"]])
        usable = np.ptp(raw[:-1], axis=1) > 0
        self.usable = np.flatnonzero(usable)
        centred = raw - raw.mean(axis=1, keepdims=True)
        norms = np.where(np.append(usable, True), np.linalg.norm(centred, axis=1), 1.0)
        self.columns = np.linalg.qr((centred / norms[:, None]).T, mode="r").T
        spelt = [Counter(names[variable] for variable in product) for product in products]
        keys = spelt if steering.whole_factors else [Counter(product) for product in products]
        self.fellows = (
            np.array([[a == b for b in keys] for a in keys]) & usable & ~np.eye(len(keys), dtype=bool)
        )
        self.lower = np.array([[steering.hierarchy and b < a for b in keys] for a in keys]) & usable
        kept = [Counter({factor.name: factor.power for factor in term.factors}) for term in steering.keep]
        self.forced = np.array([key in kept for key in spelt]) & usable
        self.forced |= self.forced @ self.lower
        effects = [
            [sign * _mean_derivative(values, product, names.index(factor.name)) for product in products]
            for factor, sign in steering.signs
        ]
        self.effects = np.reshape(effects, (-1, len(products))) / norms[:-1]


def _variables(frame):
    for name, column in frame.drop(columns="y").items():
        if isinstance(column.dtype, pd.CategoricalDtype):
            counts = Counter(column)
            reference = max(counts, key=counts.get)
            yield from ((name, 1.0 * (column == level)) for level in counts if level != reference)
        else:
            yield name, column


def _mean_derivative(values, product, variable):
    shifted = values + 1e-20j * (np.arange(len(values)) == variable)[:, None]
    return shifted[list(product)].prod(axis=0).imag.mean() / 1e-20


def best_of_each_size(found):
    best = {}
    for size, group in groupby(found, key=len):
        subsets = list(group)
        lowest = min(found[subset] for subset in subsets)
        best[size] = next(subset for subset in subsets if found[subset] <= lowest * (1 + 1e-10))
    return best
