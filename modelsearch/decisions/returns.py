"""The return on spend, and each column's contribution over time."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import isfinite

import numpy as np
import pandas as pd

from modelsearch.decisions.focal import Move
from modelsearch.decisions.marginals import proportional, slope
from modelsearch.decisions.scenarios import Scenarios
from modelsearch.inference.uncertainty import Interval, Quantity

BASE = "(base)"


@dataclass(frozen=True)
class Return:
    """Each return is value x added response / added spend - 1, in the long run.

    `rate` is that on the user's change of `amount` per row or, if that is None, the `marginal` one: on a little
    more wherever there was spend. `at_once` is the same without what comes later. `average` is that on the
    whole `spend`, whose `contribution` is the response that would be lost without it.
    """

    column: str
    value: float
    amount: float | None
    rate: Interval
    at_once: Interval | None
    marginal: Interval
    spend: float
    contribution: Interval | None
    average: Interval | None
    saturating: float | None = None  # The marginal return if every spend has diminishing returns.

    def allowing(self, response: Interval) -> "Return":
        """With the marginal return's interval extended to hold this response to 1 more spent."""
        other, own = response.times(self.value, -1.0), self.marginal
        wider = Interval(
            own.estimate, float(np.fmin(own.low, other.low)), float(np.fmax(own.high, other.high))
        )
        return replace(
            self, marginal=wider, rate=self.rate if self.amount else wider, saturating=other.estimate
        )


def return_on(scenarios: Scenarios, move: Move, value: float, count: int, *, whole: bool) -> Return:
    """`count` rows make a total. Unless `whole`, nothing is said of taking all the spend away."""
    focal, runs = move.column, scenarios.runs
    spent = np.nan_to_num(runs.rows.columns[focal][runs.real])
    mean, amount = float(spent.mean()), float((move.applied(spent) - spent).mean())

    def rate(per_unit: Quantity) -> Interval:
        return scenarios.interval(per_unit).times(value, -1.0)

    def marginal(at_once: bool) -> Quantity:
        if mean > 0 and spent.min() >= 0:
            return proportional(scenarios, focal, at_once=at_once) * (1 / mean)
        return slope(scenarios, focal, at_once=at_once)

    def asked(at_once: bool) -> Quantity:
        return scenarios.effect([move], at_once=at_once) * (1 / amount) if amount else marginal(at_once)

    lost = scenarios.effect([Move.to(focal, 0.0)]) * -1.0 if whole and mean else None
    lost = lost if lost and isfinite(lost.estimate) else None
    return Return(
        column=focal,
        value=value,
        amount=amount or None,
        rate=rate(asked(False)),
        at_once=rate(asked(True)) if scenarios.focals.has_delays(focal) else None,
        marginal=rate(marginal(False)),
        spend=mean * count,
        contribution=scenarios.interval(lost * count) if lost else None,
        average=rate(lost * (1 / mean)) if lost else None,
    )


def contributions(scenarios: Scenarios, focals: Sequence[str]) -> pd.DataFrame:
    """By time, or else by row: what each focal adds to the prediction, and the base that is left."""
    runs, time = scenarios.runs, scenarios.focals.model.inputs.time
    parts = {focal: -scenarios.play([Move.to(focal, 0.0)]).by_row for focal in focals}
    frame = pd.DataFrame({BASE: scenarios.predictions - sum(parts.values()), **parts})[runs.real]
    places = pd.Index((runs.rows.columns[time.column] if time else runs.rows.numbers)[runs.real])
    return frame.groupby(places.rename(time.column if time else "row")).mean()
