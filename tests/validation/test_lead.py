"""When the method's winner leads."""

from types import SimpleNamespace

import numpy as np
import pytest

from modelsearch.data.rows import Rows
from modelsearch.families.normal import NORMAL
from modelsearch.study.dependence import Dependence
from modelsearch.validation.lead import Contest
from modelsearch.validation.scores import MEAN, METHOD, SECOND, Scores

ROWS = 100


def scores(ratio, errors):
    """The winner's RMSE is `ratio` times the other's, and their losses differ by this many standard errors."""
    gain = 1 - ratio**2
    gains = gain + abs(gain) * np.sqrt(ROWS) / errors * np.resize([1, -1], ROWS)
    second = 1 + (gains - gain) * (1 + ratio**2) ** -1
    squares = {METHOD: second - gains, SECOND: second, MEAN: np.full(ROWS, 9.0)}
    predictions = {label: np.sqrt(values) for label, values in squares.items()}
    rows = Rows({}, np.arange(ROWS))
    return Scores(predictions, np.zeros(ROWS), np.ones(ROWS), rows, NORMAL, Dependence())


def equation(terms, factors):
    products = [tuple(range(factors - terms + 1)), *[(0,)] * (terms - 1)]
    return SimpleNamespace(products=products, encoding=SimpleNamespace(variables=[(0, None)] * 9))


@pytest.mark.parametrize(
    ("terms", "factors", "ratio", "errors", "lead"),
    [
        (3, 4, 1.005, 1.0, METHOD),
        (3, 4, 1.02, 0.9, METHOD),
        (3, 4, 1.02, 1.1, SECOND),
        (2, 3, 1.02, 1.0, SECOND),
        (2, 6, 0.85, 1.9, SECOND),
        (2, 6, 0.85, 2.5, METHOD),
        (2, 6, 0.95, 5.0, SECOND),
        (4, 4, 0.85, 2.5, SECOND),
        (4, 4, 0.85, 3.5, METHOD),
    ],
)
def test_a_longer_winner_needs_clearer_evidence(terms, factors, ratio, errors, lead):
    assert Contest.between(equation(terms, factors), equation(3, 4)).leader(scores(ratio, errors)) == lead
