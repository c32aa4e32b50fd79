"""What a treatment did, beside the unadjusted difference, and how alike its groups are."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import linalg

from modelsearch.arrays import Flags, Floats
from modelsearch.decisions.effects import Effects
from modelsearch.decisions.marginals import Marginal
from modelsearch.design.products import resolve_terms
from modelsearch.families.binomial import Binomial
from modelsearch.families.distributions import Outcome
from modelsearch.fitted.builder import ModelBuilder
from modelsearch.fitting.irls import fit_likelihood
from modelsearch.procedures.predictive.search import Exploration
from modelsearch.results.examined import Examined
from modelsearch.terms import Factor, Term

# Crump, Hotz, Imbens and Mitnik's (2009) range of chances in which rows can be compared.
COMPARABLE = 0.1


class Overlap(NamedTuple):
    """Each row's chance of being `treated`, given the model's other terms."""

    chances: Floats
    treated: Flags

    @property
    def share_apart(self) -> float:
        """Of the rows whose odds of treatment are extreme, beside those of all the rows."""
        share = self.treated.mean()
        odds = self.chances / (1 - self.chances) * (1 - share) / share
        return float(np.mean((odds < COMPARABLE / (1 - COMPARABLE)) | (odds > (1 - COMPARABLE) / COMPARABLE)))


@dataclass(frozen=True, repr=False)
class Treated:
    """`balance` has each other variable's standardised difference between two groups, or else its correlation.

    `explained` is the share of the treatment's variance that the other terms account for.
    """

    column: str
    effects: tuple[Marginal, ...]
    unadjusted: tuple[Marginal, ...]
    balance: dict[str, float]
    overlap: Overlap | None
    explained: float

    @classmethod
    def of(cls, examined: Examined, column: str) -> "Treated":
        study, equation = examined.study, examined.model.equation
        encoding, shape = study.design.encoding, study.recipe.find(column)
        own = resolve_terms([Term((Factor(shape.name if shape else column),))], encoding)
        alone = ModelBuilder.of(study, own).finish("unadjusted", own, robust=True)[0]
        given = study.design.deviations[[one[0] for one in own]]
        apart = [True, *(column not in equation.encoding.columns_in(one) for one in equation.products)]
        others = equation.regressors(study.rows)[apart]
        left = given - np.linalg.lstsq(others.T, given.T, rcond=1e-10)[0].T @ others
        overlap, treated = None, given[0] > given[0].min()
        if two_groups := len(given) == 1 and len(np.unique(given)) == 2:
            basis = linalg.orth(others.T).T
            overlap = Overlap(
                fit_likelihood(basis, Outcome(Binomial(), treated * 1.0, firth=True)).fitted.clip(
                    1e-9, 1 - 1e-9
                ),
                treated,
            )
        balance = {
            str(encoding.term((at,))): _difference(values, treated)
            if two_groups
            else _correlation(values, given)
            for at, values in enumerate(study.design.deviations)
            if (at,) not in own
        }
        effects = (
            tuple(one.marginals_of(column)) for one in (examined.effects, Effects.of(alone, study.rows))
        )
        return cls(
            column,
            next(effects),
            next(effects),
            balance,
            overlap,
            float(np.max(1 - left.var(axis=1) / given.var(axis=1))),
        )


def adjusted_for(found: Exploration) -> dict[str, list[str]]:
    """The terms of the model, by the reason for which they are in it."""
    adjusted, encoding, reasons = found.adjusted, found.fit.fitter.design.encoding, dict[str, list[str]]()
    assert adjusted is not None
    for product, term in zip(found.fit.products, found.fit.terms, strict=True):
        predicts = [
            name
            for name, terms in (("response", adjusted.of_response), ("treatment", adjusted.of_treatment))
            if terms[term]
        ]
        reason = (
            "both"
            if predicts[1:]
            else predicts[0]
            if predicts
            else "kept"
            if adjusted.forced[term]
            else "neither"
        )
        reasons.setdefault(reason, []).append(str(encoding.term(product).without_levels()))
    return {reason: list(dict.fromkeys(terms)) for reason, terms in reasons.items()}


def _difference(values: Floats, treated: Flags) -> float:
    spread = np.sqrt((values[treated].var() + values[~treated].var()) / 2)
    return float((values[treated].mean() - values[~treated].mean()) / (spread or np.nan))


def _correlation(values: Floats, given: Floats) -> float:
    """The largest, of a category's dummies."""
    return float(max(np.corrcoef(values, given)[0, 1:], key=abs))
