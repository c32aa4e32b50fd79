"""A curve may turn back only where the data clearly say so."""

from itertools import combinations

import numpy as np

from modelsearch.arrays import Flags, Floats, Ints
from modelsearch.procedures.predictive.averaging import Folds, Reference
from modelsearch.procedures.predictive.candidates import Candidates, Nearest
from modelsearch.procedures.predictive.constants import CURVE_COST, LANDMARKS
from modelsearch.procedures.predictive.forms import Kind
from modelsearch.procedures.predictive.moves.descent import RIVAL
from modelsearch.procedures.predictive.scales import Scale


def without_turns(
    scale: Scale, found: Nearest, charges: Floats, barred: Flags, folds: Folds, reference: Reference
) -> Flags:
    """Each curve that turns gives way to the nearest monotone one, unless the turn is worth a curve's whole cost."""
    dictionary = scale.regression.dictionary
    owners = np.array([dictionary.forms[key[0]].owner for key in dictionary.keys])
    shaped = np.isin(dictionary.kinds, (Kind.POWER, Kind.BEND))
    for owner in dict.fromkeys(owners[found.terms & shaped].tolist()):
        holding = dictionary.holding(owner)
        own = holding & (dictionary.kinds < Kind.PAIR)
        if (holding & found.terms & (~own | dictionary.forced)).any():
            continue
        if _monotone(scale, found.terms[None], own)[0]:
            continue
        simple = np.flatnonzero(own & ~barred & (dictionary.kinds != Kind.POWER) & (dictionary.widths == 1))
        others = _shapes(found.terms & ~own, simple, dictionary.grammar.conflicts == RIVAL)
        if len(others := others[_monotone(scale, others, own)]):
            nearest = Candidates.among(scale, others, charges, folds).nearest(reference)
            if nearest.distance < found.distance + CURVE_COST / scale.regression.cases:
                found = nearest
    return found.terms


def _shapes(rest: Flags, simple: Ints, rivals: Flags) -> Flags:
    """The other terms, with each one or two of these."""
    pairs = [(a, b) for a, b in combinations(simple, 2) if not rivals[a, b]]
    pairs = [*zip(simple, simple, strict=True), *pairs]
    terms = np.tile(rest, (len(pairs), 1))
    np.put_along_axis(terms, np.array(pairs, dtype=int).reshape(-1, 2), True, axis=1)
    return terms


def _monotone(scale: Scale, terms: Flags, own: Flags) -> Flags:
    """For each set of terms, whether the part that is a predictor's `own` only rises or only falls."""
    regression, dictionary = scale.regression, scale.regression.dictionary
    coefficients = regression.solve(terms, scale.products)[0]
    places = np.flatnonzero(dictionary.columns_of(own))[1:]
    columns = regression.uncentred(places)
    order = np.argsort(columns[0])[np.linspace(0, columns.shape[1] - 1, LANDMARKS).astype(int)]
    steps = coefficients[:, places] @ np.diff(columns[:, order])
    return np.asarray((steps >= -1e-12).all(axis=1) | (steps <= 1e-12).all(axis=1))
