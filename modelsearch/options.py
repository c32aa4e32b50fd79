"""Every option, once: these fields are the Python keywords and the command line's flags.

This module imports nothing heavy, so that `--help` is quick.
"""

import math
from collections.abc import Iterable, Mapping
from dataclasses import Field, dataclass, field, fields
from difflib import get_close_matches
from numbers import Real
from typing import Any, Self

from modelsearch.errors import ModelSearchError

Texts = tuple[str, ...]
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


def option(default: Any, panel: str, metavar: str, text: str, **limits: Any) -> Any:
    """`limits` may hold `choices`, `least`, `most`, `above`, `below` and a `flag` unlike the keyword."""
    return field(default=default, metadata={"panel": panel, "metavar": metavar, "help": text, **limits})


def flag_of(item: Field[Any]) -> str:
    return str(
        item.metadata.get("flag") or f"--{'no-' * (item.default is True)}{item.name.replace('_', '-')}"
    )


@dataclass(frozen=True, kw_only=True)
class ReadingOptions:
    sheet: str | None = option(None, READING, "NAME", "The workbook's sheet, by name or number.")
    separator: str | None = option(None, READING, "CHAR", "What separates cells in a text file.")
    decimal: str | None = option(None, READING, "CHAR", "The decimal mark: . or ,")
    encoding: str | None = option(None, READING, "NAME", "A text file's encoding, such as cp1252.")
    header_row: int | None = option(None, READING, "N", "The row with the names; 0 for none.", least=0)
    date_order: str | None = option(None, READING, "dmy|mdy", "How to read 03/04/2024.")
    missing: Texts = option((), READING, "MARK", "Another mark for a missing value, such as -99.")

    @classmethod
    def of(cls, keywords: Mapping[str, Any]) -> Self:
        known = {item.name: item for item in fields(cls)}
        for name in keywords.keys() - known:
            hint = "".join(f" Did you mean {near!r}?" for near in get_close_matches(name, known, n=1))
            raise ModelSearchError(f"There is no option {name!r}.{hint} The options are: {', '.join(known)}.")
        return cls(
            **{name: _checked(known[name], value) for name, value in keywords.items() if value is not None}
        )

    def given(self) -> dict[str, Any]:
        """The options that differ from their defaults and can change the result, in order of their panels."""
        items = sorted(fields(self), key=lambda item: PANELS.index(item.metadata["panel"]))
        values = {
            item.name: (getattr(self, item.name), item) for item in items if item.metadata["panel"] != RUNNING
        }
        return {
            name: list(v) if isinstance(v, tuple) else v
            for name, (v, item) in values.items()
            if v != item.default
        }


@dataclass(frozen=True, kw_only=True)
class ModelOptions(ReadingOptions):
    example: str | None = option(None, DATA, "fresh|andy", "Use a built-in table.", choices=("fresh", "andy"))
    target: str | None = option(None, DATA, "COLUMN", "The response.")
    categorical: Texts = option((), DATA, "COLUMNS", "Treat these as categories.")
    numeric: Texts = option((), DATA, "COLUMNS", "Treat these as numbers.")
    where: Texts = option((), DATA, "TEST", "Keep the rows that pass, such as 'year >= 2020'.")
    drop_rows: Texts = option((), DATA, "ROWS", "Leave out rows by number, such as 7,10-12.")
    weights: str | None = option(None, STEERING, "COLUMN", "Weights for weighted least squares.")
    reference: Texts = option((), STEERING, "COLUMN=LEVEL", "A category's reference level.")
    center: bool = option(False, TRANSFORMS, "", "Centre numeric predictors on their means.")
    transform: Texts = option((), TRANSFORMS, "COLUMN=KIND", "log, log1p, sqrt, inverse, boxcox or tukey.")
    composite: Texts = option((), TRANSFORMS, "NAME=KIND(A,B)", "Replace columns by their mean or pca score.")
    time: str | None = option(None, TIME, "COLUMN", "The dates that order the rows.")
    trend: bool = option(False, TIME, "", "Add a trend.")
    season: str | None = option(
        None, TIME, "month|quarter", "Add season dummies.", choices=("month", "quarter")
    )
    lag: Texts = option((), TIME, "COLUMN=STEPS", "Add a column's earlier value.")
    adstock: Texts = option((), TIME, "COLUMN=RATE", "Replace spend by its carry-over at this rate.")
    alpha: float = option(0.05, INFERENCE, "P", "The significance level.", least=1e-12, below=1)
    level: float = option(0.95, INFERENCE, "SHARE", "The confidence level of intervals.", above=0, below=1)
    errors: str = option(
        "classical",
        INFERENCE,
        "KIND",
        "Standard errors: classical, hc3 or newey-west.",
        choices=("classical", "hc3", "newey-west"),
    )


@dataclass(frozen=True, kw_only=True)
class FitOptions(ModelOptions):
    terms: Texts = option((), DATA, "TERMS", "The model, such as 'price, advertising^3, price:advertising'.")
    intercept: bool = option(True, DATA, "", "Fit through the origin.")


@dataclass(frozen=True, kw_only=True)
class CompareOptions(ModelOptions):
    models: Texts = option((), DATA, "TERMS", "One model's terms. Give two or more.", flag="--model")


