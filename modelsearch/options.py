"""Every option, once: these fields are the Python keywords and the command line's flags.

This module imports nothing heavy, so that `--help` is quick.
"""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, MISSING, Field, dataclass, field, fields
from difflib import get_close_matches
from functools import cache
from numbers import Real
from os import PathLike
from typing import (
    Any,
    ClassVar,
    Generic,
    Literal,
    Self,
    TypeAlias,
    TypeVar,
    dataclass_transform,
    get_args,
    get_origin,
)

from modelsearch.errors import ModelSearchError
from modelsearch.messages import Option

Given = TypeVar("Given")
Held = TypeVar("Held")


class Converted(Generic[Given, Held]):
    """Only an annotation: type checkers see an option that is given as one type and held as another."""

    def __get__(self, options: object, owner: object) -> Held: ...  # type: ignore[empty-body]
    def __set__(self, options: object, value: Given) -> None: ...


Text: TypeAlias = Converted[str | int | PathLike[str] | None, str | None]
Texts: TypeAlias = Converted[str | float | Iterable[Any] | Mapping[str, Any], tuple[str, ...]]
Period: TypeAlias = Converted[str | int, str]
Pairs: TypeAlias = Mapping[str, float | str] | Sequence[str] | str
PANELS = (DATA, FAMILY, STEERING, TRANSFORMS, TIME, EXACT, VALIDATION, INFERENCE, READING, RUNNING) = (
    "Data",
    "The search",
    "What you know",
    "Transforms",
    "Time",
    "Exact search",
    "Validation",
    "Inference",
    "Reading the file",
    "Running",
)
_FLAGS = {"models": "model", "start": "from", "end": "to"}
_LEVEL = "The confidence level; by default the model's."


class _Named:
    """`opt.degree` names an option in a message, and `opt.degree(2)` gives it a value."""

    def __getattr__(self, keyword: str) -> Option:
        switch = keyword in _switches(len(_KINDS))
        return Option(keyword, _FLAGS.get(keyword, keyword.replace("_", "-")), switch or None)


@cache
def _switches(kinds: int) -> frozenset[str]:
    """Of the first so many classes, since messages name options while later ones are being defined."""
    return frozenset(item.name for kind in _KINDS[:kinds] for item in fields(kind) if item.type is bool)


opt = _Named()
_KINDS: list[type["Options"]] = []


def flag_of(item: Field[Any], value: object = True) -> str:
    return opt.__getattr__(item.name)(value is not False).as_flag()


def option(default: Any, panel: str, metavar: str, text: str, **limits: Any) -> Any:
    """`limits` may hold `choices`, `least`, `most`, `above` and `below`.

    A switch that is on by default has both --name and --no-name, and `text` describes the first.
    With `off`, the text for --no-name, an option that takes a value also takes False.
    """
    return field(default=default, metadata={"panel": panel, "metavar": metavar, "help": text, **limits})


def types_of(item: Field[Any]) -> tuple[Any, ...]:
    """As the option is given, and as it is held."""
    return get_args(item.type) if get_origin(item.type) is Converted else (item.type, item.type)


@dataclass_transform()
class Options:
    """Each subclass is a frozen dataclass. Fields above its KW_ONLY are a function's positional arguments."""

    __dataclass_fields__: ClassVar[dict[str, Field[Any]]]

    def __init_subclass__(cls) -> None:
        _KINDS.append(dataclass(frozen=True)(cls))

    @classmethod
    def of(cls, keywords: Mapping[str, Any]) -> Self:
        known = {item.name: item for item in fields(cls)}
        for name in keywords.keys() - known:
            hint = "".join(f" Did you mean {near!r}?" for near in get_close_matches(name, known, n=1))
            raise ModelSearchError(f"There is no option {name!r}.{hint} The options are: {', '.join(known)}.")
        return cls(
            **{name: _checked(known[name], value) for name, value in keywords.items() if value is not None}
        )

    @classmethod
    def among(cls, keywords: Mapping[str, Any]) -> dict[str, Any]:
        return {name: value for name, value in keywords.items() if name in cls.__dataclass_fields__}

    @classmethod
    def by_panel(cls) -> list[Field[Any]]:
        return sorted(fields(cls), key=lambda item: PANELS.index(item.metadata["panel"]))

    def given(self) -> dict[str, Any]:
        """The options that differ from their defaults and can change the result, in order of their panels."""
        values = [(item, getattr(self, item.name)) for item in self.by_panel()]
        return {
            item.name: list(value) if isinstance(value, tuple) else value
            for item, value in values
            if value != item.default and item.metadata["panel"] != RUNNING
        }


