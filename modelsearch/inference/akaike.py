"""How far a search's choice of each term is in doubt, as the Akaike weight of the model without it."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from math import log, sqrt

import numpy as np
from scipy import linalg, special

from modelsearch.arrays import Floats
from modelsearch.fitting.solution import Solution


@dataclass(frozen=True)
class Choices:
    """How many `predictors` and `terms` the model's were picked from. Terms of the `forced` columns were not picked."""

    predictors: int
    terms: int
    forced: Collection[frozenset[str]] = ()
    hierarchical: bool = False  # Whether a term that another holds had to stay.


def weight_with(statistic: float, df: int, choices: float) -> float:
    """Of the model with a term, which costs 2 ln(choices) as in the RIC, and 2 for each further df."""
    return float(special.expit((statistic - 2 * log(max(choices, 1)) - 2 * (df - 1)) / 2))


def directions_of(columns: Floats) -> Floats:
    """Orthonormal columns with the same span. Most often there is one, for which QR is all overhead."""
    if columns.shape[1] == 1 and 1e-290 < (square := float(columns[:, 0] @ columns[:, 0])) < 1e290:
        return columns / sqrt(square)
    return np.asarray(np.linalg.qr(columns)[0])


def scaled_statistic(directions: Floats, fit: Floats, covariance: Floats) -> float:
    """The chi-squared of a fit along orthonormal directions, over their mean variance (Rao and Scott)."""
    variance = float(np.einsum("ij,ij->", directions, covariance @ directions)) / directions.shape[1]
    return float(np.sum((fit @ directions) ** 2)) / max(variance, 1e-300)


def doubts(solution: Solution, choices: Choices, covariance: Floats) -> list[Floats]:
    """For each term that no other holds, the move to the fit without it, times that fit's weight.

    `covariance` is in the orthonormal coordinates of `solution.inverse_root`.
    """
    equation, root = solution.equation, solution.inverse_root
    encoding, fit = equation.encoding, linalg.solve_triangular(root, equation.parameters)
    places: dict[tuple[int, ...], list[int]] = {}
    for place, product in enumerate(equation.products, 1):
        places.setdefault(tuple(encoding.variables[variable][0] for variable in product), []).append(place)
    products, moves = [Counter(term) for term in places if len(term) > 1 and choices.hierarchical], []
    read = {
        term: frozenset(encoding.columns_in(equation.products[own[0] - 1])) for term, own in places.items()
    }
    uses = Counter(name for columns in read.values() for name in columns)
    for term, own in places.items():
        columns = read[term]
        if columns in choices.forced or any(Counter(term) < other for other in products):
            continue
        # In place of a predictor's only term, a search would take another form of it.
        alone = len(term) == 1 and all(uses[name] == 1 for name in columns)
        directions = directions_of(root[own].T)
        statistic = scaled_statistic(directions, fit, covariance)
        among = choices.predictors / len(uses) if alone and choices.hierarchical else choices.terms
        weight = 1 - weight_with(statistic, len(own), among)
        if weight > 1e-4:
            moves.append(-weight * root @ (directions @ (fit @ directions)))
    return moves
