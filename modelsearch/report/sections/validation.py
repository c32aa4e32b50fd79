"""The chance test, cross-validation, the recommendation and stability."""

from modelsearch.report.document import Block, Figure, Heading, Paragraph, Strong, Table, Text
from modelsearch.report.numbers import count, fixed, join_words, percent, plural, significant
from modelsearch.report.sections.model import coefficient_table
from modelsearch.results.searches import ModelSearch
from modelsearch.validation.scores import MEAN, PLAIN
from modelsearch.validation.verdict import Validation

_MOST_TERMS_SHOWN = 20


def scheme(validation: Validation) -> str:
    if validation.holdout:
        return validation.resampling.holdout_phrase.format(percent(validation.holdout))
    return validation.resampling.folds_phrase.format(validation.folds)


def held_out_sentence(validation: Validation) -> str:
    rivals = {"plain regression": validation.baseline_cv_rmse, "the mean alone": validation.mean_cv_rmse}
    if validation.lead == MEAN:
        del rivals["the mean alone"]
    others = [f"{significant(rmse)} for {name}" for name, rmse in rivals.items() if rmse is not None]
    against = f", against {join_words(others)}" if others else ""
    return f"On held-out rows ({scheme(validation)}) the RMSE is {significant(validation.cv_rmse)}{against}."


def validation_cautions(result: ModelSearch) -> list[str]:
    validation, sentences = result.validation, []
    if result.skipped:
        sentences.append(f"Resampling was skipped: {result.skipped}.")
    elif validation is None and result.best:
        sentences.append("Not validated (--no-validate): a search finds something even in noise.")
    if validation is None:
        return sentences
    if caution := validation.resampling.caution:
        sentences.append(caution)
    if validation.blow_up and validation.lead != MEAN:
        rows = join_words(f"row {row} ({percent(share)})" for row, share in validation.blow_up)
        sentences.append(f"Most of the held-out error comes from {rows}. Check for an extreme value there.")
    return sentences


def validation_section(result: ModelSearch) -> list[Block]:
    validation = result.validation
    if validation is None:
        return []
    blocks: list[Block] = [Heading("Validation")]
    if description := validation.resampling.description:
        blocks.append(Paragraph(description))
    if chance := validation.chance:
        text = (
            f"The whole search was repeated on {plural(chance.shuffles, 'shuffle')} of the response. In "
            f"{count(chance.as_good)} of them its winner was as good as this one: chance p = {chance.p:.3g}"
            + (", the least that this many shuffles can show." if not chance.as_good else ".")
        )
        blocks += [Heading("Chance test", 2), Paragraph(text)]
    scores, recommended = validation.scores, validation.lead
    rows: list[list[Text]] = [
        ["this search, in the sample", significant(validation.rmse), fixed(validation.r2, 4)]
    ] * bool(result.best)
    for choice in scores.losses:
        name = Strong(f"{choice} (recommended)") if choice == recommended else choice
        rows.append([name, significant(scores.rmse(choice)), fixed(scores.r2(choice), 4)])
    text = (
        f"Each choice was made afresh from the training rows of {scheme(validation)}, and scored on the rows held "
        f"out, in the units of {result.study.dataset.target}. Held-out R² is measured against the mean alone."
        + " Plain regression has too many terms for these rows."
        * (PLAIN not in scores.losses)
    )
    blocks += [
        Heading("Cross-validation", 2),
        Paragraph(text),
        Table("Error on held-out rows", ["Choice", "RMSE", "R²"], rows),
    ]
    if result.recommended:
        blocks.append(
            coefficient_table(
                result.recommended,
                caption="Coefficients of the recommended model",
            )
        )
    return blocks


def stability_section(result: ModelSearch) -> list[Block]:
    from modelsearch.report.figures.data import stability_plot

    stability = result.stability
    if stability is None:
        return []
    best = result.best.terms if result.best else []
    shown = {
        term: share
        for place, (term, share) in enumerate(stability.terms.items())
        if place < _MOST_TERMS_SHOWN or term in best
    }
    resamples = stability.resampling.bootstrap_phrase.format(plural(stability.resamples, "resample"))
    text = (
        f"The search was repeated on {resamples}. "
        f"{percent(stability.winner)} chose the best model itself, and {percent(stability.no_model)} found no model. "
        "Repeated rows make a resample favour larger models than a new sample would."
    )
    blocks: list[Block] = [
        Heading("Stability"),
        Paragraph(text),
        Table(
            "How often each predictor was chosen",
            ["Predictor", "Chosen"],
            [[n, percent(s)] for n, s in stability.predictors.items()],
        ),
    ]
    if shown:
        rows = [[term, percent(share), "yes" * (term in best)] for term, share in shown.items()]
        blocks.append(
            Table(
                "How often the leading terms were chosen",
                ["Term", "Chosen", "In the best model"],
                rows,
                "lrl",
            )
        )
        blocks.append(
            Figure(
                "stability.png",
                "How often the leading terms were chosen; the best model's are blue",
                stability_plot(shown, best),
            )
        )
    return blocks
