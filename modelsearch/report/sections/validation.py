"""The chance test, cross-validation, and how stable the choice is."""

from collections.abc import Callable

from modelsearch.names import listed
from modelsearch.options import opt
from modelsearch.report.document import Block, Figure, Heading, Paragraph, Strong, TableBlock, Text
from modelsearch.report.families import words
from modelsearch.report.numbers import count, fixed, join_words, percent, plural, significant
from modelsearch.report.sections.dependence import cautions, phrases, resampling_text
from modelsearch.results.searches import ModelSearch
from modelsearch.validation.scores import LEAD, MEAN, NAIVE, PLAIN, STANDARD
from modelsearch.validation.verdict import Validation

_MOST_TERMS_SHOWN = 20


def scheme(validation: Validation) -> str:
    folds, holdout, _ = phrases(validation.scores.dependence)
    return (
        holdout.format(percent(validation.holdout)) if validation.holdout else folds.format(validation.folds)
    )


def held_out_error(validation: Validation) -> tuple[str, Callable[[str], float | None]]:
    """The name of the error that judges the choices, and its value for each."""
    name = words(validation.scores.distribution).error
    return name, validation.scores.rmse if name == "RMSE" else validation.log_loss


def held_out_sentence(validation: Validation) -> str:
    name, error = held_out_error(validation)
    rivals = {PLAIN: PLAIN, NAIVE: "repeating the last season", MEAN: MEAN}
    others = [
        f"{significant(error(rival))} for {text}"
        for rival, text in rivals.items()
        if error(rival) is not None and rival != validation.lead
    ]
    against = f", against {join_words(others)}" if others else ""
    if validation.cv_auc and validation.lead != MEAN:
        against += f"; the area under the ROC curve is {fixed(validation.cv_auc, 3)}"
    dependence = validation.scores.dependence
    rows = "later rows" if dependence.forward else "rows"
    rows = "groups" if dependence.kind == "grouped" and not dependence.absorbed else rows
    aside = ", outliers aside" * validation.without_outliers
    return f"On {rows} that it was not fitted to{aside}, its error ({name}) is {significant(error(LEAD))}{against}."


def verdict_blocks(result: ModelSearch) -> list[Block]:
    if result.validation:
        verdict = result.validation.verdict
        return [*_separation(result), Paragraph(Strong(verdict.text) if verdict.poor else verdict.text)]
    if result.skipped:
        return [Paragraph(Strong(f"Resampling was skipped: {result.skipped}."))]
    unchecked = f"Not validated ({opt.validate(False)}): a search finds something even in noise."
    return [Paragraph(unchecked)] if result.best else []


def _separation(result: ModelSearch) -> list[Block]:
    """What is said of chance and of held-out rows is of the models without these."""
    if not (names := result.validation.separating if result.validation else ()):
        return []
    text = (
        f"Separation: {listed(names)} can foretell {result.study.dataset.target} without error in some or all rows, "
        "which leaves no finite estimate, so the searches could not use every term."
    )
    remedy = " Check whether a predictor is derived from the response, or merge a rare level."
    return [Paragraph([Strong(text), remedy])]


def validation_cautions(result: ModelSearch) -> list[str]:
    validation = result.validation
    if validation is None:
        return cautions(result.study.dependence)
    sentences = [f"The bootstrap was skipped: {result.skipped}."] if result.skipped else []
    sentences += cautions(result.study.dependence)
    if share := validation.nearer_than_plain:
        sentences.append(
            f"Plain regression has the lower RMSE, but this model is nearer on {percent(share)} of the rows."
        )
    if validation.blow_up and validation.lead not in (MEAN, STANDARD):
        rows = join_words(f"row {row} ({percent(share)})" for row, share in validation.blow_up)
        sentences.append(
            f"Most of the error in predicting comes from {rows}. Check for an extreme value there."
        )
    return sentences


