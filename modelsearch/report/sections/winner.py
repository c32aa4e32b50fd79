"""What the first screen says of the method's winner, whether it leads or not."""

from modelsearch.fitted.model import Model
from modelsearch.options import opt
from modelsearch.report.families import words_for
from modelsearch.report.numbers import join_words, percent, plural, significant
from modelsearch.report.sections.procedures import account_of
from modelsearch.report.sections.trace import STATUS_MEANINGS
from modelsearch.report.sections.validation import held_out_error
from modelsearch.results.searches import ModelSearch
from modelsearch.validation.chance import CHANCE_LEVEL
from modelsearch.validation.lead import lacks_intercepts
from modelsearch.validation.scores import LEAD, MEAN, METHOD, PLAIN, SECOND, STANDARD
from modelsearch.validation.verdict import Validation

_SECOND = "This model comes from a second search, built to predict."
_PLAIN = "This model is plain regression on every predictor, which predicts clearly better than the searches' models."
_STANDARD = "This is the experiment's standard model."
_MOST_TERMS_NAMED = 4
_ALIKE = 0.01  # Held-out errors that differ by less than this share.


def winner_sentences(result: ModelSearch) -> str:
    best, model, validation, account = result.best, result.model, result.validation, account_of(result)
    origin = {PLAIN: _PLAIN, STANDARD: _STANDARD}.get(validation.lead if validation else "", _SECOND)
    if best is None:
        sentences = [account.sentence() or _why_none(result)]
        if model and model.terms:
            sentences.append(origin)
    elif model is best or model is None or validation is None:
        sentences = [account.standing(best), account.sentence()]
        if validation:
            sentences.append("A second search found nothing clearly better.")
    else:
        size = (
            ", ".join(best.terms) if len(best.terms) <= _MOST_TERMS_NAMED else plural(len(best.terms), "term")
        )
        size += (
            ", by least squares"
            if words_for(model).regression != words_for(best).regression and not best.distribution.iterative
            else ""
        )
        opening = f"{origin} " if model.terms else ""
        subject = f"{opening}{account.subject(best)} ({size})"
        comparison = (
            "is in the report" if validation.lead == STANDARD else _comparison(best, model, validation)
        )
        sentences = [f"{subject} {comparison}.", account.sentence()]
    if result.stability and best:
        resamples = plural(result.stability.resamples, "bootstrap resample")
        sentences.append(f"{percent(result.stability.winner)} of {resamples} chose the same winner.")
    return " ".join(filter(None, sentences))


def _comparison(best: Model, model: Model, validation: Validation) -> str:
    if validation.best_cv_rmse is None:
        return "could not predict every held-out row"
    name, error = held_out_error(validation)
    errors = {label: error(label) or 0.0 for label in (METHOD, LEAD, SECOND, MEAN)}

    def against(label: str) -> str:
        return f"held-out {name} {significant(errors[METHOD])} against {significant(errors[label])}"

    if not validation.signal and (p := validation.chance_p) is not None:
        if p <= CHANCE_LEVEL:
            return f"has chance p = {p:.2g} on its own, too weak once both searches are counted"
        return f"does not beat chance either (p = {p:.2g}; {against(MEAN)} for the mean)"
    if errors[METHOD] > errors[MEAN]:
        return f"predicts worse than the mean alone: {against(MEAN)}"
    excess = errors[METHOD] / errors[LEAD] - 1 if errors[LEAD] and not best.exact else 0.0
    if excess > _ALIKE:
        return f"predicts {percent(excess)} worse: {against(LEAD)}"
    how = f"predicts {percent(-excess)} better" if excess < -_ALIKE else "predicts as well"
    if lacks_intercepts(best.equation):
        return f"{how} ({against(LEAD)}), but gives a category slopes without intercepts of its own"
    if len(best.terms) > len(model.terms):
        return (
            f"{how}, but is longer{' and its gain is not clear' if excess < -_ALIKE else ''}: {against(LEAD)}"
        )
    if errors[METHOD] > errors[SECOND] * (1 + _ALIKE) > 0:
        return f"predicts {percent(errors[METHOD] / errors[SECOND] - 1)} worse than the second search"
    return f"{how}, {'which is not' if excess < -_ALIKE else 'without'} a clear gain: {against(LEAD)}"


def _why_none(result: ModelSearch) -> str:
    counts = result.status_counts.items()
    reasons = join_words(f"{plural(n, 'parent')} {STATUS_MEANINGS[status]}" for status, n in counts)
    text = f"The method selected no model: {reasons}."
    if "separated" in result.status_counts and not result.validation:
        return f"{text} To see which terms separate it, name the predictors in fit."
    if not (result.options.center or result.validation) and result.family.degree > 1:
        text += f" A curve in a predictor that lies far from 0, such as a year, shows only with {opt.center}."
    return text
