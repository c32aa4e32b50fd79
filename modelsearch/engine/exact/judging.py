"""The final word on a subset, which the method's own steps have."""

from modelsearch.arrays import Flags
from modelsearch.engine.exact.space import Space
from modelsearch.method.compiling import inlined, kernel
from modelsearch.method.rules import SELECTED
from modelsearch.method.state import Constraints, Problem, Workspace
from modelsearch.method.steps import run_steps


@inlined
def list_terms(space: Space, work: Workspace, inside: Flags) -> int:
    size = 0
    for term in space.listing:
        work.terms[size + 1] = term
        size += inside[term]
    return size


@kernel
def judge(
    problem: Problem,
    constraints: Constraints | None,
    space: Space,
    work: Workspace,
    inside: Flags,
    exact_limit: float,
) -> float:
    """SSE / SST if the subset passes the steps with nothing removed, else -1."""
    status, removed, eliminated, sse = run_steps(problem, constraints, work, list_terms(space, work, inside))
    if status != SELECTED or removed or eliminated:
        return -1.0
    return 0.0 if sse <= exact_limit else sse
