"""The typed columns and the rows that an analysis uses."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from modelsearch.arrays import Flags
from modelsearch.data.groups import check_groups
from modelsearch.data.roles import (
    Treatment,
    levels_detail,
)
from modelsearch.errors import ModelSearchError
from modelsearch.families.distributions import Distribution
from modelsearch.families.normal import NORMAL
from modelsearch.messages import Option
from modelsearch.names import listed, quoted
from modelsearch.options import opt


@dataclass(frozen=True, eq=False)
class Dataset:
    frame: pd.DataFrame
    """Indexed by row number. Numbers are float64, categories have text levels."""
    target: str
    predictors: tuple[str, ...]
    time: str | None = None
    time_parts: tuple[str, ...] = ()
    """The columns that were joined into the time."""
    weights: str | None = None
    sampled: bool = False
    """Whether the weights are a survey's. Their mean is then 1."""
    frequency: str | None = None
    exposure: str | None = None
    distribution: Distribution = NORMAL
    classes: tuple[str, ...] = ()
    """What 0 and 1 stand for in a response with two values."""
    group: str | None = None
    absorb: str | None = None
    series: str | None = None
    """In a panel, the column that says to which series a row belongs."""
    codes: tuple[str, ...] = ()
    """Repeated identifiers, which are groups if their rows turn out to be alike."""
    nested: tuple[str, ...] = ()
    """Those of the `codes` that are made from two columns."""
    labels: Mapping[str, str] = field(default_factory=dict)
    treatments: tuple[Treatment, ...] = ()
    notes: tuple[str, ...] = ()
    rows_read: int = 0
    """The rows of data, not counting totals."""
    rows_filtered: int = 0
    rows_missing: int = 0
    incomplete_rows: tuple[int, ...] = ()
    missing_by_column: Mapping[str, int] = field(default_factory=dict)
    imputed: tuple[str, ...] = ()
    """The predictors whose gaps stay in the frame, to be imputed."""


def drop_incomplete(dataset: Dataset) -> Dataset:
    """Drop the rows that miss a value in any column in use, so that every model has the same rows."""
    frame = dataset.frame
    in_use = {
        dataset.target,
        *(name for name in dataset.predictors if name not in dataset.imputed),
        dataset.time,
        dataset.weights,
        dataset.exposure,
        dataset.group,
        dataset.absorb,
    }
    columns = np.array([name in in_use for name in frame.columns])
    missing = frame.isna().to_numpy()[:, columns]
    incomplete: Flags = missing.any(axis=1)
    costs = zip(frame.columns[columns], missing.sum(axis=0).tolist(), strict=True)
    if incomplete.any():
        frame = frame[~incomplete]
    for flag, name in (
        (opt.sampling_weights if dataset.sampled else opt.weights, dataset.weights),
        (opt.exposure, dataset.exposure),
    ):
        if name is not None:
            _check_positive(frame[name], flag)
    if dataset.sampled and dataset.weights:
        frame = frame.assign(**{dataset.weights: frame[dataset.weights] / frame[dataset.weights].mean()})
    for flag, name in ((opt.group, dataset.group), (opt.absorb, dataset.absorb)):
        if name:
            check_groups(frame[name], flag)

    treatments, notes = list(dataset.treatments), list(dataset.notes)
    for position, treatment in enumerate(treatments):
        if treatment.role == "categorical":
            cells = frame[treatment.column].cat.remove_unused_categories()
            frame = frame.copy(deep=False)
            frame[treatment.column] = cells
            treatments[position] = replace(treatment, detail=levels_detail(tuple(cells.cat.categories)))
            notes += _lone_level_notes(cells)
    return replace(
        dataset,
        frame=frame,
        treatments=tuple(treatments),
        notes=tuple(notes),
        rows_missing=int(incomplete.sum()),
        incomplete_rows=tuple(dataset.frame.index.to_numpy()[incomplete].tolist()),
        missing_by_column={name: cost for name, cost in sorted(costs, key=lambda item: -item[1]) if cost},
    )


def _check_positive(values: pd.Series, flag: Option) -> None:
    if values.dtype != np.float64:
        raise ModelSearchError(f"{flag} needs a column of numbers, and {quoted(values.name)} is not one.")
    wrong = values[values <= 0]
    if len(wrong):
        what = flag.keyword.removesuffix("s").replace("_", " ")
        raise ModelSearchError(
            f"Row {wrong.index[0]}, column {quoted(values.name)} holds the {what} {wrong.iloc[0]:g}, and "
            f"{flag} must be above 0. Leave such rows out with {opt.where(f'{values.name} > 0', quoted=True)}."
        )


def _lone_level_notes(cells: pd.Series) -> list[str]:
    lone = cells[~cells.duplicated(keep=False)].dropna()
    if lone.empty:
        return []
    places = listed(f"{quoted(level)} (row {row})" for row, level in lone.items())
    return [
        f"In {quoted(cells.name)}, a level seen in one row only is fitted to that row alone: {places}. "
        f"Merge it with another level, or leave the row out with {opt.drop_rows}."
    ]
