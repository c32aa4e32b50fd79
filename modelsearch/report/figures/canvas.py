"""The set-up that all figures share: one style, fixed margins, and users' text kept as text.

Each figure is drawn once. Margins and axis labels have fixed places, because matplotlib finds them by
laying the figure out a second time. Mathtext is off, so a logarithmic axis needs a plain tick formatter.
"""

import io
import math
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from threading import Lock
from typing import Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, ScalarFormatter

from modelsearch.report.document import printable

# Okabe and Ito's colours, which readers with any common colour blindness can tell apart.
BLUE, VERMILION, GREEN, ORANGE, PURPLE, SKY = "#0072b2", "#d55e00", "#009e73", "#e69f00", "#cc79a7", "#56b4e9"
GREY, INK = "#8c8c8c", "#222222"
PALETTE = (BLUE, VERMILION, GREEN, ORANGE, PURPLE, SKY, INK, GREY)

_DRAWING = Lock()  # matplotlib's style is one for all threads.
_DOTS_PER_INCH = 150
_LETTERS_PER_INCH = 13.5
_LABEL_INSET = 0.2  # inches from the outside of a margin to the inside of its axis label
_UNITS = ((1e9, "B"), (1e6, "M"), (1e3, "k"), (1, ""))
_STYLE: dict[Any, Any] = {
    **{key: value for key, value in matplotlib.rcParamsDefault.items() if key != "backend"},
    "axes.edgecolor": GREY,
    "axes.formatter.limits": (-3, 6),
    "axes.labelcolor": INK,
    "axes.prop_cycle": f"cycler(color={list(PALETTE)})",
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlesize": 9,
    "axes.titley": 1.0,
    "font.family": "DejaVu Sans",
    "font.size": 9,
    "legend.fontsize": 8,
    "legend.fancybox": False,
    "lines.markersize": 4,
    "text.color": INK,
    "text.parse_math": False,
    **{f"{axis}tick.color": GREY for axis in "xy"},
    **{f"{axis}tick.labelcolor": INK for axis in "xy"},
    **{f"{axis}tick.labelsize": 8 for axis in "xy"},
}


@dataclass(frozen=True)
class Layout:
    """In inches: the figure's width, the height of a row of panels, and the margins of each panel."""

    width: float = 6.25
    height: float = 3.0
    left: float = 0.8
    right: float = 0.2
    top: float = 0.25
    bottom: float = 0.5


_ONE_CHART = Layout()
_SMALL_PANELS = Layout(height=2.3)


def draw_chart(draw: Callable[[Axes], object], layout: Layout = _ONE_CHART) -> bytes:
    """The PNG of what `draw` puts on one pair of axes."""
    return draw_panels(lambda panels: draw(panels[0]), 1, layout=layout)


def draw_panels(
    draw: Callable[[Sequence[Axes]], object], count: int, columns: int = 2, layout: Layout = _SMALL_PANELS
) -> bytes:
    """The PNG of what `draw` puts on `count` panels, which fill a grid row by row."""
    columns = min(columns, count)
    rows = math.ceil(count / columns)
    with _style():
        figure = Figure(figsize=(layout.width, rows * layout.height), dpi=_DOTS_PER_INCH)
        panels = [_add_panel(figure, layout, rows, columns, position) for position in range(count)]
        draw(panels)
        for axes in panels:
            _fit_labels(axes)
            _abbreviate_large_ticks(axes)
        png = io.BytesIO()
        canvas: Any = FigureCanvasAgg(figure)
        canvas.print_png(png, metadata={"Software": None}, pil_kwargs={"compress_level": 1})
    return png.getvalue()


def label(text: str, limit: int = 30) -> str:
    """Users' text for a tick, a legend or a note. Axis labels and titles are fitted without this call.

    A long text loses its middle, since names often differ only at the end.
    """
    shown = printable(text)
    if len(shown) > limit:
        tail = (limit - 1) // 3
        shown = f"{shown[: limit - 1 - tail]}…{shown[len(shown) - tail :]}"
    # A legend skips a label that starts with an underscore; a zero-width space hides that from it.
    return f"\u200b{shown}" if shown.startswith("_") else shown


@contextmanager
def _style() -> Iterator[None]:
    with _DRAWING, matplotlib.rc_context(_STYLE), warnings.catch_warnings():
        for message in "Glyph .* missing from", "Matplotlib currently does not support", "Creating legend":
            warnings.filterwarnings("ignore", message)
        yield


def _add_panel(figure: Figure, layout: Layout, rows: int, columns: int, position: int) -> Axes:
    row, column = divmod(position, columns)
    width = layout.width / columns - layout.left - layout.right
    height = layout.height - layout.top - layout.bottom
    left = column / columns + layout.left / layout.width
    bottom = (rows - 1 - row + layout.bottom / layout.height) / rows
    axes = figure.add_axes((left, bottom, width / layout.width, height / (rows * layout.height)))
    axes.xaxis.set_label_coords(0.5, (_LABEL_INSET - layout.bottom) / height)
    axes.yaxis.set_label_coords((_LABEL_INSET - layout.left) / width, 0.5)
    axes.xaxis.set_major_locator(MaxNLocator(6 if width > 3 else 4, steps=[1, 2, 5, 10], min_n_ticks=3))
    axes.yaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10], min_n_ticks=3))
    return axes


def _fit_labels(axes: Axes) -> None:
    across, up = (round(dots / _DOTS_PER_INCH * _LETTERS_PER_INCH) for dots in axes.bbox.size)
    for text, limit in (axes.title, across), (axes.xaxis.label, across), (axes.yaxis.label, up):
        text.set_text(label(text.get_text(), limit))


def _abbreviate_large_ticks(axes: Axes) -> None:
    """200k fits a fixed margin where 200000 does not. A narrow range keeps matplotlib's offset."""
    for axis in axes.xaxis, axes.yaxis:
        start, end = axis.get_view_interval()
        largest = max(abs(start), abs(end))
        is_default = type(axis.get_major_formatter()) is ScalarFormatter
        if is_default and 1e4 <= largest < 1e12 and abs(end - start) > largest / 100:
            axis.set_major_formatter(lambda value, _: _abbreviated(value))


def _abbreviated(value: float) -> str:
    size, unit = next((pair for pair in _UNITS if abs(value) >= pair[0]), _UNITS[-1])
    return f"{value / size:zg}{unit}".replace("-", "−")
