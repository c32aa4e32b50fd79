"""Rows whose lagged response is itself a prediction, and how errors pass from one to the next."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from modelsearch.arrays import Flags, Floats, Ints
from modelsearch.data.rows import Rows
from modelsearch.data.time.replay import TimeFeatures
from modelsearch.model.equation import Equation
from modelsearch.model.inputs import DataSummary

_MOST_STEPS = 256


@dataclass(frozen=True)
class Forecast:
    """`waves` are the linked rows of each time, in order.

    For each lag, a row takes `rates` of the error in its `sources`.
    """

    rows: Rows
    waves: tuple[Ints, ...] = ()
    sources: tuple[Ints, ...] = ()
    rates: tuple[Floats, ...] = ()

    @classmethod
    def of(cls, equation: Equation, inputs: DataSummary, rows: Rows) -> "Forecast":
        sources = _sources(inputs, equation.encoding.response.columns[0], rows)
        if not sources or inputs.time is None:
            return cls(rows)
        rows = Rows({**rows.columns, **{name: rows.columns[name].copy() for name in sources}}, rows.numbers)
        times = rows.columns[inputs.time.column]
        links = [
            part for source in sources.values() for part in (np.flatnonzero(source >= 0), source[source >= 0])
        ]
        linked = np.unique(np.concatenate(links))
        order = linked[np.argsort(times[linked], kind="stable")]
        waves = tuple(np.split(order, np.flatnonzero(times[order[1:]] != times[order[:-1]]) + 1))
        expected = np.full(len(rows), np.nan)
        for wave in waves:
            _fill(rows, sources, wave, expected)
            expected[wave] = equation.expected(rows.take(wave))
        rates = []
        for name, source in sources.items():
            step = 1e-7 * (inputs.column(name).high - inputs.column(name).low)
            raised = equation.expected(Rows({**rows.columns, name: rows.columns[name] + step}, rows.numbers))
            rates.append(np.where(source >= 0, np.nan_to_num((raised - expected) / step), 0.0))
        return cls(rows, waves, tuple(sources.values()), tuple(rates))

    @property
    def is_ahead(self) -> Flags:
        """Which rows rest on a prediction."""
        return np.asarray(np.max(self.sources, axis=0) >= 0)

    def carried(self, errors: Floats) -> Floats:
        """Each row's own error, along the last axis, with what it takes from earlier rows."""
        errors = errors.copy()
        for wave in self.waves:
            for source, rate in zip(self.sources, self.rates, strict=True):
                later = wave[rate[wave] != 0]
                errors[..., later] += rate[later] * errors[..., source[later]]
        return errors

    def reach(self, weights: Floats) -> Floats:
        """How much each row's own error adds to a weighted sum of the rows."""
        weights = weights.copy()
        for wave in reversed(self.waves):
            for source, rate in zip(self.sources, self.rates, strict=True):
                np.add.at(weights, source[wave], rate[wave] * weights[wave])
        return weights

    def growth(self, spreads: Floats) -> Floats:
        """By what factor each row's noise grows, if the rows' own are independent and have these spreads."""
        errors = np.zeros((min(len(self.waves), _MOST_STEPS), len(spreads)))
        # Times that are far apart share a row. Random signs keep their errors from adding up.
        signs = np.random.default_rng(0).choice([-1.0, 1.0], len(self.waves))
        for step, wave in enumerate(self.waves):
            errors[step % _MOST_STEPS, wave] = signs[step] * spreads[wave]
        return np.asarray(np.linalg.norm(self.carried(errors), axis=0) / np.abs(spreads))


def earlier_rows(time: TimeFeatures, rows: Rows, steps: int) -> Ints:
    """For each row, the position of the one that is these steps before it in its series, or -1."""
    history = time.history(pd.DataFrame(rows.columns, copy=False))
    return np.nan_to_num(history.lagged(np.arange(len(rows), dtype=float), steps), nan=-1).astype(np.int64)


def _sources(inputs: DataSummary, target: str, rows: Rows) -> dict[str, Ints]:
    """For each lag of the response that has gaps, the rows whose predictions can fill them."""
    sources = {}
    for feature in inputs.features:
        if inputs.time and feature.source == target and (gaps := np.isnan(rows.columns[feature.name])).any():
            sources[feature.name] = np.where(gaps, earlier_rows(inputs.time, rows, int(feature.amount)), -1)
    return {name: source for name, source in sources.items() if (source >= 0).any()}


def _fill(rows: Rows, sources: dict[str, Ints], positions: Ints, expected: Floats) -> None:
    for name, source in sources.items():
        gaps = positions[source[positions] >= 0]
        rows.columns[name][gaps] = expected[source[gaps]]
