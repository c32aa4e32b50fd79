"""The functions that `modelsearch` exports. Keywords mirror the command line's flags."""

import os
from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

import pandas as pd

from modelsearch.api.fitting import run_comparison, run_explanation, run_fit
from modelsearch.api.presentation import (
    ComparisonResult,
    DueToResult,
    ExplanationResult,
    FitResult,
    SearchResult,
    WhatIfResult,
)
from modelsearch.api.searching import check_search_options, run_search
from modelsearch.api.studies import study_for_search
from modelsearch.decisions.dueto import decompose
from modelsearch.decisions.whatif import work_out_effects
from modelsearch.engine.threads import one_blas_thread
from modelsearch.engine.workers import Progress
from modelsearch.errors import ModelSearchError
from modelsearch.model.fitted import Model
from modelsearch.model.prediction import aligned, predict_rows
from modelsearch.model.storage import load_model
from modelsearch.options import CompareOptions, ExplainOptions, FitOptions, SearchOptions
from modelsearch.reading import Data

ModelSource: TypeAlias = Model | str | os.PathLike[str]
Pairs: TypeAlias = Mapping[str, float | str] | Sequence[str] | str


def search(
    data: Data | None = None, target: str | None = None, *, progress: Progress | None = None, **options: Any
) -> SearchResult:
    """Find the best model of `target` in a DataFrame or file.

    The keywords are the flags of `modelsearch search`, such as `predictors=["price", "advertising"]`,
    `degree=2`, `interactions="all"` and `validate=False`. `progress(stage, done, total)` is called
    as the work goes on.
    """
    settings = SearchOptions.of({"target": target, **options})
    check_search_options(settings)
    with one_blas_thread():
        return run_search(study_for_search("search", data, settings), settings, progress)


def fit(
    data: Data | None = None, target: str | None = None, terms: str | Sequence[str] = (), **options: Any
) -> FitResult:
    """Fit one model, such as `terms="price, advertising^3"`. Nothing is dropped from it."""
    with one_blas_thread():
        return FitResult(**vars(run_fit(data, FitOptions.of({"target": target, "terms": terms, **options}))))


def compare(
    data: Data | None = None,
    target: str | None = None,
    models: Sequence[str | Sequence[str]] = (),
    **options: Any,
) -> ComparisonResult:
    """Set models side by side on the same rows, such as `models=["price", "price, advertising"]`."""
    with one_blas_thread():
        settings = CompareOptions.of({"target": target, "models": models, **options})
        return ComparisonResult(**vars(run_comparison(data, settings)))


def explain(
    data: Data | None = None, target: str | None = None, parent: int | str | None = None, **options: Any
) -> ExplanationResult:
    """Trace one parent through the steps. Give the data and options of the search that numbered it."""
    with one_blas_thread():
        settings = ExplainOptions.of({"target": target, "parent": parent, **options})
        return ExplanationResult(**vars(run_explanation(data, settings)))


def load(model: ModelSource) -> Model:
    """Open a saved model.json or recommended.json."""
    if not isinstance(model, Model | str | os.PathLike):
        raise ModelSearchError(
            f"A model is needed, such as result.best or the path of a model.json, and this is {type(model).__name__}. "
            "result.best is None if the search found no model."
        )
    return model if isinstance(model, Model) else load_model(model)


def predict(model: ModelSource, data: Data, *, level: float | None = None, **reading: Any) -> pd.DataFrame:
    """The data's columns, then prediction, ci_low, ci_high, pi_low, pi_high and a note for each row."""
    fitted = load(model)
    table = fitted.read(data, **reading)
    given = (
        data.copy(deep=False) if isinstance(data, pd.DataFrame) else aligned(table.as_given(), table, data)
    )
    added = predict_rows(fitted, table, data, fitted.confidence if level is None else level)
    given.columns = [f"{name} (input)" if name in added else name for name in given.columns]
    return pd.concat([given, added], axis="columns")


def whatif(
    model: ModelSource,
    changes: Pairs = (),
    *,
    at: Pairs = (),
    spend: str | None = None,
    value: float | None = None,
    level: float | None = None,
) -> WhatIfResult:
    """The effect of changes such as `{"price": "-5%", "promo": "yes"}`, from a typical row or from `at`.

    A number, as opposed to a text, is a new value. With `spend` or `value` (what one unit of the
    response is worth), the result has the return on spend.
    """
    fitted = load(model)
    level = fitted.confidence if level is None else level
    return WhatIfResult(
        **vars(work_out_effects(fitted, level, _pairs(changes, fitted), _pairs(at, fitted), spend, value))
    )


def dueto(
    model: ModelSource,
    data: Data,
    start: int | str,
    end: int | str,
    *,
    time: str | None = None,
    **reading: Any,
) -> DueToResult:
    """Split the change in the response from `start` to `end` (rows or periods) among the predictors."""
    fitted = load(model)
    table = fitted.read(data, **reading)
    return DueToResult(**vars(decompose(fitted, table, str(start), str(end), time)))


def _pairs(pairs: Pairs, model: Model) -> Sequence[str]:
    if not isinstance(pairs, Mapping):
        return [pairs] if isinstance(pairs, str) else pairs
    categorical = {column.name for column in model.inputs.columns if column.levels}
    return [
        f"{name}={'' if isinstance(to, str) or name in categorical else 'to '}{to}"
        for name, to in pairs.items()
    ]
