"""An imputed model's terms, fitted to other rows of its study."""

from contextlib import suppress
from dataclasses import replace

import numpy as np
import pandas as pd

from modelsearch.data.rows import Rows
from modelsearch.errors import ModelSearchError
from modelsearch.fitted.builder import ModelBuilder
from modelsearch.fitted.model import Model
from modelsearch.fitting.fitter import Fitter
from modelsearch.fitting.residuals import Residuals
from modelsearch.study.study import Study


def refitted(study: Study, model: Model, rows: Rows) -> tuple[Model, Residuals]:
    """Without any term that these rows cannot tell from the others."""
    equation = model.equation
    design = replace(study.design, encoding=equation.encoding, distribution=model.distribution)
    fitter = Fitter.of(replace(design, estimator=model.goodness.estimator).on(rows), rows, equation.products)
    builder = ModelBuilder(replace(study, rows=rows, imputation=None), fitter)
    return builder.finish(
        model.id, fitter.independent(equation.products), intercept=equation.intercept is not None
    )


def complete_rows_fit(study: Study, model: Model) -> Model | None:
    assert study.imputation is not None
    rows = study.imputation.gappy
    gaps = np.any([pd.isna(rows.columns[name]) for name in model.equation.encoding.columns], axis=0)
    with suppress(ModelSearchError):
        if (~gaps).sum() > model.parameters:
            return refitted(study, model, study.rows.take(np.flatnonzero(~gaps)))[0]
    return None
