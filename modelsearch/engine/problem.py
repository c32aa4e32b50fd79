"""From a plan and some rows to the problems that the kernels solve."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import lru_cache

import numpy as np
from scipy import special

from modelsearch.arrays import Floats, Ints
from modelsearch.design.encoding import Product
from modelsearch.design.learning import Design, Recipe
from modelsearch.engine.compression import Compressed, compress
from modelsearch.engine.lattice import Cursor, Pruning
from modelsearch.engine.parents import Batch, run_parents
from modelsearch.engine.screening import screen
from modelsearch.families.distributions import Distribution
from modelsearch.method.algebra.bits import packed
from modelsearch.method.algebra.lanes import padded
from modelsearch.method.algebra.wide_lanes import WIDEST
from modelsearch.method.family import Family, Parent
from modelsearch.method.pool import Dimensions, Pool, build_pool
from modelsearch.method.rules import TIE, Rules, exact_fit_limit, most_terms, residual_df
from modelsearch.method.state import Constraints, Problem, Workspace, kernel_constraints, reused_workspace
from modelsearch.method.steering import Steering, build_constraints, forced_products

_NO_PRUNING = Pruning(np.zeros(0), np.zeros((0, 0), np.uint8))


@dataclass(frozen=True)
class Plan:
    """A search, described without its rows so that it can be repeated on others."""

    recipe: Recipe
    family: Family
    rules: Rules = field(default_factory=Rules)
    steering: Steering = field(default_factory=Steering)


@dataclass(frozen=True)
class Task:
    """All that a worker needs to search for one response. `total_squares` turns SSE / SST into SSE."""

    pool: Pool
    problem: Problem
    constraints: Constraints | None
    total_squares: float
    distribution: Distribution  # With the theta that every model shares.

    @property
    def family(self) -> Family:
        return self.pool.family

    def products(self, terms: Iterable[int]) -> tuple[Product, ...]:
        return tuple(self.pool.products[term] for term in terms)

    def parent_terms(self, parent: Parent) -> Ints:
        """In term order."""
        pool, subset = self.pool, {self.pool.searched[member] for member in parent.subset}
        held = np.array([set(owners) <= subset for owners in pool.owners])
        held &= (pool.membership.degree <= parent.degree) & (pool.membership.order <= parent.order)
        return np.flatnonzero(held if self.constraints is None else held | self.constraints.forced)

    def run_batch(
        self, start: int, stop: int, work: Workspace | None = None, pruning: Pruning = _NO_PRUNING
    ) -> Batch:
        """Take these parents through the steps."""
        largest = self.pool.largest_parent
        batch = Batch.empty(stop - start, min(largest, self.problem.most_terms))
        work = reused_workspace(self.problem, largest) if work is None else work
        unused = self._fill(Cursor.at(self.family, self.pool.membership, stop - 1), pruning, work, batch)
        return batch._replace(terms=batch.terms[unused:].copy())

    def _fill(self, cursor: Cursor, pruning: Pruning, work: Workspace, batch: Batch) -> int:
        """Returns where the terms start."""
        return run_parents(
            self.problem, kernel_constraints(self.constraints, self.problem), cursor, pruning, work, batch
        )

    def error_df(self, terms: int) -> int | None:
        """The denominator's degrees of freedom in the tests of a model, or None for chi-square tests."""
        return self.distribution.test_df(residual_df(self.problem.rows, terms))

    def misfit(self, sse: Floats) -> Floats:
        """Minus twice the log-likelihood, up to a constant, from SSE / SST."""
        return self.problem.rows * np.log(np.maximum(sse, 1e-300))


def prepare(plan: Plan, design: Design) -> Task:
    pool = choose_pool(plan, design)
    return make_tasks(plan, design, pool, compress(design, pool.products))[0]


def choose_pool(plan: Plan, design: Design) -> Pool:
    """The family's terms, after screening if it has room for fewer predictors than the design has.

    A resample may have fewer predictors or levels than the rows for which the plan was made.
    """
    table, limits = Dimensions.of(design.encoding, design.distribution), plan.family
    count, forced = min(len(table.widths), limits.predictors), forced_products(plan.steering, design.encoding)
    family = Family.within(count, limits.degree, limits.interactions, limits.max_predictors)
    if count == len(table.widths):
        return build_pool(table, family, forced)
    survivors = screen(design, count, degree=family.degree, products=family.interactions > 0, given=forced)
    return build_pool(table, family, forced, tuple(sorted(survivors)))


def make_tasks(plan: Plan, design: Design, pool: Pool, compressed: Compressed) -> list[Task]:
    """One task for each of the compressed responses."""
    count, rows = len(pool.products), compressed.rows
    terms = compressed.terms[:, :count]
    depth, norms = terms.shape[1], np.sqrt(np.einsum("ij,ij->i", terms, terms))
    constant = compressed.constant | (norms == 0)
    columns = np.zeros((count, padded(depth + 1, WIDEST)))
    np.divide(terms, np.where(constant, np.inf, norms)[:, None], out=columns[:, :depth])
    correlations = columns @ columns.T
    constraints = build_constraints(plan.steering, design, pool, norms)
    partners = _collinear_partners(correlations, plan.rules.threshold, constraints)
    critical_t, critical_f = _critical_values(rows, max(min(count, rows - 2), 0), plan.rules.alpha)
    tasks = []
    for index in range(len(compressed.responses)):
        response, total_squares, exact_limit = _unit_response(compressed, index, depth)
        problem = Problem(
            rows=rows,
            columns=columns,
            correlations=correlations,
            constant=constant,
            partners=partners,
            response=response,
            response_correlations=columns @ response[0],
            exact_limit=exact_limit,
            most_terms=most_terms(rows),
            critical_t=critical_t,
            critical_f=critical_f,
            alpha=float(plan.rules.alpha),
            rows_per_term=float(plan.rules.rows_per_term),
        )
        tasks.append(Task(pool, problem, constraints, total_squares, design.distribution))
    return tasks


def _unit_response(compressed: Compressed, index: int, depth: int) -> tuple[Floats, float, float]:
    """The part of a response that no term can reach needs only one coordinate."""
    coordinates = compressed.responses[index]
    total_squares = float(coordinates @ coordinates)
    response = np.zeros((1, padded(depth + 1, WIDEST)))
    response[0, :depth] = coordinates[:depth]
    response[0, depth] = np.linalg.norm(coordinates[depth:])
    raw_squares = total_squares + compressed.total_weight * float(compressed.response_means[index]) ** 2
    limit = exact_fit_limit(total_squares, raw_squares)
    return response / np.sqrt(total_squares), total_squares, limit / total_squares


def _collinear_partners(correlations: Floats, threshold: float, constraints: Constraints | None) -> Ints:
    # Counts and designed data can correlate at exactly the threshold, and rounding must not lift them over.
    collinear = (correlations > threshold + TIE) | (correlations < -threshold - TIE)
    groups = np.arange(len(correlations), dtype=np.uint16) if constraints is None else constraints.group
    return packed(collinear & (groups[:, None] != groups))


@lru_cache(maxsize=64)
def _critical_values(rows: int, largest: int, alpha: float) -> tuple[Floats, Floats]:
    sizes = np.arange(largest + 1)
    df = residual_df(rows, sizes)
    unexplained = special.betaincinv(df / 2, np.maximum(sizes, 1) / 2, alpha)
    return -special.stdtrit(df, alpha / 2), (1 / unexplained - 1) * df / np.maximum(sizes, 1)
