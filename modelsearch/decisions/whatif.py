"""What if: the effect of changes, marginal effects, elasticities and the return on spend."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from modelsearch.decisions.scenarios import Interval, Scenarios, Setting
from modelsearch.errors import ModelSearchError
from modelsearch.model.fitted import Model
from modelsearch.model.inputs import ColumnSummary
from modelsearch.names import find_name, quoted
from modelsearch.pairs import split_pairs

_CHANGE = re.compile(
    r"(?P<to>to\s*)?(?P<sign>[-+]?)\s*(?P<amount>(\d+\.?\d*|\.\d+)(e[-+]?\d+)?)\s*(?P<percent>%?)"
)
_CURVE_POINTS = 41


@dataclass(frozen=True)
class Change:
    column: str
    before: float | str
    after: float | str
    alone: Interval


@dataclass(frozen=True)
class Marginal:
    """Per unit of a numeric column, or for one `level` against the baseline's."""

    column: str
    level: str | None
    effect: Interval
    elasticity: Interval | None


@dataclass(frozen=True)
class Curve:
    """The mean response over one column's fitted range or levels, the rest at the baseline."""

    column: str
    values: tuple[float | str, ...]
    outcomes: tuple[Interval, ...]


@dataclass(frozen=True)
class Return:
    """`rate` is value x added response / added spend - 1. `amount` None is for the next small unit."""

    column: str
    value: float
    amount: float | None
    rate: Interval


@dataclass(frozen=True, repr=False)
class Effects:
    model: Model
    level: float
    baseline: dict[str, float | str]
    before: Interval
    changes: tuple[Change, ...]
    effect: Interval | None
    marginals: tuple[Marginal, ...]
    curves: tuple[Curve, ...]
    return_on_spend: Return | None
    outside: tuple[str, ...]

    @property
    def marginal_table(self) -> pd.DataFrame:
        """One row per numeric column or level."""
        return pd.DataFrame(
            {
                "column": row.column,
                "level": row.level,
                "effect": row.effect.estimate,
                "ci_low": row.effect.low,
                "ci_high": row.effect.high,
                "elasticity": row.elasticity.estimate if row.elasticity else np.nan,
            }
            for row in self.marginals
        )


def work_out_effects(
    model: Model,
    level: float,
    changes: Sequence[str] = (),
    at: Sequence[str] = (),
    spend: str | None = None,
    value: float | None = None,
) -> Effects:
    scenarios = Scenarios(model, level)
    levers = scenarios.levers
    if not levers and (changes or at or spend):
        raise ModelSearchError("The model is the mean alone, so no change has any effect in it.")
    baseline = scenarios.typical()
    for name, text in split_pairs(at, list(levers), "--at", "model column"):
        baseline[name] = _changed(
            levers[name],
            baseline[name],
            text if levers[name].levels or text.endswith("%") else f"to {text.removeprefix('to')}",
        )
    wanted: dict[str, float | str] = {}
    for name, text in split_pairs(changes, list(levers), "whatif", "model column"):
        if name in wanted:
            raise ModelSearchError(f"{quoted(name)} is changed twice. Give it one change.")
        wanted[name] = _changed(levers[name], baseline[name], text)
    steps = tuple(
        Change(n, baseline[n], to, scenarios.effect(baseline, baseline | {n: to})) for n, to in wanted.items()
    )
    before, after = scenarios.outcomes([baseline, baseline | wanted])
    if not math.isfinite(before.estimate + after.estimate):
        raise ModelSearchError(
            "The equation gives no finite value there. Choose values inside the fitted range."
        )
    return Effects(
        model=model,
        level=level,
        baseline=baseline,
        before=before,
        changes=steps,
        effect=scenarios.effect(baseline, baseline | wanted) if wanted else None,
        marginals=tuple(
            row for name in levers for row in _marginals(scenarios, baseline, name, before.estimate)
        ),
        curves=tuple(_curve(scenarios, baseline, column) for column in levers.values()),
        return_on_spend=_return_on_spend(scenarios, baseline, steps, spend, value),
        outside=tuple(
            n for n, c in levers.items() if any(_is_outside(c, s[n]) for s in (baseline, baseline | wanted))
        ),
    )


def _changed(column: ColumnSummary, current: float | str, text: str) -> float | str:
    if isinstance(current, str):
        return find_name(text, column.levels, "level", column.name)
    match = _CHANGE.fullmatch(text.strip().lower().replace("−", "-"))
    if match is None or (match["percent"] and (match["to"] or not match["sign"])):
        raise ModelSearchError(
            f"Cannot read {quoted(text)} as a change in {column.name}. Write +5% or -5% for a share, "
            "+1 or -1 for a step, and 3.5 or 'to -3.5' for a new value, with a point for decimals."
        )
    amount = float(match["sign"] + match["amount"])
    if not abs(amount) < 1e100:
        raise ModelSearchError(f"The change {quoted(text)} in {column.name} is too large. Use a smaller one.")
    if match["percent"]:
        return current * (1 + amount / 100)
    return current + amount if match["sign"] and not match["to"] else amount


def _is_outside(column: ColumnSummary, value: float | str) -> bool:
    return not isinstance(value, str) and not column.low <= value <= column.high


def _marginals(scenarios: Scenarios, baseline: Setting, name: str, outcome: float) -> list[Marginal]:
    current, column = baseline[name], scenarios.levers[name]
    if isinstance(current, str):
        others = (level for level in column.levels if level != current)
        return [
            Marginal(name, level, scenarios.effect(baseline, {**baseline, name: level}), None)
            for level in others
        ]
    slope = scenarios.slope(baseline, name)
    # A percentage change means nothing for a quantity that can be negative.
    meaningful = column.low >= 0 and current > 0 and outcome > 0 and name != "trend" and column.switch is None
    return [Marginal(name, None, slope, slope.times(current / outcome) if meaningful else None)]


def _curve(scenarios: Scenarios, baseline: Setting, column: ColumnSummary) -> Curve:
    grid: Sequence[float | str] = np.linspace(column.low, column.high, _CURVE_POINTS).tolist()
    values = tuple(
        value for value in column.levels or grid if scenarios.is_defined({**baseline, column.name: value})
    )
    return Curve(
        column.name, values, tuple(scenarios.outcomes([{**baseline, column.name: v} for v in values]))
    )


def _return_on_spend(
    scenarios: Scenarios, baseline: Setting, changes: Sequence[Change], spend: str | None, value: float | None
) -> Return | None:
    if spend is None and value is None:
        return None
    numeric = [name for name, column in scenarios.levers.items() if not column.levels]
    if spend is None and len(numeric) != 1:
        raise ModelSearchError("--value needs --spend, the column that holds the money spent.")
    name = find_name(spend or numeric[0], numeric, "numeric model column", "--spend")
    value = 1.0 if value is None else value
    if not (math.isfinite(value) and value > 0):
        raise ModelSearchError("--value is what one unit of the response is worth, and must be above 0.")
    for change in changes:
        if change.column == name and (amount := float(change.after) - float(change.before)):
            return Return(name, value, amount, change.alone.times(value / amount, -1.0))
    return Return(name, value, None, scenarios.slope(baseline, name).times(value, -1.0))
