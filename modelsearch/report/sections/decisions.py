"""A model's average effects: in sentences, in tables and plots, and in result.json."""

from collections.abc import Collection, Mapping, Sequence
from functools import partial
from math import isnan

from modelsearch.decisions.effects import MOST_CURVES, MOST_LEVELS, Effects, Interaction
from modelsearch.decisions.marginals import Marginal
from modelsearch.fitted.model import Model
from modelsearch.inference.uncertainty import Interval
from modelsearch.report.document import Block, Figure, Paragraph, Strong, TableBlock
from modelsearch.report.families import outcome_name
from modelsearch.report.numbers import DASH, alike, count, fixed, plural, significant
from modelsearch.report.sections.effect_sentences import effect_sentence, value_text
from modelsearch.report.sections.left_out import LEFT_OUT, NO_EFFECT, is_weak, left_out_sentences, named
from modelsearch.report.sections.model import level_text
from modelsearch.results.examined import Examined

_MOST_ROWS = 60
_NONE_CLEAR = (
    "No one effect is clear by itself: the predictors overlap, or the rows are too few to tell them apart."
)


def effect_sentences(examined: Examined, most: int, barred: Collection[str] = ()) -> list[str]:
    """The largest effects, and then the predictors that the search left out, unless it had them `barred`."""
    effects, model = examined.effects, examined.model
    sentences = [effect_sentence(effects, focal) for focal in effects.ranked[:most]]
    sentences += floor_sentences(effects)
    if model.searched and not model.exact and not _has_a_clear_effect(effects):
        sentences.append(_NONE_CLEAR)
    smaller = effects.ranked[most:]
    rest = [f"Smaller effects: {', '.join(named(smaller))}."] if smaller else []
    rest += left_out_sentences(effects.focals, barred)
    return [*sentences, " ".join(rest)] if rest else sentences


def _has_a_clear_effect(effects: Effects) -> bool:
    terms = any((row.ci_low or 0) * (row.ci_high or 0) > 0 for row in effects.model.coefficients[1:])
    steps = (
        effects.step(row.column).effect if row.level is None else row.effect
        for row in effects.marginals
        if row.column in effects.focals.used
    )
    return terms or any(step.is_clear for step in steps)


def effects_section(examined: Examined) -> list[Block]:
    """Without a heading."""
    effects, runs = examined.effects, examined.effects.scenarios.runs
    if not effects.ranked:
        return []
    text = (
        f"Each effect is the change in predicted {outcome_name(effects.model)} when one predictor changes and "
        f"the others stay as they were, averaged over {rows_phrase(runs.count, runs.size)}. These are associations, "
        "and need not be causes."
    )
    whole = left_out_sentences(effects.focals, brief=False)
    return [
        Paragraph(" ".join([text, *floor_sentences(effects), *delay_sentences(effects)])),
        *marginal_table(effects, effects.marginals, "Average effects"),
        *([Paragraph(" ".join(whole))] if whole != left_out_sentences(effects.focals) else []),
        *effect_details(effects, examined.study.dataset.labels),
    ]


def effects_record(examined: Examined) -> list[dict[str, object]]:
    return [
        {
            "predictor": row.column,
            "level": row.level,
            "estimate": row.effect.estimate,
            "ci_low": row.effect.low,
            "ci_high": row.effect.high,
            "reference": row.reference,
        }
        for row in (*examined.effects.marginals, *examined.effects.unchosen)
    ]


def poor_verdict(model: Model) -> list[Block]:
    return [Paragraph(Strong(model.verdict.text))] if model.verdict and model.verdict.poor else []


def warnings(model: Model) -> list[Block]:
    return [Paragraph(Strong(text)) for text in model.warnings]


def rows_phrase(rows: int, used: int) -> str:
    return (
        f"a fixed sample of {count(used)} of the {plural(rows, 'row')}"
        if used < rows
        else f"the {plural(rows, 'row')}"
    )


def floor_sentences(effects: Effects) -> list[str]:
    text = f"Predictions stop at 0, as {effects.model.target} does. The effects hold where they are above it."
    return [text] if effects.floored else []


def delay_sentences(effects: Effects) -> list[str]:
    carried, target = set(effects.model.inputs.carried), effects.model.target
    if effects.typical:
        held = [f"Earlier {target} is held fixed, so feedback into later periods is not counted."]
        return (
            ["Changes have lasted, so lags and carry-over count in full."] if carried - {target} else []
        ) + (held if target in carried else [])
    if not effects.scenarios.settles:
        return [f"A change in {target} never dies away in this model, so effects stop at the last row."]
    return ["Effects that come in later periods are counted, also after the last row."] if carried else []


