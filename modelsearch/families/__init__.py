"""A response's distribution and its link or transform: all that the rest asks about the kind of response."""

from modelsearch.families.binomial import Binomial, Proportion
from modelsearch.families.counts import NegativeBinomial, Poisson
from modelsearch.families.distributions import Distribution
from modelsearch.families.normal import NORMAL

DISTRIBUTIONS: dict[str, Distribution] = {
    one.key: one for one in (NORMAL, Binomial(), Proportion(), Poisson(), NegativeBinomial())
}
