"""The compiled descent, against least squares done afresh for every neighbour."""

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from modelsearch.procedures.predictive.moves.descent import NEAR_DUPLICATE, RIVAL, Grammar, descend

ROWS = 50
# Four predictors, a category of two dummies, two products, and a rival form of the first predictor.
NEEDS = [[0], [1], [2], [3], [4], [0, 1, 5], [2, 4, 6], [7]]
WIDTHS = [1, 1, 1, 1, 2, 1, 2, 1]
NEAR_DUPLICATES, SURCHARGE = [{1, 3}, {3, 7}], 15 + ROWS / 10


def problem(seed):
    random = np.random.default_rng(seed)
    x, level = random.normal(size=(4, ROWS)), np.arange(ROWS) % 3
    dummies = np.array([level == 1, level == 2], float)
    blocks = [*x[:, None], dummies, x[:1] * x[1], dummies * x[2], np.exp(x[:1] / 2)]
    columns = np.vstack([np.ones(ROWS), *blocks])
    response = random.normal(size=len(columns)) * (random.random(len(columns)) < 0.5) @ columns
    conflicts = np.zeros((8, 8), np.int16)
    conflicts[0, 7] = conflicts[7, 0] = RIVAL
    for one, other in NEAR_DUPLICATES:
        conflicts[one, other] = conflicts[other, one] = NEAR_DUPLICATE
    starts, need_starts = np.cumsum([1, *WIDTHS]), np.cumsum([0, *map(len, NEEDS)])
    grammar = Grammar(starts, need_starts, np.concatenate(NEEDS), conflicts, np.zeros(8, int))
    return grammar, blocks, columns, response + random.normal(size=ROWS), random.uniform(1, 6, 8)


def fit(terms, blocks, response):
    matrix = np.vstack([np.ones(ROWS), *(blocks[term] for term in sorted(terms))]).T
    coefficients = np.linalg.lstsq(matrix, response, rcond=None)[0]
    return coefficients, np.sum((response - matrix @ coefficients) ** 2)


def well_formed(terms):
    return all(set(NEEDS[term]) <= terms for term in terms) and not {0, 7} <= terms


@settings(max_examples=40, deadline=None, derandomize=True)
@given(st.integers(0, 10**6), st.sampled_from([set(), {1, 2, 4, 6, 7}, {0, 1, 2, 3, 4, 5, 6}]))
def test_a_descent_ends_at_a_well_formed_local_minimum(seed, start):
    grammar, blocks, columns, response, penalties = problem(seed)

    def criterion(terms):
        coefficients, sse = fit(terms, blocks, response)
        k = len(coefficients)
        charges = penalties[list(terms)].sum() + SURCHARGE * sum(pair <= terms for pair in NEAR_DUPLICATES)
        return ROWS * np.log(sse) + charges + 2 * k * (k + 1) / (ROWS - k - 1)

    products = np.append(columns @ response, response @ response)[None]
    found = descend(
        grammar, columns @ columns.T, products, penalties[None], ROWS, start=np.isin(range(8), list(start))
    )
    terms = set(np.flatnonzero(found.terms[0]).tolist())
    assert well_formed(terms)
    coefficients = found.coefficients[0]
    np.testing.assert_allclose(coefficients[coefficients != 0], fit(terms, blocks, response)[0], atol=1e-8)
    np.testing.assert_allclose(found.scores[0], criterion(terms) - criterion(set()), atol=1e-6)
    single = [term for term in range(8) if WIDTHS[term] == 1]
    neighbours = [terms | set(needs) for needs in NEEDS] + [terms - {term} for term in terms]
    neighbours += [terms - {old} | {new} for old in terms & set(single) for new in set(single) - terms]
    assert min(map(criterion, filter(well_formed, neighbours))) >= criterion(terms) - 1e-5
