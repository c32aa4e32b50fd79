"""The best guess at a gap without the response, from the predictors' joint normal distribution."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from modelsearch.arrays import Flags, Ints
from modelsearch.data.rows import Rows
from modelsearch.imputation.coding import Coded

_CELLS_AT_ONCE = 2**21
Numbers = tuple[float, ...]


@dataclass(frozen=True, repr=False)
class Filling:
    """The figures are by coded column. `precision` is the inverse of their correlations. A number has no `levels`."""

    names: tuple[str, ...]
    levels: tuple[tuple[str, ...], ...]
    lows: Numbers
    highs: Numbers
    means: Numbers
    spreads: Numbers
    precision: tuple[Numbers, ...]

    @classmethod
    def of(cls, stack: Rows, names: Sequence[str]) -> "Filling":
        values = Coded.of(stack, names).values
        means = np.average(values, axis=1, weights=stack.shares)
        covariance = np.atleast_2d(np.cov(values, aweights=stack.shares, ddof=0))
        spreads = np.sqrt(covariance.diagonal())
        spreads = np.where(spreads > 1e-12 * np.abs(means), spreads, 1.0)
        precision = np.linalg.inv(covariance / spreads / spreads[:, None] + np.eye(len(means)) / stack.cases)
        levels = tuple(tuple(map(str, getattr(stack.columns[name], "categories", ()))) for name in names)
        figures = (tuple(one.tolist()) for one in (values.min(axis=1), values.max(axis=1), means, spreads))
        lows, highs, middles, sizes = figures
        return cls(tuple(names), levels, lows, highs, middles, sizes, tuple(map(tuple, precision.tolist())))

    def filled(self, rows: Rows, random: np.random.Generator | None = None) -> Rows:
        """With each gap's conditional mean or likeliest level; or with `random`, a draw."""
        typed = {
            name: rows.columns[name].set_categories(levels) if levels else rows.columns[name]
            for name, levels in zip(self.names, self.levels, strict=True)
        }
        values, spans = Coded.of(Rows(typed, rows.numbers), self.names)
        if not (gaps := np.isnan(values)).any():
            return rows
        means, spreads, precision = (
            np.array(self.means)[:, None],
            np.array(self.spreads)[:, None],
            np.array(self.precision),
        )
        scores = np.nan_to_num((values - means) / spreads)
        pulls, noise = -precision @ scores, np.zeros(scores.shape)
        for at, places in _by_count(gaps):
            blocks = precision[places[:, :, None], places[:, None, :]]
            scores[places, at] = np.linalg.solve(blocks, pulls[places, at][..., None])[..., 0]
            if random:
                normal = random.standard_normal((places.shape[1], 1))
                noise[places, at] = np.linalg.solve(np.linalg.cholesky(blocks).mT, normal)[..., 0]
        guesses, columns = means + spreads * scores, dict[str, Any]()
        for name, levels, span in zip(self.names, self.levels, spans, strict=True):
            if not (own := gaps[span].any(axis=0)).any():
                continue
            if levels:
                chances = np.maximum(np.vstack([1 - guesses[span].sum(axis=0), guesses[span]]), 1e-9)
                codes = np.argmax(
                    np.log(chances) + (random.gumbel(size=(len(levels), 1)) if random else 0.0), axis=0
                )
                columns[name] = pd.Categorical.from_codes(
                    np.where(own, codes, typed[name].codes), list(levels)
                )
            else:
                first = span.start
                guess = np.clip(
                    guesses[first] + spreads[first] * noise[first], self.lows[first], self.highs[first]
                )
                columns[name] = np.where(own, guess, typed[name])
        return rows.with_columns(columns)


def _by_count(gaps: Flags) -> Iterator[tuple[Ints, Ints]]:
    """Rows with as many gaps as each other, as a column, and the places of their gaps."""
    counts = gaps.sum(axis=0)
    for count in np.unique(counts[counts > 0]).tolist():
        alike, step = np.flatnonzero(counts == count), max(_CELLS_AT_ONCE // count**2, 1)
        for start in range(0, len(alike), step):
            at = alike[start : start + step]
            yield at[:, None], np.nonzero(gaps[:, at].T)[1].reshape(len(at), count)
