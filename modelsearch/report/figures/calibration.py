"""The calibration plot and the ROC curve."""

from matplotlib.axes import Axes

from modelsearch.diagnostics.calibration import Calibration, Roc
from modelsearch.report.figures.canvas import BLUE, GREY, Layout, draw_chart

_SQUARE = Layout(width=4.2, height=3.6, top=0.1)


def calibration_plot(calibration: Calibration, outcome: str, limits: tuple[float, float]) -> bytes:
    predicted, observed, reach = calibration.predicted, calibration.observed, 1.96 * calibration.errors

    def draw(axes: Axes) -> None:
        ends = 0.0, max(predicted.max(), observed.max())
        axes.plot(ends, ends, color=GREY, linewidth=1)
        axes.vlines(
            predicted,
            (observed - reach).clip(*limits),
            (observed + reach).clip(*limits),
            color=BLUE,
            linewidth=1,
        )
        axes.plot(predicted, observed, "o", color=BLUE)
        axes.set(xlabel=f"Fitted {outcome}", ylabel="Observed mean")

    return draw_chart(draw, _SQUARE)


def roc_plot(roc: Roc) -> bytes:
    def draw(axes: Axes) -> None:
        axes.plot([0, 1], [0, 1], color=GREY, linewidth=1)
        axes.plot(roc.false_positives, roc.true_positives, color=BLUE)
        axes.set(xlabel="False positive rate (1 − specificity)", ylabel="True positive rate (sensitivity)")

    return draw_chart(draw, _SQUARE)
