"""What the figures of a fit are called, which depends on how it was fitted."""

from typing import NamedTuple

from modelsearch.glm.distributions import NORMAL, Binomial, Distribution
from modelsearch.model.fitted import Model

_KINDS = {"binomial": "logistic", "poisson": "Poisson", "negative-binomial": "negative binomial"}


class Words(NamedTuple):
    misfit: str
    explained: str
    joint: str
    single: str
    restriction_test: str


def words(distribution: Distribution) -> Words:
    if distribution == NORMAL:
        return Words("SSE", "R²", "F", "t", "Wald test")
    return Words("Deviance", "Deviance explained", "χ²", "z", "likelihood-ratio test")


def regression_name(distribution: Distribution) -> str:
    return "regression" if distribution == NORMAL else f"{_KINDS[distribution.name]} regression"


def ratio_name(model: Model) -> str:
    return "Odds ratio" if isinstance(model.distribution, Binomial) else "Rate ratio"


def outcome_name(model: Model) -> str:
    """What a prediction is of."""
    return f"P({model.target} = {model.classes[1]})" if model.classes else model.target


def capitalised(text: str) -> str:
    return text[0].upper() + text[1:]
