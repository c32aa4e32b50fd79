"""Running the second search again, on responses whose errors fall differently.

Each rerun adds a fresh draw of errors to the observed response. To first order that is a bootstrap, but every row
keeps its place, so a designed experiment or a rare level stays whole and one Gram matrix serves all.
"""

from collections.abc import Iterator

import numpy as np

from modelsearch.arrays import Flags, Floats, Ints
from modelsearch.data.rows import Rows
from modelsearch.design.learning import Design
from modelsearch.model.extrapolation import Guard
from modelsearch.model.inputs import DataSummary, used_columns
from modelsearch.model.intercepts import Offsets
from modelsearch.model.reruns import Rerun, Reruns
from modelsearch.procedures.predictive.forms import Kind
from modelsearch.procedures.predictive.moves.descent import descend
from modelsearch.procedures.predictive.penalties import AKAIKE, FORCED, PLAIN, SPARING, ladder
from modelsearch.procedures.predictive.regression import Regression
from modelsearch.procedures.predictive.scales import Scale
from modelsearch.procedures.predictive.search import Dependence, Exploration

RERUNS = 100
_STRAIGHT_PENALTY, _SHAPE_FACTOR = 3.0, 2.5
_CLEAR = 2.4**2
_TIE = 1e-3
_CELLS_AT_ONCE = 5_000_000


def rerun_search(
    found: Exploration, rows: Rows, design: Design, dependence: Dependence, inputs: DataSummary, freedom: int
) -> Reruns:
    """The reruns are shared among scales and levels of richness as the average is."""
    choice, dictionary, regression = found.choice, found.regression.dictionary, found.regression
    penalties, straight = _penalties(found, len(rows)), dictionary.kinds == Kind.STRAIGHT
    fits, scales = choice.nearest, found.scales
    if found.rows is not rows:
        kept = choice.seen | straight
        regression = Regression.of(dictionary.on(rows, kept), design.weights, design.absorbed)
        penalties, fits = penalties[:, kept], fits[..., kept]
        scales = tuple(
            one.on(regression, rows, design, terms) for one, terms in zip(scales, fits, strict=True)
        )
    cells = np.cumsum(choice.weights).searchsorted((np.arange(RERUNS) + 0.5) / RERUNS)
    numbers, levels = np.unravel_index(cells, choice.weights.shape)

    coefficients, smearing = np.zeros((RERUNS, len(regression.gram))), {}
    for number in np.unique(numbers).tolist():
        scale, terms, draws = scales[number], fits[number], np.flatnonzero(numbers == number)
        fitted = scale.fitted(terms)
        smearing[number] = tuple(scale.smearing(fitted, np.ones(len(rows), np.bool_)).tolist())
        coefficients[draws] = _descend_again(
            scale, terms, fitted, rows, dependence, draws, penalties[levels[draws]]
        )

    offsets = []
    if design.absorbed and design.encoding.absorbed and regression.between is not None:
        for number in np.unique(numbers).tolist():
            scale, mean = scales[number], coefficients[numbers == number].mean(axis=0)
            values = design.absorbed.between(scale.shape.values(rows)) - mean @ regression.between
            offsets.append(Offsets.of(design.encoding.absorbed, rows, values, scale.mean, scale.transform))

    used = np.flatnonzero(coefficients[:, 1:].any(axis=0)) + 1
    basis, coefficients = regression.dictionary.basis.narrowed(used), coefficients[:, np.append(0, used)]
    reruns = tuple(
        Rerun(
            scales[number].transform,
            smearing[number] if scales[number].transform else (),
            tuple(np.flatnonzero(row).tolist()),
            tuple(row[row != 0].tolist()),
            scales[number].distribution,
        )
        for number, row in zip(numbers.tolist(), coefficients, strict=True)
    )
    fitted = found.fit.solution.equation.expected(rows)
    guard = Guard.of(used_columns(basis.encoding), rows, design.encoding.response.columns[0], fitted)
    return Reruns(basis, reruns, guard, inputs.narrowed(basis.encoding), freedom, tuple(offsets))


