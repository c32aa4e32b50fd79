"""Which terms are in the model, and which of them may be removed."""

from modelsearch.method.compiling import kernel
from modelsearch.method.state import Constraints, Workspace


@kernel
def compact(work: Workspace, k: int) -> int:
    """Close the gaps left by terms marked absent, keeping the order."""
    kept = 0
    for position in range(1, k + 1):
        term = work.terms[position]
        work.terms[kept + 1] = term
        kept += work.present[term]
    return kept


@kernel
def lock(constraints: Constraints, work: Workspace, k: int) -> None:
    """Mark the terms that are forced in, or that a term still present needs."""
    for position in range(1, k + 1):
        work.locked[work.terms[position]] = constraints.forced[work.terms[position]]
    for position in range(1, k + 1):
        term = work.terms[position]
        if work.present[term]:
            for index in range(constraints.need_starts[term], constraints.need_starts[term + 1]):
                work.locked[constraints.needs[index]] = True
