import io
import warnings

import matplotlib
import pytest
from PIL import Image

from modelsearch.report.figures.canvas import Layout, draw_chart, draw_panels, label


def chart_named(name):
    def draw(axes):
        axes.plot([0, 1], [0, 1], label=label(name))
        axes.set(xlabel=name, ylabel=name, title=name)
        axes.legend()
        drawn.append(axes)

    drawn = []
    return draw_chart(draw), drawn[0]


@pytest.mark.parametrize("name", [r"$\nosuch{$", "_hidden", "价格 मूल्य", "a\x00\nb", "very long " * 30])
def test_any_name_is_drawn_inside_the_figure_without_a_warning(name):
    with warnings.catch_warnings(action="error"):
        _, axes = chart_named(name)
    assert len(axes.get_legend().get_texts()) == 1
    with warnings.catch_warnings(action="ignore"):
        drawn, page = axes.get_tightbbox(for_layout_only=False), axes.figure.bbox
    assert page.count_contains(drawn.corners()) == 4


def test_large_ticks_are_abbreviated_and_named_ticks_are_not():
    def draw(axes):
        axes.set(xlim=(-1.2e6, 1.2e6), ylim=(0, 1e6))
        axes.set_yticks([5e5], ["half"])
        drawn.append(axes)

    drawn = []
    draw_chart(draw)
    assert {"−1M", "−500k", "0", "500k", "1M"} <= {tick.get_text() for tick in drawn[0].get_xticklabels()}
    assert [tick.get_text() for tick in drawn[0].get_yticklabels()] == ["half"]


def test_a_long_label_keeps_both_ends():
    assert label("advertising_spend_2024", limit=13) == "advertis…2024"
    assert label("price") == "price"


def test_the_users_settings_neither_matter_nor_change():
    expected, _ = chart_named("price")
    with matplotlib.rc_context({"text.usetex": True, "font.size": 30, "axes.facecolor": "red"}):
        before = matplotlib.rcParams.copy()
        assert chart_named("price")[0] == expected
        assert dict.items(matplotlib.rcParams) == dict.items(before)


def test_the_png_has_its_resolution_and_no_other_metadata():
    image = Image.open(io.BytesIO(chart_named("price")[0]))
    assert list(image.info) == ["dpi"]
    assert image.width / image.info["dpi"][0] == pytest.approx(6.25, abs=0.01)


def test_panels_fill_the_grid_row_by_row():
    panels = []
    draw_panels(panels.extend, 3, layout=Layout(width=6, height=2, left=1, right=0.5, top=0.25, bottom=0.75))
    inches = [axes.bbox.extents / axes.figure.dpi for axes in panels]
    expected = [(1, 2.75, 2.5, 3.75), (4, 2.75, 5.5, 3.75), (1, 0.75, 2.5, 1.75)]
    assert inches == [pytest.approx(box) for box in expected]
