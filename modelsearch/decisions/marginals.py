"""One focal's average effect: per unit, for a step that a reader can picture, or between levels."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations
from math import floor, isfinite, log2, log10

import numpy as np

from modelsearch.decisions.focal import Move
from modelsearch.decisions.scenarios import Scenarios
from modelsearch.inference.uncertainty import Interval, Quantity
from modelsearch.model.inputs import ColumnSummary

_NUDGE = 2.0**-16
SHARE = 0.1


@dataclass(frozen=True)
class Marginal:
    """Per unit of a number, or for one `level` in place of `reference`. `at_once` is given if the rest comes later."""

    column: str
    level: str | None
    effect: Interval
    elasticity: Interval | None = None
    reference: str | None = None
    at_once: Interval | None = None


@dataclass(frozen=True)
class Step:
    """The effect of `size` more units or, if that is None, of a tenth more. `share` is it in proportion."""

    size: float | None
    effect: Interval
    share: Interval | None


def contrasts(
    scenarios: Scenarios, focal: str, reference: str | None, given: Sequence[Move] = ()
) -> list[Marginal]:
    """Each level against the reference or, without one, every pair of levels."""
    levels = scenarios.focals.columns[focal].levels
    pairs = (
        [(reference, other) for other in levels if other != reference]
        if reference
        else combinations(levels, 2)
    )
    lasting = {level: scenarios.effect([*given, Move.to(focal, level)]) for level in levels}
    return [
        Marginal(focal, level, scenarios.difference(lasting[level] - lasting[first]), reference=first)
        for first, level in pairs
    ]


def slope(scenarios: Scenarios, focal: str, given: Sequence[Move] = (), *, at_once: bool = False) -> Quantity:
    """The mean derivative. Where there is none, as for a root of 0, the mean slope over a round step."""
    focals = scenarios.focals
    column, transforms = focals.columns[focal], focals.transforms(focal)
    if column.switch is not None and scenarios.runs.count > 1:
        ends, width = (Move.to(focal, column.low), Move.to(focal, column.high)), column.high - column.low
    elif any(not np.isfinite(t.slope(np.array([column.low]))).all() for t in transforms):
        width = round_step(scenarios, column)
        ends = _around(column, width)
    else:
        room = min([column.high - column.low, *(abs(column.low + t.shift) or 1.0 for t in transforms)])
        half = _NUDGE * 2.0 ** floor(log2(room or 1.0))  # A power of two, which is added without rounding.
        ends, width = _around(column, 2 * half, _guarded(scenarios, focal)), 2 * half
    before, after = (scenarios.effect([*given, move], at_once=at_once) for move in ends)
    return (after - before) * (1 / (width or 1.0))


def proportional(scenarios: Scenarios, focal: str, *, at_once: bool = False) -> Quantity:
    """The mean change in the response per relative change in the focal, made in every row."""
    less, more = (
        scenarios.effect([move], at_once=at_once)
        for move in _scaled(scenarios, focal, 1 - _NUDGE, 1 + _NUDGE)
    )
    return (more - less) * (0.5 / _NUDGE)


def pictured(scenarios: Scenarios, focal: str) -> Step:
    column, size = scenarios.focals.columns[focal], None
    if scenarios.focals.is_logged(focal) and column.switch is None:
        ends = _scaled(scenarios, focal, 1.0, 1 + SHARE)
    else:
        size = column.high - column.low if column.switch is not None else round_step(scenarios, column)
        ends = _around(column, size)
    before, after = (scenarios.effect([move]) for move in ends)
    return Step(size, scenarios.difference(after - before), scenarios.share(before, after))


def round_step(scenarios: Scenarios, column: ColumnSummary) -> float:
    """The power of ten nearest to the column's standard deviation; whole for whole numbers."""
    values, span = scenarios.runs.rows.columns[column.name], column.high - column.low
    spread = float(np.nanstd(values)) if scenarios.runs.count > 1 else 0.0
    size = 10.0 ** round(log10(spread if isfinite(spread) and spread > 1e-6 * span else span / 4 or 1.0))
    size = size / 10 if size > span / 2 else size
    return max(size, 1.0) if span >= 1 and (values % 1 == 0).all() else size


def _around(
    column: ColumnSummary, size: float, fitted: tuple[float, float] | None = None
) -> tuple[Move, Move]:
    """The two ends of a step that is centred on each row, or as near that as the fitted range allows."""
    low, high = fitted = fitted or (column.low, column.high)
    return (
        Move(column.name, shift=-size / 2, within=(low, high - size), range=fitted),
        Move(column.name, shift=size / 2, within=(low + size, high), range=fitted),
    )


def _scaled(scenarios: Scenarios, focal: str, less: float, more: float) -> tuple[Move, Move]:
    """The two ends of a step from one multiple of each row's value to another."""
    low, high = fitted = _guarded(scenarios, focal)
    return (
        Move(focal, less, within=(low, high * less / more), range=fitted),
        Move(focal, more, within=(low * more / less, high), range=fitted),
    )


def _guarded(scenarios: Scenarios, focal: str) -> tuple[float, float]:
    """The range past which a guard would blunt a step, which would then belie the equation."""
    guard = scenarios.focals.model.equation.guard
    return next(((one.low, one.high) for one in guard if one.name == focal), (-np.inf, np.inf))
