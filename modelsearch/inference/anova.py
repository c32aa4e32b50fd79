"""Analysis of variance by term, with type II sums of squares and effect sizes."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy import linalg, special

from modelsearch.fitting.solution import Solution
from modelsearch.model.equation import Equation
from modelsearch.terms import Term


@dataclass(frozen=True)
class TermTest:
    """What a term, or a whole category, adds to all the terms that do not contain it. `p` is classical."""

    term: str
    df: int
    sum_of_squares: float
    f: float
    p: float
    partial_eta_squared: float
    partial_omega_squared: float


def anova_by_term(solution: Solution) -> tuple[TermTest, ...]:
    """An exact fit has no tests."""
    equation, root = solution.equation, solution.inverse_root[1:, 1:]
    if not solution.deviance or not equation.products:
        return ()
    # In orthonormal coordinates, dropping some terms loses the fit's part along their rows of `root`.
    fit = linalg.solve_triangular(root, equation.parameters[1:])
    tests = []
    for term, own, containing in term_positions(equation):
        directions = np.linalg.qr(root[[*containing, *own]].T)[0][:, len(containing) :]
        tests.append(_test(term, len(own), float(np.sum((fit @ directions) ** 2)), solution))
    return tuple(tests)


def term_positions(equation: Equation) -> Iterator[tuple[str, list[int], list[int]]]:
    """Each term, a category's dummies together, with its positions and those of the terms that contain it.

    As in R and statsmodels, a:b contains a, but a^2 does not.
    """
    positions: dict[Term, list[int]] = {}
    for position, product in enumerate(equation.products):
        positions.setdefault(equation.encoding.term(product).without_levels(), []).append(position)
    products = [(set(term.factors), own) for term, own in positions.items() if len(term.factors) > 1]
    for term, own in positions.items():
        yield (
            str(term),
            own,
            [at for factors, others in products if factors > set(term.factors) for at in others],
        )


def _test(term: str, df: int, squares: float, solution: Solution) -> TermTest:
    equation, error_df = solution.equation, solution.df_residual
    rows = error_df + len(equation.products) + (equation.intercept is not None)
    f = squares / df / (solution.deviance / error_df)
    excess = max(df * (f - 1), 0.0)
    p = float(special.fdtrc(df, error_df, f))
    return TermTest(
        term, df, squares, f, p, squares / (squares + solution.deviance), excess / (excess + rows)
    )
