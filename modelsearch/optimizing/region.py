"""Where the data are: the convex hull of some columns, which keeps them among their combinations."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd
import scipy  # Its larger parts load on first use.

from modelsearch.arrays import Floats
from modelsearch.decisions.runs import sample
from modelsearch.errors import ModelSearchError
from modelsearch.names import listed
from modelsearch.options import opt

_MOST_JOINT, _MOST_ROWS, _SLACK = 6, 500, 1e-6


@dataclass(frozen=True, repr=False)
class Region:
    """A point runs from 0 at the `lows` to 1 at the `highs`. Inside, none of `faces` @ (point, 1) is above 0."""

    names: tuple[str, ...]
    lows: Floats
    highs: Floats
    known: Floats
    faces: Floats

    @classmethod
    def of(cls, rows: pd.DataFrame, bounds: Mapping[str, tuple[float, float]]) -> "Region":
        """A column with bounds of its own may take any value between them."""
        names, values = tuple(rows.columns), rows.to_numpy(np.float64)
        lows, highs = np.reshape(
            [bounds.get(name, (rows[name].min(), rows[name].max())) for name in names], (-1, 2)
        ).T
        known = np.unique(np.clip((values - lows) / np.where(highs > lows, highs - lows, 1.0), 0, 1), axis=0)
        joint = [at for at, name in enumerate(names) if name not in bounds and highs[at] > lows[at]]
        if len(joint) > _MOST_JOINT:
            raise ModelSearchError(
                f"{opt.vary} keeps up to {_MOST_JOINT} numbers among their combinations. Give the others {opt.bounds}."
            )
        faces = np.zeros((0, len(names) + 1))
        if joint[1:]:
            some = known[sample(len(known), _MOST_ROWS) if joint[3:] else slice(None)]
            hull = (
                scipy.spatial.ConvexHull(some[:, joint], qhull_options="QJ Pp").equations
                if len(some) > len(joint)
                else None
            )
            if hull is None:
                raise ModelSearchError(
                    f"The rows have too few combinations of {listed(names)} to vary them together. Give {opt.bounds}."
                )
            hull = np.unique(hull.round(9), axis=0)
            faces, known = np.zeros((len(hull), len(names) + 1)), some
            faces[:, [*joint, -1]] = hull
        return cls(names, lows, highs, known, faces)

    @property
    def constraints(self) -> list["scipy.optimize.LinearConstraint"]:
        return [scipy.optimize.LinearConstraint(self.faces[:, :-1], ub=-self.faces[:, -1])] * bool(
            len(self.faces)
        )

    def settings(self, point: Floats) -> dict[str, float | str]:
        return dict(zip(self.names, (self.lows + point * (self.highs - self.lows)).tolist(), strict=True))

    def points(self, count: int) -> Floats:
        """Some of the rows, and points between them."""
        random = np.random.default_rng(0)
        first, second = self.known[random.integers(len(self.known), size=(2, count))]
        spread = (
            np.linspace(0, 1, count)[:, None]
            if len(self.names) == 1
            else first + random.random((count, 1)) * (second - first)
        )
        return np.vstack([self.known[sample(len(self.known), count)], spread])

    def holds(self, point: Floats) -> bool:
        return bool((self.faces @ np.append(point, 1) <= _SLACK).all())

    def edge(self, point: Floats) -> str:
        """In words; empty for a point inside."""
        ends = [
            f"{name} is at its {'upper' if one > 0.5 else 'lower'} bound"
            for name, one in zip(self.names, point, strict=True)
            if abs(one - 0.5) > 0.5 - 1e-5
        ]
        joint = (self.faces @ np.append(point, 1) > -1e-5).any()
        return ", and ".join(ends) or "it lies at the edge of the combinations that the rows have" * bool(
            joint
        )
