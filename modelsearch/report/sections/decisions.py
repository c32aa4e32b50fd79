"""What-if effects and due-to decompositions."""

from collections.abc import Mapping

from modelsearch.decisions.dueto import Decomposition
from modelsearch.decisions.scenarios import Interval
from modelsearch.decisions.whatif import Effects, Return
from modelsearch.model.fitted import Model
from modelsearch.report.document import Block, Figure, Paragraph, Strong, Table, Text
from modelsearch.report.numbers import DASH, fixed, join_words, percent, plural, significant
from modelsearch.report.sections.model import level_text

_MOST_CURVES, _MOST_LEVELS = 12, 40


def poor_verdict(model: Model) -> list[Block]:
    return [Paragraph(Strong(model.verdict.text))] if model.verdict and model.verdict.poor else []


def baseline_sentence(effects: Effects) -> str:
    model = effects.model
    setting = ", ".join(f"{name} = {_value(value)}" for name, value in effects.baseline.items())
    where = f"At the baseline ({setting})" if setting else "In every row"
    text = f"{where} the model expects {model.target} of {_with_interval(effects.before, effects.level)}."
    carried = set(model.inputs.carried)
    if carried - {model.target}:
        text += " Changes are taken as lasting, so a predictor's lags and carry-over count in full."
    if model.target in carried:
        text += f" Earlier {model.target} is held fixed, so feedback into later periods is not counted."
    return text


def marginal_table(effects: Effects) -> list[Block]:
    rows = []
    for row in effects.marginals:
        change = f"{row.column}: {row.level} in place of {effects.baseline[row.column]}"
        elasticity = [DASH, DASH]
        if found := row.elasticity:
            elasticity = [fixed(found.estimate, 3), f"{fixed(found.low, 3)} to {fixed(found.high, 3)}"]
        rows.append([change if row.level else f"{row.column}, per unit", *_cells(row.effect), *elasticity])
    interval = f"{level_text(effects.level)} interval"
    header = ["Change", f"Effect on {effects.model.target}", interval, "Elasticity", interval]
    return [Table("Marginal effects at the baseline", header, rows)] if rows else []


def curve_figures(effects: Effects, labels: Mapping[str, str]) -> list[Block]:
    from modelsearch.report.figures.decisions import effect_curves, level_outcomes

    target, level = effects.model.target, level_text(effects.level)
    numeric = [curve for curve in effects.curves if not isinstance(curve.values[0], str)]
    levels = [
        (f"{curve.column}: {value}", outcome)
        for curve in effects.curves
        for value, outcome in zip(curve.values, curve.outcomes, strict=True)
        if isinstance(value, str)
    ]
    figures: list[Block] = []
    if numeric:
        caption = (
            f"Expected {target} over each predictor's range, the others at the baseline, with {level} bands"
        )
        caption += f"; the first {_MOST_CURVES} predictors" * (len(numeric) > _MOST_CURVES)
        names = [labels.get(curve.column, curve.column) for curve in numeric[:_MOST_CURVES]]
        png = effect_curves(numeric[:_MOST_CURVES], names, labels.get(target, target))
        figures.append(Figure("effects.png", caption, png))
    if levels:
        caption = (
            f"Expected {target} at each level, the other predictors at the baseline, with {level} intervals"
        )
        caption += f"; the first {_MOST_LEVELS} levels" * (len(levels) > _MOST_LEVELS)
        png = level_outcomes(levels[:_MOST_LEVELS], labels.get(target, target))
        figures.append(Figure("levels.png", caption, png))
    return figures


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
    if effects.return_on_spend:
        blocks.append(_return_paragraph(effects, effects.return_on_spend))
    caution = Paragraph(
        "These effects are associations in the data. They hold for a decision only if nothing left out "
        "moves with the predictors."
    )
    return [*blocks, *marginal_table(effects), caution]


def _return_paragraph(effects: Effects, found: Return) -> Paragraph:
    rate, spend = found.rate, f"the next unit of {found.column}"
    if found.amount is not None:
        spend = (
            f"the {significant(abs(found.amount))} of {found.column} "
            f"{'added' if found.amount > 0 else 'that is cut'}"
        )
        net = rate.estimate * found.amount
        spend += f", so that change is a net {'gain' if net >= 0 else 'loss'} of {significant(abs(net))}"
    text = (
        f" {percent(rate.estimate)} ({level_text(effects.level)} interval {percent(rate.low)} to "
        f"{percent(rate.high)}) on {spend}. This assumes that one unit of {effects.model.target} is worth "
        f"{found.value:g} in the units of {found.column}; set --value to your margin."
    )
    return Paragraph([Strong("Return on spend:"), text])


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
    if result.filtered:
        conditions = join_words(result.model.options["where"])
        note += f" Left out, since the model was fitted only where {conditions}: {plural(result.filtered, 'row')}."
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
    if interval.low == interval.high == 0:
        return ["0", "no term for it"]
    return [significant(interval.estimate), f"{significant(interval.low)} to {significant(interval.high)}"]


def _with_interval(interval: Interval, level: float) -> str:
    estimate, ends = _cells(interval)
    if interval.low == interval.high == 0:
        return "0 (the model has no term for it)"
    return f"{estimate} ({level_text(level)} interval {ends})"
