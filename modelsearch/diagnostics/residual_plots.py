"""The numbers behind the plots of the fit and of its residuals."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import special

from modelsearch.arrays import Floats, Ints
from modelsearch.diagnostics.influence import OUTLIER_LIMIT
from modelsearch.study.description import MOST_POINTS, plotted_rows


@dataclass(frozen=True)
class ResidualPicture:
    """Standardised or quantile residuals. Of many rows the points are an even sample, with the most extreme added."""

    positions: Ints
    row_numbers: Ints
    observed: Floats
    fitted: Floats
    values: Floats
    counts: Floats
    edges: Floats
    normal_curve: tuple[Floats, Floats]
    box: tuple[float, float, float, float, float]  # Whisker, quartile, median, quartile, whisker.
    normal_quantiles: Floats
    ordered: Floats
    label: str


def picture_residuals(by_row: pd.DataFrame) -> ResidualPicture:
    kind = "quantile" if "quantile" in by_row else "standardised"
    values, count = by_row[kind].to_numpy(), len(by_row)
    far = np.flatnonzero(np.abs(values) > OUTLIER_LIMIT)
    extreme = far[np.argsort(-np.abs(values[far]), stable=True)[: MOST_POINTS // 20]]
    shown = np.union1d(plotted_rows(count), extreme)
    counts, edges = np.histogram(values, bins=int(np.clip(np.sqrt(count) + 2, 5, 40)))
    grid = np.linspace(min(edges[0], -3), max(edges[-1], 3), 100)
    curve = count * (edges[1] - edges[0]) * np.exp(-(grid**2) / 2) / np.sqrt(2 * np.pi)
    lower, median, upper = np.quantile(values, [0.25, 0.5, 0.75]).tolist()
    inside = values[(values >= lower - 1.5 * (upper - lower)) & (values <= upper + 1.5 * (upper - lower))]
    tails = np.arange(min(count, 50))
    ranks = np.unique(np.concatenate([plotted_rows(count), tails, count - 1 - tails]))
    return ResidualPicture(
        positions=shown,
        row_numbers=by_row.index.to_numpy()[shown],
        observed=by_row["observed"].to_numpy()[shown],
        fitted=by_row["fitted"].to_numpy()[shown],
        values=values[shown],
        counts=counts.astype(float),
        edges=edges,
        normal_curve=(grid, curve),
        box=(float(inside.min()), lower, median, upper, float(inside.max())),
        normal_quantiles=special.ndtri((ranks + 0.625) / (count + 0.25)),  # Blom's positions
        ordered=np.sort(values)[ranks],
        label=f"{kind.capitalize()} residual",
    )
