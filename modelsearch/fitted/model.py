"""The fitted model that users get."""

from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from modelsearch.data.time.finding import with_joined
from modelsearch.fitted.coefficients import Coefficient, Ratio, coefficients_of, ratios_of
from modelsearch.fitted.estimates import Estimates
from modelsearch.fitted.prediction import predict_rows
from modelsearch.options import ReadingOptions
from modelsearch.reading import Data
from modelsearch.reading.formats.frames import as_pandas
from modelsearch.reading.sources import read_table
from modelsearch.reading.table import Table


class Model(Estimates):
    """Its coefficients, its fit and its predictions."""

    @cached_property
    def coefficients(self) -> tuple[Coefficient, ...]:
        return tuple(coefficients_of(self))

    @property
    def term_table(self) -> pd.DataFrame:
        """One row per coefficient."""
        table = pd.DataFrame(self.coefficients)
        if self.distribution.iterative:
            table = table.merge(pd.DataFrame(self.ratios, columns=list(Ratio._fields)), on="term", how="left")
        return table.astype(dict.fromkeys(table.columns[1:], np.float64))

    @property
    def ratios(self) -> tuple[Ratio, ...]:
        """Each term's odds ratio or rate ratio, in a model fitted by likelihood."""
        return ratios_of(
            self.coefficients[self.equation.intercept is not None :] if self.distribution.iterative else ()
        )

    def read(self, data: Data, **reading: Any) -> Table:
        """New rows, read with the marks for missing values and the order of dates that the fit was given."""
        earlier = {name: self.options[name] for name in ("missing", "date_order") if name in self.options}
        options = ReadingOptions.of(
            earlier | {name: value for name, value in reading.items() if value is not None}
        )
        table = read_table(data, options)
        return with_joined(table, time.column) if (time := self.all_inputs.time) else table

    def predict(
        self, data: Data, *, level: float | None = None, average: bool = False, **reading: Any
    ) -> pd.DataFrame:
        """For each row: prediction, ci_low, ci_high, pi_low, pi_high and a note, on the original scale."""
        table = self.read(data := as_pandas(data), **reading)
        return predict_rows(self, table, data, self.confidence if level is None else level, average=average)

    def __repr__(self) -> str:
        fit = f"{self.distribution.name}, {self.r2:.2%} explained"
        return f"<Model {self.id}: {self.response} on {', '.join(self.terms) or 'its mean'}; {fit}>"

    def _repr_html_(self) -> str:
        return str(self.term_table.to_html(index=False, na_rep=""))
