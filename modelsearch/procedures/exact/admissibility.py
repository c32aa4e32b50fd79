"""The final word on a subset, which the method's own steps have."""

import numpy as np

from modelsearch.arrays import Flags, Floats, Ints
from modelsearch.engine.models import Models
from modelsearch.method import ranking
from modelsearch.method.compiling import entry_point, inlined
from modelsearch.method.rules import SELECTED
from modelsearch.method.state import Constraints, Problem, Workspace, new_workspace
from modelsearch.method.steps import run_steps
from modelsearch.procedures.exact.subsets import SubsetProblem

_MOST_SEEDS = 256


def admissible(search: SubsetProblem, work: Workspace, subsets: Flags) -> tuple[Flags, Floats]:
    """The subsets that pass the steps with nothing removed, and their SSE / SST."""
    sse = np.empty(len(subsets))
    _judge(search.problem, search.constraints, search.space.listing, work, subsets, sse)
    passed = sse >= 0
    sse[sse <= search.space.exact_limit] = 0.0
    return subsets[passed], sse[passed]


@inlined
def list_terms(listing: Ints, terms: Ints, inside: Flags) -> int:
    size = 0
    for term in listing:
        terms[size + 1] = term
        size += inside[term]
    return size


@entry_point
def _judge(
    problem: Problem,
    constraints: Constraints | None,
    listing: Ints,
    work: Workspace,
    subsets: Flags,
    sse: Floats,
) -> None:
    for row in range(len(sse)):
        size = list_terms(listing, work.terms, subsets[row])
        status, removed, eliminated, share = run_steps(problem, constraints, work, size)
        sse[row] = share if status == SELECTED and not removed and not eliminated else -1.0


def admissible_seeds(search: SubsetProblem, seeds: Models) -> tuple[Flags, Floats]:
    """The best seeds that are admissible here, and their SSE."""
    space = search.space
    order = ranking.rank(search.problem.rows, seeds.sizes, seeds.sse)[0]
    order = order[seeds.sizes[order] <= space.largest][:_MOST_SEEDS]
    subsets = np.zeros((len(order), len(space.forced)), np.bool_)
    for row, model in enumerate(order):
        subsets[row, list(seeds.terms_of(model))] = True
    complete = ~((subsets @ space.needs | space.forced) & ~subsets).any(axis=1)
    return admissible(search, new_workspace(search.problem, space.largest), subsets[complete])
