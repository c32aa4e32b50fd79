"""The methods paragraph, and the command that reproduces a run."""

from modelsearch.design.predictors import Categorical
from modelsearch.examples import EXAMPLES
from modelsearch.report.document import Block, Bullets, CodeBlock, Heading, Paragraph
from modelsearch.report.families import words, words_for
from modelsearch.report.numbers import join_words, plural
from modelsearch.report.reproduction import run_command
from modelsearch.report.sections.dependence import clustered_by
from modelsearch.report.sections.procedures import account_of
from modelsearch.report.sections.validation import scheme
from modelsearch.results.searches import ModelSearch
from modelsearch.study.study import VERSION, Study
from modelsearch.validation.scores import STANDARD

_CITATION = "Zainodin, Abdullah and Khuneswari (2014), Science International 2(3):64-71"
_INTERVALS = (
    "Intervals and adjusted p-values take robust standard errors from a refit with the omitted predictors added. "
    "They extend further towards that refit's estimate, and towards the fit without each term in proportion to that "
    "fit's Akaike weight."
)


def methods_section(
    study: Study, search: ModelSearch | None = None, *, of_winner: bool = False
) -> list[Block]:
    blocks: list[Block] = [Heading("Methods"), Paragraph(methods_text(study, search, of_winner=of_winner))]
    if search:
        blocks += [
            Paragraph("Points that the paper leaves open, and that modelsearch settled in this run:"),
            Bullets(_own_rules(search)),
        ]
    return blocks + reproduction(study)


def methods_text(study: Study, search: ModelSearch | None = None, *, of_winner: bool = False) -> str:
    """Of the model to use, unless it is `of_winner`."""
    model = search and (search.best if of_winner else search.model)
    distribution = study.design.distribution
    squares = words(distribution, study.design.estimator).fitted_by(study)
    sentences = [
        f"Models were fitted to {plural(len(study.rows), 'row')} by {squares}, with modelsearch {VERSION}."
    ]
    if imputation := study.imputation:
        sentences.append(
            f"Gaps in the predictors of {plural(len(imputation.numbers), 'row')} were imputed "
            f"{imputation.stack.imputations} times by chained equations that included the response, with predictive "
            "mean matching for numbers and discriminant analysis for categories. Models were fitted to the stacked "
            "imputations, and variances pooled by Rubin's rules."
        )
    if study.dataset.frequency:
        sentences.append(f"A row of the file counted as many times as {study.dataset.frequency} says.")
    if study.dataset.sampled:
        sentences.append("The weights were taken as sampling weights, with sandwich standard errors.")
    if absorbed := study.dependence.absorbed:
        sentences.append(f"Each {absorbed} had its own intercept (a fixed effect).")
    if clusters := study.dependence.clusters:
        sentences.append(
            f"Standard errors were {clustered_by(clusters)}, with the CR2 correction and Bell and McCaffrey's degrees "
            "of freedom where the groups were few or uneven, and otherwise with CR1."
        )
    if search:
        sentences += _search_sentences(search)
        sentences += [_INTERVALS] * bool(model) if of_winner else _validation_sentences(search)
    if model and model.distribution.name != distribution.name:
        sentences.append(f"The model reported is a {words_for(model).regression}, by maximum likelihood.")
    if model and model.goodness.estimator:
        sentences.append(f"The model reported was fitted by {words_for(model).fitted_by(study)}.")
    response = model.response if model else study.response
    if response != study.dataset.target:
        sentences.append(
            f"The model's figures of fit refer to {response} and cannot be compared with those on another scale; "
            "predictions return to the original scale by Duan's smearing estimate."
        )
    if study.options.example:
        sentences.append(f"The data are {EXAMPLES[study.options.example].credit}")
    return " ".join(sentences)


def reproduction(study: Study) -> list[Block]:
    return [Paragraph("To repeat this run:"), CodeBlock(run_command(study))]