class ReadingOptions(Options):
    _: KW_ONLY
    sheet: Text = option(None, READING, "NAME", "The workbook's sheet, by name or number.")
    separator: str | None = option(None, READING, "CHAR", "What separates cells in a text file.")
    decimal: str | None = option(None, READING, "CHAR", "The decimal mark: . or ,")
    encoding: str | None = option(None, READING, "NAME", "A text file's encoding, such as cp1252.")
    header_row: int | None = option(None, READING, "N", "The row with the names; 0 for none.", least=0)
    date_order: str | None = option(None, READING, "dmy|mdy", "How to read 03/04/2024.")
    missing: Texts = option((), READING, "[COLUMN=]MARK", "Another mark for a missing value, such as -99.")


class ModelOptions(ReadingOptions):
    target: str | None = option(None, DATA, "COLUMN", "The response.")
    _: KW_ONLY
    example: str | None = option(None, DATA, "fresh|andy", "Use a built-in table.", choices=("fresh", "andy"))
    distribution: str | None = option(
        None,
        DATA,
        "NAME",
        "normal, binomial, poisson or negative-binomial; binomial if the response has two values.",
        choices=("normal", "binomial", "poisson", "negative-binomial"),
    )
    exposure: str | None = option(
        None, DATA, "COLUMN", "What a count is counted per, such as years or people."
    )
    categorical: Texts = option((), DATA, "COLUMNS", "Treat these as categories.")
    numeric: Texts = option((), DATA, "COLUMNS", "Treat these as numbers.")
    where: Texts = option((), DATA, "TEST", "Keep the rows that pass, such as 'year >= 2020'.")
    drop_rows: Texts = option((), DATA, "ROWS", "Leave out rows by number, such as 7,10-12.")
    weights: str | None = option(None, STEERING, "COLUMN", "Weights for weighted least squares, or none.")
    sampling_weights: str | None = option(None, STEERING, "COLUMN", "Survey weights, with robust errors.")
    frequency: str | None = option(None, STEERING, "COLUMN", "Each row stands for so many cases.")
    trials: str | None = option(
        None, DATA, "COLUMN", "The response is the events, or their share, among these."
    )
    gaps: str | None = option(
        None,
        DATA,
        "impute|drop",
        "Rows that miss a predictor; a search imputes if many do.",
        choices=("impute", "drop"),
    )
    group: str | Literal[False] | None = option(
        None,
        DATA,
        "COLUMN",
        "Rows that share a value are not independent; found from the table if absent.",
        off="Treat every row as independent.",
    )
    absorb: str | None = option(None, DATA, "COLUMN", "Give each value its own intercept, without terms.")
    reference: Texts = option(
        (), STEERING, "COLUMN=LEVEL", "A category's reference level, or the response's non-event."
    )
    center: bool = option(False, TRANSFORMS, "", "Centre numeric predictors on their means.")
    transform: Texts = option((), TRANSFORMS, "COLUMN=KIND", "log, log1p, sqrt, inverse, boxcox or tukey.")
    composite: Texts = option((), TRANSFORMS, "NAME=KIND(A,B)", "Replace columns by their mean or pca score.")
    time: str | Literal[False] | None = option(
        None,
        TIME,
        "COLUMN",
        "The dates that order the rows, or year,week; found from the table if absent.",
        off="Ignore the table's dates.",
    )
    trend: bool = option(False, TIME, "", "Add a trend.")
    season: str | None = option(
        None,
        TIME,
        "CYCLE",
        "Add dummies for month, quarter, weekday or hour.",
        choices=("month", "quarter", "weekday", "hour"),
    )
    holidays: str | None = option(
        None, TIME, "COUNTRY", "Add that country's public holidays, such as US or DE-BY."
    )
    lag: Texts = option((), TIME, "COLUMN=STEPS", "Add a column's earlier value.")
    adstock: Texts = option((), TIME, "COLUMN[=RATE]", "Replace spend by its carry-over; no rate fits one.")
    alpha: float = option(0.05, INFERENCE, "P", "The significance level.", least=1e-12, below=1)
    level: float = option(0.95, INFERENCE, "SHARE", "The confidence level of intervals.", above=0, below=1)
    errors: str = option(
        "classical",
        INFERENCE,
        "KIND",
        "Standard errors: classical, hc3 or newey-west.",
        choices=("classical", "hc3", "newey-west"),
    )


