"""The columns that the options name, resolved against a table."""

from collections.abc import Sequence
from dataclasses import replace

from modelsearch.errors import ModelSearchError
from modelsearch.names import listed, matches, quoted
from modelsearch.options import ModelOptions
from modelsearch.reading.cells.numbers import read_numbers
from modelsearch.reading.table import Table


def resolved(
    table: Table, options: ModelOptions, predictors: Sequence[str], exclude: Sequence[str]
) -> ModelOptions:
    """The same options with each column named as the table has it, checked for contradictions."""
    if options.target is None:
        raise ModelSearchError(
            f"Name the response with --target. The columns are: {listed(table.names, 60)}."
        )
    target = table.find(options.target, "--target")
    time = None if options.time is None else table.find(options.time, "--time")
    weights = _weights(table, options.weights, exclude)
    exposure = None if options.exposure is None else table.find(options.exposure, "--exposure")
    categorical = find_all(table, options.categorical, "--categorical")
    numeric = find_all(table, options.numeric, "--numeric")

    _refuse_overlap("--target", [target], "--predictors", predictors)
    _refuse_overlap("--target", [target], "--exclude", exclude)
    _refuse_overlap("--target", [target], "--categorical", categorical)
    _refuse_overlap("--target", [target], "--time", [time])
    _refuse_overlap("--target", [target], "--weights", [weights])
    _refuse_overlap("--target", [target], "--exposure", [exposure])
    _refuse_overlap("--categorical", categorical, "--exposure", [exposure])
    _refuse_overlap("--numeric", numeric, "--categorical", categorical)
    if weights is not None:
        _refuse_overlap("--weights", [weights], "--categorical", categorical)
        _refuse_overlap("--weights", [weights], "--time", [time])
    _refuse_overlap("--categorical", categorical, "--time", [time])
    group = table.find(options.group, "--group") if isinstance(options.group, str) else options.group
    absorb = None if options.absorb is None else table.find(options.absorb, "--absorb")
    for flag, name in (("--group", group), ("--absorb", absorb)):
        if name:
            _refuse_overlap(flag, [name], "--target", [target])
            _refuse_overlap(flag, [name], "--weights", [weights])
    if group and options.errors != "classical":
        raise ModelSearchError("--group and --errors are two ways to get standard errors. Use one.")
    return replace(
        options,
        target=target,
        time=time,
        weights=weights,
        exposure=exposure,
        categorical=categorical,
        numeric=numeric,
        group=group,
        absorb=absorb,
    )


def find_all(table: Table, items: Sequence[str], flag: str) -> tuple[str, ...]:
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
    if items and not found and flag == "--predictors":
        raise ModelSearchError("--predictors names no column. Name some, or omit it to use them all.")
    return tuple(dict.fromkeys(found))


def _weights(table: Table, stated: str | None, exclude: Sequence[str]) -> str | None:
    """The column of weights. A file's own frequency weight is neither used nor ignored unasked."""
    declared = table.frequency_weight
    if stated is not None:
        ignored = stated.lower() == "none" and not matches(stated, table.names)
        return None if ignored else table.find(stated, "--weights")
    if declared is None or declared in exclude or (read_numbers(table, declared).values == 1).all():
        return None
    raise ModelSearchError(
        f"The file is weighted by {quoted(declared)}, so SPSS counts each row as that many cases. Choose: "
        f"--weights {declared} gives SPSS's coefficients, with tests that count the {len(table.row_numbers):,} "
        "rows and not the cases; --weights none gives every row the same weight."
    )


def _refuse_overlap(flag: str, names: Sequence[str], other_flag: str, others: Sequence[str | None]) -> None:
    for name in names:
        if name in others:
            raise ModelSearchError(f"{quoted(name)} is named by both {flag} and {other_flag}. Choose one.")
