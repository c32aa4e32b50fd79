"""Keeping a curved model's predictions sane outside the rows that it was fitted to."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np

from modelsearch.arrays import Flags, Floats
from modelsearch.data.rows import Rows

# As shares of the response's range: the room past it, and more for each predictor's range gone beyond.
_ROOM, _ROOM_PER_RANGE = 0.2, 1.0
_BOLD_ROOM = 5.0
# The straight line goes on from the chord over this last share of the range.
_CHORD = 0.2
# The damping, for each share of the response's variance that the equation leaves unexplained.
_DAMPING = 16.0
_ROWS_FOR_PLANE = 10_000


@dataclass(frozen=True)
class Range:
    name: str
    low: float
    high: float

    def shares(self, rows: Rows) -> Floats:
        """The column's values, from 0 at `low` to 1 at `high`."""
        return np.asarray((rows.columns[self.name] - self.low) / ((self.high - self.low) or 1.0))


@dataclass(frozen=True)
class Guard:
    """Past a predictor's range, a prediction follows the equation or a straight line, whichever moves less.

    That move is divided by 1 + `damping` times the ranges gone beyond, unless they lead down towards 0. But it
    does not stop short of `plane`, the plain regression on the predictors' shares of their ranges.
    It also stays near `response`, the range of the observed and fitted values, so no fitted value changes.
    """

    predictors: tuple[Range, ...]
    response: Range
    damping: float
    plane: tuple[float, ...]

    @classmethod
    def of(cls, columns: Iterable[str], rows: Rows, target: str, fitted: Floats) -> "Guard":
        numeric = {name: rows.columns[name] for name in columns if not rows.is_categorical(name)}
        ranges = [Range(name, float(values.min()), float(values.max())) for name, values in numeric.items()]
        observed, finite = rows.columns[target], np.isfinite(fitted)
        reached = np.concatenate([observed, fitted[finite]])
        response = Range(target, float(reached.min()), float(reached.max()))
        size = (response.high - response.low) or 1.0
        errors, total = np.sum(((observed - fitted)[finite] / size) ** 2), np.var(observed / size) * len(rows)
        unexplained = float(errors / total) if errors < total else 1.0
        some = rows.take(slice(None, None, len(rows) // _ROWS_FOR_PLANE + 1))
        plane = np.linalg.lstsq(_regressors(ranges, some), some.columns[target])[0]
        return cls(tuple(ranges), response, _DAMPING * unexplained, tuple(plane.tolist()))

    def apply(self, predict: Callable[[Rows], Floats], rows: Rows, bold: Flags | bool = False) -> Floats:
        """`predict` gives the response in its own units, with the rows along its last axis.

        Where `bold`, it follows the equation even if the line moves less, and has five times the room.
        """
        beyond, outwards = np.zeros((2, len(rows)))
        for limits in self.predictors:
            values = rows.columns[limits.name]
            excess = np.maximum(np.maximum(values - limits.high, limits.low - values), 0.0)
            excess /= (limits.high - limits.low) or 1.0
            beyond += excess
            outwards += excess * ((values < 0) | (values > limits.high))
        with np.errstate(all="ignore"):
            predictions = predict(rows)
            if len(outside := np.flatnonzero(beyond > 0)):
                part, step = rows.take(outside), _CHORD / beyond[outside]
                edge = predict(self._drawn_in(part, 0.0))
                line = np.nan_to_num((edge - predict(self._drawn_in(part, step))) / step)
                own = predictions[..., outside] - edge
                own = np.where(np.isnan(own), line, own)  # A logarithm may not exist out there.
                least = _between(own, line, 0.0)
                damped = least / (1 + self.damping * outwards[outside])
                plain = _regressors(self.predictors, part) @ self.plane - edge
                predictions[..., outside] = edge + np.where(bold, own, _between(plain, damped, least))
        room = (self.response.high - self.response.low) * (_ROOM + _ROOM_PER_RANGE * beyond)
        room = np.where(bold, _BOLD_ROOM, 1.0) * room
        return np.asarray(np.clip(predictions, self.response.low - room, self.response.high + room))

    def _drawn_in(self, rows: Rows, step: Floats | float) -> Rows:
        """The rows at the edge of the ranges, and then this share of the way there further in."""
        columns = dict(rows.columns)
        for limits in self.predictors:
            edge = np.clip(columns[limits.name], limits.low, limits.high)
            columns[limits.name] = edge - step * (columns[limits.name] - edge)
        return Rows(columns, rows.numbers)


def _regressors(ranges: Iterable[Range], rows: Rows) -> Floats:
    return np.column_stack([np.ones(len(rows)), *(one.shares(rows) for one in ranges)])


def _between(values: Floats, one: Floats, other: Floats | float) -> Floats:
    return np.asarray(np.clip(values, np.fmin(one, other), np.fmax(one, other)))
