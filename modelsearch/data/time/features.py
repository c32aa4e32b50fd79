"""Putting rows in time order, and adding a trend, seasons, lags and advertising carry-over."""

from dataclasses import dataclass, replace
from numbers import Real
from typing import Literal

import numpy as np
import pandas as pd

from modelsearch.arrays import Floats
from modelsearch.data.dataset import Dataset, Treatment
from modelsearch.data.time.faults import find_faults
from modelsearch.data.time.replay import SEASONS, Derived, TimeFeatures
from modelsearch.data.time.timeline import Timeline, find_timeline, time_text
from modelsearch.errors import ModelSearchError
from modelsearch.names import matches, no_such, quoted

__all__ = ["Derived", "TimeFeatures", "TimeOptions", "add_time_features"]


@dataclass(frozen=True)
class TimeOptions:
    trend: bool = False
    season: Literal["month", "quarter"] | None = None
    lags: tuple[tuple[str, int], ...] = ()
    adstock: tuple[tuple[str, float], ...] = ()

    def __post_init__(self) -> None:
        if self.season is not None and self.season not in SEASONS:
            raise ModelSearchError(f"--season is month or quarter, not {quoted(self.season)}.")
        for name, steps in self.lags:
            if not (isinstance(steps, Real) and steps >= 1 and steps % 1 == 0):
                raise ModelSearchError(f"--lag {name}={steps}: a lag is a whole number of steps, from 1.")
        for name, rate in self.adstock:
            if not (isinstance(rate, Real) and 0 <= rate < 1):
                raise ModelSearchError(
                    f"--adstock {name}={rate}: the rate is the share carried over, from 0 to below 1."
                )


def add_time_features(dataset: Dataset, options: TimeOptions) -> tuple[Dataset, TimeFeatures | None]:
    """Sort the rows by time and add the derived predictors, before incomplete rows are dropped."""
    column = dataset.time
    if column is None:
        _refuse_without_time(options)
        return dataset, None
    if dataset.frame[column].dtype.kind not in "fM":
        raise ModelSearchError(f"--time needs dates or numbers, and {quoted(column)} is a category.")
    frame = dataset.frame.sort_values(column, kind="stable")
    times = frame[column].dropna()
    distinct = np.unique(times.to_numpy())
    if len(distinct) < 2:
        raise ModelSearchError(f"--time needs a column with different times, and {quoted(column)} has none.")
    timeline = find_timeline(distinct)
    derived = _plan(dataset, column, options, timeline)
    faults = find_faults(times, timeline)
    faults.refuse({feature.kind for feature in derived})
    _check_spend(frame.loc[times.index], derived)

    positions = timeline.positions(times.to_numpy())
    features = TimeFeatures(column, timeline, float(positions[-1]), derived)
    frame = features.replay(frame)
    # Rows at the end without a response are a plan, so a forecast starts before them.
    observed = np.flatnonzero(frame.loc[times.index, dataset.target].notna())
    history = slice(observed[-1] + 1 if len(observed) else None)
    derived = tuple(
        _with_tail(feature, frame.loc[times.index[history]], positions[history]) for feature in derived
    )

    notes = faults.notes()
    if not frame.index.equals(dataset.frame.index):
        notes.insert(0, f"The rows are put in order of {quoted(column)}.")
    span = f"{time_text(distinct[0])} to {time_text(distinct[-1])} in steps of {timeline.step}"
    dataset = replace(
        dataset,
        frame=frame,
        predictors=_predictors(dataset.predictors, derived),
        treatments=_treatments(dataset.treatments, derived, span),
        notes=(*dataset.notes, *notes),
    )
    return dataset, replace(features, derived=derived, last_position=float(positions[history][-1]))


def _refuse_without_time(options: TimeOptions) -> None:
    asked = {
        "trend": options.trend,
        "season": options.season,
        "lag": options.lags,
        "adstock": options.adstock,
    }
    for flag, value in asked.items():
        if value:
            raise ModelSearchError(f"--{flag} needs --time, the column that holds the dates.")


