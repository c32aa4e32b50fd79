"""The data of one analysis: its options, the rows in use and their encoding."""

import hashlib
import json
from dataclasses import dataclass
from functools import cached_property
from importlib.metadata import version
from pathlib import PurePath

import pandas as pd

from modelsearch.data.dataset import Dataset
from modelsearch.data.rows import Rows
from modelsearch.data.time.calendar import Calendar
from modelsearch.design.learning import Design, Recipe
from modelsearch.model.description import Description, describe
from modelsearch.model.inputs import DataSummary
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
    inputs: DataSummary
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
