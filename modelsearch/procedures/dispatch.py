"""Which procedure the options ask for, and the options that do not go together."""

from modelsearch.engine.problem import Plan
from modelsearch.errors import ModelSearchError
from modelsearch.inference.akaike import Choices
from modelsearch.method.rules import FEWEST_ROWS
from modelsearch.method.steering import forced_products
from modelsearch.options import SearchOptions, opt
from modelsearch.procedures import shuffles, stepwise_path
from modelsearch.procedures.all_possible import AllPossibleModels
from modelsearch.procedures.best_subsets import BestSubsets
from modelsearch.procedures.likelihood import shuffles as likelihood
from modelsearch.procedures.likelihood import stepwise as moves
from modelsearch.procedures.likelihood.best_subsets import BestLikelihoodSubsets
from modelsearch.procedures.planning import make_plan
from modelsearch.procedures.procedure import Kernels, Procedure, Sample
from modelsearch.procedures.stepwise import Stepwise
from modelsearch.study.study import Study

_LEAST_SQUARES = Kernels(Sample.of, shuffles.shuffled_scores, stepwise_path.best_entry, stepwise_path.prune)
_LIKELIHOOD = Kernels(
    likelihood.LikelihoodSample.of, likelihood.shuffled_scores, moves.best_entry, moves.prune
)


def check_search_options(options: SearchOptions) -> None:
    needs_exact = {
        opt.rules(False): not options.rules,
        opt.max_terms: options.max_terms,
        opt.time_limit: options.time_limit,
    }
    for flag, value in needs_exact.items():
        if value and not options.exact:
            raise ModelSearchError(f"{flag} belongs to the exact search. Add {opt.exact}.")
    if options.exact and options.method:
        raise ModelSearchError(f"{opt.exact} and {opt.method} are two ways to choose a model. Use one.")
    if not options.validate and (options.holdout or options.shuffles):
        raise ModelSearchError(
            f"{opt.holdout} and {opt.shuffles} belong to validation. Leave out {opt.validate(False)}."
        )
    if options.time and not options.series:
        raise ModelSearchError(
            f"{opt.time} says that the rows are a series, and {opt.series(False)} that they are not. Use one."
        )
    if options.resume and not options.checkpoint:
        raise ModelSearchError(
            f"{opt.resume} needs {opt.checkpoint}, the folder that holds the saved progress."
        )
    if options.jobs == 0:
        raise ModelSearchError(f"{opt.jobs} is 1 or more. Leave it out to use every core.")


def choose_procedure(study: Study, options: SearchOptions) -> Procedure:
    if options.holdout:
        _check_holdout(len(study.rows), options.holdout)
    plan = make_plan(study, options, aside=bool(options.exact or options.method))
    ordinary = ordinary_procedure(plan)
    if not (options.exact or options.method):
        return ordinary
    if by_likelihood := ordinary.kernels is _LIKELIHOOD:
        _check_for_likelihood(options, f"a {plan.recipe.distribution.name} response")
    if options.method:
        return Stepwise(plan, ordinary.kernels, options.method)
    return (BestLikelihoodSubsets if by_likelihood else BestSubsets)(plan, ordinary.kernels, options)


def ordinary_procedure(plan: Plan) -> Procedure:
    return AllPossibleModels(plan, _LIKELIHOOD if plan.recipe.distribution.iterative else _LEAST_SQUARES)


def _check_for_likelihood(options: SearchOptions, response: str) -> None:
    if options.vif:
        flag = opt.exact if options.exact else opt.method
        raise ModelSearchError(f"{flag} cannot apply {opt.vif} to {response}. Leave out one of them.")
    if options.exact and options.rules:
        raise ModelSearchError(
            f"{opt.exact} cannot apply the method's rules to {response}. Add {opt.rules(False)}, or leave out "
            f"{opt.exact}."
        )


def _check_holdout(rows: int, share: float) -> None:
    if (left := rows - max(round(rows * share), 1)) < FEWEST_ROWS:
        raise ModelSearchError(
            f"{opt.holdout(f'{share:g}')} leaves {left} of the {rows:,} rows to learn from, and a search needs "
            f"{FEWEST_ROWS}. Hold out a smaller share."
        )


def choices_in(sample: Sample, plan: Plan) -> Choices:
    """What the models of this sample are picked from.

    The method tests each term in the company of each of the others, and so gives it that many chances.
    """
    encoding = sample.design.encoding
    forced = [frozenset(encoding.columns_in(product)) for product in forced_products(plan.steering, encoding)]
    return Choices(len(encoding.predictors), sample.pool.choices**2, forced, plan.steering.hierarchy)
