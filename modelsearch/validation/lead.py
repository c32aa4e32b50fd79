"""Which model leads. One is the favourite, and the other must predict better by a margin."""

from typing import NamedTuple

import numpy as np

from modelsearch.arrays import Floats, Ints
from modelsearch.model.equation import Equation
from modelsearch.validation.scores import LEAD, METHOD, PLAIN, SECOND, STANDARD, Scores

# The method's winner predicts as well unless its RMSE is higher by this share.
_WORSE = 0.01
# Of two models of one length, it is the one unless it is worse by a standard error too.
_ERRORS_FOR_EQUALS = 1.0
# A longer winner must be better by this share, and by these standard errors: with more factors, or more terms.
# On small tables a lesser lead seldom holds for new rows.
BETTER, _ERRORS_FOR_FACTORS, _ERRORS_FOR_TERMS = 0.1, 2.0, 3.0
_PARTS_OF_A_HOLDOUT = 5


class Contest(NamedTuple):
    """The `rival` leads if its held-out RMSE is lower by `margin` and by `errors` SEs. A margin of 1 is never met.

    With `most_rows`, it must also be the nearer on most rows.
    """

    favourite: str
    rival: str
    margin: float = 1.0
    errors: float = 0.0
    most_rows: bool = False

    @classmethod
    def between(cls, winner: Equation, second: Equation, *, wrong_scale: bool = False) -> "Contest":
        """The method's winner is the favourite if it is no longer, and on a scale that suits the response."""
        if not winner.products or lacks_intercepts(winner):
            return cls(SECOND, METHOD)
        if not second.products:
            return cls(METHOD, SECOND)
        if wrong_scale or len(winner.products) > len(second.products):
            return cls(SECOND, METHOD, BETTER, _ERRORS_FOR_TERMS)
        if _factors(winner) > _factors(second):
            return cls(SECOND, METHOD, BETTER, _ERRORS_FOR_FACTORS)
        return cls(
            METHOD, SECOND, _WORSE, _ERRORS_FOR_EQUALS * (len(winner.products) == len(second.products))
        )

    @classmethod
    def against_plain(cls, *, few_events: bool = False, wrong_scale: bool = False) -> "Contest":
        """Plain regression is a floor under whichever model leads. On the wrong scale, a few rows decide its RMSE.

        With few events, choosing terms seldom pays (Heinze, Wallisch and Dunkler 2018), so it is the favourite.
        """
        return cls(PLAIN, LEAD, _WORSE) if few_events else cls(LEAD, PLAIN, BETTER, most_rows=wrong_scale)

    @classmethod
    def against_standard(cls) -> "Contest":
        """An experiment's own model is the favourite."""
        return cls(STANDARD, LEAD, BETTER, _ERRORS_FOR_FACTORS)

    def leader(self, scores: Scores) -> str:
        leads = scores.leads(self.rival, self.favourite, self.errors, self.margin)
        if leads and self.most_rows:
            leads = scores.share_nearer(self.favourite, self.rival) <= 0.5
        return self.rival if leads else self.favourite

    def predictions(self, scores: Scores, folds: Ints) -> Floats:
        """Each fold is predicted by the one that the other folds would have chosen, so the choice is scored too."""
        leader = self.leader(scores)
        # With no real choice to score, the loser's failure in one fold would be reported as the leader's.
        if scores.overwhelms(leader, self.rival if leader == self.favourite else self.favourite):
            return scores.predictions[leader]
        parts = folds if folds.any() else np.arange(len(folds)) % _PARTS_OF_A_HOLDOUT
        chosen, scores = scores.predictions[self.favourite].copy(), scores.only(self.favourite, self.rival)
        for part in np.unique(parts):
            if len(others := np.flatnonzero(parts != part)):
                chosen[parts == part] = scores.predictions[self.leader(scores.among(others))][parts == part]
        return chosen


def _factors(equation: Equation) -> int:
    return sum(len(set(product)) for product in equation.products)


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


def same_model(one: Equation, other: Equation) -> bool:
    def spelt(equation: Equation) -> object:
        encoding = equation.encoding
        terms = {frozenset(encoding.term(product).factors) for product in equation.products}
        return encoding.response.name, encoding.distribution.name, terms

    return spelt(one) == spelt(other)
