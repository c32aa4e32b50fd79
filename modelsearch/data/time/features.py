"""Putting rows in time order, and adding a trend, seasons, lags and advertising carry-over."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from modelsearch.arrays import Flags, Floats
from modelsearch.data.dataset import Dataset
from modelsearch.data.labels import labelled
from modelsearch.data.roles import Treatment
from modelsearch.data.time.candidates import (
    carry_overs,
    first_lags,
    rates_to_fit,
    season_named,
    trend_and_season,
)
from modelsearch.data.time.faults import find_faults
from modelsearch.data.time.replay import HOLIDAYS, Derived, Panel, TimeFeatures
from modelsearch.data.time.timeline import Timeline, find_timeline, time_text
from modelsearch.errors import ModelSearchError
from modelsearch.expressions import WAVES
from modelsearch.names import find_name, matches, no_such, quoted
from modelsearch.options import ModelOptions, opt
from modelsearch.pairs import split_pairs

_FIRST_RATE = 0.5


def carried_features(
    options: ModelOptions, columns: Sequence[str], rates: Mapping[str, float] | None = None
) -> list[Derived]:
    """The lags and adstocks that the options ask for. An adstock without a rate takes its own from `rates`."""
    features, fixed = [], []
    for item in options.adstock:
        whole = matches(item, columns) or any(matches(item.rpartition("=")[0], columns))
        for piece in [item] if whole else item.split(","):
            if "=" in piece and not matches(piece, columns):
                fixed.append(piece)
                continue
            name = find_name(piece, columns, "column", opt.adstock)
            feature = Derived.of("adstock", name, (rates or {}).get(name, _FIRST_RATE), replaces=True)
            features.append(replace(feature, fitted=True))
    for kind, items in (("lag", options.lag), ("adstock", fixed)):
        for name, text in split_pairs(items, columns, getattr(opt, kind)):
            try:
                amount = float(text)
            except ValueError:
                raise ModelSearchError(
                    f"--{kind} takes a number after {name}=, not {quoted(text)}."
                ) from None
            features.append(Derived.of(kind, name, amount, replaces=kind == "adstock"))
    return features


def add_time_features(
    dataset: Dataset, options: ModelOptions, carried: Sequence[Derived], *, searching: bool = False
) -> tuple[Dataset, TimeFeatures | None]:
    """Sort the rows by time and add the derived predictors, before incomplete rows are dropped.

    The candidates for checks, and if `searching` for the second search, become columns but not predictors.
    """
    column = dataset.time
    if column is None:
        asked = [kind for kind in ("trend", "season", "holidays") if getattr(options, kind)]
        if kinds := [*asked, *(feature.kind for feature in carried)]:
            asker = f"{kinds[0]}()" if kinds[0] in WAVES else f"--{kinds[0]}"
            raise ModelSearchError(f"{asker} needs {opt.time}, the column that holds the dates.")
        return dataset, None
    if dataset.frame[column].dtype.kind not in "fM":
        raise ModelSearchError(f"{opt.time} needs dates or numbers, and {quoted(column)} is a category.")
    frame = dataset.frame.sort_values(column, kind="stable")
    times = frame[column].dropna()
    distinct = np.unique(times.to_numpy())
    if len(distinct) < 2:
        raise ModelSearchError(
            f"{opt.time} needs a column with different times, and {quoted(column)} has none."
        )
    timeline = find_timeline(distinct)
    derived = _plan(dataset, column, options, carried, timeline)
    series = frame.loc[times.index, dataset.series] if dataset.series else None
    faults = find_faults(times, timeline, series)
    faults.refuse({feature.kind for feature in derived})
    _check_spend(frame.loc[times.index], derived)

    candidates = rates_to_fit(derived)
    if faults.allow_carry_over:
        candidates += carry_overs(dataset, frame.loc[times.index], derived)
        candidates += first_lags(dataset, frame.loc[times.index], derived) if searching else []
    if searching and column not in dataset.predictors:
        candidates += trend_and_season(column, distinct, derived)
    wanted, taken = derived, {*frame.columns, *(feature.name for feature in derived)}
    derived += tuple(feature for feature in candidates if feature.name not in taken)

    positions = timeline.positions(times.to_numpy())
    observed = frame.loc[times.index, dataset.target].notna().to_numpy()
    # Rows at the end without a response are a plan, so a forecast starts before them.
    last = float(positions[observed][-1] if observed.any() else positions[-1])
    panel = None if series is None else _panel(series, positions, observed)
    features = TimeFeatures(
        column, timeline, last, derived, panel, faults.breaks if faults.allow_carry_over else ()
    )
    frame = features.replay(frame)
    if any(feature.needs_history for feature in derived):
        history = features.history(frame)
        derived = tuple(features.with_tail(feature, history, frame) for feature in derived)

    # Dates that were only found, and are as irregular as dates of sale, have no faults.
    notes = faults.notes() if options.time or not searching or faults.allow_carry_over else []
    if any(one.kind == "adstock" for one in (derived if searching else wanted)):
        notes += faults.assumptions()
    if searching and not faults.allow_carry_over:
        notes.append(f"The times in {quoted(column)} are too irregular for carry-over to be tried.")
    if not frame.index.equals(dataset.frame.index):
        notes.insert(0, f"The rows are put in order of {quoted(column)}.")
    span = f"{time_text(distinct[0])} to {time_text(distinct[-1])}" + f" in steps of {timeline.step}" * bool(
        options.time or faults.allow_carry_over
    )
    if panel:
        span += f", for each {panel.column}"
    dataset = replace(
        dataset,
        frame=frame,
        predictors=_predictors(dataset.predictors, wanted),
        treatments=_treatments(dataset.treatments, wanted, span),
        notes=(*dataset.notes, *notes),
    )
    return dataset, replace(features, derived=derived)


def _plan(
    dataset: Dataset, column: str, options: ModelOptions, carried: Sequence[Derived], timeline: Timeline
) -> tuple[Derived, ...]:
    derived = [Derived("trend", "trend", column)] if options.trend else []
    if options.season:
        if not timeline.dated or (timeline.unit == "month" and timeline.size % 12 == 0):
            raise ModelSearchError(
                f"{opt.season} needs dates within the year, and {quoted(column)} has none. If another column "
                f"holds the month or quarter, name it with {opt.categorical}."
            )
        derived.append(season_named(options.season, column))
    if options.holidays:
        if not timeline.dated:
            raise ModelSearchError(
                f"{opt.holidays} needs dates, and {quoted(column)} holds numbers. Give dates."
            )
        derived.append(Derived(HOLIDAYS + options.holidays.upper(), "holiday", column))
    for feature in sorted(carried, key=lambda feature: feature.kind != "lag"):
        if feature.needs_history:
            _check_source(dataset, feature)
        elif feature.source != column or not (timeline.dated or feature.kind == "trend"):
            raise ModelSearchError(
                f"{feature.name} needs the dates that {opt.time} names, in place of {feature.source}."
            )
        derived.append(feature)

    planned = tuple(dict.fromkeys(derived))
    for position, feature in enumerate(planned):
        if feature.name in dataset.frame:
            raise ModelSearchError(
                f"--{feature.kind} adds a predictor called {quoted(feature.name)}, and a column has that "
                f"name already. Rename the column, or leave it out with {opt.exclude}."
            )
        if any(feature.name == earlier.name for earlier in planned[:position]):
            raise ModelSearchError(f"{opt.adstock} gives {quoted(feature.source)} two rates. Choose one.")
    return planned


def _check_source(dataset: Dataset, feature: Derived) -> None:
    source, flag = feature.source, f"--{feature.kind}"
    allowed = (dataset.target, *dataset.predictors) if feature.kind == "lag" else dataset.predictors
    if source not in allowed:
        raise ModelSearchError(
            f"{no_such('predictor', source, allowed, flag)} Name it in {opt.predictors} too."
        )
    if dataset.frame[source].dtype != np.float64:
        raise ModelSearchError(
            f"{flag} needs numbers, and {quoted(source)} is a category. Code it as 0 and 1."
        )
    if feature.kind == "lag" and feature.amount >= len(dataset.frame):
        raise ModelSearchError(
            f"{opt.lag(f'{source}={feature.amount:g}')} leaves none of the rows. Use a shorter lag."
        )


def _check_spend(frame: pd.DataFrame, derived: tuple[Derived, ...]) -> None:
    for source in (feature.source for feature in derived if feature.kind == "adstock"):
        rows = frame.index[frame[source].isna()]
        if len(rows):
            raise ModelSearchError(
                f"Row {rows[0]}, column {quoted(source)} is missing, so {opt.adstock} cannot carry it over to "
                "the later rows. Fill it in, with 0 if nothing was spent."
            )


def _panel(series: pd.Series, positions: Floats, observed: Flags) -> Panel:
    codes, labels = labelled(series)
    known = codes >= 0
    firsts = np.full(len(labels), np.inf)
    np.minimum.at(firsts, codes[known], positions[known])
    lasts = firsts - 1
    np.maximum.at(lasts, codes[known & observed], positions[known & observed])
    return Panel(str(series.name), tuple(labels), tuple(firsts.tolist()), tuple(lasts.tolist()))


def _predictors(predictors: tuple[str, ...], derived: tuple[Derived, ...]) -> tuple[str, ...]:
    stocks = {feature.source: feature.name for feature in derived if feature.replaces}
    added = [feature.name for feature in derived if not feature.replaces]
    return (*(stocks.get(name, name) for name in predictors), *added)


def _treatments(
    before: tuple[Treatment, ...], derived: tuple[Derived, ...], span: str
) -> tuple[Treatment, ...]:
    stocks = {feature.source: feature.name for feature in derived if feature.replaces}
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
            "holiday": "the public holidays in each step",
            "lag": f"{feature.source}, {feature.amount:g} step{'s' * (feature.amount > 1)} earlier",
            "adstock": f"{feature.source} plus {feature.amount:g} of the adstock one step earlier",
        }.get(feature.kind, f"a yearly wave from {feature.source}")
        treatments.append(
            Treatment(feature.name, "categorical" if feature.kind == "season" else "numeric", detail)
        )
    return tuple(treatments)
