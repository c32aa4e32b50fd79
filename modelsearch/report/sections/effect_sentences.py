"""One predictor's effect in a plain sentence."""

from math import floor, log1p, log10

import numpy as np

from modelsearch.decisions.effects import Curve, Effects
from modelsearch.decisions.marginals import SHARE
from modelsearch.inference.uncertainty import Interval
from modelsearch.names import listed
from modelsearch.report.families import outcome_name
from modelsearch.report.numbers import alike, fixed, observed, percent


def value_text(value: float | str) -> str:
    """A level, or a predictor's value without trailing zeros."""
    if isinstance(value, str):
        return value
    text = observed(value)
    return text.rstrip("0").removesuffix(".") if "." in text and "e" not in text else text


def effect_sentence(effects: Effects, focal: str) -> str:
    focals, model = effects.focals, effects.model
    outcome, in_points = outcome_name(model), model.distribution.name == "binomial"
    response = model.equation.encoding.response.transform
    in_percent = bool(response and response.proportional)
    if (column := focals.used.get(focal)) is None:
        swing = effects.swing
        share = effects.share_of(swing) if in_percent else None
        rise = _moves(share or swing.effect, bool(share), in_points)
        return f"From its seasonal low in {swing.reference} to its peak in {swing.level}, {outcome} {rise}."
    remarks = []
    if column.levels:
        rows = [row for row in effects.marginals if row.column == focal]
        row = max(rows, key=lambda row: abs(row.effect.estimate))
        change, share = (
            f"{focal} {row.level} in place of {row.reference}",
            effects.share_of(row) if in_percent else None,
        )
        effect, relative = share or row.effect, bool(share)
        remarks += [f"the largest of {len(rows)} comparisons"] if len(rows) > 1 else []
    else:
        if turn := focal in focals.curved and effects.turn(focal):
            partners = (
                f"; it depends on {listed(focals.partners[focal], 3)}" if focals.partners[focal] else ""
            )
            first, second = ("rises", "falls") if turn.peaks else ("falls", "rises")
            place = value_text(round(turn.place, -floor(log10(turn.spacing))))
            return f"As {focal} grows, {outcome} {first} until about {place} and then {second}{partners}."
        step = effects.step(focal)
        relative = in_percent and bool(step.share)
        effect = step.share if relative and step.share else step.effect
        if column.switch is not None:
            change = f"{focal} {value_text(column.high)} in place of {value_text(column.low)}"
        elif step.size is None:
            change = f"{focal} {percent(SHARE)} higher"
            if relative and effect.estimate > -1:
                remarks += [f"the elasticity is {fixed(log1p(effect.estimate) / log1p(SHARE), 3)}"]
        else:
            change = f"{focal} {value_text(step.size)} higher"
            remarks += [_bend(effects.curve(focal), relative)] if focal in focals.curved else []
    remarks += [f"it depends on {listed(focals.partners[focal], 3)}"] if focals.partners[focal] else []
    later = " in the long run" if focals.has_delays(focal) else ""
    return (
        "; ".join([f"With {change}, {outcome} {_moves(effect, relative, in_points)}{later}", *remarks]) + "."
    )


def _moves(effect: Interval, relative: bool, in_points: bool) -> str:
    shown = effect.times(-1.0) if effect.is_clear and effect.estimate < 0 else effect
    ends = shown.estimate, shown.low, shown.high
    estimate, low, high = alike(*ends)
    if relative or in_points:
        decimals = _decimals(100 * shown.low, 100 * shown.high)
        estimate, low, high = (fixed(100 * end, decimals) + "%" * relative for end in ends)
        estimate += " percentage points" * in_points
    interval = f" ({low} to {high})" if shown.low < shown.high else ""
    if not effect.is_clear:
        return f"changes by {estimate}{interval}"
    return f"is {estimate} {'higher' if effect.estimate > 0 else 'lower'}{interval}"


def _decimals(low: float, high: float) -> int:
    """One, or as many as show the interval's width and the side of 0 on which each end lies."""
    smallest = min(abs(low), abs(high), (high - low) / 2)
    return min(max(1, -floor(log10(smallest))), 6) if smallest > 0 else 1


def _bend(curve: Curve, relative: bool) -> str:
    """An effect that is given in percent grows or fades in percent."""
    heights = np.array([curve.outcomes[at].estimate for at in (0, len(curve.outcomes) // 2, -1)])
    first, middle, last = np.log(heights) if relative and heights.min() > 0 else heights
    low, high = abs(middle - first), abs(last - middle)
    if min(low, high) > 0.8 * max(low, high):
        return "the effect is curved"
    return f"{'less' if high < low else 'more'} so at high {curve.column}"