def _search_sentences(result: ModelSearch) -> list[str]:
    options, family = result.options, result.family
    test = words(result.study.design.distribution).restriction_test
    sentences = [
        f"The search followed {_CITATION}. All {plural(family.parents, 'possible model')} up to degree {family.degree} "
        f"and interaction order {family.interactions}, of at most {plural(family.max_predictors, 'predictor')}, were "
        f"listed. In each, terms correlated above |r| = {options.threshold:g} were removed by cases A, B and C, and "
        f"the global, coefficient and {test}s were made at α = {options.alpha:g}. The selected models were "
        "compared by eight criteria in Ramanathan's forms."
    ]
    if result.selection.ordinary is None:
        sentences = [
            f"The terms were the predictors' powers and products up to degree {family.degree} and interaction order "
            f"{family.interactions}. Models were compared by the eight criteria of {_CITATION}."
        ]
    if result.screened_out:
        sentences.append(
            f"The {family.predictors} predictors searched were first chosen from {len(result.study.predictors):,} by "
            "forward selection among their lines, curves and pairwise products. Every rerun repeated that screening."
        )
    steering = [
        *(f"forced in {terms}" for terms in options.keep),
        *["kept the lower-order terms of every term"] * options.hierarchy,
        *([] if options.whole_factors else ["tested each factor's dummies one by one"]),
        *(f"required the direction {sign}" for sign in options.sign),
        *[f"limited variance inflation factors to {options.vif}"] * bool(options.vif),
    ]
    if steering:
        sentences.append(f"The search {join_words(steering)}.")
    if sentence := account_of(result).methods_sentence:
        sentences.append(sentence)
    return sentences


def _validation_sentences(result: ModelSearch) -> list[str]:
    validation, model = result.validation, result.model
    if validation is None:
        return [_INTERVALS] if model else []
    misfit = words(result.study.design.distribution).penalised
    sentences = [
        f"A second search added and dropped terms to minimise a penalised {misfit}, with each numeric predictor "
        "straight, transformed, as a power or with bends, categories whole, and products beside their main effects. "
        "Its fits were averaged by their held-out errors, with a Gaussian process, and it chose the short equation "
        "nearest to that average (projection onto a reference model).",
        "Both searches were repeated on responses made to have no signal, and their p-values were combined by a "
        f"weighted Bonferroni rule. Both were also repeated within {scheme(validation)}, and the model reported "
        "was chosen by its held-out error and its length.",
    ]
    if result.treated:
        sentences[0] = (
            "The treatment's effect was adjusted by double selection (Belloni, Chernozhukov and Hansen, 2014): for the "
            "terms that predict the response, for those that predict the treatment and, with ten rows for each, for "
            "every other predictor."
        )
        del sentences[1]
    elif validation.lead == STANDARD:
        sentences.append(
            "The model reported is the experiment's standard one: its blocks, and its significant effects with "
            "those that they contain."
        )
    sentences += [_INTERVALS] if model and model.searched else []
    return [*sentences, f"The seed was {result.options.seed}."]


def _own_rules(result: ModelSearch) -> list[str]:
    study = result.study
    counts, trace = (result.status_counts, result.trace) if result.selection.ordinary else ({}, None)
    predictors = study.design.encoding.predictors
    few_values = [
        p.name
        for p in predictors
        if not isinstance(p, Categorical) and p.highest_power < result.family.degree
    ]
    first, last = words(study.design.distribution).own_rules(len(study.rows) if result.best else 0)
    applied = {
        "A model that separates the response is not selected.": "separated" in counts,
        "A parent holds every product and power of its predictors up to its interaction order and degree.": counts,
        "A predictor that is constant, or a linear function of an earlier one, is left out.": study.design.left_out,
        f"A power needs more distinct values than its exponent, which limits {join_words(few_values)}.": few_values,
        "A category enters as dummies against a reference level, by default the most frequent.": any(
            isinstance(p, Categorical) for p in predictors
        ),
        "A model needs more than twice as many rows as coefficients.": "too_many_terms" in counts,
        "A term that depends exactly on earlier terms is removed.": trace and trace.dependent,
        "A model that fails the joint test of its eliminations is not selected.": "wald_test_failed"
        in counts,
        f"A selected model needs {result.options.rows_per_term:g} rows per term.": "too_few_rows_per_term"
        in counts,
        "Of models with equal wins, the one with fewer terms is best.": len(result.models) > 1
        and result.models[0].wins == result.models[1].wins,
        "An exact fit is not tested, and the exact fit with the fewest terms is best.": result.best
        and result.best.exact,
        "Randomness is tested by the correlation of the residuals with their position.": result.best,
    }
    return [*first, *(rule for rule, applies in applied.items() if applies), *last]
