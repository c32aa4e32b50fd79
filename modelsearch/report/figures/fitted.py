"""The response beside the fitted values."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter
from numpy.typing import NDArray

from modelsearch.diagnostics.residual_plots import ResidualPicture
from modelsearch.report.figures.canvas import BLUE, GREY, VERMILION, Layout, draw_chart
from modelsearch.report.figures.data import dots


def observed_against_fitted(picture: ResidualPicture, response: str) -> bytes:
    def draw(axes: Axes) -> None:
        ends = picture.fitted.min(), picture.fitted.max()
        axes.plot(ends, ends, color=GREY, linewidth=1)
        dots(axes, picture.fitted, picture.observed, len(picture.fitted))
        axes.set(xlabel=f"Fitted {response}", ylabel=f"Observed {response}")

    return draw_chart(draw, Layout(width=4.2, height=3.6, top=0.1))


def over_time(picture: ResidualPicture, when: NDArray[Any], order: str, response: str) -> bytes:
    """Rows that share a time are drawn as their mean."""
    times, at, counts = np.unique(when, return_inverse=True, return_counts=True)
    observed, fitted = (np.bincount(at, values) / counts for values in (picture.observed, picture.fitted))

    def draw(axes: Axes) -> None:
        axes.plot(times, observed, color=BLUE, linewidth=0.9, label="observed")
        axes.plot(times, fitted, color=VERMILION, linewidth=1.1, linestyle="--", label="fitted")
        if times.dtype.kind == "M":
            locator = AutoDateLocator(minticks=3, maxticks=8)  # type: ignore[no-untyped-call]
            axes.xaxis.set_major_locator(locator)
            axes.xaxis.set_major_formatter(ConciseDateFormatter(locator))  # type: ignore[no-untyped-call]
        axes.set(xlabel=order, ylabel=response if counts.max() == 1 else f"Mean {response}")
        axes.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=2, frameon=False, borderaxespad=0)

    return draw_chart(draw, Layout(height=2.8, top=0.3))
