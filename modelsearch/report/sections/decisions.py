"""What-if effects and due-to decompositions."""

from collections.abc import Mapping

from modelsearch.model.decomposition import Decomposition
from modelsearch.model.effects import Effects
from modelsearch.model.fitted import Model
from modelsearch.model.scenarios import Interval
from modelsearch.report.document import Block, Figure, Paragraph, Strong, Table, Text
from modelsearch.report.numbers import DASH, fixed, join_words, percent, plural, significant
from modelsearch.report.sections.model import level_text

_MOST_CURVES = 12


def poor_verdict(model: Model) -> list[Block]:
    return [Paragraph(Strong(model.verdict.text))] if model.verdict and model.verdict.poor else []


def baseline_sentence(effects: Effects) -> str:
    setting = ", ".join(f"{name} = {_value(value)}" for name, value in effects.baseline.items())
    time = effects.model.inputs.time
    carried = time and any(feature.kind in ("lag", "adstock") for feature in time.derived)
    return (
        f"{f'At the baseline ({setting})' if setting else 'In every row'} the model expects {effects.model.target} of "
        f"{_with_interval(effects.before, effects.level)}."
        + " Changes are taken as lasting, so a predictor's lags and carry-over count in full."
        * bool(carried)
    )


def marginal_table(effects: Effects) -> list[Block]:
    rows = [
        [
            f"{row.column}: {row.level} in place of {effects.baseline[row.column]}"
            if row.level
            else f"{row.column}, per unit",
            *_cells(row.effect),
            *(
                [
                    fixed(row.elasticity.estimate, 3),
                    f"{fixed(row.elasticity.low, 3)} to {fixed(row.elasticity.high, 3)}",
                ]
                if row.elasticity
                else [DASH, DASH]
            ),
        ]
        for row in effects.marginals
    ]
    interval = f"{level_text(effects.level)} interval"
    header = ["Change", f"Effect on {effects.model.target}", interval, "Elasticity", interval]
    return [Table("Marginal effects at the baseline", header, rows)] if rows else []


def curves_figure(effects: Effects, labels: Mapping[str, str]) -> list[Block]:
    from modelsearch.report.figures.decisions import effect_curves

    curves, target = effects.curves[:_MOST_CURVES], effects.model.target
    if not curves:
        return []
    caption = (
        f"Expected {target} over each predictor's range, the others at the baseline, with "
        f"{level_text(effects.level)} bands"
    )
    caption += f"; the first {_MOST_CURVES} predictors" * (len(effects.curves) > _MOST_CURVES)
    png = effect_curves(
        curves, [labels.get(curve.column, curve.column) for curve in curves], labels.get(target, target)
    )
    return [Figure("effects.png", caption, png)]


def whatif_blocks(effects: Effects) -> list[Block]:
    target = effects.model.target
    blocks: list[Block] = [*poor_verdict(effects.model), Paragraph(baseline_sentence(effects))]
    if effects.effect:
        moves = [f"{c.column} from {_value(c.before)} to {_value(c.after)}" for c in effects.changes]
        share = (
            f", or {effects.effect.estimate / effects.before.estimate:+.1%}" if effects.before.low > 0 else ""
        )
        text = (
            f"Changing {join_words(moves)} changes {target} by "
            f"{_with_interval(effects.effect, effects.level)}{share}."
        )
        blocks.append(Paragraph(Strong(text)))
        if len(moves) > 1:
            rows = [
                [move, *_cells(change.alone)] for move, change in zip(moves, effects.changes, strict=True)
            ]
            blocks.append(
                Table(
                    "Each change on its own",
                    ["Change", "Effect", f"{level_text(effects.level)} interval"],
                    rows,
                )
            )
    if effects.outside:
        blocks.append(
            Paragraph(f"Outside the fitted range, where the model is a guess: {join_words(effects.outside)}.")
        )
    if found := effects.return_on_spend:
        amount = "the next unit" if found.amount is None else f"a change of {significant(found.amount)}"
        text = (
            f" {percent(found.rate.estimate)} ({level_text(effects.level)} interval {percent(found.rate.low)} to "
            f"{percent(found.rate.high)}) on {amount} of {found.column}. This assumes that one unit of "
            f"{target} is worth "
            f"{found.value:g} in the units of {found.column}; set --value to your margin."
        )
        blocks.append(Paragraph([Strong("Return on spend:"), text]))
    caution = Paragraph(
        "These effects are associations in the data. They hold for a decision only if nothing left out "
        "moves with the predictors."
    )
    return [*blocks, *marginal_table(effects), caution]


def dueto_blocks(result: Decomposition) -> list[Block]:
    start, end = result.start, result.end
    text = (
        f"Mean {result.model.target} went from {significant(start.actual, 6)} in {start.label} "
        f"({plural(start.rows, 'row')}) "
        f"to {significant(end.actual, 6)} in {end.label} ({plural(end.rows, 'row')})."
    )
    amounts = [*result.parts.items(), ("Unexplained", result.unexplained)]
    rows: list[list[Text]] = [
        [name, significant(amount), percent(amount / start.actual if start.actual > 0 else None, 1)]
        for name, amount in amounts
    ]
    rows.append(
        [
            Strong("Total change"),
            Strong(significant(result.change)),
            percent(result.change / start.actual if start.actual > 0 else None, 1),
        ]
    )
    note = "Predictors that interact share their joint effect equally (Shapley values)."
    if result.skipped:
        note += f" Left out for a missing value: {plural(len(result.skipped), 'row')}, from row {result.skipped[0]} on."
    table = Table("What the change is due to", ["Due to", "Change per row", "As a share of the start"], rows)
    return [*poor_verdict(result.model), Paragraph(text), table, Paragraph(note)]


def waterfall_figure(result: Decomposition) -> Block:
    from modelsearch.report.figures.decisions import waterfall

    return Figure("waterfall.png", f"From {result.start.label} to {result.end.label}", waterfall(result))


def _value(value: float | str) -> str:
    return value if isinstance(value, str) else significant(value)


def _cells(interval: Interval) -> list[str]:
    return [significant(interval.estimate), f"{significant(interval.low)} to {significant(interval.high)}"]


def _with_interval(interval: Interval, level: float) -> str:
    estimate, ends = _cells(interval)
    return f"{estimate} ({level_text(level)} interval {ends})"