def _plan(dataset: Dataset, column: str, options: TimeOptions, timeline: Timeline) -> tuple[Derived, ...]:
    derived = [Derived("trend", "trend", column)] if options.trend else []
    if options.season:
        if not timeline.dated or (timeline.unit == "month" and timeline.size % 12 == 0):
            raise ModelSearchError(
                f"--season needs dates within the year, and {quoted(column)} has none. If another column "
                "holds the month or quarter, name it with --categorical."
            )
        name = "season" if matches(options.season, [column]) else options.season
        derived.append(Derived(name, "season", column, float(len(SEASONS[options.season]))))
    for typed, steps in options.lags:
        source = _source(dataset, typed, "--lag", (dataset.target, *dataset.predictors))
        if steps >= len(dataset.frame):
            raise ModelSearchError(f"--lag {typed}={steps} leaves none of the rows. Use a shorter lag.")
        derived.append(Derived(f"lag{int(steps)}({source})", "lag", source, float(steps)))
    for typed, rate in options.adstock:
        source = _source(dataset, typed, "--adstock", dataset.predictors)
        derived.append(Derived(f"adstock({source})", "adstock", source, float(rate)))

    planned = tuple(dict.fromkeys(derived))
    for position, feature in enumerate(planned):
        if feature.name in dataset.frame:
            raise ModelSearchError(
                f"--{feature.kind} adds a predictor called {quoted(feature.name)}, and a column has that "
                "name already. Rename the column, or leave it out with --exclude."
            )
        if any(feature.name == earlier.name for earlier in planned[:position]):
            raise ModelSearchError(f"--adstock gives {quoted(feature.source)} two rates. Choose one.")
    return planned


def _source(dataset: Dataset, typed: str, flag: str, allowed: tuple[str, ...]) -> str:
    found = matches(typed, allowed)
    if len(found) != 1:
        raise ModelSearchError(f"{no_such('predictor', typed, allowed, flag)} Name it in --predictors too.")
    if dataset.frame[found[0]].dtype != np.float64:
        raise ModelSearchError(
            f"{flag} needs numbers, and {quoted(found[0])} is a category. Code it as 0 and 1."
        )
    return found[0]


def _check_spend(frame: pd.DataFrame, derived: tuple[Derived, ...]) -> None:
    for source in (feature.source for feature in derived if feature.kind == "adstock"):
        rows = frame.index[frame[source].isna()]
        if len(rows):
            raise ModelSearchError(
                f"Row {rows[0]}, column {quoted(source)} is missing, so --adstock cannot carry it over to "
                "the later rows. Fill it in, with 0 if nothing was spent."
            )


def _with_tail(feature: Derived, frame: pd.DataFrame, positions: Floats) -> Derived:
    if feature.kind == "adstock":
        return replace(feature, tail=(float(frame[feature.name].iloc[-1]),))
    if feature.kind == "lag":
        last_steps = positions[-1] - np.arange(feature.amount)[::-1]
        values = frame[feature.source].set_axis(positions).reindex(last_steps).tolist()
        return replace(feature, tail=tuple(None if np.isnan(value) else value for value in values))
    return feature


def _predictors(predictors: tuple[str, ...], derived: tuple[Derived, ...]) -> tuple[str, ...]:
    stocks = {feature.source: feature.name for feature in derived if feature.kind == "adstock"}
    added = [feature.name for feature in derived if feature.kind != "adstock"]
    return (*(stocks.get(name, name) for name in predictors), *added)


def _treatments(
    before: tuple[Treatment, ...], derived: tuple[Derived, ...], span: str
) -> tuple[Treatment, ...]:
    stocks = {feature.source: feature.name for feature in derived if feature.kind == "adstock"}
    treatments = []
    for treatment in before:
        if treatment.column in stocks:
            treatment = Treatment(
                treatment.column, "left out", f"it is replaced by {stocks[treatment.column]}"
            )
        treatments.append(replace(treatment, detail=span) if treatment.role == "time" else treatment)
    for feature in derived:
        detail = {
            "trend": f"steps since the first {feature.source}",
            "season": f"from {feature.source}",
            "lag": f"{feature.source}, {feature.amount:g} step{'s' * (feature.amount > 1)} earlier",
            "adstock": f"{feature.source} plus {feature.amount:g} of the adstock one step earlier",
        }[feature.kind]
        treatments.append(
            Treatment(feature.name, "categorical" if feature.kind == "season" else "numeric", detail)
        )
    return tuple(treatments)
