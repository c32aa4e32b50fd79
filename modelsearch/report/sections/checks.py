"""The checks of a model, and its residual plots."""

from collections.abc import Sequence
from functools import partial

from modelsearch.diagnostics import Check
from modelsearch.report.document import Block, Bullets, Figure, Paragraph, Strong, TableBlock, Text
from modelsearch.report.families import words_for
from modelsearch.report.numbers import DASH, count, fixed, join_words, p_value, plural, significant
from modelsearch.results.examined import Examined
from modelsearch.study.description import MOST_POINTS

_MOST_IN_FULL = 3


def check_verdicts(examined: Examined, cautions: Sequence[Text]) -> Bullets:
    """For the first screen: a count of the checks that passed, the failures that matter, and other cautions."""
    checks, told = examined.checks, "cooks_distance" if examined.deciding else None
    failed = [check for check in checks.values() if check.matters and check.key != told]
    items: list[Text] = [
        [Strong(f"Failed check of {check.name}:"), f" {check.verdict} {check.remedy}".rstrip()]
        for check in failed[:_MOST_IN_FULL]
    ]
    if others := failed[_MOST_IN_FULL:]:
        items.append([Strong("Also failed:"), f" {join_words(one.name for one in others)}; see the report."])
    passed = sum(check.passed is True for check in checks.values())
    minor = [check.name for check in checks.values() if check.harmless]
    harmless = f" Not met, but minor or allowed for: {', '.join(minor)}." if minor else ""
    return Bullets([*items, *cautions], f"{plural(passed, 'check')} passed.{harmless}")


def checks_tables(examined: Examined, caption: str, *, advice: bool = True) -> list[Block]:
    rows = [
        [
            check.title,
            DASH if check.statistic is None else f"{check.symbol} = {significant(round(check.statistic, 8))}",
            p_value(check.p),
            _outcome(check),
            " ".join(filter(None, [check.verdict, check.harmless, check.remedy if advice else ""])),
        ]
        for check in examined.checks.values()
    ]
    header = ["Check", "Statistic", "p", "Outcome", "Verdict"]
    blocks: list[Block] = [
        TableBlock(f"{caption}, at α = {examined.study.options.alpha:g}", header, rows, "llrll"),
        Paragraph(
            "A minor outcome is a check that is not met, but gives no good reason to doubt the results."
        ),
    ]
    if "vif" in examined.checks and len(factors := examined.checks["vif"].details) > 1:
        cells = [[term, fixed(factor, 2)] for term, factor in factors.items()]
        blocks.append(TableBlock("Variance inflation factors", ["Term", "VIF"], cells))
    return blocks


def _outcome(check: Check) -> Text:
    if check.passed is None:
        return DASH
    return Strong("failed") if check.matters else "passed" if check.passed else "minor"


def residual_figures(examined: Examined, stem: str) -> list[Block]:
    """The method's five plots, in files whose names start with `stem`."""
    from modelsearch.report.figures import residuals as plots

    if examined.model.exact or examined.model.separated:
        return []
    picture, many = examined.picture, examined.model.rows > MOST_POINTS
    sample = f"; {count(MOST_POINTS)} evenly spread rows and the most extreme" if many else ""
    by_row = partial(plots.by_row, picture, examined.study.dataset.time)
    note = words_for(examined.model).residuals_note
    return [
        *([Paragraph(note)] if note else []),
        Figure(f"{stem}-by-row.png", f"Residuals by row, with limits at 3 SD{sample}", by_row),
        Figure(
            f"{stem}-by-fitted.png", f"Residuals by fitted value{sample}", partial(plots.by_fitted, picture)
        ),
        Figure(
            f"{stem}-histogram.png", "Residuals beside the normal curve", partial(plots.histogram, picture)
        ),
        Figure(f"{stem}-box.png", "Box plot of the residuals", partial(plots.box_plot, picture)),
        Figure(
            f"{stem}-qq.png", "Normal Q-Q plot of the residuals", partial(plots.normal_quantiles, picture)
        ),
    ]
