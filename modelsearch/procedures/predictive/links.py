"""A yes/no or count response as a scale of the second search: its working response about a pilot fit.

Near the pilot, a change in SSE is a change in deviance, so the same descents serve. The equation that is chosen
is then fitted by maximum likelihood.
"""

from dataclasses import dataclass, replace

import numpy as np

from modelsearch.arrays import Flags, Floats
from modelsearch.design.learning import Design
from modelsearch.design.shapes import Plain
from modelsearch.families.counts import NegativeBinomial, Poisson
from modelsearch.families.distributions import Outcome
from modelsearch.fitting.irls import fit_likelihood
from modelsearch.procedures.predictive.constants import LOWEST_COUNT, PILOT_REACH
from modelsearch.procedures.predictive.forms import Kind
from modelsearch.procedures.predictive.penalties import term_costs
from modelsearch.procedures.predictive.regression import Regression
from modelsearch.procedures.predictive.scales import Scale


@dataclass(frozen=True, repr=False, kw_only=True)
class LinkScale(Scale):
    """Its scores have errors of variance 1."""

    response: Floats
    dispersion: float

    noise = None

    @classmethod
    def about(cls, terms: Flags, regression: Regression, shape: Plain, outcome: Outcome) -> "LinkScale":
        dictionary, offset = regression.dictionary, 0.0 if outcome.offset is None else outcome.offset
        fit = fit_likelihood(dictionary.columns[dictionary.columns_of(terms)], outcome)
        linear = fit.linear - offset
        middle = float(fit.distribution.link(np.array(outcome.response.mean() / np.mean(np.exp(offset)))))
        linear = np.clip(linear, middle - PILOT_REACH, max(middle, 0.0) + PILOT_REACH)
        weights, residuals = fit.distribution.working(outcome.response, linear + offset)
        weights = weights if outcome.weights is None else weights * outcome.weights
        pearson = float(weights @ residuals**2) / max(fit.df_residual, 1)
        dispersion = fit.distribution.pilot_dispersion(pearson)
        spread = float(np.sqrt(max(dispersion, 1.0) / weights.mean()))
        return cls(
            shape,
            Regression.of(dictionary, weights, cases=outcome.cases),
            middle,
            spread,
            (linear + residuals - middle) / spread,
            offset,
            fit.distribution,
            response=outcome.response,
            dispersion=dispersion,
        )

    def log_likelihood(self, terms: Flags, observed: Floats) -> float:
        linear = self.fitted(terms) * self.spread + (self.mean + self.offsets)
        return float(self.distribution.log_likelihoods(observed, linear).sum())

    def losses(self, observed: Floats, predicted: Floats) -> Floats:
        linear = self.distribution.link(self.distribution.inside(predicted))
        return self.distribution.deviances(observed, linear) / max(self.dispersion, 1.0)

    def rounding(self, observed: Floats) -> float:
        return 0.0

    def precisions(self, average: Floats, loss: float) -> Floats:
        return 1 / self.distribution.variance(self.distribution.inside(average)) / max(self.dispersion, 1.0)

    def barred(self) -> Flags:
        """The bends beyond which the response never varies, and whose coefficients would so be infinite."""
        dictionary, events = self.regression.dictionary, self.response > 0
        bends = dictionary.kinds == Kind.BEND
        columns = dictionary.columns[dictionary.grammar.starts[:-1][bends]]
        beyond = columns > columns.min(axis=1, keepdims=True)
        barred = np.zeros(len(bends), np.bool_)
        barred[bends] = self.distribution.is_one_sided((beyond & events).sum(axis=1), beyond.sum(axis=1))
        return barred


def with_links(scales: list[Scale], design: Design, screened_from: int) -> list[Scale]:
    """The design's own distribution if it has one. Else the scales, and for counts a count model too."""
    own, outcome = scales[0], design.outcome
    counts = Poisson().allows(design.response) and design.response.min() <= LOWEST_COUNT
    tried = len(scales) > 1 and counts and not design.absorbed and design.encoding.weights is None
    asked = outcome.distribution.iterative
    if not isinstance(own.shape, Plain) or not (asked or tried):
        return scales
    regression, rows = own.regression, design.cases
    penalties = term_costs(regression.dictionary, screened_from)[None]
    outcome = outcome if asked else replace(outcome, distribution=Poisson())
    scale = LinkScale.about(own.descend(penalties).terms[0], regression, own.shape, outcome)
    penalties[:, scale.barred()] = np.inf
    # The square of the dispersion's z must pay what BIC asks of one more parameter.
    if not asked and scale.dispersion > 1 + np.sqrt(2 * np.log(rows) / rows):
        outcome = replace(outcome, distribution=NegativeBinomial())
    scale = LinkScale.about(scale.descend(penalties).terms[0], regression, own.shape, outcome)
    return [scale] if asked else [*scales, scale]
