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
from modelsearch.engine.screening import screen
from modelsearch.method.algebra.lanes import padded
from modelsearch.method.family import Family
from modelsearch.method.pool import Dimensions, Pool, build_pool
from modelsearch.method.rules import TIE, Rules, exact_fit_limit, most_terms, residual_df
from modelsearch.method.state import Constraints, Problem
from modelsearch.method.steering import Steering, build_constraints, forced_products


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

    @property
    def family(self) -> Family:
        return self.pool.family

    def products(self, terms: Iterable[int]) -> tuple[Product, ...]:
        return tuple(self.pool.products[term] for term in terms)

    def error_df(self, terms: int) -> int | None:
        """The denominator's degrees of freedom in the tests of a model, or None for chi-square tests."""
        return residual_df(self.problem.rows, terms)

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
    columns = np.zeros((count, padded(depth + 1)))
    np.divide(terms, np.where(constant, np.inf, norms)[:, None], out=columns[:, :depth])
    correlations = columns @ columns.T
    constraints = build_constraints(plan.steering, design, pool, norms)
    partner_starts, partners = _collinear_partners(correlations, plan.rules.threshold, constraints)
    critical_t, critical_f = _critical_values(rows, max(min(count, rows - 2), 0), plan.rules.alpha)
    tasks = []
    for index in range(len(compressed.responses)):
        response, total_squares, exact_limit = _unit_response(compressed, index, depth)
        problem = Problem(
            rows=rows,
            columns=columns,
            correlations=correlations,
            constant=constant,
            partner_starts=partner_starts,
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
        tasks.append(Task(pool, problem, constraints, total_squares))
    return tasks


def _unit_response(compressed: Compressed, index: int, depth: int) -> tuple[Floats, float, float]:
    """The part of a response that no term can reach needs only one coordinate."""
    coordinates = compressed.responses[index]
    total_squares = float(coordinates @ coordinates)
    response = np.zeros((1, padded(depth + 1)))
    response[0, :depth] = coordinates[:depth]
    response[0, depth] = np.linalg.norm(coordinates[depth:])
    raw_squares = total_squares + compressed.total_weight * float(compressed.response_means[index]) ** 2
    limit = exact_fit_limit(total_squares, raw_squares)
    return response / np.sqrt(total_squares), total_squares, limit / total_squares


def _collinear_partners(
    correlations: Floats, threshold: float, constraints: Constraints | None
) -> tuple[Ints, Ints]:
    # Counts and designed data can correlate at exactly the threshold, and rounding must not lift them over.
    collinear = (correlations > threshold + TIE) | (correlations < -threshold - TIE)
    terms, partners = np.divmod(np.flatnonzero(collinear), max(len(correlations), 1))
    apart = (
        terms != partners if constraints is None else constraints.group[terms] != constraints.group[partners]
    )
    starts = np.searchsorted(terms[apart], np.arange(len(correlations) + 1))
    return starts.astype(np.uint32), partners[apart].astype(np.uint16)


@lru_cache(maxsize=64)
def _critical_values(rows: int, largest: int, alpha: float) -> tuple[Floats, Floats]:
    sizes = np.arange(largest + 1)
    freedom = residual_df(rows, sizes)
    unexplained = special.betaincinv(freedom / 2, np.maximum(sizes, 1) / 2, alpha)
    return -special.stdtrit(freedom, alpha / 2), (1 / unexplained - 1) * freedom / np.maximum(sizes, 1)
