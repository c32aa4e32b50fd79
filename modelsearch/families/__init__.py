"""A response's distribution and its link or transform: all that the rest asks about the kind of response."""

from modelsearch.families.binomial import Binomial
from modelsearch.families.counts import NegativeBinomial, Poisson
from modelsearch.families.distributions import Distribution
from modelsearch.families.normal import NORMAL

DISTRIBUTIONS: dict[str, Distribution] = {
    one.name: one for one in (NORMAL, Binomial(), Poisson(), NegativeBinomial())
}
