"""The scales on which the response may be fitted."""

from dataclasses import dataclass

import numpy as np

from modelsearch.arrays import Flags, Floats
from modelsearch.data.membership import Groups
from modelsearch.data.rows import Rows
from modelsearch.design.learning import Design
from modelsearch.design.shapes import Plain, Transformed
from modelsearch.design.transforms import Transform
from modelsearch.procedures.predictive.forms import CURVED_RANGE


@dataclass(frozen=True, repr=False)
class Scale:
    """`scores` are the response on this scale, less `mean` and each row's absorbed `offsets`, over `spread`."""

    shape: Plain | Transformed
    mean: float
    spread: float
    scores: Floats
    offsets: Floats | float = 0.0

    @classmethod
    def of(cls, shape: Plain | Transformed, rows: Rows, absorbed: Groups | None = None) -> "Scale":
        values = shape.values(rows)
        offsets = absorbed.between(values)[absorbed.codes] if absorbed else 0.0
        values = values - offsets
        mean, spread = float(values.mean()), float(values.std()) or 1.0
        return cls(shape, mean, spread, (values - mean) / spread, offsets)

    @property
    def transform(self) -> Transform | None:
        return self.shape.transform if isinstance(self.shape, Transformed) else None

    def smearing(self, fitted: Floats, training: Flags) -> Floats:
        """Along the first axis, the points that stand for the residuals: exact for a log or a root."""
        residuals, count = (self.scores - fitted) * self.spread * training, training.sum(axis=-1)
        if self.transform and self.transform.power == 0:
            total = np.exp(np.minimum(residuals, 50.0)).sum(axis=-1) - (~training).sum(axis=-1)
            return np.asarray(np.log(np.maximum(total / count, 1e-300))[None])
        spread = np.sqrt(np.einsum("...i,...i->...", residuals, residuals) / count)
        return np.array([-spread, spread])

    def expected(self, fitted: Floats, training: Flags) -> Floats:
        """Fitted scores, with the rows along the last axis, as means in the response's own units."""
        linear = fitted * self.spread + (self.mean + self.offsets)
        if self.transform is None:
            return linear
        return self.transform.smeared(linear, self.smearing(fitted, training)[..., None])


def scales_for(design: Design, rows: Rows, *, curved: bool) -> list[Scale]:
    """The user's own scale first. If that is the plain one, then a root and a log where they can differ."""
    own = design.encoding.response.shape
    assert isinstance(own, Plain | Transformed)
    shapes, values = [own], rows.columns[own.column]
    low, high = values.min(), values.max()
    graded = ((values > low) & (values < high)).any()
    if curved and graded and isinstance(own, Plain) and low >= 0 and high > CURVED_RANGE * low:
        shapes += [Transformed.of(own.column, kind) for kind in (("sqrt", "log") if low else ("sqrt",))]
    return [Scale.of(shape, rows, design.absorbed) for shape in shapes]
