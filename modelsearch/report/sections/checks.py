"""The checks of a model, and its residual plots."""

from modelsearch.model.checks import Check
from modelsearch.model.description import MOST_POINTS
from modelsearch.model.study import Study
from modelsearch.report.document import Block, Figure, Heading, Paragraph, Strong, Table, Text
from modelsearch.report.numbers import DASH, count, p_value, significant
from modelsearch.report.sections import decisions, model
from modelsearch.results.study import Examined

_OUTCOMES: dict[bool | None, Text] = {True: "passed", False: Strong("failed"), None: "not tested"}


def check_verdicts(checks: dict[str, Check]) -> list[Text]:
    """The failed checks in full, and the names of the rest."""
    items: list[Text] = [
        [Strong(f"Failed: {check.title}."), f" {check.verdict} {check.advice}"]
        for check in checks.values()
        if check.passed is False
    ]
    for outcome, word in ((True, "Passed"), (None, "Not tested")):
        if titles := [
            check.title.split(" (")[0].lower() for check in checks.values() if check.passed is outcome
        ]:
            items.append(f"{word}: {', '.join(titles)}.")
    return items


def examined_sections(study: Study, examined: Examined, *, selected: bool) -> list[Block]:
    """A model's coefficients, effects and checks."""
    return [
        *model.coefficients_section(examined.model, selected=selected),
        Heading("Effects", 2),
        Paragraph(decisions.baseline_sentence(examined.effects)),
        *decisions.marginal_table(examined.effects),
        *decisions.curve_figures(examined.effects, study.dataset.labels),
        *_checks_section(study, examined),
    ]


def _checks_section(study: Study, examined: Examined) -> list[Block]:
    from modelsearch.report.figures import residuals as plots

    rows = [
        [
            check.title,
            DASH if check.statistic is None else f"{check.symbol} = {significant(check.statistic)}",
            p_value(check.p),
            _OUTCOMES[check.passed],
            check.verdict,
        ]
        for check in examined.checks.values()
    ]
    blocks: list[Block] = [
        Heading("Goodness of fit"),
        Table(
            f"Checks of the model, at α = {study.options.alpha:g}",
            ["Check", "Statistic", "p", "Outcome", "Verdict"],
            rows,
            "lrrll",
        ),
        Paragraph(
            "The tests of trend, runs and autocorrelation mean something only if the order of the rows does. "
            "Among this many tests one may fail by chance, and in a large sample a harmless departure fails too."
        ),
    ]
    if "vif" in examined.checks and len(factors := examined.checks["vif"].details) > 1:
        blocks.append(
            Table(
                "Variance inflation factors",
                ["Term", "VIF"],
                [[t, significant(f)] for t, f in factors.items()],
            )
        )
    if examined.model.exact:
        return blocks
    picture = examined.picture
    sample = f"; {count(MOST_POINTS)} evenly spread rows and the most extreme" * (
        examined.model.rows > MOST_POINTS
    )
    return [
        *blocks,
        Figure(
            "residuals-by-row.png",
            f"Residuals by row, with limits at 3 SD{sample}",
            plots.by_row(picture, study.dataset.time),
        ),
        Figure("residuals-by-fitted.png", f"Residuals by fitted value{sample}", plots.by_fitted(picture)),
        Figure(
            "residuals-histogram.png",
            "Histogram of the residuals, with the normal curve",
            plots.histogram(picture),
        ),
        Figure("residuals-box.png", "Box plot of the residuals", plots.box_plot(picture)),
        Figure("residuals-qq.png", "Normal Q-Q plot of the residuals", plots.normal_quantiles(picture)),
    ]
