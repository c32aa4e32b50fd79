"""The one predictor: a fitted equation in plain numbers, from its terms to the response's own units."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from modelsearch.arrays import Floats
from modelsearch.data.rows import Rows, row_blocks
from modelsearch.design.columns import term_columns, term_origins
from modelsearch.design.encoding import Encoding, Product
from modelsearch.families.link import Link
from modelsearch.families.smearing import Smearing
from modelsearch.model.extrapolation import Range, guarded, held
from modelsearch.model.intercepts import Intercepts
from modelsearch.model.memory import Memory


@dataclass(frozen=True)
class Equation:
    """The linear predictor is `parameters` times (1, each scaled term column less its entry in `term_means`).

    This centred form keeps digits that the printed one, with its `intercept`, can lose. The
    parameters' covariance is `covariance_root` times its transpose. With absorbed
    groups, each adds its offset in `intercepts`, and `intercept` is that of the average row.
    """

    encoding: Encoding
    products: tuple[Product, ...]
    intercept: float | None
    parameters: tuple[float, ...]
    term_means: tuple[float, ...]
    covariance_root: tuple[tuple[float, ...], ...]
    smearing: Smearing | None = None
    guard: tuple[Range, ...] = ()
    intercepts: Intercepts | None = None
    memory: Memory | None = None

    def expected(self, rows: Rows) -> Floats:
        """The prediction for each row, in the response's own units."""
        return self.link.mean(self.linear(rows))

    def linear(self, rows: Rows) -> Floats:
        """The prediction on the scale on which the model was fitted."""
        parameters = np.array(self.parameters)
        terms = np.concatenate([parameters @ block for _, block in self.regressor_blocks(rows)])
        return np.asarray(terms + self.offset(rows))

    def offset(self, rows: Rows) -> Floats:
        """What each row's exposure and absorbed group, and the series' last errors, add to its terms."""
        exposure = self.encoding.exposure
        offset = np.log(rows.columns[exposure]) if exposure else np.zeros(len(rows))
        offset = offset + self.memory.expected(rows) if self.memory else offset
        return np.asarray(offset + self.intercepts.offsets.at(rows) if self.intercepts else offset)

    def columns(self, rows: Rows, products: Sequence[Product] | None = None) -> Floats:
        """One row for each term, or for each of these products: its scaled value less that at the origins."""
        encoding, products = (
            (self.encoding, self.products)
            if products is None
            else self.encoding.narrowed(products, whole=False)
        )
        guard = [one for one in self.guard if one.name in encoding.columns]
        return guarded(
            guard, lambda some: term_columns(products, encoding.deviations(some), encoding.origins), rows
        )

    def regressors(self, rows: Rows) -> Floats:
        """One row for each parameter and one column for each of `rows`."""
        matrix = np.empty((len(self.parameters), len(rows)))
        matrix[0] = 1.0
        np.subtract(self.columns(rows), np.array(self.term_means)[:, None], out=matrix[1:])
        return matrix

    def regressor_blocks(self, rows: Rows) -> Iterator[tuple[slice, Floats]]:
        for part in row_blocks(len(rows)):
            yield part, self.regressors(rows.take(part))

    def held_back(self, rows: Rows) -> Floats:
        """How much further the linear predictor would go without the guard; where it has no value, twice as far."""
        further = np.zeros(len(rows))
        if self.guard and len(
            outside := np.flatnonzero(np.any([one.excludes(rows) for one in self.guard], axis=0))
        ):
            part, free = rows.take(outside), replace(self, guard=())
            with np.errstate(all="ignore"):
                own, linear = free.linear(part), self.linear(part)
                further[outside] = np.where(
                    np.isfinite(own), own - linear, linear - free.linear(held(self.guard, part))
                )
        return further

    @cached_property
    def link(self) -> Link:
        encoding = self.encoding
        return Link(encoding.distribution, encoding.response.transform, self.smearing, encoding.nonnegative)

    def without_floor(self) -> "Equation":
        """The same, except that its predictions may go below 0."""
        return replace(self, encoding=replace(self.encoding, nonnegative=False))

    @property
    def printed_intercept(self) -> Floats:
        """As a combination of the parameters."""
        return np.append(1.0, -(term_origins(self.products, self.encoding.origins) + self.term_means))

    def printed_contrasts(self) -> Floats:
        """One column for the intercept and each term: its printed coefficient as a combination of the parameters."""
        contrasts = np.eye(len(self.parameters))
        contrasts[:, 0] = self.printed_intercept
        return contrasts

    def in_printed_units(self, values: Floats) -> Floats:
        """From the scaled terms' coefficients, with the intercept's first, to those in the data's units."""
        return np.asarray(
            np.ldexp(values, [0, *(-self.encoding.exponent(product) for product in self.products)])
        )

    def printed_coefficients(self) -> tuple[Floats, Floats]:
        """Estimates and standard errors in the data's units: the intercept, if any, then the terms."""
        root = np.array(self.covariance_root)
        root[0] = self.printed_intercept @ root
        estimates = self.in_printed_units(np.array([self.intercept or 0.0, *self.parameters[1:]]))
        errors, first = self.in_printed_units(np.linalg.norm(root, axis=1)), int(self.intercept is None)
        return estimates[first:], errors[first:]
