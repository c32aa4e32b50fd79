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
from modelsearch.report.sections.model import MOST_TERMS, brief_coefficients, fit_sentence
from modelsearch.report.sections.procedures import account_of
from modelsearch.report.sections.ranking import family_sentence
from modelsearch.report.sections.results import use_blocks
from modelsearch.report.sections.treatment import treatment_blocks, treatment_title
from modelsearch.report.sections.validation import held_out_sentence, validation_cautions, verdict_blocks
from modelsearch.report.sections.winner import winner_sentences
from modelsearch.results.examined import Examined
from modelsearch.results.searches import ModelSearch
from modelsearch.study.study import Study
from modelsearch.validation.scores import STANDARD

_LONGEST_COMMAND, _ALMOST_EXACT = 300, 1 - 1e-6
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
        return account_of(result).title(response, model)
    return f"Recommended model for {response}"


def search_overview(result: ModelSearch) -> list[Block]:
    examined, validation = result.examined, result.validation
    if result.treated and examined:
        notes = [*check_verdicts(examined), *_time(result.study, None), *cautions(result.study.dependence)]
        return [*treatment_blocks(result), Bullets(notes)]
    facts: list[Text] = [
        *_time(result.study, result.model),
        *validation_cautions(result),
        winner_sentences(result),
    ]
    if result.recommended is None and (family := family_sentence(result)):
        facts.append(family)
    elif result.screened_out:
        facts.append(f"Screening left out {listed(result.screened_out, 5)} from the method's search.")
    blocks = [*_derived(result.model), *verdict_blocks(result)]
    blocks += [Paragraph(" ".join(sentences))] if (sentences := experiment_sentences(result)) else []
    if examined is None:
        return [*blocks, Bullets(facts)]
    model = examined.model
    fit = [fit_sentence(model)]
    if validation and not model.exact and validation.lead != STANDARD:
        fit.append(held_out_sentence(validation))
    if model.terms and not model.exact:
        fit.append(
            "Intervals and p allow for the search."
            if model.searched
            else "Intervals and p take the terms as given."
        )
    blocks += [CodeBlock(equation_text(model, MOST_TERMS)), Paragraph(" ".join(fit)), *_deciding(examined)]
    if not model.terms:
        return [*blocks, Bullets(facts)]
    barred = validation.separating if validation else ()
    return [
        *blocks,
        *_findings(examined, MOST_TERMS, barred),
        Bullets([*check_verdicts(examined), *facts]),
    ]


def fit_overview(examined: Examined) -> list[Block]:
    model = examined.model
    if model.separated:
        return [
            *poor_verdict(model),
            Paragraph(fit_sentence(model)),
            *brief_coefficients(model, _MOST_NAMED_TERMS),
        ]
    return [
        CodeBlock(equation_text(model, MOST_TERMS)),
        Paragraph(fit_sentence(model)),
        *_deciding(examined),
        *_findings(examined, _MOST_NAMED_TERMS),
        Bullets(
            [*_time(examined.study, model), *cautions(examined.study.dependence), *check_verdicts(examined)]
        ),
    ]


def brief_refit(examined: Examined | None) -> list[Block]:
    if examined is None or not examined.model.terms:
        return []
    return use_blocks(examined, _LONGEST_COMMAND)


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


def _findings(examined: Examined, most: int, barred: tuple[str, ...] = ()) -> list[Block]:
    return [
        *brief_coefficients(examined.model, most + 1),
        Bullets([*effect_sentences(examined, barred), *_carry_over(examined.model)]),
    ]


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
