"""Finding how long a series' errors last, by restricted maximum likelihood."""

from dataclasses import replace

import numpy as np

from modelsearch.arrays import Floats
from modelsearch.data.rows import Rows
from modelsearch.data.time.replay import TimeFeatures
from modelsearch.model.equation import Equation
from modelsearch.model.memory import Memory, filtered, polynomial

Rates = tuple[float, float]  # Persistence and reversal.
_NONE = (0.0, 0.0)
_BY_STEP = [_NONE] + [
    (a, b)
    for a in (0.2, 0.4, 0.6, 0.75, 0.87, 0.94, 0.98, 0.995)
    for b in (-0.4, -0.2, 0.0, 0.2, 0.4, 0.55, 0.7, 0.8, 0.9)
    if b < a
]
_BY_CYCLE = [
    _NONE,
    (0.3, 0.0),
    (0.6, 0.0),
    (0.85, 0.0),
    (0.85, 0.5),
    (0.98, 0.2),
    (0.98, 0.5),
    (0.98, 0.7),
    (0.98, 0.85),
]
_FEWEST_ROWS, _MOST_ROWS = 16, 600


def with_memory(equation: Equation, rows: Rows, time: TimeFeatures | None) -> Equation:
    """If the rows are one regular series of a measure, and BIC prefers errors that last. The latest rows tell."""
    encoding = equation.encoding
    if time is None or encoding.distribution.iterative or encoding.absorbed or encoding.precisions:
        return equation
    rows = rows.completion(0).take(slice(-_MOST_ROWS, None))
    positions = time.timeline.positions(rows.columns[time.column])
    steps = np.diff(positions)
    if (
        len(rows) < max(_FEWEST_ROWS, len(equation.parameters) + 8)
        or steps.min() < 0
        or np.mean(steps == 1) < 0.8
    ):
        return equation
    if any(one.source == encoding.response.columns[0] for one in time.derived):
        return equation
    errors = encoding.response.values(rows) - equation.linear(rows)
    if errors.std() <= 1e-9 * encoding.response.values(rows).std():
        return equation
    left, sizes, _ = np.linalg.svd(equation.regressors(rows).T, full_matrices=False)
    columns = np.vstack([left.T[sizes > 1e-9 * sizes[0]], errors])
    length = time.timeline.cycle or 1
    cycles = _BY_CYCLE if 1 < length <= len(rows) / 3 and (steps == 1).all() else [_NONE]

    def bic(step: Rates, cycle: Rates) -> float:
        return float(
            _misfit(columns, step, cycle, length)[0] + np.log(len(rows)) * np.count_nonzero([step, cycle])
        )

    step = min(_BY_STEP, key=lambda one: bic(one, _NONE))
    if (cycle := min(cycles, key=lambda one: bic(step, one))) != _NONE:
        step = min(_BY_STEP, key=lambda one: bic(one, cycle))
    if step == cycle == _NONE:
        return equation
    persistence, reversal = zip(step, cycle, strict=True)
    lasting, passing = polynomial(*persistence, length), polynomial(*reversal, length)
    past = np.convolve(filtered(lasting, passing, errors), np.pad(passing, (0, len(lasting) - len(passing))))
    pending = tuple((past - np.convolve(errors, lasting))[len(rows) :].tolist())
    variance = _misfit(columns, step, cycle, length)[1]
    memory = Memory(
        time.column, time.timeline, float(positions[-1]), persistence, reversal, variance, pending
    )
    return replace(equation, memory=memory)


def _misfit(columns: Floats, step: Rates, cycle: Rates, length: int) -> tuple[float, float]:
    """Minus twice the restricted log-likelihood, and the shocks' variance. The last of `columns` has the errors."""
    (persistence, reversal), count = step, columns.shape[1]
    shocks = filtered(
        polynomial(persistence, cycle[0], length), polynomial(reversal, cycle[1], length), columns
    )
    # What came before the first row is one more unknown, with the stationary variance.
    start = reversal ** np.arange(count) * (persistence - reversal) / np.sqrt(1 - persistence**2)
    overlap, size = shocks @ start, 1 + start @ start
    products = shocks @ shocks.T
    pivots = np.linalg.cholesky(
        products - np.outer(overlap, overlap) / size + 1e-10 * np.diag(products.diagonal())
    ).diagonal()
    df = count - len(columns) + 1
    return float(2 * df * np.log(pivots[-1]) + 2 * np.log(pivots[:-1]).sum() + np.log(size)), float(
        pivots[-1] ** 2 / df
    )
