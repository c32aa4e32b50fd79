"""The forms that put a question to a run. Each is a command with some of its options in front."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import pandas as pd

from modelsearch import options
from modelsearch.api import functions
from modelsearch.api.results.fit import FitResult
from modelsearch.api.results.report import Report
from modelsearch.app.choices import Keywords
from modelsearch.app.pages import html_of, summary_of, whole_of
from modelsearch.app.runs import Run, Source
from modelsearch.errors import ModelSearchError
from modelsearch.report.document import Paragraph
from modelsearch.report.reproduction import refit

_KEY = "Model A has the run's terms, and model B yours. These figures do not allow for a search."
_NO_ROWS = "This needs a table. Choose a file, or drop one on the page."


@dataclass(frozen=True)
class Asked:
    """`table` is the one that is open or was searched, and `rows` one that was given for this question."""

    run: Run
    keywords: Keywords
    table: Source | None
    rows: Source | None


@dataclass(frozen=True)
class Answer:
    html: str
    result: Report | pd.DataFrame
    run: Run | None = None  # A new model, which the user may go on with.


@dataclass(frozen=True)
class Form:
    """`rows` says what another file would be for, if the form takes one."""

    title: str
    button: str
    kind: type[options.Options]
    main: tuple[str, ...]
    more: tuple[str, ...]
    ask: Callable[[Asked], Answer]
    rows: str = ""


def _of_model(command: Callable[..., Report]) -> Callable[[Asked], Answer]:
    def ask(asked: Asked) -> Answer:
        result = command(
            asked.run.model_beside(asked.table), data=asked.rows and asked.rows.path, **asked.keywords
        )
        return Answer(whole_of(result), result)

    return ask


def _rows(asked: Asked) -> dict[str, Any]:
    """The table that was searched is read as it was then."""
    if asked.rows:
        return {"data": asked.rows.path}
    if asked.table is None:
        raise ModelSearchError(_NO_ROWS)
    return {"data": asked.table.path, **options.ReadingOptions.among(asked.run.keywords)}


def _due_to(asked: Asked) -> Answer:
    if not {"start", "end"} <= asked.keywords.keys():
        raise ModelSearchError(f"Fill in both {options.opt.start} and {options.opt.end}.")
    result = functions.dueto(asked.run.model_beside(None), **{**_rows(asked), **asked.keywords})
    return Answer(whole_of(result), result)


def _predict(asked: Asked) -> Answer:
    model = asked.run.model_beside(None)
    table = functions.predict(model, **{**_rows(asked), **asked.keywords})
    return Answer(html_of([*map(Paragraph, model.warnings)]), table)


def _trace(asked: Asked) -> Answer:
    earlier = options.ExplainOptions.among(asked.run.keywords)
    result = functions.explain(**asked.run.source.data, **earlier, **asked.keywords)
    return Answer(summary_of(result), result)


def fit_keywords(run: Run) -> dict[str, Any]:
    """Those with which `fit` gives the run's model again."""
    assert run.result is not None
    assert run.model is not None
    keywords = refit(run.result.study, run.model).keywords
    return {name: value for name, value in keywords.items() if name != "example" and value is not None}


def _edit(asked: Asked) -> Answer:
    source, before = asked.run.source, fit_keywords(asked.run)
    after = {**before, "terms": asked.keywords.get("terms", [])}
    result: FitResult = functions.fit(**source.data, **after)
    run = Run(source, result.model, result, options.EstimatorOptions.among(after))
    shared = options.CompareOptions.among(before)
    if asked.run.model and result.model and set(result.model.terms) == set(asked.run.model.terms):
        key, parts = "These are the run's own terms. Add or remove one to compare two models.", [run.summary]
    elif not before["terms"]:
        key, parts = "The run found no model to compare yours with.", [run.summary]
    elif shared.keys() | {"terms"} >= before.keys():
        both = functions.compare(**source.data, **shared, models=[before["terms"], after["terms"]])
        key, parts = _KEY, [summary_of(both), run.summary]
    else:  # Robust and Firth fits have no criteria to compare.
        key = "Yours is first. The run's own terms follow, fitted alike."
        parts = [run.summary, summary_of(functions.fit(**source.data, **before))]
    return Answer("".join([html_of([Paragraph(key)]), *parts]), result, run)


_AVERAGED, _PLANNED = "Rows to average over", "The rows of a plan"
_optimize = _of_model(functions.optimize)
TRACE, EDIT = "trace", "edit"
FORMS = {
    EDIT: Form("Edit terms", "Refit and compare", options.FitOptions, ("terms",), (), _edit),
    "whatif": Form(
        "What if",
        "Show the effect",
        options.WhatIfOptions,
        ("changes",),
        ("spend", "value", "at", "typical", "level"),
        _of_model(functions.whatif),
        _AVERAGED,
    ),
    "budget": Form(
        "Budget",
        "Split the budget",
        options.OptimizeOptions,
        ("spend", "budget"),
        ("value", "bounds", "at", "level"),
        _optimize,
        _PLANNED,
    ),
    "price": Form(
        "Price",
        "Find the price",
        options.OptimizeOptions,
        ("price", "cost"),
        ("bounds", "at", "level"),
        _optimize,
        _PLANNED,
    ),
    "settings": Form(
        "Best settings",
        "Find the settings",
        options.OptimizeOptions,
        ("vary", "goal"),
        ("bounds", "at", "level"),
        _optimize,
    ),
    "dueto": Form(
        "Due to",
        "Split the change",
        options.DueToOptions,
        ("start", "end"),
        ("time", "sheet", "level"),
        _due_to,
        "The rows",
    ),
    "predict": Form(
        "Predict",
        "Predict",
        options.PredictOptions,
        (),
        ("total", "average", "sheet", "level"),
        _predict,
        "The rows to predict",
    ),
    TRACE: Form("Trace a parent", "Show its steps", options.ExplainOptions, ("parent",), (), _trace),
}
