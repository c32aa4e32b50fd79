"""The intercepts of absorbed groups."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import special

from modelsearch.arrays import Floats, Ints
from modelsearch.data.labels import LabelIndex, labelled
from modelsearch.data.rows import Rows
from modelsearch.families.transforms import Transform


@dataclass(frozen=True, repr=False)
class Offsets:
    """How far each group lies above the equation, on the fitted scale. `new` serves for any other group."""

    column: str
    levels: tuple[str, ...]
    values: tuple[float, ...]
    new: float

    @classmethod
    def of(
        cls, column: str, rows: Rows, values: Floats, level: float, transform: Transform | None
    ) -> "Offsets":
        """A new group is the average one in the response's own units, where the equation gives `level`."""
        new = float(values.mean())
        if transform and transform.power >= 0:
            mean = transform.invert(level + values).mean(keepdims=True)
            new = float(transform.apply(mean)[0] - level) if np.isfinite(mean[0]) else new
        return cls(column, tuple(labelled(rows.columns[column])[1]), tuple(values.tolist()), new)

    def positions(self, rows: Rows) -> Ints:
        """Of each row's group, or -1 if it is new or not given."""
        if self.column not in rows.columns:
            return np.full(len(rows), -1)
        codes, labels = labelled(rows.columns[self.column])
        return np.append(self._index.positions(labels), -1)[codes]

    def at(self, rows: Rows) -> Floats:
        return self._values[self.positions(rows)]

    @cached_property
    def _values(self) -> Floats:
        return np.array([*self.values, self.new])

    @cached_property
    def _index(self) -> LabelIndex:
        return LabelIndex(self.levels)


@dataclass(frozen=True, repr=False)
class Intercepts:
    """`centres` has each term's mean in each group less its mean in all, and `variances` those of the mean errors."""

    offsets: Offsets
    centres: tuple[tuple[float, ...], ...]
    variances: tuple[float, ...]

    @cached_property
    def spread(self) -> float:
        """How far a new group may lie from its prediction, as a standard deviation, widened for few groups."""
        distances = np.array(self.offsets.values) - self.offsets.new
        count = len(distances)
        df = max(count - 1, 1)
        few = special.stdtrit(df, 0.975) / special.ndtri(0.975)
        return float(few * np.sqrt(distances @ distances / df * (1 + 1 / count)))

    def centres_at(self, positions: Ints) -> Floats:
        """One row for each term."""
        return self._centres[:, positions]

    @cached_property
    def _centres(self) -> Floats:
        return np.pad(np.reshape(self.centres, (-1, len(self.variances))), ((0, 0), (0, 1)))