def validation_section(result: ModelSearch) -> list[Block]:
    validation = result.validation
    if validation is None:
        return []
    description = resampling_text(result.study.dependence)
    return [
        Heading("Validation"),
        *([Paragraph(description)] if description else []),
        Heading("Chance test", 2),
        Paragraph(_chance_text(validation)),
        Heading("Cross-validation", 2),
        *_held_out_blocks(validation, result.study.dataset.target),
        *_chosen_blocks(result, validation.chosen),
    ]


def _chance_text(validation: Validation) -> str:
    text = (
        "A search finds something even in noise, so both searches were repeated on responses with no signal."
    )
    if chance := validation.chance:
        least = "" if chance.as_good else ", the least that this many can show"
        text += (
            f" In {count(chance.as_good)} of {plural(chance.shuffles, 'shuffle')} the method's winner was as good "
            f"as on the data: p = {chance.p:.3g}{least}."
        )
    if validation.experiment:
        together = "The experiment's own test and the second search's together give"
        return f"{text} {together} p = {validation.model_chance_p:.3g}."
    return f"{text} For the two searches together, allowing for the two tries, p = {validation.model_chance_p:.3g}."


def _held_out_blocks(validation: Validation, target: str) -> list[Block]:
    scores = validation.scores
    columns = {
        choice: words(scores.distribution).held_out_columns(validation, choice) for choice in scores.losses
    }
    rows: list[list[Text]] = [
        [Strong(one) if one == LEAD else one, *cells.values()] for one, cells in columns.items()
    ]
    units = f", in the units of {target}" if "RMSE" in columns[LEAD] else ""
    text = (
        f"Each choice was made afresh from the training rows of {scheme(validation)}, and scored on the rows held "
        f"out{units}. The model to use is that of {validation.lead}; its row also counts the "
        "choice among them, made without the fold that is scored. Held-out R² is measured against "
        "the mean alone."
    )
    if units:
        text += f" On the rows that it was fitted to, the model has RMSE {significant(validation.rmse)}."
    if STANDARD in scores.losses:
        text += " The standard model's terms were chosen on all the runs, which flatters it here."
    if PLAIN not in scores.losses:
        text += " Plain regression has too many terms for these rows."
    return [Paragraph(text), TableBlock("Error on held-out rows", ["Choice", *columns[LEAD]], rows)]


def _chosen_blocks(result: ModelSearch, shares: dict[str, float]) -> list[Block]:
    model = result.model
    if model is None or not model.terms:
        return []
    used = {name for one in model.equation.encoding.predictors for name in model.inputs.sources(one)}
    rows = [
        [name, percent(shares.get(name, 0.0)), "yes" if name in used else ""]
        for place, name in enumerate(dict.fromkeys([*shares, *sorted(used)]))
        if place < _MOST_TERMS_SHOWN or name in used
    ]
    text = (
        "The second search is repeated on parts of the rows, with several penalties, and each run counts by how well "
        "it predicts. A predictor that is seldom chosen owes its place to these particular rows."
    )
    table = TableBlock(
        "How often the second search chose each predictor",
        ["Predictor", "Chosen", "In the model"],
        rows,
        "lrl",
    )
    return [Heading("Chosen predictors", 2), Paragraph(text), table]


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
    resamples = phrases(stability.dependence)[2].format(plural(stability.resamples, "resample"))
    text = (
        f"The search was repeated on {resamples}. "
        f"{percent(stability.winner)} chose the winner itself, and {percent(stability.no_model)} found no model. "
        "Repeated rows make a resample favour larger models than a new sample would."
    )
    blocks: list[Block] = [
        Heading("Stability of the method's winner"),
        Paragraph(text),
        TableBlock(
            "How often each predictor was chosen",
            ["Predictor", "Chosen"],
            [[n, percent(s)] for n, s in stability.predictors.items()],
        ),
    ]
    if shown:
        rows = [[term, percent(share), "yes" * (term in best)] for term, share in shown.items()]
        blocks.append(
            TableBlock(
                "How often the leading terms were chosen",
                ["Term", "Chosen", "In the winner"],
                rows,
                "lrl",
            )
        )
        blocks.append(
            Figure(
                "stability.png",
                "How often the leading terms were chosen; the winner's are blue",
                stability_plot(shown, best),
            )
        )
    return blocks
