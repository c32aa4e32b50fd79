"""Branch and bound over subsets: no subset of a model has a lower deviance than the model itself.

A node's subsets keep its fixed terms. Its children drop the free groups in turn, most important first, each
with the groups before it fixed. So the children with the most subsets have the worst bounds.
"""

from math import inf
from typing import NamedTuple

from modelsearch.arrays import Floats, Ints
from modelsearch.method.algebra.lanes import LANES, load, store
from modelsearch.method.compiling import entry_point, inlined, kernel
from modelsearch.method.references import by_reference
from modelsearch.method.rules import TIE
from modelsearch.method.state import Constraints, Workspace
from modelsearch.procedures.likelihood.kernels.elimination import group_statistics
from modelsearch.procedures.likelihood.kernels.newton import (
    EXACT,
    ROUGH,
    converge,
    start_here,
)
from modelsearch.procedures.likelihood.kernels.passes import evaluate
from modelsearch.procedures.likelihood.kernels.separation import keep_separating_groups
from modelsearch.procedures.likelihood.kernels.state import (
    LEAST_PIVOT,
    Fit,
    Observations,
    deviance,
    least_deviance,
)
from modelsearch.procedures.likelihood.kernels.steps import fitted_signs_agree
from modelsearch.procedures.likelihood.kernels.sweeps import VECTOR, take_out

ABSENT, FREE, FIXED = range(3)
# Cross-products cannot tell a smaller pivot from an exact dependence.
_DEPENDENT_PIVOT = 1e-11


class Tree(NamedTuple):
    """The `size[0]` nodes that wait. By term, with the intercept last: its role, and a coefficient to start from.

    `bounds` are lower bounds on the deviance.
    """

    size: Ints
    roles: Ints
    starts: Floats
    bounds: Floats


class Goals(NamedTuple):
    """A model of k terms has the value `deviance * scales[goal, k] + shifts[goal, k]`.

    Each goal wants its `places` lowest values, and `leaders` has those so far in rising order.
    Above `limits[k]`, a model of k terms or more serves no goal.
    """

    scales: Floats
    shifts: Floats
    places: Ints
    leaders: Floats
    limits: Floats


class Finds(NamedTuple):
    """Models that served a goal when they were met."""

    roles: Ints
    deviances: Floats


@entry_point
def explore(
    constraints: Constraints,
    work: Workspace,
    data: Observations,
    fit: Fit,
    tree: Tree,
    goals: Goals,
    finds: Finds,
) -> tuple[int, int]:
    """Fit as many nodes as `finds` has room for. Returns how many were fitted, and how many found."""
    constraints, work, data = by_reference(constraints), by_reference(work), by_reference(data)
    fit, tree, goals = by_reference(fit), by_reference(tree), by_reference(goals)
    nodes = found = 0
    while tree.size[0] and nodes < len(finds.deviances):
        node = tree.size[0] = tree.size[0] - 1
        k, fixed = _load(work, fit, tree, node)
        bound, limit = tree.bounds[node], goals.limits[fixed]
        if bound > limit:
            continue
        nodes += 1
        start_here(data, fit, k)
        exists = converge(data, fit, k, ROUGH, limit)
        if exists:
            bound = max(bound, least_deviance(fit))
            if bound > limit:
                continue
        regular = exists and fit.figures[LEAST_PIVOT] > _DEPENDENT_PIVOT
        if regular and k and bound <= goals.limits[k] and _is_complete(constraints, work, k):
            converge(data, fit, k, EXACT, inf)
            if deviance(fit) <= goals.limits[k] and fitted_signs_agree(constraints, work, fit, k):
                for term in range(len(work.present)):
                    finds.roles[found, term] = tree.roles[node, term]
                finds.deviances[found] = max(deviance(fit), data.rounding)
                _enter(goals, k, finds.deviances[found])
                found += 1
        group_statistics(constraints, work, fit, k)
        if not exists:  # Only the subsets that lack one of those groups can be wanted.
            keep_separating_groups(constraints, work, data, fit, k)
        _branch(constraints, work, data, fit, tree, goals, k, fixed, bound, regular)
    return nodes, found