class EstimatorOptions(ModelOptions):
    _: KW_ONLY
    robust: bool = option(False, INFERENCE, "", "Fit by MM estimation, which outliers cannot pull.")
    firth: bool = option(False, INFERENCE, "", "Firth's logistic fit; a search uses it where events are few.")


class FitOptions(EstimatorOptions):
    terms: Texts = option((), DATA, "TERMS", "The model, such as 'price, advertising^3, price:advertising'.")
    _: KW_ONLY
    intercept: bool = option(True, DATA, "", "Fit an intercept, or else through the origin.")


class CompareOptions(ModelOptions):
    models: Texts = option((), DATA, "TERMS", "One model's terms. Give two or more.")


class FamilyOptions(ModelOptions):
    _: KW_ONLY
    predictors: Texts = option((), DATA, "COLUMNS", "The predictors; by default every other usable column.")
    exclude: Texts = option((), DATA, "COLUMNS", "Columns to leave out.")
    degree: int = option(3, FAMILY, "1-3", "The highest power.", least=1, most=3)
    interactions: Text = option(None, FAMILY, "N|all", "The highest interaction order; automatic if absent.")
    max_predictors: int | None = option(
        None, FAMILY, "N", "Most predictors in a parent; automatic if absent.", least=1
    )
    threshold: float = option(0.95, FAMILY, "R", "Terms are collinear above this |r|.", above=0, most=1)
    rows_per_term: float = option(5.0, FAMILY, "N", "Rows that a selected model needs per term.", least=0)
    keep: Texts = option((), STEERING, "TERMS", "Force these terms into every model.")
    hierarchy: bool = option(False, STEERING, "", "Keep a term's lower-order terms while it stays.")
    whole_factors: bool = option(True, STEERING, "", "Keep or drop a category's dummies together.")
    sign: Texts = option((), STEERING, "COLUMN=+|-", "Set aside models whose average effect disagrees.")
    vif: float | None = option(None, STEERING, "LIMIT", "Remove terms until no VIF is above this.", above=1)


class ExplainOptions(FamilyOptions):
    parent: Text = option(None, DATA, "N", "The parent's number, such as 12 or M12.")


class SearchOptions(FamilyOptions, EstimatorOptions):
    _: KW_ONLY
    treatment: Texts = option((), DATA, "COLUMNS", "The columns whose effects are the question.")
    top: int = option(20, FAMILY, "N", "Models in the ranking.", least=1, most=1_000)
    method: str | None = option(
        None,
        FAMILY,
        "NAME",
        "Choose by forward, backward or stepwise.",
        choices=("forward", "backward", "stepwise"),
    )
    exact: bool = option(False, EXACT, "", "Search every subset of the family's terms.")
    rules: bool = option(
        True, EXACT, "", f"With {opt.exact(True)}: apply the collinearity and significance rules."
    )
    max_terms: int | None = option(
        None, EXACT, "N", f"With {opt.exact(True)}: most terms in a model.", least=1
    )
    time_limit: float | None = option(
        None, EXACT, "SECONDS", f"With {opt.exact(True)}: stop with the best so far.", above=0
    )
    validate: bool = option(True, VALIDATION, "", "Run the chance test and cross-validation.")
    shuffles: int | None = option(
        None, VALIDATION, "N", "Most shuffles; 199 or 19 by size.", least=19, most=99_999
    )
    folds: int = option(5, VALIDATION, "N", "Folds of cross-validation.", least=2, most=1_000)
    holdout: float | None = option(
        None, VALIDATION, "SHARE", "Hold out one share of rows instead.", above=0, below=1
    )
    series: bool = option(True, VALIDATION, "", "Let the order of the rows count as time.")
    bootstrap: int = option(0, VALIDATION, "N", "Rerun the search on N resamples.", least=0, most=100_000)
    seed: int = option(0, VALIDATION, "N", "The seed of every random step.", least=0)
    jobs: int | None = option(None, RUNNING, "N", "Threads; by default one per core.", least=-1, most=1_024)
    scheduler: str | None = option(None, RUNNING, "ADDRESS", "Run on the Dask cluster at this address.")
    checkpoint: Text = option(None, RUNNING, "FOLDER", "Where a long search saves its progress.")
    resume: bool = option(False, RUNNING, "", "Go on from the checkpoint of a run that was stopped.")


class PredictOptions(ReadingOptions):
    _: KW_ONLY
    total: Texts = option((), DATA, "PERIOD", "Give the sum over all, rows (2..14) or dates (2024Q1).")
    average: bool = option(False, INFERENCE, "", "Average over the models near the chosen one.")
    level: float | None = option(None, INFERENCE, "SHARE", _LEVEL)


