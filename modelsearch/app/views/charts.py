"""Small charts as SVG, which is quick enough to redraw while a slider moves."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from htmltools import Tag, svg
from matplotlib.ticker import MaxNLocator

from modelsearch.arrays import Floats
from modelsearch.report.document import printable
from modelsearch.report.sections.effect_sentences import value_text

_LEFT, _RIGHT, _TOP, _BOTTOM = 54, 18, 8, 22
_LETTER = 6.2  # Its width in pixels.


def histogram(counts: Sequence[int], description: str) -> Tag:
    tallest = max(counts, default=0) or 1
    wide = 96 / max(len(counts), 6)
    bars = "".join(
        f"M{wide * at:.1f},24v-{max(24 * n / tallest, 1):.1f}h{wide - 1:.1f}V24z"
        for at, n in enumerate(counts)
        if n
    )
    return _chart(96, 24, description, svg.path(d=bars), class_="histogram")


@dataclass(frozen=True)
class Frame:
    """A chart's size in pixels, and the ends of its upright axis."""

    width: int
    height: int
    low: float
    high: float

    def y(self, values: Any) -> Floats:
        shares = (np.asarray(values, float) - self.low) / (self.high - self.low or 1.0)
        return np.asarray(_TOP + (1 - shares.clip(0, 1)) * (self.height - _TOP - _BOTTOM))

    def x(self, shares: Any) -> Floats:
        return np.asarray(_LEFT + np.asarray(shares, float) * (self.width - _LEFT - _RIGHT))


def prediction_chart(
    rows: pd.DataFrame,
    frame: Frame,
    description: str,
    *,
    joined: bool,
    mark: tuple[float | str, float] | None = None,
) -> Tag:
    """Predictions with both intervals, along their index: a curve if `joined`, and else a point for each."""
    rows = rows[np.isfinite(rows["prediction"].to_numpy(float))]
    ticks = _ticks(frame.low, frame.high)
    parts = [_text(_number(at), _LEFT - 6, frame.y(at) + 4, "end") for at in ticks]
    parts += [
        svg.path(
            d="".join(f"M{_LEFT},{frame.y(at):.1f}H{frame.width - _RIGHT}" for at in ticks), class_="rule"
        )
    ]
    if rows.empty:
        return _chart(frame.width, frame.height, description, *parts)
    values, base = rows.index.tolist(), frame.height - 6

    def place(value: Any) -> Floats:
        if joined:
            return frame.x(np.clip((value - values[0]) / (values[-1] - values[0] or 1.0), 0, 1))
        return frame.x((values.index(value) + 0.5) / len(values))

    xs = np.array([place(value) for value in values])
    for name in "pi", "ci":
        low, high = (frame.y(rows[f"{name}_{end}"].fillna(rows["prediction"])) for end in ("low", "high"))
        bars = "".join(f"M{x:.1f},{a:.1f}V{b:.1f}" for x, a, b in zip(xs, low, high, strict=True))
        band = f"M{_points(xs, low)} {_points(xs[::-1], high[::-1])}z"
        parts.append(svg.path(d=band if joined else bars, class_=f"{name} {'band' if joined else 'bars'}"))
    ys = frame.y(rows["prediction"])
    if joined:
        parts.append(svg.path(d=f"M{_points(xs, ys)}", class_="line"))
        parts += [_text(_number(at), place(at), base, "middle") for at in _ticks(values[0], values[-1])]
    else:
        room = (frame.width - _LEFT - _RIGHT) / len(values) / _LETTER
        every = int(np.ceil(3.5 / room))
        parts += [
            svg.circle(cx=f"{x:.1f}", cy=f"{y:.1f}", r=2.5, class_="point")
            for x, y in zip(xs, ys, strict=True)
        ]
        parts += [
            _text(_cut(value_text(one), int(room * every)), place(one), base, "middle")
            for one in values[::every]
        ]
    if mark and np.isfinite(mark[1]) and (joined or mark[0] in values):
        x, y = place(mark[0]), frame.y(mark[1])
        parts.append(svg.path(d=f"M{x:.1f},{frame.height - _BOTTOM}V{y:.1f}H{_LEFT}", class_="cross"))
        parts.append(svg.circle(cx=f"{x:.1f}", cy=f"{y:.1f}", r=4.5, class_="mark"))
    return _chart(frame.width, frame.height, description, *parts)


def _chart(width: int, height: int, description: str, *parts: Tag, class_: str = "chart") -> Tag:
    return svg.svg(
        *parts, viewBox=f"0 0 {width} {height}", role="img", aria_label=printable(description), class_=class_
    )


def _ticks(low: float, high: float) -> list[float]:
    ticks = MaxNLocator(4, steps=[1, 2, 5, 10]).tick_values(low, high)
    return [round(float(at), 12) for at in ticks if low <= at <= high]


def _number(tick: float) -> str:
    return f"{tick:,.7g}" if abs(tick) >= 10_000 else f"{tick:.7g}"


def _points(xs: Floats, ys: Floats) -> str:
    return " ".join(f"{x:.1f},{y:.1f}" for x, y in zip(xs, ys, strict=True))


def _text(text: str, x: Any, y: Any, anchor: str) -> Tag:
    return svg.text(printable(text), x=f"{x:.1f}", y=f"{y:.1f}", text_anchor=anchor)


def _cut(text: str, letters: int) -> str:
    return text if len(text) <= letters else f"{text[: max(letters - 1, 1)]}…"
