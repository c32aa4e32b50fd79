"""The frozen encoding: predictors as numbered variables, and terms as products of them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby
from operator import itemgetter
from typing import TypeAlias

import numpy as np

from modelsearch.arrays import Floats
from modelsearch.data.rows import Rows
from modelsearch.design.predictors import Categorical, Numeric, Predictor
from modelsearch.families.distributions import Distribution
from modelsearch.families.normal import NORMAL
from modelsearch.terms import Factor, Term

# Variable numbers in rising order, repeated for powers: (0, 0, 2) is x0^2 * x2.
Product: TypeAlias = tuple[int, ...]


@dataclass(frozen=True)
class Encoding:
    """A variable is a numeric predictor or one dummy of a categorical one."""

    response: Numeric
    predictors: tuple[Predictor, ...]
    weights: str | None = None
    absorbed: str | None = None  # Each value of this column has its own intercept.
    distribution: Distribution = NORMAL
    exposure: str | None = None
    nonnegative: bool = False  # Whether predictions stop at 0.
    sampled: bool = False  # Whether the weights are a survey's, which say nothing of a row's variance.

    @property
    def precisions(self) -> str | None:
        """The column that divides a row's variance."""
        return None if self.sampled else self.weights

    @cached_property
    def variables(self) -> tuple[tuple[int, str | None], ...]:
        """Each variable's predictor position and, for a dummy, its level."""
        return tuple(
            (position, level)
            for position, predictor in enumerate(self.predictors)
            for level in (predictor.levels if isinstance(predictor, Categorical) else (None,))
        )

    @cached_property
    def exponents(self) -> tuple[int, ...]:
        owners = (self.predictors[position] for position, _ in self.variables)
        return tuple(owner.exponent if isinstance(owner, Numeric) else 0 for owner in owners)

    @cached_property
    def origins(self) -> Floats:
        """The scaled value of each variable where its deviation is 0."""
        owners = (self.predictors[position] for position, _ in self.variables)
        origins = [owner.origin - owner.center if isinstance(owner, Numeric) else 0.0 for owner in owners]
        return np.asarray(np.ldexp(np.array(origins), -np.array(self.exponents, dtype=int)))

    @cached_property
    def columns(self) -> tuple[str, ...]:
        """Those that a prediction needs."""
        names = [name for predictor in self.predictors for name in predictor.columns]
        return tuple(dict.fromkeys([*names, self.exposure] if self.exposure else names))

    @cached_property
    def bare_exposure(self) -> str | None:
        """The exposure, unless it is a predictor too."""
        return None if any(self.exposure in one.columns for one in self.predictors) else self.exposure

    def deviations(self, rows: Rows) -> Floats:
        """One row per variable: its scaled distance from its origin in each of `rows`."""
        result = np.empty((len(self.variables), len(rows)))
        start = 0
        for predictor in self.predictors:
            if isinstance(predictor, Categorical):
                result[start : start + len(predictor.levels)] = predictor.dummies(rows)
                start += len(predictor.levels)
            else:
                result[start] = (predictor.values(rows) - predictor.origin) * 2.0**-predictor.exponent
                start += 1
        return result

    def columns_in(self, product: Product) -> tuple[str, ...]:
        owners = (self.predictors[self.variables[variable][0]] for variable in product)
        return tuple(dict.fromkeys(name for owner in owners for name in owner.columns))

    def exponent(self, product: Product) -> int:
        """A term's value is its scaled column times 2 to this power."""
        return sum(self.exponents[variable] for variable in product)

    def term(self, product: Product) -> Term:
        factors = []
        for variable, repeats in groupby(product):
            position, level = self.variables[variable]
            factors.append(Factor(self.predictors[position].name, len(list(repeats)), level))
        return Term(tuple(factors))

    def narrowed(
        self, products: Sequence[Product], *, whole: bool = True
    ) -> tuple["Encoding", tuple[Product, ...]]:
        """The encoding of just the predictors in `products`, and the products renumbered for it.

        Unless `whole`, a category keeps only the dummies that they hold.
        """
        kept = sorted({variable for product in products for variable in product})
        levels = {at: list(own) for at, own in groupby(map(self.variables.__getitem__, kept), itemgetter(0))}
        predictors = [self.predictors[position] for position in levels]
        if whole:
            kept = [number for number, (position, _) in enumerate(self.variables) if position in levels]
        else:
            predictors = [
                replace(one, levels=tuple(str(level) for _, level in own))
                if isinstance(one, Categorical)
                else one
                for one, own in zip(predictors, levels.values(), strict=True)
            ]
        renumbered = {old: new for new, old in enumerate(kept)}
        narrow = replace(self, predictors=tuple(predictors))
        return narrow, tuple(tuple(renumbered[variable] for variable in product) for product in products)
