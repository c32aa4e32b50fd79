"""Effect curves and the waterfall chart."""

from collections.abc import Sequence
from itertools import accumulate

import numpy as np
from matplotlib.axes import Axes

from modelsearch.decisions.dueto import Decomposition
from modelsearch.decisions.scenarios import Interval
from modelsearch.decisions.whatif import Curve
from modelsearch.report.figures.canvas import (
    BLUE,
    GREY,
    INK,
    VERMILION,
    Layout,
    draw_chart,
    draw_panels,
    label,
)
from modelsearch.report.numbers import significant


def effect_curves(curves: Sequence[Curve], names: Sequence[str], response: str) -> bytes:
    def draw(panels: Sequence[Axes]) -> None:
        for axes, curve, name in zip(panels, curves, names, strict=True):
            middle, low, high = np.array([(o.estimate, o.low, o.high) for o in curve.outcomes]).T
            axes.fill_between(np.array(curve.values), low, high, color=BLUE, alpha=0.2, linewidth=0)
            axes.plot(np.array(curve.values), middle, color=BLUE)
            axes.set(xlabel=name, ylabel=response)
        # One scale for all, so that the effects can be compared by eye.
        lows, highs = zip(*(axes.get_ylim() for axes in panels), strict=True)
        for axes in panels:
            axes.set_ylim(min(lows), max(highs))

    return draw_panels(draw, len(curves))


def level_outcomes(levels: Sequence[tuple[str, Interval]], response: str) -> bytes:
    def draw(axes: Axes) -> None:
        middle, low, high = np.array([(o.estimate, o.low, o.high) for _, o in levels]).T
        places = np.arange(len(levels))
        axes.hlines(places, low, high, color=BLUE, alpha=0.4, linewidth=4)
        axes.plot(middle, places, "o", color=BLUE)
        axes.set_yticks(places, [label(name, 36) for name, _ in levels])
        axes.set(ylim=(len(levels) - 0.4, -0.6), xlabel=response)

    return draw_chart(draw, Layout(height=0.8 + 0.2 * len(levels), left=2.4, top=0.1))


def waterfall(result: Decomposition) -> bytes:
    steps = [*result.parts.items(), ("Unexplained", result.unexplained)]
    levels = list(accumulate((amount for _, amount in steps), initial=result.start.actual))

    def draw(axes: Axes) -> None:
        colours = [*(BLUE if amount >= 0 else VERMILION for _, amount in steps[:-1]), GREY]
        axes.barh(range(1, len(levels)), np.diff(levels), left=levels[:-1], color=colours, height=0.6)
        axes.vlines(levels, np.arange(len(levels)), np.arange(len(levels)) + 1, color=INK, linewidth=0.6)
        axes.plot([levels[0], levels[-1]], [0, len(levels)], "D", color=INK, markersize=6)
        amounts = [f"{'+' * (amount >= 0)}{significant(amount)}" for _, amount in steps]
        for place, text in enumerate([significant(levels[0]), *amounts, significant(levels[-1])]):
            axes.text(
                1.16, place, text, transform=axes.get_yaxis_transform(), ha="right", va="center", fontsize=8
            )
        names = [result.start.label, *(name for name, _ in steps), result.end.label]
        axes.set_yticks(range(len(names)), [label(name, 26) for name in names])
        margin = 0.05 * (max(levels) - min(levels)) or 1.0
        axes.set(xlim=(min(levels) - margin, max(levels) + margin), ylim=(len(levels) + 0.6, -0.6))
        axes.set_xlabel(f"Mean {result.model.target} per row")

    return draw_chart(draw, Layout(height=1.2 + 0.3 * len(levels), left=1.8, right=0.8, top=0.1))
