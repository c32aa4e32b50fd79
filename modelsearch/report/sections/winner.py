"""What the first screen says of the method's winner, whether it leads or not."""

from modelsearch.fitted.model import Model
from modelsearch.names import listed
from modelsearch.options import opt
from modelsearch.report.families import words_for
from modelsearch.report.numbers import join_words, percent, plural, significant
from modelsearch.report.sections.procedures import account_of
from modelsearch.report.sections.trace import STATUS_MEANINGS
from modelsearch.report.sections.validation import held_out_error, held_out_sentence
from modelsearch.results.searches import ModelSearch
from modelsearch.validation.chance import CHANCE_LEVEL
from modelsearch.validation.lead import lacks_intercepts
from modelsearch.validation.scores import LEAD, MEAN, METHOD, PLAIN, STANDARD
from modelsearch.validation.verdict import Validation

_ORIGINS = {
    PLAIN: "This is plain regression on every predictor.",
    STANDARD: "This is the experiment's standard model.",
}
_ALIKE = 0.01  # Held-out errors that differ by less than this share.


def winner_sentences(result: ModelSearch) -> str:
    best, model, validation, account = result.best, result.model, result.validation, account_of(result)
    sentences = [_ORIGINS.get(validation.lead, "")] if validation and model and model.terms else []
    if validation and model and validation.lead == PLAIN and model.goodness.estimator:
        sentences.append("Choosing among them was not clearly better.")
    if best is None:
        sentences.append(account.sentence() or _why_none(result))
    elif model is best or model is None or validation is None:
        sentences += [account.leading(best), account.sentence()]
    else:
        size = plural(len(best.terms), "term")
        if words_for(model).regression != words_for(best).regression and not best.distribution.iterative:
            size += ", by least squares"
        sentences += [
            f"{account.subject(best)} ({size}), {_comparison(best, model, validation)}.",
            account.sentence(),
        ]
    if result.stability and best:
        resamples = plural(result.stability.resamples, "bootstrap resample")
        sentences.append(f"{percent(result.stability.winner)} of {resamples} chose the same winner.")
    return " ".join(filter(None, sentences))


def standing_paragraph(result: ModelSearch) -> str:
    """For a report that has the winner as its result: how it predicts, beside the model to use."""
    best, model, validation = result.best, result.model, result.validation
    if validation is None or best is None or model is None:
        return "The winner was not tested on other rows, and a search finds something even in noise."
    if model is best:
        return f"{validation.verdict.text} {held_out_sentence(validation)} No other model was clearly better."
    name, error = held_out_error(validation)
    other = f"a model of {listed(model.terms, 8)}" if model.terms else MEAN
    procedure = account_of(result).name
    figures = (
        f" Each search was repeated without some rows, and its error ({name}) on those rows is "
        f"{significant(error(METHOD))} for the one that chose {best.id} and {significant(error(LEAD))} for the other."
    ) * (error(METHOD) is not None)
    return (
        f"For prediction, modelsearch recommends {other}, which is in model.json; {best.id} is in best.json. "
        f"{procedure} {_comparison(best, model, validation)}.{figures}"
    )


def _comparison(best: Model, model: Model, validation: Validation) -> str:
    if validation.lead == STANDARD:
        return "takes no account of the design"
    if validation.best_cv_rmse is None:
        return "could not predict every new row"
    error = held_out_error(validation)[1]
    errors = {label: error(label) or 0.0 for label in (METHOD, LEAD, MEAN)}
    if not validation.signal and (p := validation.chance_p) is not None:
        return "does not beat chance" + " once all that was tried is counted" * (p <= CHANCE_LEVEL)
    if errors[METHOD] > errors[MEAN]:
        return "predicts worse than the mean alone"
    excess = errors[METHOD] / errors[LEAD] - 1 if errors[LEAD] and not best.exact else 0.0
    if excess > _ALIKE:
        return f"predicts {percent(excess)} worse"
    how = f"predicts {percent(-excess)} better" if excess < -_ALIKE else "predicts as well"
    if lacks_intercepts(best.equation):
        return f"{how}, but gives a category slopes without intercepts of its own"
    if len(best.terms) > len(model.terms):
        return f"{how}, but with more terms{' and no clear gain' if excess < -_ALIKE else ''}"
    return f"{how}, {'which is not' if excess < -_ALIKE else 'without'} a clear gain"


def _why_none(result: ModelSearch) -> str:
    counts = result.status_counts.items()
    reasons = join_words(f"{plural(n, 'possible model')} {STATUS_MEANINGS[status]}" for status, n in counts)
    text = f"Zainodin's method selected no model: {reasons}."
    if "separated" in result.status_counts and not result.validation:
        return f"{text} To see which terms separate it, name the predictors in fit."
    if not (result.options.center or result.validation) and result.family.degree > 1:
        text += f" A curve in a predictor that lies far from 0, such as a year, shows only with {opt.center}."
    return text