class WhatIfOptions(ReadingOptions):
    changes: Pairs = option((), DATA, "[CHANGES]...", "Such as price=-5%, advertising=+1 or promo=yes.")
    _: KW_ONLY
    at: Pairs = option((), DATA, "COLUMN=VALUE", "Give every row this value first.")
    data: Converted[Any, str | None] = option(
        None, DATA, "FILE", "Rows to average over, in place of those fitted."
    )
    typical: bool = option(False, DATA, "", "Use one typical row, in place of real ones.")
    spend: Texts = option((), DATA, "COLUMNS", "Give the contribution and return of each of these.")
    value: float | None = option(None, DATA, "AMOUNT", "The value or margin of one unit of the response.")
    level: float | None = option(None, INFERENCE, "SHARE", _LEVEL)


class OptimizeOptions(ReadingOptions):
    _: KW_ONLY
    spend: Texts = option((), DATA, "COLUMNS", "Split a budget over these.")
    budget: float | None = option(
        None, DATA, "AMOUNT", "What to split; by default what the rows spent.", above=0
    )
    value: float | None = option(
        None, DATA, "AMOUNT", "The value or margin of one unit of the response.", above=0
    )
    price: str | None = option(None, DATA, "COLUMN", "Choose this price for profit.")
    cost: Converted[str | float | None, str | None] = option(
        None, DATA, "AMOUNT|COLUMN", "The cost of one unit."
    )
    vary: Texts = option((), DATA, "COLUMNS", "Choose these settings.")
    goal: Converted[str | float, str] = option(
        "max", DATA, "max|min|VALUE", "What the settings should reach."
    )
    bounds: Texts = option((), DATA, "COLUMN=LOW..HIGH", "Such as temp=160..190, or tv=-50%..+100%.")
    at: Pairs = option((), DATA, "COLUMN=VALUE", "Give every row this value first.")
    data: Converted[Any, str | None] = option(None, DATA, "FILE", "A plan's rows, in place of those fitted.")
    level: float | None = option(None, INFERENCE, "SHARE", _LEVEL)


class DueToOptions(ReadingOptions):
    start: Period = option(MISSING, DATA, "PERIOD", "A row (12), rows (2..14) or dates (2024Q1).")
    end: Period = option(MISSING, DATA, "PERIOD", "The row, rows or dates to compare with.")
    _: KW_ONLY
    time: str | None = option(None, DATA, "COLUMN", "The dates, if the model has none.")
    level: float | None = option(None, INFERENCE, "SHARE", _LEVEL)


def _checked(item: Field[Any], value: Any) -> Any:
    limits, flag, held = item.metadata, getattr(opt, item.name), types_of(item)[1]
    if held == Pairs or (value is False and "off" in limits):
        return value
    if item.type == Texts:
        return _texts(item.name, value)
    if held is bool:
        if value not in (True, False):
            raise ModelSearchError(f"{item.name} is True or False, not {value!r}.")
        return bool(value)
    if str in (held, *get_args(held)):
        if "choices" in limits and str(value).lower() not in limits["choices"]:
            raise ModelSearchError(f"{flag} is one of {', '.join(limits['choices'])}, not {value!r}.")
        return str(value).lower() if "choices" in limits else str(value)
    whole = held in (int, int | None)
    words = {"least": "at least", "above": "above", "most": "at most", "below": "below"}
    if not (
        isinstance(value, Real)
        and limits.get("above", -math.inf) < value < limits.get("below", math.inf)
        and limits.get("least", -math.inf) <= value <= limits.get("most", math.inf)
        and not (whole and value % 1)
    ):
        bounds = " and ".join(f"{word} {limits[key]:g}" for key, word in words.items() if key in limits)
        kind = ("a whole number" if whole else "a number") + (f" that is {bounds}" if bounds else "")
        raise ModelSearchError(f"{flag} takes {kind}, not {value!r}.")
    return math.floor(value) if whole else float(value)


def _texts(name: str, value: Any) -> tuple[str, ...]:
    """One text, several, or a mapping that stands for NAME=VALUE texts."""
    if isinstance(value, Mapping):
        return tuple(f"{key}={one}" for key, values in value.items() for one in _texts(name, values))
    if isinstance(value, str) or not isinstance(value, Iterable):
        return (str(value),)
    # A model may itself be given as a list of terms.
    return tuple(", ".join(_texts(name, one)) for one in value)
