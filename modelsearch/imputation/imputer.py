"""Whether a table's gaps are imputed, and doing so for any of its rows."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from modelsearch.data.dataset import Dataset
from modelsearch.data.rows import Rows
from modelsearch.errors import ModelSearchError
from modelsearch.imputation.chained import stacked
from modelsearch.imputation.filling import Filling
from modelsearch.options import FamilyOptions, ModelOptions, opt

IMPUTATIONS, IN_A_FOLD, _FEWEST = 20, 3, 5
_HARMLESS_LOSS = 0.05
_MOST_CELLS, _MOST_COLUMNS = 5e6, 300
_NOT_WITH = ("absorb", "lag", "adstock", "robust", "frequency")


@dataclass(frozen=True)
class Imputer:
    """Each of the `predictors` is drawn given the others and the `known` columns, of which the response is one."""

    predictors: tuple[str, ...]
    known: tuple[str, ...]
    seed: int

    def learn(self, rows: Rows, most: int = IMPUTATIONS) -> tuple[Rows, Filling]:
        """The stacked imputations, fewer in a large table, and what fills a gap without the response."""
        count = min(max(int(_MOST_CELLS / rows.cells), _FEWEST), most)
        empty = {
            name: _anything(rows.columns[name])
            for name in self.predictors
            if pd.isna(rows.columns[name]).all()
        }
        stack = stacked(rows.with_columns(empty), (*self.predictors, *self.known), count, self.seed)
        return stack, Filling.of(stack, self.predictors)


def may_impute(options: ModelOptions) -> bool:
    others = [name for name in _NOT_WITH if getattr(options, name, None)]
    if options.gaps == "impute" and others:
        raise ModelSearchError(
            f"{opt.gaps('impute')} does not work with {getattr(opt, others[0])}. Leave out one."
        )
    return options.gaps == "impute" or (
        options.gaps is None and isinstance(options, FamilyOptions) and not others
    )


def with_gaps_kept(dataset: Dataset, options: ModelOptions) -> Dataset:
    """Unless it was asked for, imputing is worth its trouble only where dropping would cost many rows."""
    frame, names = dataset.frame, given_predictors(dataset)
    if not frame.isna().to_numpy().any():
        return dataset
    gaps = frame.loc[frame[dataset.target].notna(), names].isna()
    if not gaps.any(axis=None) or (gaps.any(axis=1).mean() <= _HARMLESS_LOSS and not options.gaps):
        return dataset
    width = sum(
        len(frame[name].cat.categories) - 1 if frame[name].dtype == "category" else 1 for name in names
    )
    if width > _MOST_COLUMNS and options.gaps:
        raise ModelSearchError(
            f"{opt.gaps('impute')} takes up to {_MOST_COLUMNS} numbers and dummies, and the table has {width:,}. "
            "Leave out some columns."
        )
    return (
        dataset
        if width > _MOST_COLUMNS
        else replace(dataset, imputed=tuple(gaps.columns[gaps.any() & ~gaps.all()]))
    )


def given_predictors(dataset: Dataset) -> list[str]:
    """Those of the user's table that may be imputed, or help to."""
    others = (dataset.weights, dataset.exposure, dataset.time, dataset.group)
    return [
        one.column
        for one in dataset.treatments
        if one.role in ("numeric", "categorical") and one.column in dataset.frame and one.column not in others
    ]


def _anything(cells: pd.Categorical | np.ndarray) -> pd.Categorical | np.ndarray:
    """A fold can lack a column altogether, which is then a constant."""
    return cells.fillna(cells.categories[0]) if isinstance(cells, pd.Categorical) else np.ones(len(cells))
