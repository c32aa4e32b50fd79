"""Transforms of one column: their domains, their inverses and the fitted powers."""

from dataclasses import dataclass

import numpy as np
import scipy  # Its larger parts load on first use.
from scipy import linalg, special

from modelsearch.arrays import Flags, Floats, Ints
from modelsearch.errors import ModelSearchError
from modelsearch.expressions import TRANSFORMS, shifted
from modelsearch.options import opt

FIXED_POWERS = {"log": 0.0, "log1p": 0.0, "sqrt": 0.5, "inverse": -1.0}
TUKEY_LADDER = (-2.0, -1.0, -0.5, 0.0, 0.5, 1.0, 2.0)

_DOMAINS = {"log1p": "above -1", "sqrt": "of 0 or more", "inverse": "other than 0"}
# Below this, x^power is lost beside the 1 that Box-Cox subtracts from it.
_SMALLEST_POWERED = 1e-4
_CELLS_AT_ONCE = 2**15


@dataclass(frozen=True)
class Transform:
    """`shift` is added first, and Box-Cox then divides by `unit`, a power of ten."""

    kind: str
    power: float
    unit: float = 1.0
    shift: float = 0.0

    def apply(self, values: Floats) -> Floats:
        """Transformed values, NaN outside the domain."""
        values = values + self.shift
        inside = np.where(_outside(self.kind, values), np.nan, values)
        if self.kind == "log1p":
            return np.log1p(inside)
        if self.kind == "boxcox" or self.power == 0:
            return np.asarray(special.boxcox(inside / self.unit, self.power))
        return np.asarray(self.sign * inside**self.power)

    def invert(self, values: Floats) -> Floats:
        """Back to the original scale. Values beyond the transform's reach give 0 or infinity."""
        with np.errstate(all="ignore"):
            if self.power == 0:
                return (
                    np.asarray(np.expm1(values) if self.kind == "log1p" else self.unit * np.exp(values))
                    - self.shift
                )
            powered = 1 + self.power * values if self.kind == "boxcox" else self.sign * values
            return np.asarray(self.unit * np.maximum(powered, 0.0) ** (1 / self.power)) - self.shift

    def smeared(
        self, values: Floats, residuals: Floats, shares: Floats, cap: Floats | float = np.inf
    ) -> Floats:
        """The mean back-transform of value plus residual. The residuals and their shares run along the first axis."""
        total = np.zeros(np.shape(values))
        points = residuals.reshape(
            len(shares), *[1] * (total.ndim + 1 - residuals.ndim), *residuals.shape[1:]
        )
        step = max(_CELLS_AT_ONCE // max(total.size, 1), 1)
        for part in (slice(start, start + step) for start in range(0, len(points), step)):
            total += np.einsum("i,i...", shares[part], np.minimum(self.invert(values + points[part]), cap))
        return total

    def slope(self, values: Floats) -> Floats:
        """The derivative of `apply`."""
        values = values + self.shift
        with np.errstate(all="ignore"):
            if self.kind == "log1p":
                return 1 / (1 + values)
            factor = 1.0 if self.kind == "boxcox" or self.power == 0 else self.sign * self.power
            return np.asarray(factor * (values / self.unit) ** (self.power - 1) / self.unit)

    def formula(self, name: str) -> str:
        name = f"({shifted(name, self.shift)})" if self.shift else name
        if self.kind in ("log", "log1p", "sqrt", "inverse"):
            return {"log1p": f"log(1 + {name})", "inverse": f"1 / {name}"}.get(
                self.kind, f"{self.kind}({name})"
            )
        base = name if self.unit == 1 else f"({name} / {self.unit:g})"
        if self.power == 0:
            return f"log({base})"
        if self.kind == "boxcox":
            return f"({base}^{self.power:g} - 1) / {self.power:g}"
        return f"{'-' if self.power < 0 else ''}{base}^{self.power:g}"

    @property
    def proportional(self) -> bool:
        """Whether equal steps on this scale are equal percentages of the column."""
        return self.kind == "log" and not self.shift

    @property
    def increasing(self) -> bool:
        return self.kind != "inverse"

    @property
    def sign(self) -> float:
        # Tukey negates negative powers so that order is kept.
        return -1.0 if self.kind == "tukey" and self.power < 0 else 1.0


def check_domain(
    transform: Transform,
    values: Floats,
    column: str,
    row_numbers: Ints,
    *,
    response: bool = False,
    fitted: bool = False,
) -> None:
    """A response must be positive for `inverse` too, or its predictions could not be turned back."""
    kind, values, column = transform.kind, values + transform.shift, shifted(column, transform.shift)
    domains = {other: "log" if response and other == "inverse" else other for other in TRANSFORMS}
    outside = np.flatnonzero(_outside(domains[kind], values))
    if not len(outside):
        return
    usable = [other for other in FIXED_POWERS if not _outside(domains[other], values).any()]
    remedy = (
        f"Use {opt.transform(f'{column}={usable[0]}')}, which takes all of its values"
        if usable
        else "No transform takes all of its values: leave the column as it is, add a constant to it"
    )
    remedy = "Correct the value" if fitted else "Add a larger constant" if transform.shift else remedy
    raise ModelSearchError(
        f"Row {row_numbers[outside[0]]} has {column} = {values[outside[0]]:g}, but {kind} needs values "
        f"{_DOMAINS.get(domains[kind], 'above 0')} ({len(outside)} of {len(values)} rows are not). {remedy}, "
        "or leave those rows out."
    )


def fit_power(kind: str, values: Floats, regressors: Floats, weights: Floats | None) -> Transform:
    """The power that maximises the likelihood of the regression on `regressors`, which has a row for each."""
    roots = np.ones(len(values)) if weights is None else np.sqrt(weights)
    basis = linalg.orth((np.vstack([np.ones(len(values)), regressors]) * roots).T)
    log_typical = float(np.log(values).mean())
    # On values scaled by their geometric mean, the likelihood falls with the residual sum of squares.
    scaled = values / np.exp(log_typical)

    def residual_sum(power: float) -> float:
        powered = special.boxcox(scaled, power) * roots
        return float(np.sum((powered - basis @ (basis.T @ powered)) ** 2))

    if kind == "tukey":
        return Transform(kind, min(TUKEY_LADDER, key=residual_sum))
    best = scipy.optimize.minimize_scalar(
        residual_sum, bounds=(-2, 2), method="bounded", options={"xatol": 1e-7}
    )
    power = round(float(best.x), 4) + 0.0
    drowned = power * log_typical < np.log(_SMALLEST_POWERED)
    return Transform(kind, power, 10.0 ** round(log_typical / np.log(10)) if drowned else 1.0)


def _outside(kind: str, values: Floats) -> Flags:
    if kind == "inverse":
        return np.asarray(values == 0)
    return values < 0 if kind == "sqrt" else values <= (-1 if kind == "log1p" else 0)
