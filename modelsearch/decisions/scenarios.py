"""A model as a function of the columns that a user can change."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
import pandas as pd

from modelsearch.arrays import Floats
from modelsearch.data.rows import Rows
from modelsearch.design.columns import mean_slopes
from modelsearch.design.predictors import Numeric
from modelsearch.errors import ModelSearchError
from modelsearch.model.fitted import Model
from modelsearch.model.inputs import ColumnSummary, used_columns

Setting: TypeAlias = Mapping[str, float | str]


@dataclass(frozen=True)
class Interval:
    estimate: float
    low: float
    high: float

    @classmethod
    def between(cls, estimate: float, one_end: float, other_end: float) -> "Interval":
        return cls(float(estimate), float(min(one_end, other_end)), float(max(one_end, other_end)))

    def times(self, factor: float, plus: float = 0.0) -> "Interval":
        return Interval.between(*(value * factor + plus for value in (self.estimate, self.low, self.high)))


class Scenarios:
    """A lever is a column of the user's data. Changes are sustained: lags and carry-over have caught up."""

    def __init__(self, model: Model, level: float) -> None:
        self._equation = model.equation
        self._reach = model.reach(level)
        self._feeds = {name: _lever_of(model, name) for name in used_columns(model.equation.encoding)}
        predictors = model.equation.encoding.predictors
        self._transformed = [p for p in predictors if isinstance(p, Numeric) and p.transform]
        self.levers: dict[str, ColumnSummary] = {
            name: model.inputs.column(name) for name, _ in self._feeds.values()
        }

    def is_defined(self, setting: Setting) -> bool:
        """Whether every transform can take these values."""
        if not self._transformed:
            return True
        try:
            self._rows([setting])
        except ModelSearchError:
            return False
        return True

    def typical(self) -> dict[str, float | str]:
        """Each numeric lever at its mean; a category, or a number with two values, at its most frequent."""
        return {name: column.typical for name, column in self.levers.items()}

    def outcomes(self, settings: list[Setting]) -> list[Interval]:
        """The mean response at each setting."""
        linear, error = self._equation.estimate(self._equation.regressors(self._rows(settings)))
        ends = (self._equation.mean_response(linear + side * self._reach * error) for side in (0, -1, 1))
        return [Interval.between(*values) for values in zip(*ends, strict=True)]

    def effect(self, before: Setting, after: Setting) -> Interval:
        """The change in the mean response. On a transformed scale the starting point is taken as known."""
        regressors = self._equation.regressors(self._rows([before, after]))
        start = self._equation.estimate(regressors[:, :1])[0]
        change, error = self._equation.estimate(regressors[:, 1:] - regressors[:, :1])
        steps = change + np.array([0, -1, 1]) * self._reach * error
        if self._equation.encoding.response.transform:
            steps = self._equation.mean_response(start + steps) - self._equation.mean_response(start)
        return Interval.between(*steps)

    def slope(self, setting: Setting, lever: str) -> Interval:
        """The derivative of the mean response, through every power, interaction and transform."""
        encoding, rows = self._equation.encoding, self._rows([setting])
        values = encoding.deviations(rows) + encoding.origins[:, None]
        contrast = np.zeros((len(self._equation.parameters), 1))
        for variable, (position, _) in enumerate(encoding.variables):
            predictor = encoding.predictors[position]
            if isinstance(predictor, Numeric) and (rate := self._rate(predictor, rows, lever)):
                contrast[1:, 0] += rate * mean_slopes(self._equation.products, variable, values, None)
        slope, error = self._equation.estimate(contrast)
        scale = self._equation.mean_response_slope(self._equation.linear(rows))
        return Interval.between(*(scale * (slope + np.array([0, -1, 1]) * self._reach * error)))

    def _rate(self, predictor: Numeric, rows: Rows, lever: str) -> float:
        """How fast the predictor's scaled value changes with the lever."""
        fed = [name for name in predictor.columns if self._feeds[name][0] == lever]
        rate = sum(self._feeds[name][1] * predictor.shape.slope(rows, name)[0] for name in fed)
        return float(rate * 2.0**-predictor.exponent)

    def _rows(self, settings: list[Setting]) -> Rows:
        columns: dict[str, Floats | pd.Categorical] = {}
        for name, (lever, gain) in self._feeds.items():
            values = [setting[lever] for setting in settings]
            columns[name] = (
                pd.Categorical(values) if self.levers[lever].levels else gain * np.array(values, float)
            )
        rows = Rows(columns, np.arange(len(settings)))
        for predictor in self._transformed:
            if np.isnan(predictor.values(rows)).any():
                lever = self._feeds[predictor.columns[0]][0]
                raise ModelSearchError(
                    f"The model uses {predictor.name}, which does not exist at that value of {lever}. "
                    "Choose one inside the fitted range."
                )
        return rows


def predictor_levers(model: Model) -> list[str]:
    """The user's column behind each predictor. A composite stands for itself."""
    return [
        predictor.name if len(predictor.columns) > 1 else _lever_of(model, predictor.columns[0])[0]
        for predictor in model.equation.encoding.predictors
    ]


def _lever_of(model: Model, column: str) -> tuple[str, float]:
    """The user's column behind one of the model's, and the latter's settled value per unit of it."""
    derived = model.inputs.derived(column)
    if derived is None or derived.kind in ("trend", "season") or derived.source == model.target:
        return column, 1.0
    return derived.source, 1 / (1 - derived.amount) if derived.kind == "adstock" else 1.0
