"""The half-normal plot, a response surface's contours, and the overlap of treated and untreated rows."""

from collections.abc import Mapping

import numpy as np
from matplotlib.axes import Axes
from scipy import special

from modelsearch.arrays import Flags, Floats
from modelsearch.experiments.surface import Surface
from modelsearch.report.figures.canvas import BLUE, GREY, VERMILION, Layout, draw_chart, label

_SQUARE = Layout(width=4.8, height=3.8, top=0.1)


def half_normal_plot(sizes: Mapping[str, float], clear: list[str]) -> bytes:
    names = sorted(sizes, key=sizes.__getitem__)
    places = special.ndtri(0.5 + (np.arange(len(names)) + 0.5) / (2 * len(names)))

    def draw(axes: Axes) -> None:
        axes.plot([0, places[-1]], [0, places[-1]], color=GREY, linewidth=1)
        for name, place in zip(names, places, strict=True):
            axes.plot(place, sizes[name], "o", color=VERMILION if name in clear else BLUE)
            if name in clear:
                axes.annotate(
                    label(name, 20),
                    (place, sizes[name]),
                    (-6, 0),
                    textcoords="offset points",
                    ha="right",
                    va="center",
                )
        axes.set(xlabel="Half-normal quantile", ylabel="Effect over Lenth's standard error")

    return draw_chart(draw, _SQUARE)


def contour_plot(surface: Surface) -> bytes:
    (first, x), (second, y), *_ = surface.point.items()

    def draw(axes: Axes) -> None:
        axes.clabel(axes.contour(*surface.axes, surface.heights, 8, colors=BLUE, linewidths=1), fontsize=8)
        if surface.inside:
            axes.plot(x, y, "+", color=VERMILION, markersize=10)
        axes.set(xlabel=first, ylabel=second)

    return draw_chart(draw, _SQUARE)


def overlap_plot(chances: Floats, treated: Flags) -> bytes:
    def draw(axes: Axes) -> None:
        for rows, name, colour in ((~treated, "untreated", BLUE), (treated, "treated", VERMILION)):
            axes.hist(chances[rows], bins=20, range=(0, 1), histtype="step", color=colour, label=name)
        axes.legend()
        axes.set(xlabel="Chance of treatment, given the other columns", ylabel="Rows")

    return draw_chart(draw, _SQUARE)
