"""The functions that `modelsearch` exports. Keywords mirror the command line's flags."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY
from typing import Any

import pandas as pd

from modelsearch.api.fitting import run_comparison, run_explanation, run_fit
from modelsearch.api.results.compare import ComparisonResult
from modelsearch.api.results.dueto import DueToResult
from modelsearch.api.results.explain import ExplanationResult
from modelsearch.api.results.fit import FitResult
from modelsearch.api.results.optimize import OptimizeResult
from modelsearch.api.results.search import SearchResult
from modelsearch.api.results.whatif import WhatIfResult
from modelsearch.api.searching import run_search
from modelsearch.api.signatures import ModelSource, of_data, of_model, of_model_and_data
from modelsearch.decisions.dueto import decompose
from modelsearch.decisions.question import Question
from modelsearch.decisions.totals import predict_totals
from modelsearch.decisions.whatif import answer
from modelsearch.engine.threads import one_blas_thread
from modelsearch.engine.workers import Progress
from modelsearch.errors import ModelSearchError
from modelsearch.fitted.model import Model
from modelsearch.fitted.prediction import aligned, predict_rows
from modelsearch.optimizing.answer import optimise
from modelsearch.optimizing.budget import marginal_returns
from modelsearch.options import (
    RUNNING,
    CompareOptions,
    DueToOptions,
    ExplainOptions,
    FitOptions,
    OptimizeOptions,
    Pairs,
    PredictOptions,
    ReadingOptions,
    SearchOptions,
    WhatIfOptions,
    option,
)
from modelsearch.procedures.dispatch import check_search_options
from modelsearch.reading import Data
from modelsearch.reading.formats.frames import as_pandas
from modelsearch.storage.files import load_model
from modelsearch.study.preparation import study_for_search


class _SearchKeywords(SearchOptions):
    _: KW_ONLY
    progress: Progress | None = option(None, RUNNING, "", "Called with (stage, done, total) as work goes on.")


@of_data(_SearchKeywords)
def search(data: Data | None = None, *, progress: Progress | None = None, **keywords: Any) -> SearchResult:
    """Find the best model of `target` in a DataFrame or file.

    Lists are lists or comma-separated text, and NAME=VALUE options also take a dict:
    `search(frame, "sales", predictors=["price", "advertising"], transform={"sales": "log"})`.
    """
    options = SearchOptions.of(keywords)
    check_search_options(options)
    with one_blas_thread():
        return run_search(study_for_search("search", data, options), options, progress)


@of_data(FitOptions)
def fit(data: Data | None = None, **keywords: Any) -> FitResult:
    """Fit one model, such as `terms="price, advertising^3"`. Nothing is dropped from it."""
    with one_blas_thread():
        return run_fit(data, FitOptions.of(keywords))


@of_data(CompareOptions)
def compare(data: Data | None = None, **keywords: Any) -> ComparisonResult:
    """Set models side by side on the same rows, such as `models=["price", "price, advertising"]`."""
    with one_blas_thread():
        return run_comparison(data, CompareOptions.of(keywords))


@of_data(ExplainOptions)
def explain(data: Data | None = None, **keywords: Any) -> ExplanationResult:
    """Trace one parent through the steps. Give the data and options of the search that numbered it."""
    with one_blas_thread():
        return run_explanation(data, ExplainOptions.of(keywords))


def load(model: ModelSource) -> Model:
    """Open a saved model.json or recommended.json."""
    if not isinstance(model, Model | str | os.PathLike):
        raise ModelSearchError(
            f"A model is needed, such as result.best or the path of a model.json, and this is {type(model).__name__}. "
            "result.best is None if the search found no model."
        )
    return model if isinstance(model, Model) else load_model(model)


@of_model_and_data(PredictOptions)
def predict(model: ModelSource, data: Data, **keywords: Any) -> pd.DataFrame:
    """The data's columns, then prediction, ci_low, ci_high, pi_low, pi_high and a note for each row.

    With `total`, such as "all" or `["2025Q1", "2025Q2"]`, there is one row for each period's sum.
    """
    fitted, options = load(model), PredictOptions.of(keywords)
    level = fitted.confidence if options.level is None else options.level
    table = fitted.read(data := as_pandas(data), **ReadingOptions.among(keywords))
    if options.total:
        return predict_totals(fitted, table, options.total, level, average=options.average)
    given = (
        data.copy(deep=False) if isinstance(data, pd.DataFrame) else aligned(table.as_given(), table, data)
    )
    added = predict_rows(fitted, table, data, level, average=options.average)
    given.columns = [f"{name} (input)" if name in added else name for name in given.columns]
    return pd.concat([given, added], axis="columns")


@of_model(WhatIfOptions)
def whatif(model: ModelSource, *, data: Data | None = None, **keywords: Any) -> WhatIfResult:
    """The effect of changes such as `{"price": "-5%", "promo": "yes"}`, averaged over the fitted rows or `data`.

    A number, as opposed to a text, is a new value. With `spend` or `value` (what one unit of the
    response is worth), the result has the return on spend.
    """
    fitted, options = load(model), WhatIfOptions.of(keywords)
    level = fitted.confidence if options.level is None else options.level
    changes, at = _pairs(options.changes, fitted), _pairs(options.at, fitted)
    question = Question(changes, at, options.spend, options.value, level, options.typical)
    table = None if data is None else fitted.read(data, **ReadingOptions.among(keywords))
    return answer(WhatIfResult, fitted, question, table, marginal_returns)


@of_model_and_data(DueToOptions)
def dueto(model: ModelSource, data: Data, **keywords: Any) -> DueToResult:
    """Split the change in the response from `start` to `end` (rows or periods) among the predictors."""
    fitted, options = load(model), DueToOptions.of(keywords)
    table = fitted.read(data, **ReadingOptions.among(keywords))
    level = fitted.confidence if options.level is None else options.level
    return decompose(DueToResult, fitted, table, options.start, options.end, options.time, level)


@of_model(OptimizeOptions)
def optimize(model: ModelSource, *, data: Data | None = None, **keywords: Any) -> OptimizeResult:
    """The best split of a budget over `spend`, the best `price` at a `cost`, or the best values of `vary`."""
    fitted, options = load(model), OptimizeOptions.of(keywords)
    level = fitted.confidence if options.level is None else options.level
    question = Question((), _pairs(options.at, fitted), options.spend, None, level, typical=False)
    table = None if data is None else fitted.read(data, **ReadingOptions.among(keywords))
    with one_blas_thread():
        return optimise(OptimizeResult, fitted, options, question, table)


def _pairs(pairs: Pairs, model: Model) -> Sequence[str]:
    if not isinstance(pairs, Mapping):
        return [pairs] if isinstance(pairs, str) else pairs
    categorical = {column.name for column in (model.origin or model).inputs.columns if column.levels}
    return [
        f"{name}={'' if isinstance(to, str) or name in categorical else 'to '}{to}"
        for name, to in pairs.items()
    ]
