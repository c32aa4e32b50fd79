"""The columns that a user can change, and how each reaches the model's predictors."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from modelsearch.data.rows import Rows
from modelsearch.data.time.replay import Derived
from modelsearch.design.predictors import Categorical, Numeric, Predictor
from modelsearch.design.shapes import Composite, Plain
from modelsearch.expressions import WAVES
from modelsearch.families.transforms import Transform
from modelsearch.fitted.model import Model
from modelsearch.model.inputs import ColumnSummary

Columns: TypeAlias = dict[str, Any]
SEASON = "time of year"


@dataclass(frozen=True)
class Move:
    """In every row a number becomes `scale` times itself plus `shift`, and a category `level`.

    A number that lay in `range` is then kept `within` limits.
    """

    column: str
    scale: float = 1.0
    shift: float = 0.0
    level: str | None = None
    within: tuple[float, float] = (-np.inf, np.inf)
    range: tuple[float, float] = (-np.inf, np.inf)

    @classmethod
    def to(cls, column: str, value: float | str) -> "Move":
        return cls(column, level=value) if isinstance(value, str) else cls(column, 0.0, value)

    @property
    def sets_value(self) -> bool:
        return self.level is not None or self.scale == 0

    def applied(self, values: Any, gain: float = 1.0) -> Any:
        """`gain` is for a column that adds up the focal's earlier values."""
        if self.level is None:
            moved = self.scale * values + gain * self.shift
            inside = (values >= gain * self.range[0]) & (values <= gain * self.range[1])
            return np.where(inside, np.clip(moved, gain * self.within[0], gain * self.within[1]), moved)
        codes = np.full(len(values), values.categories.get_loc(self.level))
        return pd.Categorical.from_codes(codes, dtype=values.dtype, validate=False)


def gain(feature: Derived) -> float:
    """Where a lag or an adstock settles, per unit of a source that stays the same."""
    return 1 / (1 - feature.amount) if feature.kind == "adstock" else 1.0


