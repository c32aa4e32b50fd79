"""Terms, their columns and the parent models.

A term is a sorted tuple of (predictor position, level number) factors. A power repeats its factor,
and a numeric predictor has level 0.
"""

from collections import Counter
from itertools import combinations, combinations_with_replacement, product

import numpy as np
import pandas as pd
import statsmodels.api as sm

EPS = np.finfo(float).eps


def positions(term):
    return tuple(position for position, _ in term)


def term_order(term):
    return len(term), positions(term), term


def divisors(term):
    return {part for size in range(1, len(term)) for part in combinations(term, size)}


class Design:
    def __init__(self, frame, target, weights=None, reference=None):
        self.frame = frame.dropna().reset_index(drop=True)
        self.n = len(self.frame)
        self.y = self.frame[target].astype(float)
        self.weights = self.frame[weights].to_numpy(float) if weights else np.ones(self.n)
        self.names = [name for name in self.frame if name not in (target, weights)]
        self.dummies = {
            name: self._levels(name, (reference or {}).get(name))
            for name in self.names
            if not pd.api.types.is_numeric_dtype(self.frame[name])
        }
        self._columns = {}

    def _levels(self, name, reference):
        counts = Counter(self.frame[name])
        reference = reference or max(counts, key=counts.get)
        return [level for level in counts if level != reference]

    def parents(self, degree, interactions, max_predictors):
        """(degree, interaction order, subset) in the order of their numbers."""
        count = len(self.names)
        orders = count if interactions == "all" else interactions + 1
        return [
            (d, order, subset)
            for d in range(1, degree + 1)
            for order in range(orders)
            for size in range(order + 1, (max_predictors or count) + 1)
            for subset in combinations(range(count), size)
        ]

    def terms_of(self, degree, order, subset):
        shapes = {shape for size in range(1, order + 2) for shape in combinations(subset, size)}
        for size in range(2, degree + 1):
            shapes |= {s for s in combinations_with_replacement(subset, size) if len(set(s)) <= order + 1}
        return sorted((t for s in shapes if self._exists(s) for t in self.with_levels(s)), key=term_order)

    def _exists(self, shape):
        powers = {self.names[position]: power for position, power in Counter(shape).items() if power > 1}
        return all(name not in self.dummies and self.frame[name].nunique() > p for name, p in powers.items())

    def with_levels(self, shape):
        levels = [range(len(self.dummies.get(self.names[position], [0]))) for position in shape]
        return [tuple(zip(shape, chosen, strict=True)) for chosen in product(*levels)]

    def spell(self, term):
        parts = []
        for (position, level), power in Counter(term).items():
            name = self.names[position]
            if name in self.dummies:
                parts.append(f"{name}[{self.dummies[name][level]}]")
            else:
                parts.append(f"{name}^{power}" if power > 1 else name)
        return ":".join(parts)

    def parse(self, text):
        everything = self.terms_of(3, 2, range(len(self.names)))
        return next(term for term in everything if self.spell(term) == text)

    def column(self, term):
        if term not in self._columns:
            values = np.ones(self.n)
            for position, level in term:
                name = self.names[position]
                factor = self.frame[name]
                factor = factor == self.dummies[name][level] if name in self.dummies else factor
                values = values * factor.to_numpy(float)
            self._columns[term] = values
        return self._columns[term]

    def is_constant(self, term):
        values = self.column(term)
        return np.ptp(values) <= 16 * EPS * np.abs(values).max()

    def centred(self, values):
        return values - np.average(values, weights=self.weights)

    def correlations(self, terms):
        """|r| among the terms, with the response in the last row and column."""
        table = pd.DataFrame(np.column_stack([*map(self.column, terms), self.y]))
        if (self.weights == 1).all():
            return table.corr().abs().to_numpy()
        return np.abs(sm.stats.DescrStatsW(table.to_numpy(), self.weights).corrcoef)

    def fit(self, terms, response=None):
        """Columns are centred and scaled, which changes no t, F or SSE."""
        columns = [self.centred(self.column(term)) / self.column(term).std() for term in terms]
        matrix = np.column_stack([np.ones(self.n), *columns])
        values = self.y.to_numpy() if response is None else self.column(response)
        return sm.WLS(self.centred(values), matrix, self.weights, hasconst=True).fit(method="qr")

    def sse(self, terms):
        return self.fit(terms).ssr

    def share_left(self, term, others):
        """The share of a centred column's sum of squares that the others leave: 1 / VIF."""
        fit = self.fit(others, response=term)
        return fit.ssr / fit.centered_tss

    def is_exact(self, terms):
        fit = self.fit(terms)
        return fit.ssr <= max(1e-20 * fit.centered_tss, 1e-28 * (self.weights * self.y**2).sum())

    def average_effect(self, terms, name):
        """The mean slope of the fit in one predictor, in standard deviations."""
        total, factor = 0.0, (self.names.index(name), 0)
        for term, slope in zip(terms, self.fit(terms).params[1:], strict=True):
            if factor in term:
                rest = term[: term.index(factor)] + term[term.index(factor) + 1 :]
                mean = np.average(self.column(rest), weights=self.weights)
                total += slope / self.column(term).std() * term.count(factor) * mean
        return total * self.column((factor,)).std() / self.y.std()