@dataclass(frozen=True, kw_only=True)
class FamilyOptions(ModelOptions):
    predictors: Texts = option((), DATA, "COLUMNS", "The predictors; by default every other usable column.")
    exclude: Texts = option((), DATA, "COLUMNS", "Columns to leave out.")
    degree: int = option(3, FAMILY, "1-3", "The highest power.", least=1, most=3)
    interactions: str | None = option(
        None, FAMILY, "N|all", "The highest interaction order; automatic if absent."
    )
    max_predictors: int | None = option(
        None, FAMILY, "N", "Most predictors in a parent; automatic if absent.", least=1
    )
    threshold: float = option(0.95, FAMILY, "R", "Terms are collinear above this |r|.", above=0, most=1)
    rows_per_term: float = option(5.0, FAMILY, "N", "Rows that a selected model needs per term.", least=0)
    keep: Texts = option((), STEERING, "TERMS", "Force these terms into every model.")
    hierarchy: bool = option(False, STEERING, "", "Keep a term's lower-order terms while it stays.")
    whole_factors: bool = option(False, STEERING, "", "Keep or drop a category's dummies together.")
    sign: Texts = option((), STEERING, "COLUMN=+|-", "Set aside models whose average effect disagrees.")
    vif: float | None = option(None, STEERING, "LIMIT", "Remove terms until no VIF is above this.", above=1)


@dataclass(frozen=True, kw_only=True)
class ExplainOptions(FamilyOptions):
    parent: str | None = option(None, DATA, "N", "The parent's number, such as 12 or M12.")


@dataclass(frozen=True, kw_only=True)
class SearchOptions(FamilyOptions):
    top: int = option(20, FAMILY, "N", "Models in the ranking.", least=1, most=1_000)
    method: str | None = option(
        None,
        FAMILY,
        "NAME",
        "Choose by forward, backward or stepwise.",
        choices=("forward", "backward", "stepwise"),
    )
    exact: bool = option(False, EXACT, "", "Search every subset of the family's terms.")
    rules: bool = option(True, EXACT, "", "With --exact: no collinearity or significance rules.")
    max_terms: int | None = option(None, EXACT, "N", "With --exact: most terms in a model.", least=1)
    time_limit: float | None = option(
        None, EXACT, "SECONDS", "With --exact: stop with the best so far.", above=0
    )
    validate: bool = option(True, VALIDATION, "", "Skip the chance test and cross-validation.")
    shuffles: int | None = option(
        None, VALIDATION, "N", "Most shuffles; 199 or 19 by size.", least=19, most=99_999
    )
    folds: int = option(5, VALIDATION, "N", "Folds of cross-validation.", least=2, most=1_000)
    holdout: float | None = option(
        None, VALIDATION, "SHARE", "Hold out one share of rows instead.", above=0, below=1
    )
    series: bool = option(
        True, VALIDATION, "", "The order of the rows means nothing: never treat it as time."
    )
    bootstrap: int = option(0, VALIDATION, "N", "Rerun the search on N resamples.", least=0, most=100_000)
    seed: int = option(0, VALIDATION, "N", "The seed of every random step.", least=0)
    jobs: int | None = option(None, RUNNING, "N", "Threads; by default one per core.", least=-1, most=1_024)
    scheduler: str | None = option(None, RUNNING, "ADDRESS", "Run on the Dask cluster at this address.")
    checkpoint: str | None = option(None, RUNNING, "FOLDER", "Where a long search saves its progress.")
    resume: bool = option(False, RUNNING, "", "Go on from the checkpoint of a run that was stopped.")


def _checked(item: Field[Any], value: Any) -> Any:
    limits, flag = item.metadata, flag_of(item)
    if item.type == Texts:
        return _texts(item.name, value)
    if item.type is bool:
        if value not in (True, False):
            raise ModelSearchError(f"{item.name} is True or False, not {value!r}.")
        return bool(value)
    if item.type in (str, str | None):
        if "choices" in limits and str(value).lower() not in limits["choices"]:
            raise ModelSearchError(f"{flag} is one of {', '.join(limits['choices'])}, not {value!r}.")
        return str(value).lower() if "choices" in limits else str(value)
    whole = item.type in (int, int | None)
    words = {"least": "at least", "above": "above", "most": "at most", "below": "below"}
    if not (
        isinstance(value, Real)
        and limits.get("above", -math.inf) < value < limits.get("below", math.inf)
        and limits.get("least", -math.inf) <= value <= limits.get("most", math.inf)
        and not (whole and value % 1)
    ):
        bounds = " and ".join(f"{word} {limits[key]:g}" for key, word in words.items() if key in limits)
        raise ModelSearchError(f"{flag} takes a {'whole ' * whole}number that is {bounds}, not {value!r}.")
    return math.floor(value) if whole else float(value)


def _texts(name: str, value: Any) -> Texts:
    """One text, several, or a mapping that stands for NAME=VALUE texts."""
    if isinstance(value, Mapping):
        return tuple(f"{key}={one}" for key, values in value.items() for one in _texts(name, values))
    if isinstance(value, str) or not isinstance(value, Iterable):
        return (str(value),)
    # A model may itself be given as a list of terms.
    return tuple(", ".join(_texts(name, one)) for one in value)