class Focals:
    """A focal is a column of the user's table, a trend or a season. Its lags and adstocks follow it.

    The response's own lags are `feedback`, or without that focals too. The `waves` of a smooth season
    only move together, as SEASON.
    """

    def __init__(self, model: Model, *, feedback: bool = True) -> None:
        self.model, summaries = model, [model.inputs, model.all_inputs]
        self._predictors = model.uncertainty.refit.encoding.predictors
        self.time = model.all_inputs.time
        derived = {feature.name: feature for feature in model.all_inputs.features}
        features = [feature for feature in derived.values() if feature.needs_history]
        self.waves = {name: feature for name, feature in derived.items() if feature.kind in WAVES}
        self.feedback = [f for f in features if f.source == model.target and feedback]
        self.carried = {f.name: f for f in features if f.source != model.target}
        summaries += [model.origin.inputs] if model.origin else []
        self.columns = {column.name: column for summary in summaries for column in summary.columns}
        self.used = self._behind(model.equation.encoding.columns)
        tried = self._behind([name for predictor in self._predictors for name in predictor.columns])
        # A trend that the search tried by itself, and left out, is no one's question.
        named = model.origin.predictors if model.origin else ()
        self.names = {
            n: c for n, c in (tried | self.used).items() if n in self.used or n not in derived or n in named
        }
        self.has_season = any(name in self.waves for name in model.equation.encoding.columns)

    @cached_property
    def offered(self) -> dict[str, ColumnSummary]:
        """In the table's order, also those that a search left out of the model and of its refit."""
        origin = self.model.origin
        if origin is None or not self.model.searched:
            return self.names
        sources = {f.name: f.source for f in origin.inputs.features if f.needs_history}
        names = (sources.get(name, name) for name in origin.predictors)
        others = (name for name in names if name != self.model.target and name not in self.waves)
        return {name: self.columns[name] for name in others} | self.names

    def focal_of(self, column: str) -> str:
        if column in self.waves:
            return SEASON
        return self.carried[column].source if column in self.carried else column

    def columns_of(self, focal: str) -> list[str]:
        """Those that move with it."""
        if focal == SEASON and self.waves:
            return list(self.waves)
        return [focal, *(feature.name for feature in self.fed(focal))]

    def fed(self, focal: str) -> list[Derived]:
        return [feature for feature in self.carried.values() if feature.source == focal]

    def has_delays(self, focal: str) -> bool:
        """Whether, in the model itself, some of the focal's effect comes later."""
        delayed = self.model.inputs.carried
        return focal in self.used and (
            focal in delayed or (bool(self.feedback) and self.model.target in delayed)
        )

    def held(self, rows: Rows, moves: list[Move]) -> Columns:
        """The columns that differ if the moves have always been in force."""
        columns = {move.column: move.applied(rows.columns[move.column]) for move in moves}
        for move in moves:
            columns |= {f.name: move.applied(rows.columns[f.name], gain(f)) for f in self.fed(move.column)}
        return columns

    def one_row(self, *, means: bool) -> Rows:
        """Each category at its most frequent level, and each number at its mean or, if it has two values, mode."""
        columns: Columns = {name: _cell(column, means) for name, column in self.columns.items()}
        for feature in (*self.carried.values(), *self.feedback):
            columns[feature.name] = gain(feature) * columns[feature.source]
        return Rows(columns, np.ones(1, np.int64))

    def reference(self, focal: str) -> str:
        given = (p.reference for p in self._entries[focal] if isinstance(p, Categorical) and p.reference)
        return next(given, self.columns[focal].mode)

    def transforms(self, focal: str) -> list[Transform]:
        return [p.transform for p in self._entries[focal] if isinstance(p, Numeric) and p.transform]

    def is_logged(self, focal: str) -> bool:
        own = [p for p in self._entries[focal] if p in self.model.equation.encoding.predictors]
        return all(isinstance(p, Numeric) and p.transform and p.transform.proportional for p in own)

    def is_even(self, focal: str, fixed: set[str]) -> bool:
        """Whether a change has the same effect in every row, once the `fixed` focals are the same in all."""
        additive = self.model.equation.link.is_identity
        fixed = {name for name in fixed if not self.has_delays(name)}
        reached = [focal, *(feature.name for feature in self.feedback)] if focal in self.used else []
        needed = {other for name in reached for other in self.partners[name]} | (self.curved & set(reached))
        return (needed if additive or not reached else {*self.used, *self.waves}) <= fixed

    @cached_property
    def partners(self) -> dict[str, list[str]]:
        """For each focal, the others that share a term with it."""
        partners: dict[str, list[str]] = defaultdict(list)
        for factors in self._terms:
            for place, own in enumerate(factors):
                others = [name for names in factors[:place] + factors[place + 1 :] for name in names]
                for focal in own:
                    partners[focal] = [n for n in dict.fromkeys(partners[focal] + others) if n != focal]
        return partners

    @cached_property
    def curved(self) -> set[str]:
        """The focals that enter through a power, a transform or a bend."""
        shaped = (p for p in self.model.equation.encoding.predictors if isinstance(p, Numeric))
        curved = {self.focal_of(p.columns[0]) for p in shaped if not isinstance(p.shape, Plain | Composite)}
        for factors in self._terms:
            names = [name for names in factors for name in names]
            curved.update(name for name in names if names.count(name) > 1)
        return curved

    @cached_property
    def _terms(self) -> list[list[list[str]]]:
        """The focals behind each factor of each product."""
        equation, encoding = self.model.equation, self.model.equation.encoding
        owners = [encoding.predictors[position].columns for position, _ in encoding.variables]
        focals = [[self.focal_of(name) for name in columns] for columns in owners]
        return [[focals[v] for v in product] for product in equation.products if len(product) > 1]

    @cached_property
    def _entries(self) -> dict[str, list[Predictor]]:
        entries = defaultdict(list)
        for predictor in self._predictors:
            for name in predictor.columns:
                entries[self.focal_of(name)].append(predictor)
        return entries

    def _behind(self, columns: Iterable[str]) -> dict[str, ColumnSummary]:
        feedback = {feature.name for feature in self.feedback}
        names = (self.focal_of(name) for name in columns if name not in feedback and name not in self.waves)
        return {name: self.columns[name] for name in names}


def predictor_focals(model: Model) -> list[str]:
    """The user's column behind each predictor. A composite stands for itself."""
    focals = Focals(model)
    return [
        predictor.name if len(predictor.columns) > 1 else focals.focal_of(predictor.columns[0])
        for predictor in model.equation.encoding.predictors
    ]


def _cell(column: ColumnSummary, means: bool) -> Any:
    if column.levels:
        return pd.Categorical([column.mode], categories=list(column.levels))
    return np.array([column.mean if means else column.typical])
