"""Which procedure a yes/no or count response gets, and the options that do not carry over."""

from modelsearch.engine.problem import Plan
from modelsearch.errors import ModelSearchError
from modelsearch.options import SearchOptions, opt
from modelsearch.procedures.likelihood.best_subsets import BestLikelihoodSubsets
from modelsearch.procedures.likelihood.procedures import AllLikelihoodModels
from modelsearch.procedures.likelihood.stepwise import LikelihoodStepwise
from modelsearch.procedures.procedure import Procedure


def likelihood_procedure(plan: Plan, options: SearchOptions) -> Procedure:
    response = f"a {plan.recipe.distribution.name} response"
    if not (options.exact or options.method):
        return AllLikelihoodModels(plan)
    if options.vif:
        flag = opt.exact if options.exact else opt.method
        raise ModelSearchError(f"{flag} cannot apply {opt.vif} to {response}. Leave out one of them.")
    if options.method:
        return LikelihoodStepwise(plan, options.method)
    if options.rules:
        raise ModelSearchError(
            f"{opt.exact} cannot apply the method's rules to {response}. Add {opt.rules(False)}, or leave out "
            f"{opt.exact}."
        )
    return BestLikelihoodSubsets(plan, options)
