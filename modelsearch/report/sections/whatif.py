"""The answer to a what-if: the effect of changes, and the return on spend."""

from math import isnan

from modelsearch.decisions.returns import Return
from modelsearch.decisions.whatif import Change, WhatIf
from modelsearch.inference.uncertainty import Interval
from modelsearch.options import opt
from modelsearch.report.document import Block, Figure, Paragraph, Strong, TableBlock
from modelsearch.report.families import outcome_name, words
from modelsearch.report.numbers import DASH, join_words, percent, plural, significant
from modelsearch.report.sections import decisions
from modelsearch.report.sections.decisions import cells, effect_cells
from modelsearch.report.sections.effect_sentences import value_text
from modelsearch.report.sections.left_out import NO_EFFECT, is_weak
from modelsearch.report.sections.model import level_text

_CAUTION = (
    "These effects are associations in the data. They hold for a decision only if nothing left out moves with "
    "the predictors."
)

_LARGEST_RATE = 10.0  # Above it, a percentage is hard to read.


def whatif_blocks(result: WhatIf) -> list[Block]:
    blocks = [*decisions.warnings(result.model), *_effect_blocks(result)]
    for found in result.returns:
        if (found.amount is not None or result.over == "typical row") and not isnan(found.rate.low):
            blocks.append(_return_paragraph(result, found))
    if result.returns and result.over != "typical row":
        blocks += _budget(result)
    if result.returns:
        found = result.returns[0]
        worth = f"one unit of {result.model.target} is worth {found.value:g} in the units of the spend"
        blocks.append(
            Paragraph(
                f"A return of 0% breaks even. This assumes that {worth}; set {opt.value} to your margin."
            )
        )
    if result.floored:
        text = "Some predictions stop at 0, so a change does less than the equation alone says."
        blocks.append(Paragraph(text))
    if result.outside:
        real = result.over in ("fitted rows", "given rows")
        names = (f"{n} (in {_some(s)} of the rows)" if real else n for n, s in result.outside_shares.items())
        blocks.append(
            Paragraph(f"Outside the fitted range, where the model is a guess: {join_words(names)}.")
        )
    blocks.append(Paragraph(" ".join([_setting(result), *decisions.delay_sentences(result.effects)])))
    if not result.changes and not result.returns:
        blocks += marginal_blocks(result)
    return [*blocks, Paragraph(_CAUTION)]


def marginal_blocks(result: WhatIf) -> list[Block]:
    caption = "Marginal effects at the baseline" if result.over == "typical row" else "Average effects"
    return decisions.marginal_table(result.effects, result.marginals, caption)


def whatif_details(result: WhatIf) -> list[Block]:
    from modelsearch.report.figures.decisions import contribution_chart

    blocks: list[Block] = []
    if result.contributions is not None:
        png = contribution_chart(result.contributions, result.model.target)
        blocks.append(
            Figure(
                "contributions.png", f"Predicted {result.model.target}: the base and each spend's part", png
            )
        )
    if result.changes or result.returns:
        blocks += marginal_blocks(result)
    return blocks + (decisions.effect_details(result.effects, {}) if result.before else [])


def _setting(result: WhatIf) -> str:
    fixed = ", ".join(f"{name} = {value_text(value)}" for name, value in result.baseline.items())
    if result.over == "typical row":
        where = f"At the baseline ({fixed})" if fixed else "In every row"
    else:
        source = "given" if result.over == "given rows" else "that were fitted"
        where = f"Over {decisions.rows_phrase(result.rows, result.rows_used)} {source}"
        where += f", each with {fixed}," if fixed else ""
    if result.before is None:
        return "The fitted rows are not at hand, so only what does not depend on them is given."
    return f"{where} the model expects {outcome_name(result.model)} of {_with_interval(result.before, result.level)}."


def _effect_blocks(result: WhatIf) -> list[Block]:
    effect, target, used = result.effect, outcome_name(result.model), result.effects.focals.used
    if effect is None:
        return []
    moves = [_move(change, typical=result.over == "typical row") for change in result.changes]
    blocks: list[Block]
    if not any(change.column in used for change in result.changes):
        text = f"The model does not say what changing {join_words(moves)} does to {target}"
        if all(is_weak(result.model, change.column) for change in result.changes):
            text = f"Changing {join_words(moves)} has {NO_EFFECT} on {target}"
        blocks = [Paragraph([Strong(text), _left_out(effect, result)])]
    else:
        per_row = "" if result.over == "typical row" else " per row"
        share = (
            f", or {effect.estimate / result.before.estimate:+.1%}{words(result.model.distribution).share_of}"
            if result.before and result.before.low > 0
            else ""
        )
        amount = _with_interval(effect, result.level)
        text = f"Changing {join_words(moves)} changes {target}{per_row} by {amount}{share}."
        more = ""
        if result.at_once:
            more += f" That is in the long run; at once it is {_with_interval(result.at_once)}."
        if result.total:
            unit = words(result.model.distribution).total_unit
            more += f" Over {plural(result.rows, 'row')} the total{unit} is {_with_interval(result.total)}."
        for change in result.changes:
            if 0.01 < change.unmoved < 1:
                state = f"{change.column} was {value_text(change.after)}"
                more += f" In {percent(change.unmoved)} of the rows {state} already."
        blocks = [Paragraph([Strong(text), more])]
    if len(moves) > 1:
        rows = [
            [move, *effect_cells(result.effects, c.column, c.alone)]
            for move, c in zip(moves, result.changes, strict=True)
        ]
        blocks.append(
            TableBlock(
                "Each change on its own", ["Change", "Effect", f"{level_text(result.level)} interval"], rows
            )
        )
    return blocks


