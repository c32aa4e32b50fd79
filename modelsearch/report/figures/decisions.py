"""Effect curves and the waterfall chart."""

from collections.abc import Mapping, Sequence
from itertools import accumulate, cycle

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter

from modelsearch.decisions.dueto import Decomposition
from modelsearch.decisions.effects import Curve, Interaction
from modelsearch.inference.uncertainty import Interval
from modelsearch.report.figures.canvas import (
    BLUE,
    GREY,
    INK,
    PALETTE,
    VERMILION,
    Layout,
    draw_chart,
    draw_panels,
    label,
)
from modelsearch.report.numbers import significant


def effect_curves(
    curves: Sequence[Curve],
    names: Sequence[str],
    response: str,
    marks: Mapping[str, float | str] | None = None,
) -> bytes:
    def draw(panels: Sequence[Axes]) -> None:
        for axes, curve, name in zip(panels, curves, names, strict=True):
            _draw_curve(axes, curve, BLUE)
            if marks:
                mark = marks[curve.column]
                place = float(mark) if _is_smooth(curve) else curve.values.index(mark)
                axes.axvline(place, color=VERMILION, linestyle="--", linewidth=1)
            axes.set(xlabel=name, ylabel=response)
        # One scale for all, so that the effects can be compared by eye.
        lows, highs = zip(*(axes.get_ylim() for axes in panels), strict=True)
        for axes in panels:
            axes.set_ylim(min(lows), max(highs))

    return draw_panels(draw, len(curves))


def interaction_curves(
    interactions: Sequence[Interaction], labels: Mapping[str, str], response: str
) -> bytes:
    def draw(panels: Sequence[Axes]) -> None:
        for axes, found in zip(panels, interactions, strict=True):
            for part, colour in zip(found.slices, PALETTE, strict=False):
                value = part.value if isinstance(part.value, str) else f"{part.value:.4g}"
                _draw_curve(axes, part.curve, colour, label(value, 14))
            axes.set(xlabel=labels.get(found.column, found.column), ylabel=response)
            axes.legend(title=label(found.other, 16), title_fontsize=8, framealpha=0.6)

    return draw_panels(draw, len(interactions), layout=Layout(height=2.7))


def contribution_chart(parts: pd.DataFrame, response: str) -> bytes:
    """The first column is the base, on which the others are stacked. Heights are true only from 0."""

    def draw(axes: Axes) -> None:
        places, values = parts.index.to_numpy(), parts.to_numpy().T
        tops = values.cumsum(axis=0)
        axes.plot(places, tops[0], color=GREY, linewidth=0.8, label="Base")
        for name, bottom, top, colour in zip(parts.columns[1:], tops, tops[1:], cycle(PALETTE[:6])):
            axes.fill_between(
                places, bottom, top, color=colour, alpha=0.8, linewidth=0, label=label(name, 16)
            )
        axes.fill_between(places, 0.0, tops[0], color=GREY, alpha=0.25, linewidth=0)
        axes.set(xlabel=parts.index.name, ylabel=response, ylim=(min(tops.min(), 0.0), None))
        if places.dtype.kind == "M":
            axes.xaxis.set_major_locator(locator := AutoDateLocator(minticks=3, maxticks=7))  # type: ignore[no-untyped-call]
            axes.xaxis.set_major_formatter(ConciseDateFormatter(locator))  # type: ignore[no-untyped-call]
        axes.legend(loc="upper left", bbox_to_anchor=(1, 1), frameon=False, reverse=True)

    return draw_chart(draw, Layout(right=1.4))


def _is_smooth(curve: Curve) -> bool:
    return len(curve.values) > 2 and not isinstance(curve.values[0], str)


def _draw_curve(axes: Axes, curve: Curve, colour: str, name: str | None = None) -> None:
    middle, low, high = np.array([(o.estimate, o.low, o.high) for o in curve.outcomes]).T
    if _is_smooth(curve):
        axes.fill_between(np.array(curve.values), low, high, color=colour, alpha=0.2, linewidth=0)
        axes.plot(np.array(curve.values), middle, color=colour, label=name)
        return
    places, every = np.arange(len(middle)), -(-len(middle) // 5)
    axes.vlines(places, low, high, color=colour, alpha=0.4, linewidth=4)
    axes.plot(places, middle, "o-", color=colour, linewidth=0.8, label=name)
    names = [label(value, 8) if isinstance(value, str) else f"{value:g}" for value in curve.values]
    axes.set_xticks(places[::every], names[::every])
    axes.set_xlim(-0.5, len(middle) - 0.5)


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
