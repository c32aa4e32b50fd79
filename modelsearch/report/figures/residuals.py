"""The five residual plots."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes

from modelsearch.diagnostics.influence import OUTLIER_LIMIT
from modelsearch.diagnostics.residual_plots import ResidualPicture
from modelsearch.report.figures.canvas import BLUE, GREY, INK, SKY, VERMILION, Layout, draw_chart
from modelsearch.report.figures.data import dots

_MOST_LABELS = 6
_WIDE, _NARROW = Layout(height=2.4, top=0.1), Layout(width=4.2, height=2.6, top=0.1)


def by_row(picture: ResidualPicture, order: str | None) -> bytes:
    """`order` names the time column, if the rows are not in the file's order."""
    x = picture.positions + 1 if order else picture.row_numbers

    def draw(axes: Axes) -> None:
        _scatter(axes, x, picture)
        for limit in (-OUTLIER_LIMIT, OUTLIER_LIMIT):
            axes.axhline(limit, color=VERMILION, linestyle="--", linewidth=1)
        for at in np.argsort(-np.abs(picture.values), stable=True)[:_MOST_LABELS]:
            if abs(picture.values[at]) > OUTLIER_LIMIT:
                place = (float(x[at]), float(picture.values[at]))
                axes.annotate(
                    f"row {picture.row_numbers[at]}", place, (4, -3), textcoords="offset points", fontsize=7
                )
        axes.set_xlabel(f"Position in order of {order}" if order else "Row")

    return draw_chart(draw, _WIDE)


def by_fitted(picture: ResidualPicture) -> bytes:
    def draw(axes: Axes) -> None:
        _scatter(axes, picture.fitted, picture)
        axes.set_xlabel("Fitted value")

    return draw_chart(draw, _WIDE)


def histogram(picture: ResidualPicture) -> bytes:
    def draw(axes: Axes) -> None:
        axes.stairs(picture.counts, picture.edges, fill=True, color=SKY)
        axes.plot(*picture.normal_curve, color=INK, linewidth=1.2)
        axes.set(xlabel=picture.label, ylabel="Rows")

    return draw_chart(draw, _NARROW)


def box_plot(picture: ResidualPicture) -> bytes:
    low, lower, median, upper, high = picture.box
    beyond = picture.ordered[(picture.ordered < low) | (picture.ordered > high)]

    def draw(axes: Axes) -> None:
        axes.plot([low, high], [0, 0], "|-", color=INK, linewidth=1, markersize=10, zorder=0)
        axes.fill_between([lower, upper], -0.5, 0.5, facecolor=SKY, edgecolor=INK)
        axes.plot([median, median], [-0.5, 0.5], color=INK)
        dots(axes, beyond, np.zeros(len(beyond)), len(beyond))
        axes.set(xlabel=picture.label, yticks=[], ylim=(-1, 1))
        axes.spines["left"].set_visible(False)

    return draw_chart(draw, Layout(width=4.2, height=1.3, left=0.3, top=0.05))


def normal_quantiles(picture: ResidualPicture) -> bytes:
    def draw(axes: Axes) -> None:
        ends: Sequence[float] = picture.normal_quantiles[[0, -1]].tolist()
        axes.plot(ends, ends, color=GREY, linewidth=1)
        dots(axes, picture.normal_quantiles, picture.ordered, min(len(picture.ordered), 300), BLUE)
        axes.set(xlabel="Normal quantile", ylabel=picture.label)

    return draw_chart(draw, _NARROW)


def _scatter(axes: Axes, x: object, picture: ResidualPicture) -> None:
    axes.axhline(0, color=GREY, linewidth=0.8)
    dots(axes, x, picture.values, len(picture.values))
    axes.set_ylabel(picture.label)
