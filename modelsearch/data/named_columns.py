"""The columns that the options name, resolved against a table."""

from collections.abc import Sequence
from dataclasses import replace

from modelsearch.data.weights import weight_columns
from modelsearch.errors import ModelSearchError
from modelsearch.messages import Option
from modelsearch.names import listed, matches, quoted
from modelsearch.options import ModelOptions, opt
from modelsearch.reading.table import Table

# The options that may not name the same column.
_EXCLUSIVE = {
    "target": "predictors exclude categorical time weights exposure",
    "categorical": "exposure time",
    "numeric": "categorical",
    "weights": "categorical time",
    "group": "target weights",
    "absorb": "target weights",
}


def resolved(
    table: Table, options: ModelOptions, predictors: Sequence[str], exclude: Sequence[str]
) -> ModelOptions:
    """The same options with each column named as the table has it, checked for contradictions.

    `weights` is then the column of any kind of weight.
    """
    if options.target is None:
        raise ModelSearchError(
            f"Name the response with {opt.target}. The columns are: {listed(table.names, 60)}."
        )
    target = table.find(options.target, opt.target)
    time = table.find(options.time, opt.time) if options.time else None
    kinds = weight_columns(table, options, exclude)
    weights = next(iter(kinds.values()), None)
    _check_marks(table, options.missing)
    exposure = None if options.exposure is None else table.find(options.exposure, opt.exposure)
    categorical = find_all(table, options.categorical, opt.categorical)
    numeric = find_all(table, options.numeric, opt.numeric)

    group = table.find(options.group, opt.group) if isinstance(options.group, str) else options.group
    absorb = None if options.absorb is None else table.find(options.absorb, opt.absorb)
    single = {
        "target": target,
        "time": time,
        "weights": weights,
        "exposure": exposure,
        "group": group,
        "absorb": absorb,
    }
    named = {"predictors": predictors, "exclude": exclude, "categorical": categorical, "numeric": numeric}
    named |= {keyword: [name] if name else [] for keyword, name in single.items()}
    for keyword, others in _EXCLUSIVE.items():
        for other in others.split():
            flags = (
                getattr(opt, next(iter(kinds), one) if one == "weights" else one) for one in (keyword, other)
            )
            _refuse_overlap(*flags, names=named[keyword], others=named[other])
    if group and options.errors != "classical":
        raise ModelSearchError(f"{opt.group} and {opt.errors} are two ways to get standard errors. Use one.")
    return replace(
        options,
        target=target,
        time=time,
        weights=weights,
        sampling_weights=kinds.get("sampling_weights"),
        frequency=kinds.get("frequency"),
        trials=kinds.get("trials"),
        exposure=exposure,
        categorical=categorical,
        numeric=numeric,
        group=group,
        absorb=absorb,
    )


def find_all(table: Table, items: Sequence[str], flag: Option) -> tuple[str, ...]:
    """The columns in these lists, once each. A name with a comma in it is matched before it is split."""
    names = table.names
    most_commas = max(name.count(",") for name in names)
    found = []
    for item in items:
        parts = str(item).split(",")
        while parts:
            spans = range(min(len(parts), most_commas + 1), 1, -1)
            span = next((span for span in spans if matches(",".join(parts[:span]), names)), 1)
            name, parts = ",".join(parts[:span]), parts[span:]
            if name.strip():
                found.append(table.find(name, flag))
    if items and not found and flag == opt.predictors:
        raise ModelSearchError(f"{opt.predictors} names no column. Name some, or omit it to use them all.")
    return tuple(dict.fromkeys(found))


def _check_marks(table: Table, marks: Sequence[str]) -> None:
    for mark in marks:
        if column := mark.rpartition("=")[0]:
            table.find(column, opt.missing)


def _refuse_overlap(
    flag: Option, other_flag: Option, *, names: Sequence[str], others: Sequence[str | None]
) -> None:
    for name in names:
        if name in others:
            raise ModelSearchError(f"{quoted(name)} is named by both {flag} and {other_flag}. Choose one.")
