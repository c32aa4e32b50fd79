"""First bounds, from models that are already known."""

import numpy as np

from modelsearch.arrays import Flags, Floats
from modelsearch.engine.exact.judging import judge
from modelsearch.engine.exact.space import Search, Space
from modelsearch.engine.models import Models
from modelsearch.method import ranking
from modelsearch.method.compiling import entry_point
from modelsearch.method.state import Constraints, Problem, Workspace, new_workspace

_MOST_SEEDS = 256


def admissible_seeds(search: Search, seeds: Models) -> tuple[Flags, Floats]:
    """The best seeds that are admissible here, and their SSE."""
    space = search.space
    order = ranking.rank(search.problem.rows, seeds.sizes, seeds.sse)[0]
    order = order[seeds.sizes[order] <= space.largest][:_MOST_SEEDS]
    subsets = np.zeros((len(order), len(space.forced)), np.bool_)
    for row, model in enumerate(order):
        subsets[row, list(seeds.terms_of(model))] = True
    subsets = subsets[~((subsets @ space.needs | space.forced) & ~subsets).any(axis=1)]
    sse = np.empty(len(subsets))
    work = new_workspace(search.problem, space.largest)
    _judge_all(search.problem, search.constraints, space, work, subsets, search.exact_limit, sse)
    return subsets[sse >= 0], sse[sse >= 0]


@entry_point
def _judge_all(
    problem: Problem,
    constraints: Constraints | None,
    space: Space,
    work: Workspace,
    subsets: Flags,
    exact_limit: float,
    sse: Floats,
) -> None:
    for row in range(len(sse)):
        sse[row] = judge(problem, constraints, space, work, subsets[row], exact_limit)
