"""Where a quadratic response surface is level, and its heights for a contour plot."""

from itertools import combinations_with_replacement, product
from typing import NamedTuple

import numpy as np

from modelsearch.arrays import Floats
from modelsearch.data.rows import Rows
from modelsearch.model.equation import Equation

_POINTS = 41


class Surface(NamedTuple):
    """`heights` are over the first two columns' `axes`, with the others at the stationary `point` if it is `inside`.

    Each height is a mean over the blocks.
    """

    point: dict[str, float]
    kind: str
    inside: bool
    height: float
    axes: tuple[Floats, Floats]
    heights: Floats


def surface_of(equation: Equation, rows: Rows) -> Surface | None:
    """Of the columns that have squares, if there are two or more and the point is unique."""
    names = [
        equation.encoding.columns_in(one)[0]
        for one in equation.products
        if len(one) == 2 and one[0] == one[1]
    ]
    if len(names) < 2:
        return None
    low, high = (np.array([end(rows.columns[name]) for name in names]) for end in (np.min, np.max))
    middle, half, count = (low + high) / 2, (high - low) / 2, len(names)

    def heights(coded: Floats) -> Floats:
        grid = rows.take(np.tile(np.arange(len(rows)), len(coded)))
        values = np.repeat(middle + half * coded, len(rows), axis=0).T
        return np.asarray(
            equation.expected(grid.with_columns(dict(zip(names, values, strict=True))))
            .reshape(len(coded), -1)
            .mean(axis=1)
        )

    steps, curvature = np.eye(count) / 4, np.zeros((count, count))
    slopes = (heights(steps) - heights(-steps)) * 2
    for a, b in combinations_with_replacement(range(count), 2):
        corners = heights(np.array([s * steps[a] + t * steps[b] for s, t in product((1, -1), repeat=2)]))
        curvature[a, b] = curvature[b, a] = 4 * corners @ [1, -1, -1, 1]
    values = np.linalg.eigvalsh(curvature)
    if np.abs(values).min() <= 1e-9 * np.abs(values).max():
        return None
    point = -np.linalg.solve(curvature, slopes)
    inside, line = bool(np.abs(point).max() <= 1), np.linspace(-1, 1, _POINTS)
    grid = np.tile(point * inside, (_POINTS**2, 1))
    grid[:, :2] = list(product(line, line))
    return Surface(
        dict(zip(names, (middle + half * point).tolist(), strict=True)),
        "maximum" if values.max() < 0 else "minimum" if values.min() > 0 else "saddle",
        inside,
        float(heights(np.array([point], np.float64))[0]),
        (middle[0] + half[0] * line, middle[1] + half[1] * line),
        heights(grid).reshape(_POINTS, _POINTS).T,
    )
