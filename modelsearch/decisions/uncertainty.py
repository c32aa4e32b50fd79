"""Quantities that carry their uncertainty through arithmetic, and the intervals made from them."""

from dataclasses import dataclass, replace
from math import hypot, nan

import numpy as np

from modelsearch.arrays import Floats
from modelsearch.data.rows import Rows
from modelsearch.decisions.runs import sample
from modelsearch.model.allowance import critical_t
from modelsearch.model.fitted import Model
from modelsearch.model.inputs import used_columns
from modelsearch.model.reruns import Reruns
from modelsearch.model.variation import Predicted, Predictions


@dataclass(frozen=True)
class Interval:
    """For a predictor that the search left out, the estimate is 0.

    Then the effect is `small` if the reruns agree on its sign, and the ends are NaN if none took it up.
    """

    estimate: float
    low: float
    high: float
    small: bool = False

    @property
    def is_clear(self) -> bool:
        """Whether it excludes 0."""
        return self.low > 0 or self.high < 0

    def within(self, least: float, most: float) -> "Interval":
        """For a mean response, which cannot pass these."""
        estimate, low, high = np.clip([self.estimate, self.low, self.high], least, most).tolist()
        return Interval(estimate, low, high, self.small)

    def times(self, factor: float, plus: float = 0.0) -> "Interval":
        ends = (self.low, self.high) if factor >= 0 else (self.high, self.low)
        low, high = (end * factor + plus for end in ends)
        return Interval(self.estimate * factor + plus, low, high, self.small)


@dataclass(frozen=True)
class Quantity:
    """`deviations` are each rerun's value less the estimate or, without reruns, the gradient in the parameters.

    If only a sample of the rows was used, the length of `misses` is the standard error that this adds.
    """

    estimate: float
    deviations: Floats
    misses: Floats | float = 0.0

    def __add__(self, other: "Quantity") -> "Quantity":
        return self - other * -1.0

    def __sub__(self, other: "Quantity") -> "Quantity":
        return Quantity(
            self.estimate - other.estimate, self.deviations - other.deviations, self.misses - other.misses
        )

    def __mul__(self, factor: float) -> "Quantity":
        return Quantity(self.estimate * factor, self.deviations * factor, self.misses * factor)

    def __truediv__(self, other: "Quantity") -> "Quantity":
        """To first order."""
        ratio = self.estimate / other.estimate
        rest = (self - other * ratio) * (1 / other.estimate)
        return Quantity(ratio, rest.deviations, rest.misses)


class DeltaMethod:
    def __init__(self, model: Model, level: float) -> None:
        self._reach, self._root = model.reach(level), np.array(model.equation.covariance_root)
        self._sampling_reach = critical_t(model.df_residual, level)
        self._searched = model.searched and not model.exact

    def deviations(self, predictions: Predictions, predicted: Predicted, weights: Floats) -> Floats:
        """For the weighted sum of the predictions."""
        return predictions.gradient(predicted, weights)

    def interval(self, quantity: Quantity) -> Interval:
        estimate, (low, high) = float(quantity.estimate), self._ends(quantity)
        if self._searched and low == high == estimate == 0:
            return Interval(0.0, nan, nan)
        added = self._sampling_reach * float(np.linalg.norm(quantity.misses))
        return Interval(
            estimate, estimate - hypot(estimate - low, added), estimate + hypot(high - estimate, added)
        )

    def _ends(self, quantity: Quantity) -> tuple[float, float]:
        moved = np.flatnonzero(quantity.deviations)
        root = self._root if len(moved) == len(self._root) else self._root[moved]
        reach = self._reach * float(np.linalg.norm(quantity.deviations[moved] @ root))
        return quantity.estimate - reach, quantity.estimate + reach


class OverReruns(DeltaMethod):
    """How far each rerun is from the model is measured on at most `most` of the rows."""

    def __init__(self, model: Model, level: float, reruns: Reruns, most: int) -> None:
        super().__init__(model, level)
        self._reruns, self._level, self._most = reruns, level, most
        self._columns = [*used_columns(reruns.basis.encoding), *(one.column for one in reruns.offsets)]
        response = reruns.inputs.column(model.target)
        self._rounding = 1e-11 * max(abs(response.low), abs(response.high))

    def deviations(self, predictions: Predictions, predicted: Predicted, weights: Floats) -> Floats:
        weighed = np.flatnonzero(weights)
        part = weighed[sample(len(weighed), self._most)]
        read = {
            name: predicted.rows.columns[name] for name in self._columns if name in predicted.rows.columns
        }
        gaps = self._reruns.predict(Rows(read, predicted.rows.numbers).take(part)) - predicted.values[part]
        return np.asarray(gaps @ weights[part] * (len(weighed) / len(part)))

    def interval(self, quantity: Quantity) -> Interval:
        found = super().interval(quantity)
        if quantity.estimate:
            return found
        low, high = self._reruns.interval(
            np.array(np.median(quantity.deviations)), quantity.deviations, self._level
        )
        return replace(found, small=bool(low > self._rounding or high < -self._rounding))

    def _ends(self, quantity: Quantity) -> tuple[float, float]:
        estimate = np.array(quantity.estimate)
        ends = self._reruns.interval(estimate, estimate + quantity.deviations, self._level)
        if not estimate and np.abs(ends).max() < self._rounding:  # Too few took it up for percentiles.
            ends = quantity.deviations.min(initial=0.0), quantity.deviations.max(initial=0.0)
        low, high = (0.0 if not estimate and abs(end) < self._rounding else float(end) for end in ends)
        return low, high


def uncertainty_of(model: Model, level: float, reruns: Reruns | None, most: int) -> DeltaMethod:
    return OverReruns(model, level, reruns, most) if reruns else DeltaMethod(model, level)