def marginal_table(effects: Effects, marginals: Sequence[Marginal], caption: str) -> list[Block]:
    shown, interval = marginals[:_MOST_ROWS], f"{level_text(effects.level)} interval"
    header = ["Change", f"Effect on {outcome_name(effects.model)}", interval]
    rows = [[_change(row), *effect_cells(effects, row.column, row.effect)] for row in shown]
    if any(row.at_once for row in shown):
        header.append("Of it at once")
        for line, row in zip(rows, shown, strict=True):
            line.append(significant((row.at_once or row.effect).estimate) if row.effect.estimate else DASH)
    if any(row.elasticity for row in shown):
        header += ["Elasticity", interval]
        for line, found in zip(rows, (row.elasticity for row in shown), strict=True):
            line += (
                [fixed(found.estimate, 3), f"{fixed(found.low, 3)} to {fixed(found.high, 3)}"]
                if found
                else [DASH] * 2
            )
    if len(shown) < len(marginals):
        caption += f": the first {len(shown)} of {count(len(marginals))}, which are all in result.json"
    return [TableBlock(caption, header, rows)] if rows else []


def effect_details(effects: Effects, labels: Mapping[str, str]) -> list[Block]:
    """Curves, contrasts between levels, and interactions."""
    from modelsearch.report.figures import decisions as plots

    target, level = outcome_name(effects.model), level_text(effects.level)
    response, blocks = labels.get(target, target), list[Block]()
    others = "the others at the baseline" if effects.typical else "averaged over the rows"
    most = f"; the {MOST_CURVES} with the largest effects" if len(effects.ranked) > MOST_CURVES else ""
    if numeric := [curve for curve in effects.curves if not isinstance(curve.values[0], str)]:
        draw = partial(
            plots.effect_curves,
            numeric,
            [labels.get(curve.column, curve.column) for curve in numeric],
            response,
        )
        caption = f"Expected {target} over each predictor's range, {others}, with {level} bands{most}"
        blocks.append(Figure("effects.png", caption, draw))
    categories = (curve for curve in effects.curves if isinstance(curve.values[0], str))
    if levels := [
        (f"{c.column}: {v}", o) for c in categories for v, o in zip(c.values, c.outcomes, strict=True)
    ]:
        caption = f"Expected {target} at each level, {others}, with {level} intervals"
        caption += f"; the first {MOST_LEVELS} levels" if len(levels) >= MOST_LEVELS else ""
        blocks.append(
            Figure("levels.png", caption, partial(plots.level_outcomes, levels[:MOST_LEVELS], response))
        )
    blocks += marginal_table(effects, effects.pairs, "Contrasts between levels, each with its own interval")
    if interactions := effects.interactions:
        caption = f"Expected {target} where two predictors interact, with {level} intervals"
        blocks.append(
            Figure(
                "interactions.png", caption, partial(plots.interaction_curves, interactions, labels, response)
            )
        )
        blocks.append(_interaction_table(effects, interactions))
    return blocks


def cells(interval: Interval) -> list[str]:
    """An effect and its interval."""
    estimate, low, high = alike(interval.estimate, interval.low, interval.high)
    return [estimate, DASH if isnan(interval.low) else f"{low} to {high}"]


def effect_cells(effects: Effects, column: str, interval: Interval) -> list[str]:
    """The model's 0 for a column that it leaves out is no finding."""
    estimate, ends = cells(interval)
    if column not in effects.focals.used:
        estimate = NO_EFFECT if is_weak(effects.model, column) else LEFT_OUT
    return [estimate, ends]


def _change(row: Marginal) -> str:
    return (
        f"{row.column}, per unit"
        if row.level is None
        else f"{row.column}: {row.level} in place of {row.reference}"
    )


def _interaction_table(effects: Effects, interactions: Sequence[Interaction]) -> TableBlock:
    rows = [
        [_change(row), f"{found.other} = {value_text(part.value)}", *cells(row.effect)]
        for found in interactions
        for part in found.slices
        for row in part.marginals
    ]
    header = [
        "Change",
        "Where",
        f"Effect on {outcome_name(effects.model)}",
        f"{level_text(effects.level)} interval",
    ]
    return TableBlock("Effects at a few values of the other predictor", header, rows, "llrr")
