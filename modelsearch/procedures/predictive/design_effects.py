"""How much more a term gains by chance when rows come in groups or runs, are weighted or have gaps."""

from dataclasses import replace

import numpy as np

from modelsearch.arrays import Floats
from modelsearch.data.membership import groups_in
from modelsearch.data.rows import Rows
from modelsearch.procedures.predictive.dictionary import Dictionary
from modelsearch.procedures.predictive.forms import Kind
from modelsearch.procedures.predictive.regression import Regression
from modelsearch.study.dependence import Dependence


def design_effects(
    dependence: Dependence, rows: Rows, regression: Regression, response: Floats, *, sampled: bool
) -> Floats | float:
    """For each term, its coefficient's variance over the classical one."""
    effects = (
        _of_groups(dependence, rows, regression, response)
        if dependence.ways
        else dependence.absorbed_share(rows)
    )
    if dependence.kind == "serial" and not dependence.time:
        effects = _of_neighbours(regression, response)
    if sampled and dependence.weights:  # Kish's.
        weights = rows.columns[dependence.weights]
        effects = effects * float(np.mean(weights**2) / weights.mean() ** 2)
    return effects if rows.draws is None else effects * _of_gaps(rows, regression.dictionary)


def _of_neighbours(regression: Regression, response: Floats) -> Floats:
    """Bartlett's formula, for a term and errors that each follow an autoregression."""
    columns, errors = _beside_straight(regression, response)
    both = np.vstack([errors, columns])
    alike = np.einsum("ij,ij->i", both[:, 1:], both[:, :-1]) / np.maximum(
        np.einsum("ij,ij->i", both, both), 1e-100
    )
    shared = np.maximum(alike[0] * alike[1:], 0.0)
    return _by_term(regression.dictionary, (1 + shared) / (1 - shared))


def _beside_straight(regression: Regression, response: Floats) -> tuple[Floats, Floats]:
    """What is left of each column, and of the response, beside the straight terms."""
    dictionary, weighted = regression.dictionary, regression.weighted
    straight = dictionary.columns_of(dictionary.kinds == Kind.STRAIGHT)
    if 2 * straight.sum() > len(response):
        straight[1:] = False
    solved = (
        np.linalg.pinv(regression.gram[np.ix_(straight, straight)], 1e-10, hermitian=True)
        @ weighted[straight]
    )
    errors = response * regression.roots
    errors = errors - solved @ errors @ weighted[straight]
    columns = weighted - regression.gram[:, straight] @ solved
    columns[straight] = solved
    return columns, errors


def _by_term(dictionary: Dictionary, effects: Floats) -> Floats:
    return np.asarray(np.add.reduceat(effects, dictionary.grammar.starts[:-1]) / dictionary.widths)


def _of_gaps(rows: Rows, dictionary: Dictionary) -> Floats:
    """A term says less by the share of its variance that lies between imputations."""
    columns, count = dictionary.columns, rows.imputations
    assert rows.shares is not None
    means = np.add.reduceat(columns * rows.shares, np.flatnonzero(np.diff(rows.case_of, prepend=-1)), axis=1)
    total = np.square(columns - means.mean(axis=1, keepdims=True)) @ rows.shares
    missed = (1 - means.var(axis=1) * rows.cases / np.maximum(total, 1e-100)) * count / max(count - 1, 1)
    return np.asarray(1 / (1 - np.clip(np.maximum.reduceat(missed, dictionary.grammar.starts[:-1]), 0, 0.9)))


def _of_groups(dependence: Dependence, rows: Rows, regression: Regression, response: Floats) -> Floats:
    """Moulton's formula is steady, but knows only of levels that differ. The scores also show slopes that do."""
    if rows.draws is not None:
        first = rows.in_completion(0)
        one = replace(regression.dictionary, columns=regression.dictionary.columns[:, first])
        rows, response = rows.completion(0), response[first]
        regression = Regression.of(one, rows.weights(dependence.weights))
    columns, errors = _beside_straight(regression, response)
    squares = np.maximum(np.einsum("ij,ij->i", columns, columns), 1e-100)
    scores = columns * (errors - (columns @ errors / squares)[:, None] * columns)
    score_squares = np.maximum(np.einsum("ij,ij->i", scores, scores), 1e-100)
    effects = np.ones(len(columns))
    for groups in (groups_in(rows, name) for name in dependence.ways):
        pairs = max(float(groups.sizes @ (groups.sizes - 1)) / len(errors), 1e-9)
        correlation = (np.square(groups.sums(errors)).sum() / max(errors @ errors, 1e-100) - 1) / pairs
        moulton = max(correlation, 0.0) * (np.square(groups.sums(columns)).sum(axis=1) / squares - 1)
        effects += np.maximum(
            np.maximum(moulton, np.square(groups.sums(scores)).sum(axis=1) / score_squares - 1), 0
        )
    return _by_term(regression.dictionary, effects) * dependence.absorbed_share(rows)
