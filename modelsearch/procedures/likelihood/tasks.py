"""From a design to what the likelihood kernels search."""

from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np
from scipy import special

from modelsearch.arrays import Flags, Floats, Ints
from modelsearch.design.columns import term_columns
from modelsearch.design.learning import Design, as_rates
from modelsearch.engine.compression import Compressed
from modelsearch.engine.lattice import Cursor, Pruning
from modelsearch.engine.parents import Batch
from modelsearch.engine.problem import Plan, Task, make_tasks
from modelsearch.families.distributions import Outcome
from modelsearch.fitting.irls import fit_likelihood
from modelsearch.method.algebra.lanes import aligned_zeros, padded
from modelsearch.method.algebra.wide_lanes import WIDEST
from modelsearch.method.dependence import orthonormalised
from modelsearch.method.pool import Pool
from modelsearch.method.state import Workspace, kernel_constraints
from modelsearch.procedures.likelihood.kernels.memory import new_memory
from modelsearch.procedures.likelihood.kernels.parents import run_parents
from modelsearch.procedures.likelihood.kernels.state import Observations, new_fit

# What a step must gain in deviance, for each unit of prior weight, to be more than a slide towards separation.
_LEAST_GAIN = 1e-8


@dataclass(frozen=True)
class LikelihoodTask(Task):
    """The null deviance stands for `total_squares`."""

    data: Observations

    def misfit(self, sse: Floats) -> Floats:
        return sse * self.total_squares

    def _fill(self, cursor: Cursor, pruning: Pruning, work: Workspace, batch: Batch) -> int:
        problem, constraints = self.problem, kernel_constraints(self.constraints, self.problem)
        largest, vif_limit = min(self.pool.largest_parent, problem.most_terms), constraints.vif_limit or None
        fit = new_fit(self.data, work.terms, largest)
        memory = new_memory(len(problem.constant), len(batch.status), largest)
        return run_parents(
            problem, constraints, cursor, pruning, work, self.data, fit, memory, batch, vif_limit
        )


@dataclass(frozen=True, repr=False)
class TermColumns:
    """A pool's terms row by row, centred and scaled as in its problem. Any response can be searched on them.

    The terms numbered `sparse` are at one end of their range except in the rows marked `away`.
    """

    plan: Plan
    design: Design
    pool: Pool
    columns: Floats
    sparse: Ints
    away: Flags

    @classmethod
    def of(cls, plan: Plan, design: Design, pool: Pool, compressed: Compressed) -> "TermColumns":
        count, rows = len(pool.products), len(design.response)
        columns = aligned_zeros(count + 1, padded(rows, WIDEST))
        terms = term_columns(
            pool.products, design.deviations, design.encoding.origins, columns[:count, :rows]
        )
        ends = [terms > terms.min(axis=1, keepdims=True), terms < terms.max(axis=1, keepdims=True)]
        above, below = (np.count_nonzero(end, axis=1) for end in ends)
        sparse = np.flatnonzero((2 * np.minimum(above, below) <= rows) & ~compressed.constant[:count])
        away = np.where((above <= below)[sparse, None], ends[0][sparse], ends[1][sparse])
        norms = np.linalg.norm(compressed.terms[:count, :count], axis=1)
        terms -= compressed.term_means[:count, None]
        terms /= np.where(norms > 0, norms, np.inf)[:, None]
        columns[count, :rows] = 1.0
        return cls(plan, design, pool, columns, sparse, away)

    def linear_tasks(self, compressed: Compressed) -> list[Task]:
        """For the steps that need only correlations. `compressed` is of the rates."""
        return make_tasks(self.plan, as_rates(self.design), self.pool, compressed)

    def task(self, linear: Task, response: Floats) -> LikelihoodTask:
        outcome = replace(self.design.outcome, response=response)
        effective_rows = outcome.effective_rows
        # As 2K < n does for two equally common outcomes, this asks for K below the count of the rarer.
        problem = linear.problem._replace(
            most_terms=max(min(linear.problem.most_terms, effective_rows - 2), 0)
        )
        if outcome.distribution.theta:
            outcome = fit_likelihood(self._main_effects(linear, problem.most_terms), outcome).outcome
        data = self._observations(outcome, effective_rows)
        return LikelihoodTask(
            self.pool, problem, linear.constraints, data.null_deviance, outcome.distribution, data
        )

    def _main_effects(self, linear: Task, most_terms: int) -> Floats:
        """The model whose theta all share, so that their deviances can be compared."""
        singles = np.flatnonzero([len(product) == 1 for product in self.pool.products])
        kept = singles[orthonormalised(linear.problem.columns[singles])[0]].tolist()
        return self.columns[[-1, *(kept if len(kept) <= most_terms else [])], : len(self.design.response)]

    def _observations(self, outcome: Outcome, effective_rows: int) -> Observations:
        distribution, response, rows = outcome.distribution, outcome.response, len(outcome.response)
        weights = np.ones(rows) if outcome.weights is None else outcome.weights
        offset = np.zeros(rows) if outcome.offset is None else outcome.offset
        intercept = _null_intercept(outcome)
        null_deviance = outcome.deviance(intercept + offset)
        form = distribution.kernel_form(response)
        table = aligned_zeros(4, padded(rows, WIDEST))
        table[:, :rows] = (
            weights * response,
            weights * form.trials,
            offset + form.offset,
            weights * form.saturated,
        )
        events = np.count_nonzero(self.away & (response > 0), axis=1)
        separating = np.zeros(len(self.pool.products), np.bool_)
        separating[self.sparse] = distribution.is_one_sided(events, np.count_nonzero(self.away, axis=1))
        return Observations(
            rows=rows,
            cases=outcome.cases,
            length=padded(rows, WIDEST),
            columns=self.columns,
            outcome=table,
            logistic=form.logistic,
            quasi=distribution.quasi,
            null_intercept=intercept,
            null_deviance=null_deviance,
            rounding=1e-12 * null_deviance + 1e-14 * float(weights @ abs(form.saturated)),
            least_gain=_LEAST_GAIN * float(weights.mean()),
            separating_deviance=form.least_miss * float(weights.min()) * (1 - 1e-9),
            separating=separating,
            effective_rows=effective_rows,
            critical=_critical_values(len(self.pool.products), self.plan.rules.alpha),
        )


@lru_cache(maxsize=16)
def _critical_values(largest: int, alpha: float) -> Floats:
    return np.asarray(special.chdtri(np.maximum(np.arange(largest + 2), 1), alpha))


def _null_intercept(outcome: Outcome) -> float:
    ones = np.ones(len(outcome.response))
    if outcome.offset is not None:
        return float(fit_likelihood(ones[None], outcome, fit_theta=False).coefficients[0])
    return float(outcome.distribution.link(np.array(outcome.total(outcome.response) / outcome.total(ones))))
