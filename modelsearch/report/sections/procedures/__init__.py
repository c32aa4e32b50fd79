"""What a report says that is particular to one procedure."""

from modelsearch.procedures.best_subsets import SubsetSelection
from modelsearch.procedures.stepwise import StepwiseSelection
from modelsearch.report.sections.procedures.account import Account
from modelsearch.report.sections.procedures.exact import SubsetAccount
from modelsearch.report.sections.procedures.stepwise import StepwiseAccount
from modelsearch.results.searches import ModelSearch


def account_of(result: ModelSearch) -> Account:
    match result.selection:
        case StepwiseSelection() as selection:
            return StepwiseAccount(result, selection)
        case SubsetSelection() as selection:
            return SubsetAccount(result, selection)
    return Account(result)