def _descend_again(
    scale: Scale,
    terms: Flags,
    fitted: Floats,
    rows: Rows,
    dependence: Dependence,
    draws: Ints,
    penalties: Floats,
) -> Floats:
    """Each draw's coefficients, on the scale itself: the better of a descent from no terms and one from all."""
    regression = scale.regression
    errors = regression.residuals(terms, scale.scores)
    products = [
        regression.products(scale.scores + dependence.noise(rows, errors, part) / regression.roots)
        for part in _chunks(draws[0], draws[-1] + 1, len(rows))
    ]
    own = float(regression.weights @ (scale.scores - fitted) ** 2)
    noise = scale.noise(1 + float(errors @ errors) / own if own > 1e-10 * len(rows) else 1.0)
    grammar, sides = regression.dictionary.grammar, np.vstack(products)
    forward, backward = (
        descend(grammar, regression.gram, sides, penalties, len(rows), noise=noise, start=start)
        for start in (None, scale.every_predictor(penalties.max(axis=0), PLAIN))
    )
    better = backward.scores < forward.scores - _TIE
    coefficients = scale.spread * np.where(better[:, None], backward.coefficients, forward.coefficients)
    coefficients[:, 0] += scale.mean
    return coefficients


def _penalties(found: Exploration, rows: int) -> Floats:
    """A rerun's response has two sets of errors, so shapes fit noise more easily and must earn more.

    A small straight effect must be free to show, or its interval would be a point at 0. Nor may one rate of
    carry-over or its curve be favoured, since a return depends on which it is.
    """
    dictionary = found.regression.dictionary
    kinds, owners = dictionary.kinds, np.array([dictionary.forms[key[0]].owner for key in dictionary.keys])
    penalties = _SHAPE_FACTOR * ladder(
        dictionary, rows, found.screened_from, short=False, inflation=found.inflation
    )
    carried = np.isin(owners, owners[kinds == Kind.CARRIED]) & (kinds <= Kind.CURVE)
    free = carried | (kinds <= Kind.NATURAL)
    screening = 2 * np.log(max(found.screened_from, 1))
    penalties[:, free] = _STRAIGHT_PENALTY + screening + AKAIKE * (dictionary.widths[free] - 1)
    # A predictor that is clearly there stays in every rerun, or its interval would reach down to 0.
    clear = (_CLEAR + screening) * found.inflation + AKAIKE * (dictionary.widths - 1)
    barred = np.isposinf(found.penalties).all(axis=0)
    costs = np.where(barred, np.inf, np.where(free, clear, penalties[SPARING]))
    strict = found.scale.descend(found.scale.scores[None], costs[None]).terms[0]
    staying = free & np.isin(owners, owners[strict & (kinds <= Kind.CURVE)])
    penalties[:, staying] -= _STRAIGHT_PENALTY + screening
    penalties[:, barred] = np.inf
    # A bend or product of the raw column would stand in the way of its carry-over.
    for owner in owners[found.choice.terms & np.isin(kinds, (Kind.CARRIED, Kind.CARRIED_CURVE))].tolist():
        penalties[:, dictionary.holding(owner) & ~carried] = np.inf
    penalties[:, dictionary.forced] = FORCED
    return penalties


def simulated_t(found: Exploration, random: np.random.Generator) -> Floats:
    """If the chosen equation were true: the sizes of the errors in the terms that the search keeps, in SEs."""
    scale, choice, count = found.scale, found.choice, len(found.rows)
    regression, scores, truth = scale.regression, scale.scores, scale.fitted(choice.terms)
    dictionary = regression.dictionary
    freedom = max(count - int(choice.terms @ dictionary.widths) - 1, 1)
    spread = max(float(np.sqrt(regression.weights @ (scores - truth) ** 2 / freedom)), 1e-4)
    errors = random.standard_normal((RERUNS, count)) * (spread if scale.noise() else 1.0) / regression.roots
    products = regression.products(truth + errors)
    again = scale.descend(truth + errors, found.penalties[choice.level][None])
    misses, variances = regression.solve(again.terms, regression.products(errors))
    sse = products[:, -1] - np.einsum("ij,ij->i", again.coefficients, products[:, :-1])
    variances *= (sse / np.maximum(count - again.terms @ dictionary.widths - 1, 1))[:, None]
    kept = variances[:, 1:] > 0
    return np.asarray(np.abs(misses[:, 1:][kept]) / np.sqrt(variances[:, 1:][kept]))


def _chunks(start: int, stop: int, rows: int) -> Iterator[range]:
    step = max(_CELLS_AT_ONCE // rows, 1)
    return (range(first, min(first + step, stop)) for first in range(start, stop, step))
