"""Finding the table's columns behind the names in terms and options, such as `log(lag1(price))`."""

import re
from collections.abc import Sequence

from modelsearch.data.dataset import Dataset
from modelsearch.design.learning import Recipe, Source
from modelsearch.design.recipes import LAGGED, TRANSFORMED, parse_composites, source_named
from modelsearch.errors import ModelSearchError
from modelsearch.names import find_name, matches, quoted
from modelsearch.options import ModelOptions
from modelsearch.pairs import split_pairs
from modelsearch.reading.table import Table

_WRAPPED = re.compile(rf"{TRANSFORMED.pattern}|{LAGGED.pattern}|(adstock)\((.+)\)")
_OTHER_NOTATION = re.compile(r"[+*#~]|^(ln|factor|as\.factor|poly|I|C)\(|^[ic]\.")
_SEASON_NAMES = ("month", "quarter", "season")


def mentioned_columns(names: Sequence[str], table: Table, options: ModelOptions) -> list[str]:
    """The predictor columns that these names, and the composite, lag and adstock options, need."""
    composites = {
        source.name: [table.find(member, "--composite") for member in source.columns]
        for source in parse_composites(options)
    }
    columns = []
    for name in names:
        if name in composites:
            columns += composites[name]
            continue
        lagged = False
        while not matches(name, table.names) and (wrapped := _WRAPPED.fullmatch(name)):
            name, lagged = wrapped[wrapped.lastindex or 0], lagged or name.startswith("lag")
        from_time = options.trend if name == "trend" else name in _SEASON_NAMES and options.season
        if not from_time and not (lagged and matches(name, [options.target or ""])):
            columns.append(_column(name, table, options))
    columns += [member for members in composites.values() for member in members]
    for flag, items in (("--lag", options.lag), ("--adstock", options.adstock)):
        carried = [name for name, _ in split_pairs(items, table.names, flag)]
        columns += [name for name in carried if not matches(options.target or "", [name])]
    return columns


def _column(name: str, table: Table, options: ModelOptions) -> str:
    if not matches(name, table.names) and _OTHER_NOTATION.search(name):
        raise ModelSearchError(
            f"There is no column {quoted(name)}. Separate terms with commas, and write a product as a:b, a power as "
            "a^2 and a logarithm as log(a). For a factor, name its column and add --categorical."
        )
    column = table.find(name, "In a term")
    if matches(options.target or "", table.names) == [column]:
        raise ModelSearchError(f"{quoted(column)} is the response, so it cannot be in a term. Leave it out.")
    return column


def mentioned_lags(names: Sequence[str], table: Table) -> list[str]:
    """As --lag would have them."""
    inner = (wrapped[2] if (wrapped := TRANSFORMED.fullmatch(name)) else name for name in names)
    return [
        f"{lag[2]}={lag[1]}"
        for name in inner
        if not matches(name, table.names) and (lag := LAGGED.fullmatch(name))
    ]


def mentioned_sources(names: Sequence[str], offered: Recipe, dataset: Dataset) -> dict[str, Source]:
    """`tv` stands for `adstock(tv)` or `log(tv)` if an option makes it so, unless that is named as well."""
    sources = {}
    for name in names:
        source, column = mentioned_source(name, offered, dataset), matches(name, list(dataset.frame))
        if column and source.name != column[0] and matches(source.name, names):
            source = Source(column[0], (column[0],))
        sources[source.name] = source
    return sources


def mentioned_source(name: str, offered: Recipe, dataset: Dataset) -> Source:
    """A predictor that the options make, or else one that the name itself describes."""
    if source := source_named(name, offered):
        return source
    wrapped = TRANSFORMED.fullmatch(name)
    column = find_name(wrapped[2] if wrapped else name, dataset.predictors, "predictor", "In a term")
    return Source(f"{wrapped[1]}({column})", (column,), wrapped[1]) if wrapped else Source(column, (column,))
