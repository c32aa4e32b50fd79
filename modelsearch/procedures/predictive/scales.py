"""The scales on which the response may be fitted."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

import numpy as np

from modelsearch.arrays import Flags, Floats
from modelsearch.data.membership import Groups
from modelsearch.data.rows import Rows
from modelsearch.design.learning import Design
from modelsearch.design.shapes import Plain, Transformed
from modelsearch.families.distributions import Distribution
from modelsearch.families.link import Link
from modelsearch.families.normal import NORMAL
from modelsearch.procedures.predictive.forms import Kind
from modelsearch.procedures.predictive.moves.descent import Descents, descend
from modelsearch.procedures.predictive.penalties import rewarding
from modelsearch.procedures.predictive.regression import Regression

_EXACT = 1e-9


@dataclass(frozen=True, repr=False)
class Scale:
    """`scores` are the response on this scale, less `mean` and each row's absorbed `offsets`, over `spread`."""

    shape: Plain | Transformed
    regression: Regression
    mean: float
    spread: float
    scores: Floats
    offsets: Floats | float = 0.0
    distribution: Distribution = NORMAL

    noise: ClassVar[float | None] = 1.0  # As `descend` takes it.

    @classmethod
    def of(
        cls, shape: Plain | Transformed, regression: Regression, rows: Rows, absorbed: Groups | None
    ) -> "Scale":
        values = shape.values(rows)
        offsets = absorbed.between(values)[absorbed.codes] if absorbed else 0.0
        values = values - offsets
        mean, spread = float(values.mean()), float(values.std()) or 1.0
        return cls(shape, regression, mean, spread, (values - mean) / spread, offsets)

    @cached_property
    def link(self) -> Link:
        return Link(self.distribution, self.shape.transform if isinstance(self.shape, Transformed) else None)

    @property
    def name(self) -> str:
        return f"{self.distribution.link_name} {self.shape.name}"

    @cached_property
    def products(self) -> Floats:
        """Those of the scores, as one row."""
        return self.regression.products(self.scores[None])

    def barred(self) -> Flags:
        """The terms whose coefficients would be infinite."""
        return np.zeros(len(self.regression.dictionary.keys), np.bool_)

    def descend(self, penalties: Floats, start: Flags | None = None, *, duplicates: bool = True) -> Descents:
        """One for each row of `penalties`."""
        regression, rows = self.regression, self.regression.cases
        products = np.repeat(self.products, len(penalties), axis=0)
        return descend(
            regression.dictionary.grammar,
            regression.gram,
            products,
            penalties,
            rows,
            noise=self.noise,
            start=start,
            duplicates=duplicates,
        )

    def every_predictor(self, penalties: Floats, rewards: dict[Kind, float]) -> Flags:
        """A start with all that these penalties do not bar.

        From there a descent finds predictors that matter only together, and the better of two near-duplicates.
        """
        costs = rewarding(self.regression.dictionary, penalties, rewards)
        return np.asarray(self.descend(costs[None], duplicates=False).terms[0])

    def fitted(self, terms: Flags) -> Floats:
        regression = self.regression
        return regression.fitted(regression.solve(terms[None], self.products)[0][0])

    def log_likelihood(self, terms: Flags, observed: Floats) -> float:
        """Of the response in its own units, under these terms with normal errors on this scale."""
        errors, slopes = (self.scores - self.fitted(terms)) * self.regression.roots, np.ones(1)
        if self.link.transform:
            # A root is infinitely steep at 0, so no value is taken as below the least above it.
            slopes = self.link.transform.slope(np.maximum(observed, observed[observed > 0].min()))
        df = max(len(errors) - int(terms @ self.regression.dictionary.widths) - 1, 1)
        variance = float(errors @ errors) / df
        spread = self.spread * np.sqrt(2 * np.pi * math.e * (variance + 1e-20))
        return float(len(errors) * (np.mean(np.log(np.abs(slopes))) - np.log(spread)))

    def losses(self, observed: Floats, predicted: Floats) -> Floats:
        return np.square(predicted - observed)

    def rounding(self, observed: Floats) -> float:
        """The loss of an exact fit."""
        return float(_EXACT * np.ptp(observed)) ** 2

    def precisions(self, average: Floats, loss: float) -> Floats:
        """One over the variance of each row's error, where the mean is `average`."""
        return np.full(len(average), 1 / loss)

    def smearing(self, fitted: Floats, training: Flags) -> Floats:
        """Along the first axis, the points that stand for the residuals: exact for a log or a root."""
        residuals, count = (self.scores - fitted) * self.spread * training, training.sum(axis=-1)
        if self.link.transform and self.link.transform.power == 0:
            total = np.exp(np.minimum(residuals, 50.0)).sum(axis=-1) - (~training).sum(axis=-1)
            return np.asarray(np.log(np.maximum(total / count, 1e-300))[None])
        spread = np.sqrt(np.einsum("...i,...i->...", residuals, residuals) / count)
        return np.array([-spread, spread])

    def expected(self, fitted: Floats, training: Flags) -> Floats:
        """Fitted scores, with the rows along the last axis, as means in the response's own units."""
        linear = fitted * self.spread + (self.mean + self.offsets)
        if self.link.transform is None:
            return self.link.back(linear)
        points = self.smearing(fitted, training)[..., None]
        return self.link.transform.smeared(linear, points, np.full(len(points), 1 / len(points)))


def scales_for(regression: Regression, design: Design, rows: Rows, *, curved: bool) -> list[Scale]:
    """The user's own scale first. If that is the plain one, then a root and a log where they can differ."""
    own = design.encoding.response.shape
    assert isinstance(own, Plain | Transformed)
    shapes, values = [own], rows.columns[own.column]
    low, high = values.min(), values.max()
    graded = ((values > low) & (values < high)).any()
    if curved and graded and isinstance(own, Plain) and low >= 0:
        shapes += [Transformed.of(own.column, kind) for kind in (("sqrt", "log") if low else ("sqrt",))]
    return [Scale.of(shape, regression, rows, design.absorbed) for shape in shapes]
