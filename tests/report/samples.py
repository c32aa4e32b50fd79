"""Documents and awkward text that the tests of all formats share."""

import io

from hypothesis import strategies as st
from matplotlib.image import imsave

from modelsearch.report import document as model

AWKWARD = [
    *["a|b", r"a\|b", "*a*", "a*b*c", "__a__", "_a", "$a$ and $b$", "`a`", "~~a~~", "a\\", "x^2:y^2"],
    *["<b>a</b>", "<script>alert(1)</script>", "<!-- a -->", "&amp; &#60;", '"a" & b', "{a}", "é 价格"],
    *["[a](b)", "![a](b)", "[a]: b", "[ ] a", "[^1]", "<http://a.example>", "www.a.example", "a@b.example"],
    *["# a", "a #", "#", "> a", "- a", "+ a", "1. a", "1) a", "---", "- - -", "***", "```", "~~~", "1e5"],
]
_PIECES = [*"\\`*_$<>&[]()!#|~^-+=.:;@/ a1é", "**", "amp;", "www.", "http://", "1. "]
markup = st.lists(st.sampled_from(_PIECES), min_size=1, max_size=10).map("".join).filter(str.strip)

CRITERIA = ["AIC", "FPE", "GCV", "HQ", "RICE", "SCHWARZ", "SGMASQ", "SHIBATA"]
WIDE_TABLE = model.TableBlock(
    "The eight criteria",
    ["Model", "Terms", *CRITERIA, "Wins"],
    [["M11.3.1", "price_difference, advertising^3, price:advertising", *[model.Strong("0.057446")] * 8, "8"]],
    align="ll" + "r" * 9,
)
MATRIX = model.TableBlock(
    "Correlations",
    ["Term", *(f"X{column}" for column in range(30))],
    [[f"X{row}", *(f"-0.{row}{column:02}" for column in range(30))] for row in range(3)],
)


def blank_png(width=40, height=20):
    png = io.BytesIO()
    imsave(png, [[0] * width] * height, format="png")
    return png.getvalue()


def in_every_place(text):
    """A document with the text in eight places that all formats show."""
    table = model.TableBlock(text, [text], [[text], [model.Strong(text)]])
    return model.Document(text, [model.Heading(text), model.Paragraph(text), model.Bullets([text]), table])


def small_report():
    table = model.TableBlock(
        "Coefficients", ["Term", "Estimate"], [["price", model.Strong("1.50")], ["Intercept", "-10.25"]]
    )
    figure = model.Figure("residuals.png", "Residuals", blank_png())
    best = model.Paragraph(["The best is ", model.Strong("M11"), ", with x^3."])
    blocks = [
        model.Heading("Fit"),
        best,
        table,
        figure,
        model.Bullets(["one", "two"]),
        table,
        model.CodeBlock("run --it"),
    ]
    return model.Document("Demand", blocks)
