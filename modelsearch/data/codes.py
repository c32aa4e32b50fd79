"""Finding the columns whose values name the subject, store or other unit that several rows share."""

import re
from collections.abc import Callable, Iterable
from itertools import combinations
from typing import Literal

import numpy as np
import pandas as pd
from scipy import linalg, special

from modelsearch import limits
from modelsearch.arrays import Floats
from modelsearch.data.membership import FEWEST_GROUPS, Groups
from modelsearch.reading.cells.column_types import infer_type
from modelsearch.reading.cells.identifiers import (
    is_identifier,
    may_name_unit,
    name_words,
    names_kind,
    names_nominal,
    names_quantity,
    names_unit,
)
from modelsearch.reading.table import Table

_SERIAL = re.compile(r"[^\W\d]{1,12}[-_ #]?\d+")
_GLANCE, _MOST_ROWS = 64, 20_000
_ROWS_PER_CODE = 1.5
# A panel with fewer series than this is as likely to be of regions or treatments, which are categories.
_MANY_SERIES, _MANY_LABELS = 20, 30
# Codes are handed out more or less in turn, and each has about as many rows as the next.
_SPARSEST, _UNEVENEST = 3.0, 0.5
_SURE = 1e-3
# Beside their standard deviation, the median step between unrelated means is 0.95.
_ROUGH = 0.5

# Gives the response, and the predictors but the named one, with the rows along the last axis.
Regression = Callable[[str], tuple[Floats, Floats]]


def find_codes(table: Table, names: Iterable[str], series: str | None, regression: Regression) -> list[str]:
    """By their labels, or by a name unless they act as a quantity. Failing that, numbers that act as labels do."""
    codes, categories, doubtful = [], [], {}
    for name in names:
        cells = table.columns[name]
        if cells.dtype.kind in "bM" or holds_fractions(cells) or names_quantity(name):
            continue
        distinct = cells.dropna().unique()
        if not 2 < len(distinct) <= cells.count() / _ROWS_PER_CODE:
            continue
        content = infer_type(table, name)
        if content.kind == "numbers":
            values = content.numbers.values
            if (values % 1 > 0).any():
                continue
            span = np.nanmax(values, initial=0) - np.nanmin(values, initial=np.inf)
            dense, numbered = span < _SPARSEST * len(distinct), span < len(distinct) < FEWEST_GROUPS
            if (dense and name == series) or (
                dense and len(distinct) >= FEWEST_GROUPS and labels_combinations(table, name)
            ):
                codes.append(name)
            elif names_unit(name, numbered=True):
                bare = len(name_words(name)) == 1 and not is_identifier(name, values)
                codes += [] if bare and _acts_as(name, values, regression) == "quantity" else [name]
            elif numbered and names_nominal(name):
                categories.append(name)
            elif len(distinct) >= FEWEST_GROUPS and (may_name_unit(name) or (dense and _is_even(values))):
                doubtful[name] = values
        elif content.kind != "dates" and _names_units(name, distinct, name == series):
            codes.append(name)
    codes = codes or [
        name for name, values in doubtful.items() if _acts_as(name, values, regression) == "label"
    ]
    return codes + categories


def labels_combinations(table: Table, name: str) -> list[str]:
    """The two or more crossed, balanced factors that a column of equally frequent values determines."""
    codes, distinct = table.columns[name].factorize()
    if len(distinct) < 4 or codes.min() < 0 or np.ptp(np.bincount(codes)) or len(codes) < 2 * len(distinct):
        return []
    firsts, factors = np.unique(codes, return_index=True)[1], {}
    for other in table.names:
        if other != name and not holds_fractions(table.columns[other]):
            own, levels = table.columns[other].factorize()
            if 2 <= len(levels) <= len(distinct) / 2 and own.min() >= 0 and (own[firsts][codes] == own).all():
                factors[other] = Groups(own)
    for a, b in combinations(factors.values(), 2):
        if (both := a.crossed(b)).count == a.count * b.count and not np.ptp(both.sizes):
            return list(factors)
    return []


def holds_fractions(cells: pd.Series) -> bool:
    """At a glance."""
    return cells.dtype == np.float64 and any(value % 1 > 0 for value in cells.to_numpy()[:_GLANCE].tolist())


def _names_units(name: str, labels: np.ndarray, is_series: bool) -> bool:
    if names_unit(name, numbered=False) or len(labels) > limits.MAX_LEVELS:
        return True
    if len(labels) < FEWEST_GROUPS or names_kind(name):
        return False
    return len(labels) >= (_MANY_SERIES if is_series else _MANY_LABELS) or all(
        _SERIAL.fullmatch(str(one)) for one in labels
    )


def _is_even(values: Floats) -> bool:
    sizes = np.unique(values[~np.isnan(values)], return_counts=True)[1]
    return bool(sizes.std() <= _UNEVENEST * sizes.mean())


def _acts_as(name: str, values: Floats, regression: Regression) -> Literal["label", "quantity"] | None:
    """A label's values each have an effect, which the next one's does not resemble. A quantity's lie on a line."""
    response, predictors = regression(name)
    complete = np.flatnonzero(np.isfinite(values + response + predictors.sum(axis=0)))
    kept = complete[Groups.of(values[complete]).sample(_MOST_ROWS, np.random.default_rng(0))]
    distinct, codes = np.unique(values[kept], return_inverse=True)
    groups, df = Groups(codes), len(kept) - len(distinct) - len(predictors)
    if len(distinct) < FEWEST_GROUPS or df < FEWEST_GROUPS:
        return None
    ranks, others = pd.Series(response[kept]).rank().to_numpy(), predictors[:, kept]
    varies = groups.within_share(others) > 1e-9
    others, traits = others[varies], groups.means(others[~varies])
    others /= others.std(axis=1, keepdims=True)
    slopes = np.linalg.lstsq(groups.within(others).T, groups.within(ranks), rcond=1e-9)[0]
    left = ranks - slopes @ others
    means, within = groups.means(left), groups.within(left)
    curve = np.polynomial.Polynomial.fit(distinct, means, 3, w=np.sqrt(groups.sizes))
    bends = len(distinct) - 4
    f = groups.sizes @ (means - curve(distinct)) ** 2 / bends / max(within @ within / df, 1e-9)
    if special.fdtrc(bends, df, f) < _SURE:
        return "label" if np.median(np.abs(np.diff(means))) > _ROUGH * means.std() else None
    return "quantity" if _slope_p(distinct, means, traits, np.sqrt(groups.sizes)) < _SURE else None


def _slope_p(values: Floats, means: Floats, traits: Floats, roots: Floats) -> float:
    """Beside the groups' own traits, since codes are often handed out one treatment at a time."""
    basis = linalg.orth((np.vstack([np.ones(len(values)), traits]) * roots).T)
    x, y = (one * roots - basis @ (basis.T @ (one * roots)) for one in (values, means))
    share, df = (x @ y) ** 2 / max((x @ x) * (y @ y), 1e-300), len(values) - basis.shape[1] - 1
    return float(special.fdtrc(1, df, df * share / max(1 - share, 1e-15))) if df > 0 else 1.0
