"""What every analysis of a table has: its data, its options, and one model with its checks."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from importlib.metadata import version
from pathlib import PurePath

import numpy as np
import pandas as pd

from modelsearch.data.dataset import Dataset
from modelsearch.data.rows import Rows
from modelsearch.data.time.calendar import Calendar
from modelsearch.decisions.whatif import Effects, work_out_effects
from modelsearch.design.learning import Design, Recipe
from modelsearch.engine.tracing import Trace
from modelsearch.method.criteria import CRITERIA
from modelsearch.model.checks import Check
from modelsearch.model.comparison import Nesting
from modelsearch.model.description import Description, describe
from modelsearch.model.fitted import Model
from modelsearch.model.inputs import Inputs
from modelsearch.model.residual_plots import ResidualPicture, picture_residuals
from modelsearch.options import ModelOptions

VERSION = version("modelsearch")


@dataclass(frozen=True, repr=False)
class Study:
    """`source` is the file as the user named it, or None for an example or a DataFrame."""

    command: str
    source: str | None
    options: ModelOptions
    dataset: Dataset
    rows: Rows
    recipe: Recipe
    design: Design
    inputs: Inputs
    calendar: Calendar | None
    notes: tuple[str, ...]

    @property
    def predictors(self) -> list[str]:
        return [predictor.name for predictor in self.design.encoding.predictors]

    @property
    def response(self) -> str:
        return self.design.encoding.response.name

    @property
    def name(self) -> str:
        stem = PurePath(self.source).stem if self.source not in (None, "-") and self.source else "data"
        return f"{self.options.example or stem}-{self.dataset.target}-{self.command}"

    @cached_property
    def identity(self) -> str:
        """The same for two runs only if they must give the same result, however long they are let run."""
        options = {name: value for name, value in self.options.given().items() if name != "time_limit"}
        digest = hashlib.sha256(
            json.dumps([VERSION, self.command, options, list(self.rows.columns)]).encode()
        )
        digest.update(pd.util.hash_pandas_object(self.dataset.frame).to_numpy().tobytes())
        return digest.hexdigest()

    @cached_property
    def description(self) -> Description:
        return describe(self.design, self.rows)


@dataclass(frozen=True, repr=False)
class Examined:
    """A model with its residuals and their checks."""

    model: Model
    row_table: pd.DataFrame
    checks: dict[str, Check]

    @cached_property
    def effects(self) -> Effects:
        return work_out_effects(self.model, self.model.confidence)

    @cached_property
    def picture(self) -> ResidualPicture:
        return picture_residuals(self.row_table)


@dataclass(frozen=True, repr=False)
class Fit:
    study: Study
    examined: Examined

    @property
    def best(self) -> Model:
        return self.examined.model

    @property
    def diagnostics(self) -> dict[str, Check]:
        return self.examined.checks

    @property
    def term_table(self) -> pd.DataFrame:
        return self.best.term_table

    @property
    def ranking(self) -> pd.DataFrame:
        return model_table([self.best])

    @property
    def row_table(self) -> pd.DataFrame:
        return self.examined.row_table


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
        [
            model.id,
            ", ".join(model.terms),
            len(model.terms),
            model.wins,
            model.sse,
            model.r2,
            model.adj_r2,
            *model.criteria.values(),
        ]
        for model in models
    ]
    return pd.DataFrame(rows, columns=["id", "terms", "k", "wins", *figures]).astype(
        dict.fromkeys(figures, np.float64)
    )
