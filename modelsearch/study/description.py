"""Descriptive statistics of the variables, before any model."""

from dataclasses import dataclass

import numpy as np
from numpy.polynomial.polynomial import polyval, polyvander

from modelsearch.arrays import Floats, Ints
from modelsearch.data.rows import Rows, row_blocks
from modelsearch.design.learning import Design
from modelsearch.design.predictors import Numeric
from modelsearch.study.normality import Normality

MOST_POINTS = 2_000


@dataclass(frozen=True)
class Variable:
    """Skewness and excess kurtosis have the small-sample corrections that SPSS and Excel make."""

    name: str
    mean: float
    sd: float
    minimum: float
    median: float
    maximum: float
    skewness: float | None
    kurtosis: float | None
    normality_p: float | None


@dataclass(frozen=True)
class Scatter:
    """A sample of the points, and the polynomial trends of degree 1, 2, ... through all of them."""

    name: str
    x: Floats
    y: Floats
    grid: Floats
    trends: tuple[Floats, ...]


@dataclass(frozen=True)
class Description:
    """`variables` and `correlations` have the response first, then the numeric predictors."""

    variables: tuple[Variable, ...]
    correlations: Floats
    scatters: tuple[Scatter, ...]
    levels: dict[str, list[tuple[str, int, float]]]  # Each level, its rows and its mean response.


def describe(design: Design, rows: Rows, most_scatters: int = 12) -> Description:
    encoding, response = design.encoding, design.response
    numeric = [predictor for predictor in encoding.predictors if isinstance(predictor, Numeric)]
    columns = {encoding.response.name: response} | {p.name: p.values(rows) for p in numeric}
    correlations = _correlations(list(columns.values()))
    plotted = np.sort(np.argsort(-np.abs(correlations[0, 1:]), stable=True)[:most_scatters])
    levels = {}
    for predictor in encoding.predictors:
        if not isinstance(predictor, Numeric):
            cells = rows.columns[predictor.name]
            masks = {
                level: np.asarray(cells == level)
                for level in cells.categories
                if level in predictor.all_levels
            }
            levels[predictor.name] = [
                (k, int(at.sum()), float(response[at].mean())) for k, at in masks.items()
            ]
    return Description(
        tuple(_variable(name, values) for name, values in columns.items()),
        correlations,
        tuple(_scatter(numeric[at], columns[numeric[at].name], response) for at in plotted),
        levels,
    )


def plotted_rows(count: int) -> Ints:
    """Evenly spread positions of the rows that a plot shows."""
    return np.linspace(0, count - 1, min(count, MOST_POINTS)).astype(int)


def _correlations(columns: list[Floats]) -> Floats:
    """Without the two copies of the table that `np.corrcoef` makes."""
    means = np.array([[values.mean()] for values in columns])
    blocks = (np.array([values[part] for values in columns]) - means for part in row_blocks(len(columns[0])))
    products = np.asarray(sum(block @ block.T for block in blocks))
    norms = np.sqrt(products.diagonal())
    with np.errstate(invalid="ignore", divide="ignore"):
        return np.asarray(np.clip(products / norms[:, None] / norms, -1, 1))


def _variable(name: str, values: Floats) -> Variable:
    n, sd = len(values), float(values.std(ddof=1))
    skewness = kurtosis = normality_p = None
    if n > 3 and sd > 0:
        scores = (values - values.mean()) / sd
        squares = scores * scores
        skewness = float(n / ((n - 1) * (n - 2)) * (squares @ scores))
        kurtosis = float(
            (n * (n + 1) / (n - 1) * (squares @ squares) - 3 * (n - 1) ** 2) / ((n - 2) * (n - 3))
        )
        normality_p = Normality.of(values).p
    low, median, high = np.quantile(values, [0, 0.5, 1]).tolist()
    return Variable(name, float(values.mean()), sd, low, median, high, skewness, kurtosis, normality_p)


def _scatter(predictor: Numeric, x: Floats, y: Floats) -> Scatter:
    shown, grid = plotted_rows(len(x)), np.linspace(x.min(), x.max(), 60)
    trends = _trends(x, y, predictor.highest_power, len(grid)) if np.ptp(x) else ()
    return Scatter(predictor.name, x[shown], y[shown], grid, trends)


def _trends(x: Floats, y: Floats, degree: int, points: int) -> tuple[Floats, ...]:
    """At evenly spaced points over the range. One factorisation serves every degree."""
    scaled, factors = (x - x.min()) * (2 / np.ptp(x)) - 1, []
    for part in row_blocks(len(x)):
        columns = polyvander(scaled[part], degree + 1)
        columns[:, -1] = y[part]
        factors.append(np.linalg.qr(columns, "r"))
    factor = np.vstack(factors)
    fits = (np.linalg.lstsq(factor[:, :size], factor[:, -1])[0] for size in range(2, degree + 2))
    return tuple(polyval(np.linspace(-1, 1, points), fit) for fit in fits)
