"""The kinds of weight: precisions, survey weights, frequencies and trials."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from modelsearch import limits
from modelsearch.arrays import Floats
from modelsearch.data.roles import Role, Treatment, TypedColumn, treat_measure
from modelsearch.errors import ModelSearchError
from modelsearch.families.distributions import Distribution
from modelsearch.messages import Option
from modelsearch.names import matches, quoted
from modelsearch.options import ModelOptions, opt
from modelsearch.reading.cells.numbers import read_numbers
from modelsearch.reading.table import Table


def weight_columns(table: Table, options: ModelOptions, exclude: Sequence[str]) -> dict[str, str]:
    """The one kind that is in use, if any, by its keyword. SPSS's WEIGHT BY is a frequency."""
    stated = {kind: getattr(options, kind) for kind in ("weights", "sampling_weights", "frequency", "trials")}
    ignored = (options.weights or "").lower() == "none" and not matches("none", table.names)
    named = {
        kind: table.find(name, getattr(opt, kind))
        for kind, name in stated.items()
        if name and not (ignored and kind == "weights")
    }
    if len(named) > 1:
        first, second = (getattr(opt, kind) for kind in list(named)[:2])
        raise ModelSearchError(f"{first} and {second} are two kinds of weight. Use one.")
    declared = table.frequency_weight
    if named or ignored or declared is None or declared in exclude:
        return named
    values = read_numbers(table, declared).values
    if not _is_whole(values):
        raise ModelSearchError(
            f"The file is weighted by {quoted(declared)}, which does not hold whole numbers of cases. Choose: "
            f"{opt.sampling_weights(declared)} for survey weights, {opt.weights(declared)} for weighted least "
            f"squares, or {opt.weights('none')} to give every row the same weight."
        )
    return {} if (values == 1).all() else {"frequency": declared}


def written_out(table: Table, name: str, options: ModelOptions) -> Table:
    """A row for each case. A frequency that is 0 or missing stands for none."""
    if options.time:
        raise ModelSearchError(
            f"{opt.frequency} does not work with {opt.time}. Use {opt.trials} or {opt.weights}."
        )
    counts = np.nan_to_num(_whole_numbers(table, name, "frequency", opt.frequency).values)
    most = min(limits.MAX_ROWS, limits.MAX_CELLS // len(table.names))
    if not 0 < counts.sum() <= most:
        raise ModelSearchError(
            f"{opt.frequency(name)} gives {counts.sum():,.0f} cases, and this table may have 1 to {most:,}. "
            f"For survey weights use {opt.sampling_weights}, and for events among many cases {opt.trials}."
        )
    return table.repeated(counts.astype(np.int64))


def treat_weights(table: Table, name: str, options: ModelOptions, distribution: Distribution) -> TypedColumn:
    if options.trials:
        column = _whole_numbers(table, name, "trials", opt.trials)
        return replace(column, values=np.where(column.values > 0, column.values, np.nan))
    column = treat_measure(
        table, name, "weights", opt.sampling_weights if options.sampling_weights else opt.weights
    )
    if options.sampling_weights or distribution.iterative:
        if (
            not options.sampling_weights
            and _is_whole(column.values)
            and np.nanmax(column.values, initial=0) > 1
        ):
            raise ModelSearchError(
                f"{quoted(name)} holds whole numbers, which can weight a {distribution.name} response in two ways. If "
                f"each row stands for so many cases, use {opt.frequency(name)}; if they are survey weights, "
                f"{opt.sampling_weights(name)}."
            )
        return replace(column, treatment=Treatment(name, "weights", "of a sample, with robust errors"))
    return column


def _whole_numbers(table: Table, name: str, role: Role, flag: Option) -> TypedColumn:
    column = treat_measure(table, name, role, flag)
    if len(wrong := np.flatnonzero((column.values < 0) | (column.values % 1 > 0))):
        raise ModelSearchError(
            f"{table.cell(name, int(wrong[0]))}, and {flag} needs whole numbers from 0 up. Correct the cell, or for "
            f"survey weights use {opt.sampling_weights}."
        )
    return column


def _is_whole(values: Floats) -> bool:
    return not (values % 1 > 0).any()
