"""The scale on which a response is fitted: its own, a transform of it, or its distribution's link."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from modelsearch.arrays import Floats
from modelsearch.families.distributions import Distribution
from modelsearch.families.smearing import Smearing
from modelsearch.families.transforms import Transform

_NEWTON_STEPS = 4


@dataclass(frozen=True)
class Link:
    """Under a `transform` the mean comes by `smearing`. If `nonnegative`, it stops at 0."""

    distribution: Distribution
    transform: Transform | None = None
    smearing: Smearing | None = None
    nonnegative: bool = False

    def of(self, response: Floats) -> Floats:
        """Values of the response, on the fitted scale."""
        return self.transform.apply(response) if self.transform else self.distribution.link(response)

    def back(self, values: Floats) -> Floats:
        """The inverse of `of`."""
        return self.transform.invert(values) if self.transform else self.distribution.mean(values)

    def mean(self, linear: Floats) -> Floats:
        mean = (
            self.smearing.mean(self.transform, linear)
            if self.transform and self.smearing
            else self.back(linear)
        )
        return np.maximum(mean, 0.0) if self.nonnegative else mean

    def slopes(self, linear: Floats) -> Floats:
        """How fast each mean moves with the linear predictor."""
        if self.is_identity:
            return np.asarray(linear >= self.limits[0], np.float64)
        if self.transform is None:
            return self.distribution.slope(linear)
        step = 1e-6 * (
            np.abs(linear) + (abs(self.of(np.array(self.smearing.largest))) if self.smearing else 1.0)
        )
        with np.errstate(all="ignore"):
            return np.asarray((self.mean(linear + step) - self.mean(linear - step)) / (2 * step))

    def linear_for(self, mean: Floats) -> Floats:
        """The linear predictor that gives this mean, which under smearing is not quite its transform."""
        linear = self.of(mean)
        for _ in range(_NEWTON_STEPS if self.smearing else 0):
            linear = linear + np.nan_to_num(
                (mean - self.mean(linear)) / self.slopes(linear), posinf=0, neginf=0
            )
        return linear

    @property
    def is_identity(self) -> bool:
        return self.transform is None and not self.distribution.iterative

    @property
    def has_floor(self) -> bool:
        """Whether only the floor keeps a mean from going below 0."""
        return self.nonnegative and self.is_identity

    @property
    def is_steep(self) -> bool:
        """Whether a straight term can make the mean grow faster than a line."""
        return self.transform is not None or self.distribution.multiplies

    @cached_property
    def limits(self) -> tuple[float, float]:
        """Between which a mean lies."""
        low, high = np.sort(self.mean(np.array([-np.inf, np.inf]))).tolist()
        return 0.0 if 0 < low < 1e-100 else low, np.inf if high > 1e100 else high
