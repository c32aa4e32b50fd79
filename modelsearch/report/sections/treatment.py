"""A treatment's effect: on the first screen, and with the balance and overlap of its groups."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from modelsearch.decisions.marginals import Marginal
from modelsearch.fitted.model import Model
from modelsearch.inference.uncertainty import Interval
from modelsearch.names import listed
from modelsearch.report.document import Block, Bullets, Figure, Heading, Paragraph, Strong, TableBlock, Text
from modelsearch.report.families import outcome_name
from modelsearch.report.numbers import alike, fixed, p_clause, percent
from modelsearch.report.sections.effect_sentences import value_text
from modelsearch.report.sections.model import errors_sentence, level_text
from modelsearch.results.searches import ModelSearch
from modelsearch.results.treatment import Treated, adjusted_for

_MOST_EFFECTS, _MOST_BALANCED, _MOST_APART, _MOST_EXPLAINED = 8, 40, 0.4, 0.9
_REASONS = {
    "both": "what predicts both",
    "response": "what predicts the response",
    "treatment": "what predicts the treatment",
    "neither": "what predicts neither, but costs little",
    "kept": "what you kept",
}


def treatment_title(result: ModelSearch, response: str) -> str:
    (first, *others), model = result.treated, result.model
    title = f"Effect of {listed([one.column for one in result.treated])} on {response}"
    return (
        title
        if others or first.effects[1:] or model is None
        else f"{title}: {_amount(model, first, first.effects[0])}"
    )


def treatment_blocks(result: ModelSearch) -> list[Block]:
    examined = result.examined
    assert examined is not None
    assert examined.second is not None
    model = examined.model
    sentences = [sentence for one in result.treated for sentence in _sentences(model, one)]
    reasons, own = (
        adjusted_for(examined.second[1]),
        {getattr(result.study.recipe.find(name), "name", name) for name in result.study.treatments},
    )
    lists = {
        text: [term for term in reasons.get(reason, ()) if term not in own]
        for reason, text in _REASONS.items()
    }
    adjusted = "; ".join(f"{text} ({listed(terms, 8)})" for text, terms in lists.items() if terms)
    facts: list[Text] = [
        f"It is adjusted for {adjusted}."
        if adjusted
        else "No other column predicts the response or the treatment.",
        *(warning for one in result.treated for warning in _warnings(one)),
        "Unless the treatment was assigned at random, this is its effect only if no confounder is missing from the "
        "table, and no column above is a result of the treatment.",
        *filter(None, [errors_sentence(model)]),
    ]
    more = ["The report has the other contrasts."] * (len(sentences) > _MOST_EFFECTS)
    return [*map(Paragraph, [*sentences[:_MOST_EFFECTS], *more]), Bullets(facts)]


def treatment_section(result: ModelSearch) -> list[Block]:
    from modelsearch.report.figures.studies import overlap_plot

    blocks: list[Block] = []
    for number, one in enumerate(result.treated, 1):
        measure = "Standardised difference" if one.overlap else "Correlation"
        worst = sorted(one.balance, key=lambda name: -abs(np.nan_to_num(one.balance[name])))[:_MOST_BALANCED]
        rows = [[name, fixed(one.balance[name], 2)] for name in worst]
        blocks += [
            TableBlock(
                f"Balance of {one.column} before adjusting; within 0.1 is good", ["Variable", measure], rows
            )
        ] * bool(rows)
        if one.overlap:
            blocks.append(
                Figure(
                    f"overlap-{number}.png",
                    f"Overlap of the two groups of {one.column}",
                    partial(overlap_plot, *one.overlap),
                )
            )
    note = "The model was chosen for the treatment's sake, so the other terms' intervals do not allow for the choice."
    return [Heading("Balance and overlap"), *blocks, Paragraph(note)] if result.treated else []


def treatment_record(result: ModelSearch) -> list[dict[str, object]]:
    return [
        {
            **{"predictor": row.column, "level": row.level, "reference": row.reference},
            **{"estimate": row.effect.estimate, "ci_low": row.effect.low, "ci_high": row.effect.high},
            "unadjusted": plain.effect,
        }
        for one in result.treated
        for row, plain in zip(one.effects, one.unadjusted, strict=True)
    ]


def _sentences(model: Model, treated: Treated) -> Iterator[str]:
    column, level = model.inputs.column(treated.column), level_text(model.confidence)
    for row, plain in zip(treated.effects, treated.unadjusted, strict=True):
        change = f"{row.level} in place of {row.reference}" if row.level else "1 higher"
        if column.switch is not None:
            change = f"{value_text(column.high)} in place of {value_text(column.low)}"
        term = f"{treated.column}[{row.level}]" if row.level else treated.column
        tests = [p_clause(one.p) for one in model.coefficients if one.term == term and one.p is not None]
        amount = _amount(model, treated, row, f"{level} interval ", "".join(f"; {test}" for test in tests))
        text = f"With {treated.column} {change}, {outcome_name(model)} changes by {amount}."
        for ratio in (one for one in model.ratios if one.term == term):
            estimate, low, high = alike(*np.power(ratio[1:], _step(model, treated)).tolist())
            text += f" The {'rate' if model.distribution.multiplies else 'odds'} ratio is {estimate} ({low} to {high})."
        yield f"{text} Unadjusted, the difference is {_amount(model, treated, plain)}."


def _step(model: Model, treated: Treated) -> float:
    column = model.inputs.column(treated.column)
    return 1.0 if column.switch is None else column.high - column.low


def _amount(model: Model, treated: Treated, row: Marginal, opening: str = "", closing: str = "") -> str:
    points = model.distribution.name == "binomial"
    effect: Interval = row.effect.times(_step(model, treated) * (100 if points else 1))
    estimate, low, high = alike(effect.estimate, effect.low, effect.high)
    interval = f" ({opening}{low} to {high}{closing})" if effect.low < effect.high else ""
    return f"{'+' * (effect.estimate > 0)}{estimate}{' percentage points' * points}{interval}"


def _warnings(treated: Treated) -> Iterator[Text]:
    rests = " The effect there rests on the model's shape, and not on like rows."
    if treated.overlap and (share := treated.overlap.share_apart) > _MOST_APART:
        yield [
            Strong(f"The groups of {treated.column} hardly overlap:"),
            f" {percent(share)} of the rows have few like them in the other group.{rests}",
        ]
    elif treated.explained > _MOST_EXPLAINED:
        yield [
            Strong(f"The other columns explain {percent(treated.explained)} of {treated.column},"),
            " so little of it can be compared.",
        ]
