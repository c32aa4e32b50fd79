"""Fitting the rates of carry-over that --adstock leaves open, by the least SSE over a grid of rates."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from modelsearch.arrays import Floats
from modelsearch.data.rows import Rows
from modelsearch.data.time.candidates import FITTED_RATES
from modelsearch.data.time.replay import Derived
from modelsearch.design.columns import term_columns, term_origins
from modelsearch.design.encoding import Product
from modelsearch.design.learning import Design
from modelsearch.design.predictors import Numeric

_MOST_SWEEPS = 8
_LOWEST, _HIGHEST = 0.0, 0.97


def at_rate(feature: Derived, step: int) -> str:
    """The column that holds this adstock at one of the grid's rates."""
    return Derived.of("adstock", feature.source, FITTED_RATES[step]).name


class RateGrid:
    """Some terms, with each fitted adstock at any rate of the grid. `steps` give one rate for each feature."""

    def __init__(
        self,
        design: Design,
        rows: Rows,
        products: Sequence[Product],
        features: Sequence[Derived],
        intercept: bool = True,
    ) -> None:
        self.design, self.features, self._products, self._intercept = design, features, products, intercept
        encoding, names = design.encoding, [feature.name for feature in features]
        predictors, count = list(encoding.predictors), len(encoding.variables)
        self._copies: dict[int, tuple[int, int]] = {}  # A variable's feature, and its copy at the first rate.
        for variable, (position, _) in enumerate(encoding.variables):
            predictor = predictors[position]
            if isinstance(predictor, Numeric) and predictor.columns in [(name,) for name in names]:
                feature, shape = names.index(predictor.columns[0]), predictor.shape
                self._copies[variable] = feature, count + len(self._copies) * len(FITTED_RATES)
                columns: list[Any] = [
                    {"column": at_rate(features[feature], s)} for s in range(len(FITTED_RATES))
                ]
                shapes = [replace(shape, **column) for column in columns]
                predictors += [replace(predictor, name=one.name, shape=one) for one in shapes]
        self._encoding = replace(encoding, predictors=tuple(predictors))
        self._variables = self._encoding.deviations(rows)

    def products(self, steps: Sequence[int]) -> tuple[Product, ...]:
        moved = {variable: first + steps[feature] for variable, (feature, first) in self._copies.items()}
        return tuple(tuple(moved.get(v, v) for v in product) for product in self._products)

    def solve(self, steps: Sequence[int], responses: Floats) -> tuple[Floats, Floats]:
        """For each row of `responses`, the coefficients with the intercept's first, and the weighted residuals."""
        columns = np.full((len(self._products) + 1, responses.shape[1]), float(self._intercept))
        term_columns(self.products(steps), self._variables, self._encoding.origins, out=columns[1:])
        if not self._intercept:
            columns[1:] += term_origins(self.products(steps), self._encoding.origins)[:, None]
        if not np.isfinite(columns).all():  # A logarithm of spend that is 0 at this rate.
            return np.zeros((len(responses), len(columns))), np.full(responses.shape, np.inf)
        if groups := self.design.absorbed:
            columns, responses = (one - groups.between(one)[:, groups.codes] for one in (columns, responses))
        roots = 1.0 if self.design.weights is None else np.sqrt(self.design.weights)
        columns, responses = columns * roots, responses * roots
        norms = np.maximum(np.linalg.norm(columns, axis=1), 1e-300)
        coefficients = np.linalg.lstsq((columns / norms[:, None]).T, responses.T, rcond=1e-10)[0].T / norms
        return coefficients, responses - coefficients @ columns

    def profile(self, steps: Sequence[int], feature: int, responses: Floats) -> Floats:
        """SSE by rate and response, as one feature's rate varies."""
        tried = ([*steps[:feature], step, *steps[feature + 1 :]] for step in range(len(FITTED_RATES)))
        return np.array([np.sum(self.solve(one, responses)[1] ** 2, axis=1) for one in tried])

    def best_steps(self) -> list[int]:
        steps, response = [len(FITTED_RATES) // 3] * len(self.features), self.design.response[None]
        for _ in range(_MOST_SWEEPS):
            before = list(steps)
            for feature in range(len(steps)):
                steps[feature] = int(self.profile(steps, feature, response).argmin())
            if steps == before or len(steps) == 1:
                break
        return steps

    def rates(self) -> dict[str, float]:
        """By source, to two decimals: the lowest point of a parabola through the grid's best and its neighbours."""
        steps, rates = self.best_steps(), {}
        for number, feature in enumerate(self.features):
            sse = self.profile(steps, number, self.design.response[None])[:, 0]
            middle = min(max(steps[number], 1), len(sse) - 2)
            before, at, after = sse[middle - 1 : middle + 2]
            bend = before - 2 * at + after
            step = (
                middle + np.clip((before - after) / (2 * bend), -1.5, 1.5)
                if 0 < bend < np.inf
                else steps[number]
            )
            rates[feature.source] = round(float(np.clip(step * FITTED_RATES[1], _LOWEST, _HIGHEST)), 2)
        return rates


def with_steps(rows: Rows, features: Sequence[Derived], steps: Sequence[int]) -> Rows:
    """The rows with each fitted adstock at another rate."""
    moved = {one.name: rows.columns[at_rate(one, step)] for one, step in zip(features, steps, strict=True)}
    return Rows({**rows.columns, **moved}, rows.numbers)
