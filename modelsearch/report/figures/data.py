"""Figures of the data and of the search."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes

from modelsearch.fitted.model import Model
from modelsearch.report.figures.canvas import (
    BLUE,
    GREEN,
    GREY,
    INK,
    PALETTE,
    VERMILION,
    Layout,
    draw_chart,
    draw_panels,
    label,
)
from modelsearch.study.description import Scatter

_TRENDS = (("linear", INK, "-"), ("quadratic", GREEN, "--"), ("cubic", VERMILION, ":"))
_MARKERS = "os^Dv<>P"


def dots(axes: Axes, x: object, y: object, count: int, colour: str = BLUE) -> None:
    crowded = count > 300
    axes.plot(
        np.asarray(x),
        np.asarray(y),
        "o",
        color=colour,
        markersize=2 if crowded else 3.5,
        alpha=0.35 if crowded else 0.75,
        markeredgewidth=0,
    )


def scatter_plots(scatters: Sequence[Scatter], names: Sequence[str], response: str) -> bytes:
    def draw(panels: Sequence[Axes]) -> None:
        for axes, scatter, name in zip(panels, scatters, names, strict=True):
            dots(axes, scatter.x, scatter.y, len(scatter.x))
            for trend, (kind, colour, dashes) in zip(scatter.trends, _TRENDS, strict=False):
                axes.plot(scatter.grid, trend, dashes, color=colour, linewidth=1.3, label=kind)
            axes.set(xlabel=name, ylabel=response)
        richest = max(range(len(scatters)), key=lambda at: len(scatters[at].trends))
        if scatters[richest].trends:
            panels[richest].legend(
                loc="lower left",
                bbox_to_anchor=(-0.15, 0.98),
                ncols=3,
                frameon=False,
                columnspacing=0.8,
                handlelength=1.5,
                borderaxespad=0,
            )

    return draw_panels(draw, len(scatters))


def criteria_plot(models: Sequence[Model]) -> bytes:
    """Each criterion on its own scale would hide the differences, so all are shown above their lowest."""

    def draw(axes: Axes) -> None:
        for name, colour, marker in zip(models[0].criteria, PALETTE, _MARKERS, strict=True):
            values = np.array([model.criteria[name] for model in models], dtype=float)
            axes.plot(
                100 * (values / values.min() - 1), marker=marker, color=colour, linewidth=0.8, label=name
            )
        axes.set_xticks(range(len(models)), [model.id for model in models], rotation=35, ha="right")
        axes.set_ylabel("% above the lowest value")
        axes.legend(loc="upper left", bbox_to_anchor=(1, 1), frameon=False)

    return draw_chart(draw, Layout(height=3.2, right=1.15, bottom=0.8))


def stability_plot(shares: Mapping[str, float], best: Sequence[str]) -> bytes:
    def draw(axes: Axes) -> None:
        colours = [BLUE if term in best else GREY for term in shares]
        axes.barh(range(len(shares)), [100 * share for share in shares.values()], color=colours)
        axes.set_yticks(range(len(shares)), [label(term) for term in shares])
        axes.set(xlim=(0, 100), ylim=(len(shares) - 0.4, -0.6), xlabel="% of resamples that chose the term")

    return draw_chart(draw, Layout(height=0.9 + 0.22 * len(shares), left=2.1, top=0.1))
