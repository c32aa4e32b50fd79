"""Each channel's response curve, and the gain against the size of the budget."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes

from modelsearch.inference.uncertainty import Interval
from modelsearch.optimizing.budget import Channel
from modelsearch.report.figures.canvas import BLUE, GREY, VERMILION, draw_chart, draw_panels


def response_curves(channels: Sequence[Channel], name: str) -> bytes:
    def draw(panels: Sequence[Axes]) -> None:
        for axes, one in zip(panels, channels, strict=True):
            _band(axes, one.spends, one.gains)
            axes.plot(one.today, 0, "o", color=GREY)
            axes.plot(
                one.best,
                np.interp(one.best, one.spends, [gain.estimate for gain in one.gains]),
                "o",
                color=VERMILION,
            )
            axes.set(xlabel=one.column, ylabel=name)

    return draw_panels(draw, len(channels))


def budget_plot(gains: Mapping[float, Interval], name: str) -> bytes:
    def draw(axes: Axes) -> None:
        _band(axes, list(gains), list(gains.values()))
        axes.set(xlabel="Budget", ylabel=name)

    return draw_chart(draw)


def _band(axes: Axes, places: Sequence[float], gains: Sequence[Interval]) -> None:
    axes.fill_between(
        places, [one.low for one in gains], [one.high for one in gains], color=BLUE, alpha=0.2, linewidth=0
    )
    axes.plot(places, [one.estimate for one in gains], color=BLUE)
