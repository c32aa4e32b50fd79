"""Which procedure a yes/no or count response gets, and the options that do not carry over."""

from modelsearch.engine.problem import Plan
from modelsearch.errors import ModelSearchError
from modelsearch.options import SearchOptions
from modelsearch.procedures.likelihood.best_subsets import BestLikelihoodSubsets
from modelsearch.procedures.likelihood.procedures import AllLikelihoodModels
from modelsearch.procedures.procedure import Procedure


def likelihood_procedure(plan: Plan, options: SearchOptions) -> Procedure:
    response = f"a {plan.recipe.distribution.name} response"
    if options.method:
        raise ModelSearchError(f"--method is not available for {response}. Leave it out.")
    if not options.exact:
        return AllLikelihoodModels(plan)
    if options.rules:
        raise ModelSearchError(
            f"--exact cannot apply the method's rules to {response}. Add --no-rules, or leave out --exact."
        )
    if options.vif:
        raise ModelSearchError(f"--exact cannot apply --vif to {response}. Leave out one of them.")
    return BestLikelihoodSubsets(plan, options)
