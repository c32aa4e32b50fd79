"""The results of fit, compare and explain."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from modelsearch.diagnostics import Check
from modelsearch.engine.tracing import Trace
from modelsearch.fitted.comparison import Nesting
from modelsearch.fitted.model import Model
from modelsearch.inference.fit_statistics import FitStatistics
from modelsearch.method.criteria import CRITERIA
from modelsearch.results.examined import Examined
from modelsearch.study.study import Study


@dataclass(frozen=True, repr=False)
class Analysis:
    """A study with the model that it reports, if there is one."""

    study: Study
    examined: Examined | None

    @property
    def model(self) -> Model | None:
        """The model to use."""
        return self.examined.model if self.examined else None

    @property
    def diagnostics(self) -> dict[str, Check]:
        return self.examined.checks if self.examined else {}

    @property
    def statistics(self) -> FitStatistics | None:
        return self.examined.statistics if self.examined else None

    @property
    def anova_table(self) -> pd.DataFrame:
        """One row per term, with a category as one."""
        return pd.DataFrame(self.examined.term_tests if self.examined else ())

    @property
    def omitted_table(self) -> pd.DataFrame:
        """One row per predictor that the model leaves out."""
        return pd.DataFrame(self.examined.omitted if self.examined else ())

    @property
    def term_table(self) -> pd.DataFrame:
        return self.model.term_table if self.model else pd.DataFrame()

    @property
    def row_table(self) -> pd.DataFrame:
        return self.examined.row_table if self.examined else pd.DataFrame()


class NamedFit(Analysis):
    examined: Examined

    @property
    def best(self) -> Model:
        return self.examined.model

    @property
    def ranking(self) -> pd.DataFrame:
        return model_table([self.best])


@dataclass(frozen=True, repr=False)
class Comparison:
    """`models` are in the order given, and `order` numbers them from best to worst."""

    study: Study
    models: tuple[Model, ...]
    order: tuple[int, ...]
    nestings: tuple[Nesting, ...]

    @property
    def best(self) -> Model:
        return self.models[self.order[0]]

    @property
    def ranking(self) -> pd.DataFrame:
        return model_table([self.models[number] for number in self.order])


@dataclass(frozen=True, repr=False)
class Explanation:
    """`model` is the parent's selected model, if it has one."""

    study: Study
    trace: Trace
    model: Model | None


def model_table(models: Sequence[Model]) -> pd.DataFrame:
    """One row per model."""
    figures = ["sse", "r2", "adj_r2", *CRITERIA]
    rows = [
        [m.id, ", ".join(m.terms), len(m.terms), m.wins, m.sse, m.r2, m.adj_r2, *m.criteria.values()]
        for m in models
    ]
    table = pd.DataFrame(rows, columns=["id", "terms", "k", "wins", *figures])
    if any(model.distribution.iterative for model in models):
        table = table.assign(aic=[m.information.aic for m in models], bic=[m.information.bic for m in models])
    return table.astype(dict.fromkeys(figures, np.float64))
