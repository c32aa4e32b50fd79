"""Many terms at once, as products of standardised variables, whose cross-products are well conditioned."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from modelsearch.arrays import Floats, Ints
from modelsearch.design.encoding import Product

_BLOCK_CELLS = 2**16


@dataclass(frozen=True)
class Basis:
    """Column 0 is the intercept, and column j the product `products[j - 1]` of the variables."""

    means: tuple[float, ...]
    spreads: tuple[float, ...]
    products: tuple[Product, ...]

    @cached_property
    def _factors(self) -> Ints:
        """Each column's variables, filled up with -1, which picks a row of ones."""
        width = max(map(len, self.products), default=1)
        return np.array([product + (-1,) * (width - len(product)) for product in ((), *self.products)]).T

    def expand(self, variables: Floats) -> Floats:
        """The columns, from the variables' values."""
        count = variables.shape[1]
        columns = np.empty((len(self.products) + 1, count))
        means, spreads = np.array(self.means)[:, None], np.array(self.spreads)[:, None]
        step = max(_BLOCK_CELLS // len(columns), 256)
        for start in range(0, count, step):
            part = slice(start, start + step)
            scores = np.ones((len(variables) + 1, min(step, count - start)))
            scores[:-1] = (variables[:, part] - means) / spreads
            columns[:, part] = scores[self._factors[0]]
            for factor in self._factors[1:]:
                held = np.flatnonzero(factor >= 0)
                columns[held, part] *= scores[factor[held]]
        return columns
