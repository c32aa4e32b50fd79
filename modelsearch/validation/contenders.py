"""The ways of choosing a model that cross-validation scores, and which of them leads."""

from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np

from modelsearch.arrays import Floats, Ints
from modelsearch.data.rows import Rows
from modelsearch.design.learning import learn_design
from modelsearch.engine.workers import Workers
from modelsearch.errors import ModelSearchError
from modelsearch.model.equation import Equation
from modelsearch.model.least_squares import Fitter
from modelsearch.procedures.predictive.search import PredictiveSearch
from modelsearch.procedures.procedure import Procedure
from modelsearch.validation.folds import Predict, fitter_of, least_squares, predictions_of
from modelsearch.validation.scores import MEAN, METHOD, PLAIN, SAME_SCALE, SECOND, Scores

# The winner predicts as well unless its RMSE is higher by this share.
_WORSE = 0.01
# A longer winner must be better by this share, and by these standard errors: with more factors, or more terms.
# On small tables a lesser lead seldom holds for new rows.
_BETTER, _ERRORS_FOR_FACTORS, _ERRORS_FOR_TERMS = 0.1, 2.0, 3.0
_PARTS_OF_A_HOLDOUT = 5


@dataclass(frozen=True)
class Contenders:
    procedure: Procedure
    second: PredictiveSearch
    scale: str  # The one that the second search chose for all the rows.

    def __call__(self, rows: Rows) -> dict[str, Predict]:
        """Each one's model, learnt from these rows alone."""
        design = learn_design(self.procedure.plan.recipe, rows)
        sample = self.procedure.sample(rows, Workers(), design)
        mean = least_squares(fitter_of(sample), ())
        models = {
            METHOD: least_squares(fitter_of(sample), self.procedure.terms(sample)),
            SECOND: mean,
            SAME_SCALE: mean,
            MEAN: mean,
        }
        singles = [(variable,) for variable in range(len(design.encoding.variables))]
        if len(singles) <= len(rows) - 2:
            # As any other program would fit it, with no floor under its predictions.
            plain = replace(design, encoding=replace(design.encoding, nonnegative=False))
            fitter = Fitter.of(plain, rows, singles)
            models[PLAIN] = least_squares(fitter, fitter.independent(singles))
        if sample.searchable:
            # Out of range in these rows alone, which is as good as no model.
            with suppress(ModelSearchError):
                found = self.second.run(rows, design)
                fits = {SECOND: found.fit, SAME_SCALE: self.second.on_scale(found, rows, self.scale)}
                models |= {
                    label: partial(predictions_of, fit.solution.equation) for label, fit in fits.items()
                }
        return models


def lacks_intercepts(equation: Equation) -> bool:
    """Whether a slope differs by a category that has no intercepts of its own, and so stands in for them."""
    encoding = equation.encoding
    alone = {encoding.variables[product[0]][0] for product in equation.products if len(product) == 1}
    for product in equation.products:
        factors = [encoding.variables[variable] for variable in product]
        categories = {owner for owner, level in factors if level is not None}
        if len(categories) < len(product) and categories - alone:
            return True
    return False


class Length(NamedTuple):
    """An equation's terms, and the factors in them all. 0 terms is no model."""

    terms: int
    factors: int

    @classmethod
    def of(cls, equation: Equation) -> "Length":
        return cls(len(equation.products), sum(map(len, equation.products)))


def choose_lead(scores: Scores, winner: Length, second: Length) -> str:
    """The winner, if it predicts as well as the second search's model and is no longer. A tie goes to the simpler."""
    if not (winner.terms and second.terms):
        return METHOD if winner.terms else SECOND
    if winner.terms > second.terms or winner.factors > second.factors:
        errors = _ERRORS_FOR_TERMS if winner.terms > second.terms else _ERRORS_FOR_FACTORS
        return METHOD if scores.leads(METHOD, SECOND, errors, _BETTER) else SECOND
    return SECOND if scores.leads(SECOND, METHOD, 0.0, _WORSE) else METHOD


def lead_predictions(
    scores: Scores, predictions: dict[str, Floats], folds: Ints, winner: Length, second: Length
) -> Floats:
    """Each fold is predicted by the one that the other folds would have chosen, so the choice is scored too."""
    parts = folds if folds.any() else np.arange(len(folds)) % _PARTS_OF_A_HOLDOUT
    chosen = predictions[SECOND].copy()
    for part in np.unique(parts):
        others = np.flatnonzero(parts != part)
        if len(others):
            label = choose_lead(scores.among(others), winner, second)
            chosen[parts == part] = predictions[label][parts == part]
    return chosen
