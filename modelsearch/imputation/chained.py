"""Multiple imputation by chained equations (van Buuren and Groothuis-Oudshoorn, 2011), with all chains run at once."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from modelsearch.arrays import Flags, Floats, Ints
from modelsearch.data.rows import Rows
from modelsearch.imputation.coding import Coded

_ROUNDS, _DONORS = 6, 5
# So that a regression exists however few the rows.
_RIDGE = 0.1


def stacked(rows: Rows, names: Sequence[str], count: int, seed: int) -> Rows:
    """With `count` rows for each case that has a gap in these columns, each of which is drawn given the others."""
    order, names = rows.by_place, sorted(names, key=rows.signatures.__getitem__)
    drawn = _Chains(rows.take(order), names, count, np.random.default_rng([seed, len(rows)])).run()
    incomplete = np.any([pd.isna(rows.columns[name]) for name in names], axis=0)
    cases = np.repeat(np.arange(len(rows)), np.where(incomplete, count, 1))
    draws = np.where(incomplete[cases], np.arange(len(cases)) - np.searchsorted(cases, cases), -1)
    stack, filled = rows.take(cases), {}
    for name, donors in drawn.items():  # Every gap takes the value of another row.
        gaps = pd.isna(rows.columns[name])
        place = np.empty(len(rows), np.int64)
        place[order] = np.cumsum(gaps[order]) - 1
        sources, own = cases.copy(), gaps[cases]
        sources[own] = order[donors[draws[own], place[cases[own]]]]
        filled[name] = rows.columns[name][sources]
    return Rows({**stack.columns, **filled}, stack.numbers, draws)


class _Chains:
    """`table` is by chain, coded column and row. Its last column is the intercept."""

    def __init__(self, rows: Rows, names: Sequence[str], count: int, random: np.random.Generator) -> None:
        # Levels in the order of these rows, which is not the file's.
        levels = (name for name in names if rows.is_categorical(name))
        rows = rows.with_columns(
            {
                one: rows.columns[one].set_categories(rows.columns[one].dropna().unique().tolist())
                for one in levels
            }
        )
        values, spans = Coded.of(rows, names)
        self._random, self._cells = random, {name: rows.columns[name] for name in names}
        self._spans = {
            name: span for name, span in zip(names, spans, strict=True) if pd.isna(self._cells[name]).any()
        }
        spreads = np.nanstd(values, axis=1, keepdims=True)
        self._values = (values - np.nanmean(values, axis=1, keepdims=True)) / np.where(
            spreads > 0, spreads, 1.0
        )
        self._table = np.tile(np.vstack([self._values, np.ones(len(rows))]), (count, 1, 1))

    def run(self) -> dict[str, Ints]:
        """For each column with gaps: by chain and gap, the row whose value it takes."""
        table, donors = self._table, {}
        gaps = {name: np.asarray(pd.isna(self._cells[name])) for name in self._spans}
        for name, span in self._spans.items():
            donors[name] = self._random.choice(np.flatnonzero(~gaps[name]), (len(table), gaps[name].sum()))
            table[:, span, gaps[name]] = self._values[span, donors[name]].swapaxes(0, 1)
        gram = table @ table.mT
        for _ in range(_ROUNDS if len(self._spans) > 1 else 1):
            for name, span in self._spans.items():
                lacking = table[:, :, gaps[name]]
                known = gram - lacking @ lacking.mT
                draw = (
                    self._by_discriminants
                    if isinstance(self._cells[name], pd.Categorical)
                    else self._by_matching
                )
                donors[name] = draw(name, gaps[name], known, lacking)
                lacking[:, span] = table[:, span, gaps[name]] = self._values[span, donors[name]].swapaxes(
                    0, 1
                )
                gram[:, span] = known[:, span] + lacking[:, span] @ lacking.mT
                gram[:, :, span] = gram[:, span].mT
        return donors

    def _by_matching(self, name: str, gaps: Flags, known: Floats, lacking: Floats) -> Ints:
        """Predictive mean matching: one of the rows whose fitted value is nearest to a drawn regression's."""
        column, random, seen = self._spans[name].start, self._random, np.flatnonzero(~gaps)
        others = np.arange(known.shape[1]) != column
        root = np.linalg.inv(
            np.linalg.cholesky(known[:, others][:, :, others] + _RIDGE * np.eye(others.sum()))
        ).mT
        scores = root.mT @ known[:, others, column, None]
        sse = np.maximum(known[:, column, column] - np.square(scores).sum(axis=(1, 2)), 0.0)
        spread = np.sqrt(sse / random.chisquare(max(len(seen) - others.sum(), 1), len(sse)))[:, None, None]
        best, drawn = np.zeros((2, len(sse), 1, len(others)))
        best[:, :, others] = (root @ scores).mT
        drawn[:, :, others] = (root @ (scores + spread * random.standard_normal(scores.shape))).mT
        fitted, wanted = (best @ self._table)[:, 0, seen], (drawn @ lacking)[:, 0]
        # Rows with one fitted value must all have their chance.
        fitted += 1e-6 * random.standard_normal(fitted.shape)
        wanted += 1e-6 * random.standard_normal(wanted.shape)
        ranked = np.argsort(fitted, axis=1)
        places = np.array(
            [one[by].searchsorted(own) for one, by, own in zip(fitted, ranked, wanted, strict=True)]
        )
        first = np.clip(
            places - (_DONORS + random.integers(2, size=places.shape)) // 2, 0, max(len(seen) - _DONORS, 0)
        )
        return np.asarray(
            seen[
                np.take_along_axis(
                    ranked, first + random.integers(min(_DONORS, len(seen)), size=places.shape), 1
                )
            ]
        )

    def _by_discriminants(self, name: str, gaps: Flags, known: Floats, lacking: Floats) -> Ints:
        """A level, by its chance under linear discriminant analysis with drawn means."""
        random, span, others = self._random, self._spans[name], np.ones(known.shape[1], np.bool_)
        others[span], others[-1] = False, False
        codes: Any = self._cells[name].codes
        levels, firsts, sizes = np.unique(codes[~gaps], return_index=True, return_counts=True)
        sums = (self._table @ (codes[:, None] == levels).astype(np.float64))[:, others]
        within = known[:, others][:, :, others] - sums / sizes @ sums.mT + np.eye(others.sum())
        whitening = np.linalg.inv(np.linalg.cholesky(within / max(sizes.sum() - len(sizes), 1)))
        means = whitening @ sums / sizes + random.standard_normal(sums.shape) / np.sqrt(sizes)
        lengths = np.square(means).sum(axis=1)
        priors = np.log(random.gamma(sizes, size=lengths.shape))
        logits = means.mT @ whitening @ lacking[:, others] + (priors - lengths / 2)[..., None]
        return np.asarray(
            np.flatnonzero(~gaps)[firsts][np.argmax(logits + random.gumbel(size=logits.shape), axis=1)]
        )