def _left_out(effect: Interval, result: WhatIf) -> str:
    if isnan(effect.low):
        return f": the search left it out, so there is no interval. Name it in {opt.keep} to get one."
    return f": the search left it out, and its {level_text(result.level)} interval is {cells(effect)[1]} per row."


def _move(change: Change, *, typical: bool) -> str:
    move = change.move
    if change.before is not None and (typical or move.level is not None):
        return f"{move.column} from {value_text(change.before)} to {value_text(change.after)}"
    if move.sets_value:
        return f"{move.column} to {value_text(change.after)}"
    if move.shift:
        return f"{move.column} by {'+' if move.shift > 0 else ''}{value_text(move.shift)}"
    return f"{move.column} by {100 * (move.scale - 1):+g}%"


def _return_paragraph(result: WhatIf, found: Return) -> Paragraph:
    spend, in_model = f"a little more {found.column}", found.column in result.effects.focals.used
    if found.amount is not None:
        rows = 1 if result.over == "typical row" else result.rows
        amount, net = found.amount * rows, found.rate.estimate * found.amount * rows
        spend = f"the {significant(abs(amount))} of {found.column} {'added' if amount > 0 else 'that is cut'}"
        if found.rate.is_clear and not in_model:
            spend += f", so that change is a net {'gain' if net >= 0 else 'loss'}"
        elif found.rate.is_clear:
            spend += f", so that change is a net {'gain' if net >= 0 else 'loss'} of {significant(abs(net))}"
        else:
            spend += ", so that change could be a gain or a loss"
    once = f" At once the return is {_rate(found.at_once)}." if found.at_once else ""
    if in_model and max(abs(found.rate.low), abs(found.rate.high)) <= _LARGEST_RATE:
        once = f" That is {significant(1 + found.rate.estimate, 2)} for each 1 spent.{once}"
    return Paragraph([Strong("Return on spend:"), f" {_rate(found.rate, in_model)} on {spend}.{once}"])


def _budget(result: WhatIf) -> list[Block]:
    used, rows = result.effects.focals.used, []
    for found in result.returns:
        contribution = cells(found.contribution) if found.contribution else [DASH, DASH]
        if found.column not in used:
            contribution[0] = DASH
        rates = [
            _rate(rate, found.column in used) if rate else DASH for rate in (found.average, found.marginal)
        ]
        rows.append([found.column, significant(found.spend), *contribution, *rates])
    header = [
        "Column",
        "Spend",
        "Contribution",
        f"{level_text(result.level)} interval",
        "Average return",
        "Marginal return",
    ]
    text = (
        f"The contribution is the {result.model.target} that would be lost without that spend, and the average "
        "return is on all of it. The marginal return is on a little more, spread as it was."
    )
    if curved := [
        f"{r.column} {r.saturating:+z,.0%}"
        for r in result.returns
        if r.saturating is not None and abs(r.saturating) <= _LARGEST_RATE
    ]:
        text += " With diminishing returns in every channel, as optimize assumes, it would be: "
        text += f"{', '.join(curved)}. The intervals allow for that."
    if absent := [r.column for r in result.returns if r.column not in used]:
        text += f" The search left out {join_words(absent)}, so at most an interval is given."
    columns = result.effects.focals.columns
    if never := [found.column for found in result.returns if columns[found.column].low > 0]:
        text += f" No fitted row was without {join_words(never, 'or')}, so there the contribution is an extrapolation."
    return [
        TableBlock(f"Spend and its return over {plural(result.rows, 'row')}", header, rows),
        Paragraph(text),
    ]


def _rate(rate: Interval, in_model: bool = True) -> str:
    """The model's -100% for a column that it left out is no finding, so only the interval is given."""
    if isnan(rate.low):
        return DASH
    ends = rate.estimate, rate.low, rate.high
    if max(map(abs, ends)) > _LARGEST_RATE:
        estimate, low, high = (significant(1 + value, 3) for value in ends)
        return (
            f"{estimate} for each 1 spent ({low} to {high})"
            if in_model
            else f"{low} to {high} for each 1 spent"
        )
    estimate, low, high = (f"{value:+z,.0%}" for value in ends)
    return f"{estimate} ({low} to {high})" if in_model else f"{low} to {high}"


def _some(share: float) -> str:
    return "under 1%" if share < 0.01 else percent(share)


def _with_interval(interval: Interval, level: float | None = None) -> str:
    estimate, ends = cells(interval)
    return f"{estimate} ({level_text(level)} interval {ends})" if level else f"{estimate} ({ends})"