@inlined
def _load(work: Workspace, fit: Fit, tree: Tree, node: int) -> tuple[int, int]:
    k = fixed = 0
    fit.matrix[VECTOR, 0] = tree.starts[node, -1]
    for term in range(len(work.present)):
        work.present[term] = tree.roles[node, term] != ABSENT
        work.locked[term] = tree.roles[node, term] == FIXED
        if work.present[term]:
            k, fixed = k + 1, fixed + work.locked[term]
            work.terms[k], fit.matrix[VECTOR, k] = term, tree.starts[node, term]
    return k, fixed


@inlined
def _is_complete(constraints: Constraints, work: Workspace, k: int) -> bool:
    """Whether the model has every term that one of its terms needs."""
    for position in range(1, k + 1):
        term = work.terms[position]
        for index in range(constraints.need_starts[term], constraints.need_starts[term + 1]):
            if work.counts[constraints.needs[index]] and not work.present[constraints.needs[index]]:
                return False
    return True


@inlined
def _enter(goals: Goals, k: int, deviance: float) -> None:
    for goal in range(len(goals.places)):
        value = deviance * goals.scales[goal, k] + goals.shifts[goal, k]
        for place in range(goals.places[goal]):
            if value < goals.leaders[goal, place]:
                value, goals.leaders[goal, place] = goals.leaders[goal, place], value
    for size in range(goals.scales.shape[1]):
        limit = -inf
        for goal in range(len(goals.places)):
            last = goals.leaders[goal, goals.places[goal] - 1] * (1 + 20 * TIE)
            limit = max(limit, (last - goals.shifts[goal, size]) / goals.scales[goal, size])
        goals.limits[size] = limit


@kernel
def _branch(
    constraints: Constraints,
    work: Workspace,
    data: Observations,
    fit: Fit,
    tree: Tree,
    goals: Goals,
    k: int,
    fixed: int,
    bound: float,
    regular: bool,
) -> None:
    """Push the children. One pass at the approximation's best coefficients bounds most of them out."""
    _copy(fit.matrix, fit.block, k)
    while bound <= goals.limits[fixed]:
        strongest = 0
        for position in range(1, k + 1):
            if work.group_sizes[position] and (
                not strongest or work.scores[position] > work.scores[strongest]
            ):
                strongest = position
        if not strongest:
            break
        group, child, own_bound = constraints.group[work.terms[strongest]], tree.size[0], bound
        for term in range(len(work.present)):
            tree.roles[child, term] = FIXED if work.locked[term] else FREE if work.present[term] else ABSENT
        _copy(fit.block, fit.matrix, k)
        for position in range(1, k + 1):
            if constraints.group[work.terms[position]] == group:
                take_out(fit.matrix, k, position)
                tree.roles[child, work.terms[position]], work.locked[work.terms[position]] = ABSENT, True
        for position in range(k + 1):
            term = work.terms[position]
            if not regular or (position and tree.roles[child, term] == ABSENT):
                fit.matrix[VECTOR, position] = 0.0 if position else data.null_intercept
            tree.starts[child, term] = fit.matrix[VECTOR, position]
        if regular:
            evaluate(data, fit, k)
            own_bound = max(bound, least_deviance(fit))
        tree.bounds[child] = own_bound
        tree.size[0] += own_bound <= goals.limits[fixed]
        fixed += work.group_sizes[strongest]
        work.group_sizes[strongest] = 0


@inlined
def _copy(source: Floats, target: Floats, k: int) -> None:
    for row in range(k + 2):
        line = row if row <= k else len(source) - 1
        for column in range(0, min(row, k) + 1, LANES):
            store(target, line, column, load(source, line, column))
