"""The first screen, which the terminal shows too. It is about one model, and its length is bounded."""

from modelsearch.fitted.model import Model
from modelsearch.names import listed, rows_named
from modelsearch.options import opt
from modelsearch.report.document import Block, Bullets, CodeBlock, Paragraph, Strong, Text
from modelsearch.report.notation import equation_text, labelled
from modelsearch.report.numbers import capitalised, fixed, join_words
from modelsearch.report.sections.checks import check_verdicts
from modelsearch.report.sections.decisions import effect_sentences, poor_verdict
from modelsearch.report.sections.dependence import cautions
from modelsearch.report.sections.experiment import experiment_sentences
from modelsearch.report.sections.model import (
    MOST_TERMS,
    brief_coefficients,
    coefficient_table,
    fit_sentence,
    level_text,
)
from modelsearch.report.sections.procedures import account_of
from modelsearch.report.sections.treatment import treatment_blocks, treatment_title
from modelsearch.report.sections.validation import held_out_sentence, validation_cautions, verdict_blocks
from modelsearch.report.sections.winner import winner_sentences
from modelsearch.results.examined import Examined
from modelsearch.results.searches import ModelSearch
from modelsearch.study.study import Study
from modelsearch.validation.scores import STANDARD

_MOST_EFFECTS, _ALMOST_EXACT = 6, 1 - 1e-6
_MOST_NAMED_TERMS = 40  # The user asked for each of them.


def search_title(result: ModelSearch) -> str:
    model, response = result.model, labelled(result.study, result.study.response)
    if result.treated:
        return treatment_title(result, response)
    if model is None or not model.terms:
        return f"No model found for {response}"
    if result.validation and not result.validation.signal:
        return f"The best model for {response} does not beat chance"
    if model is result.best:
        return account_of(result).title(response)
    return f"Recommended model for {response}"


def search_overview(result: ModelSearch, *, whole: bool = False) -> list[Block]:
    """If `whole`, it has every term and effect, and the table of coefficients."""
    examined, validation = result.examined, result.validation
    if result.treated and examined:
        notes = [*_time(result.study, None), *cautions(result.study.dependence)]
        table = [coefficient_table(examined.model, ratios=True)] if whole else []
        return [*treatment_blocks(result), *table, check_verdicts(examined, notes)]
    facts: list[Text] = [
        *_time(result.study, result.model),
        *validation_cautions(result),
        winner_sentences(result),
    ]
    if result.screened_out:
        facts.append(f"To save time, the list of possible models left out {listed(result.screened_out, 5)}.")
    elif (
        result.recommended is None
        and result.best
        and account_of(result).is_ordinary
        and not result.family.complete
    ):
        facts.append("Not every possible model was tried; the report says how to widen the search.")
    blocks = [*_derived(result.model), *verdict_blocks(result)]
    blocks += [Paragraph(" ".join(sentences))] if (sentences := experiment_sentences(result)) else []
    if examined is None:
        return [*blocks, Bullets(facts)]
    model = examined.model
    fit = [fit_sentence(model)]
    if validation and not model.exact and validation.lead != STANDARD:
        fit.append(held_out_sentence(validation))
    blocks += [_equation(model, whole), Paragraph(" ".join(fit)), *_deciding(examined)]
    if not model.terms:
        return [*blocks, Bullets(facts)]
    barred = validation.separating if validation else ()
    return [
        *blocks,
        *([] if model.searched and not whole else _coefficients(model, whole)),
        *_effects(examined, whole, barred),
        check_verdicts(examined, facts),
    ]


def fit_overview(examined: Examined, *, whole: bool = False) -> list[Block]:
    model = examined.model
    if model.separated:
        return [*poor_verdict(model), Paragraph(fit_sentence(model)), *_coefficients(model, whole)]
    return [
        _equation(model, whole),
        Paragraph(fit_sentence(model)),
        *_deciding(examined),
        *_coefficients(model, whole),
        *_effects(examined, whole),
        check_verdicts(examined, [*_time(examined.study, model), *cautions(examined.study.dependence)]),
    ]


def _time(study: Study, model: Model | None) -> list[str]:
    sentences = []
    if study.dataset.time and not study.options.time:
        sentences.append(
            f"The rows are taken as a series in order of {study.dataset.time}; {opt.time(False)} ignores the dates."
        )
    if model and model.equation.memory:
        sentences.append(
            "The errors last, so forecasts start from where the series is, and widen with the horizon."
        )
    return [" ".join(sentences)] if sentences else []


def _derived(model: Model | None) -> list[Block]:
    if model is None or not model.terms or model.distribution.iterative:
        return []
    sources = list(dict.fromkeys(map(model.inputs.source, model.equation.encoding.columns)))
    if not (model.exact or (sources[1:] and model.r2 > _ALMOST_EXACT)):
        return []
    how = "exactly" if model.exact else "almost exactly"
    return [
        Paragraph(
            [
                Strong(f"{model.target} follows {how} from {listed(sources, 6)}."),
                f" If it was computed from such a column, or the column from it, leave that out with {opt.exclude}.",
            ]
        )
    ]


def _deciding(examined: Examined) -> list[Block]:
    if (found := examined.deciding) is None:
        return []
    them, s = ("them", "") if found.rows[1:] else ("it", "s")
    text = f"{capitalised(rows_named(found.rows))} lie{s} far from the others and decide{s} {found.what}."
    remedy = f" Check {them}, or add {opt.robust}. Without {them}"
    if not found.without.terms:
        return [Paragraph([Strong(text), f"{remedy}, no term is clear enough to keep."])]
    return [Paragraph([Strong(text), f"{remedy}:"]), CodeBlock(equation_text(found.without, MOST_TERMS))]


def _equation(model: Model, whole: bool) -> Block:
    return CodeBlock(equation_text(model, _MOST_NAMED_TERMS if whole else MOST_TERMS))


def _coefficients(model: Model, whole: bool) -> list[Block]:
    return (
        [coefficient_table(model, ratios=True)] if whole else brief_coefficients(model, _MOST_NAMED_TERMS + 1)
    )


def _effects(examined: Examined, whole: bool, barred: tuple[str, ...] = ()) -> list[Block]:
    model = examined.model
    sentences = effect_sentences(examined, _MOST_NAMED_TERMS if whole else _MOST_EFFECTS, barred)
    sentences += _carry_over(model)
    if model.exact or not examined.effects.ranked:
        return [Bullets(sentences)]
    level = level_text(model.confidence)
    allowing = " that allow for the search" if model.searched else ""
    return [Bullets(sentences, f"Average effects, with {level} intervals{allowing}:")]


def _carry_over(model: Model) -> list[str]:
    rates = [
        f"{rate.column} {fixed(rate.estimate, 2)}"
        + ("" if rate.ci_low is None else f" ({fixed(rate.ci_low, 2)} to {fixed(rate.ci_high, 2)})")
        for rate in model.carry_over
    ]
    return (
        [f"The share of an effect that carries over into each next step: {join_words(rates)}."]
        if rates
        else []
    )
