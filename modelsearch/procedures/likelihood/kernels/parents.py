"""Taking consecutive parents through the steps for a likelihood."""

from math import inf, nan

from modelsearch.engine.lattice import Cursor, Pruning, cut_below, is_cut, list_terms, step_back
from modelsearch.engine.parents import Batch
from modelsearch.method.compiling import entry_point
from modelsearch.method.references import by_reference
from modelsearch.method.rules import OUTCLASSED, SELECTED, SKIPPED
from modelsearch.method.state import Constraints, Problem, Workspace
from modelsearch.method.steps import without_constants
from modelsearch.procedures.likelihood.kernels.memory import Memory
from modelsearch.procedures.likelihood.kernels.state import Fit, Observations
from modelsearch.procedures.likelihood.kernels.steps import fit_roughly, run_steps


@entry_point
def run_parents(
    problem: Problem,
    constraints: Constraints,
    cursor: Cursor,
    pruning: Pruning,
    work: Workspace,
    data: Observations,
    fit: Fit,
    memory: Memory,
    batch: Batch,
    vif_limit: float | None,
) -> int:
    """From the last parent to the first, so that each comes before the parents that it contains."""
    problem, constraints, cursor = by_reference(problem), by_reference(constraints), by_reference(cursor)
    pruning, work, batch = by_reference(pruning), by_reference(work), by_reference(batch)
    data, fit, memory = by_reference(data), by_reference(fit), by_reference(memory)
    unused = len(batch.terms)
    for index in range(len(batch.status) - 1, -1, -1):
        status, size, removed, eliminated, share = SKIPPED, 0, 0, 0, inf
        if not is_cut(pruning, cursor):
            size = list_terms(constraints, cursor, work)
            status, removed, eliminated, share = run_steps(
                problem, constraints, work, data, fit, memory, size, vif_limit
            )
        k = size - removed - eliminated if status == SELECTED else 0
        batch.status[index], batch.removed[index], batch.eliminated[index] = status, removed, eliminated
        batch.sizes[index], batch.sse[index] = k, share
        batch.wald[index] = work.wald[0] if k and eliminated else nan
        for term in range(len(work.present) - 1 if k else -1, -1, -1):
            if work.present[term]:
                unused -= 1
                batch.terms[unused] = term
        if k and len(pruning.reach):
            work.cutoff[0] = min(work.cutoff[0], share * pruning.reach[k])
        cuts = status == SKIPPED
        if status == OUTCLASSED and len(pruning.cut) and size <= problem.most_terms:
            cuts = not removed
            # A smaller parent may keep terms that this one removed, so it takes a fit with all of them.
            if removed and share * (1 - removed / data.cases) > work.cutoff[0]:
                k = without_constants(problem, work, list_terms(constraints, cursor, work))
                cuts = fit_roughly(work, data, fit, memory, k) == OUTCLASSED
        if cuts:
            cut_below(pruning, cursor)
        step_back(cursor)
    return unused
