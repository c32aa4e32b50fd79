"""A fitted equation in plain numbers: all that is needed to evaluate it, with its uncertainty."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from modelsearch.arrays import Floats
from modelsearch.data.rows import Rows
from modelsearch.design.columns import term_columns, term_origins
from modelsearch.design.encoding import Encoding, Product
from modelsearch.design.transforms import Transform
from modelsearch.model.extrapolation import Guard
from modelsearch.model.intercepts import Intercepts

_BLOCK_ROWS = 2**14


@dataclass(frozen=True)
class Equation:
    """The response is `parameters` times (1, each scaled term column less its entry in `term_means`).

    This centred form keeps digits that the printed one, with its `intercept`, can lose. The
    parameters' covariance is `covariance_root` times its transpose. For a transformed response,
    `smearing` stands for the residuals and `ceiling` is the largest response seen. With absorbed
    groups, each adds its offset in `intercepts`, and `intercept` is that of the average row.
    """

    encoding: Encoding
    products: tuple[Product, ...]
    intercept: float | None
    parameters: tuple[float, ...]
    term_means: tuple[float, ...]
    covariance_root: tuple[tuple[float, ...], ...]
    smearing: tuple[float, ...] = ()
    ceiling: float = 0.0
    guard: Guard | None = None
    intercepts: Intercepts | None = None

    def regressors(self, rows: Rows) -> Floats:
        """One row for each parameter and one column for each of `rows`."""
        matrix = np.ones((len(self.parameters), len(rows)))
        term_columns(self.products, self.encoding.deviations(rows), self.encoding.origins, out=matrix[1:])
        matrix[1:] -= np.array(self.term_means)[:, None]
        return matrix

    def regressor_blocks(self, rows: Rows) -> Iterator[tuple[slice, Floats]]:
        for start in range(0, max(len(rows), 1), _BLOCK_ROWS):
            part = slice(start, start + _BLOCK_ROWS)
            yield part, self.regressors(rows.take(part))

    def estimate(self, contrasts: Floats) -> tuple[Floats, Floats]:
        """The value and standard error of each column's combination of the parameters."""
        spread = np.array(self.covariance_root).T @ contrasts
        return np.array(self.parameters) @ contrasts, np.sqrt(np.einsum("ij,ij->j", spread, spread))

    def linear(self, rows: Rows) -> Floats:
        """Fitted values on the scale on which the model was fitted."""
        linear = np.concatenate(
            [np.array(self.parameters) @ block for _, block in self.regressor_blocks(rows)]
        )
        linear += self.offset(rows)
        return linear + self.intercepts.offsets.at(rows) if self.intercepts else linear

    def offset(self, rows: Rows) -> Floats | float:
        exposure = self.encoding.exposure
        return np.asarray(np.log(rows.columns[exposure])) if exposure else 0.0

    def linear_with_errors(self, rows: Rows) -> tuple[Floats, Floats]:
        """Fitted values and their standard errors, which for a new group allow for its unknown intercept."""
        regressors = self.regressors(rows)
        linear, errors = self.estimate(regressors)
        if (intercepts := self.intercepts) is None:
            return linear + self.offset(rows), errors
        positions = intercepts.offsets.positions(rows)
        regressors[0], regressors[1:] = 0.0, regressors[1:] - intercepts.centres_at(positions)
        variances = self.estimate(regressors)[1] ** 2 + intercepts.variances_at(positions)
        return linear + intercepts.offsets.at(rows), np.sqrt(variances)

    def printed_contrasts(self) -> Floats:
        """One column for the intercept and each term: its printed coefficient as a combination of the parameters."""
        contrasts = np.eye(len(self.parameters))
        contrasts[1:, 0] = -(term_origins(self.products, self.encoding.origins) + self.term_means)
        return contrasts

    def in_printed_units(self, values: Floats) -> Floats:
        """From the scaled terms' coefficients, with the intercept's first, to those in the data's units."""
        return np.asarray(
            np.ldexp(values, [0, *(-self.encoding.exponent(product) for product in self.products)])
        )

    def printed_coefficients(self) -> tuple[Floats, Floats]:
        """Estimates and standard errors in the data's units: the intercept, if any, then the terms."""
        estimates, errors = map(self.in_printed_units, self.estimate(self.printed_contrasts()))
        if self.intercept is None:
            return estimates[1:], errors[1:]
        estimates[0] = self.intercept
        return estimates, errors

    def mean_response(self, linear: Floats) -> Floats:
        """On the original scale, by Duan's smearing: the mean back-transform of fit plus residual."""
        transform = self.encoding.response.transform
        if transform is None:
            return self.encoding.distribution.mean(linear)
        return transform.smeared(linear, self.smearing, self._cap(transform, linear))

    def expected(self, rows: Rows) -> Floats:
        """The prediction for each row, in the response's own units."""
        return self.guard.apply(self._unguarded, rows) if self.guard else self._unguarded(rows)

    def on_fitted_scale(self, response: Floats) -> Floats:
        transform = self.encoding.response.transform
        return transform.apply(response) if transform else self.encoding.distribution.link(response)

    def _unguarded(self, rows: Rows) -> Floats:
        return self.mean_response(self.linear(rows))

    def _cap(self, transform: Transform, linear: Floats) -> Floats | float:
        """A negative power sends large residuals to infinity, where they would decide the mean."""
        return np.maximum(self.ceiling, transform.invert(linear)) if transform.power < 0 else np.inf
