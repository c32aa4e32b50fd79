"""First bounds, from models that are already known."""

import numpy as np

from modelsearch.arrays import Flags, Floats
from modelsearch.engine.models import Models
from modelsearch.method import ranking
from modelsearch.method.state import new_workspace
from modelsearch.procedures.exact.judging import admissible
from modelsearch.procedures.exact.space import Search

_MOST_SEEDS = 256


def admissible_seeds(search: Search, seeds: Models) -> tuple[Flags, Floats]:
    """The best seeds that are admissible here, and their SSE."""
    space = search.space
    order = ranking.rank(search.problem.rows, seeds.sizes, seeds.sse)[0]
    order = order[seeds.sizes[order] <= space.largest][:_MOST_SEEDS]
    subsets = np.zeros((len(order), len(space.forced)), np.bool_)
    for row, model in enumerate(order):
        subsets[row, list(seeds.terms_of(model))] = True
    complete = ~((subsets @ space.needs | space.forced) & ~subsets).any(axis=1)
    return admissible(search, new_workspace(search.problem, space.largest), subsets[complete])
