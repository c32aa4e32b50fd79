"""What a report says that depends on the response's distribution."""

from modelsearch.families.distributions import Distribution
from modelsearch.fitted.model import Model
from modelsearch.report.families.likelihood import LogisticWording, NegativeBinomialWording, PoissonWording
from modelsearch.report.families.measure import Wording

_WORDINGS = {
    "normal": Wording(),
    "binomial": LogisticWording(),
    "poisson": PoissonWording(),
    "negative-binomial": NegativeBinomialWording(),
}


def words(distribution: Distribution) -> Wording:
    return _WORDINGS[distribution.name]


def outcome_name(model: Model) -> str:
    """What a prediction is of."""
    return f"P({model.target} = {model.classes[1]})" if model.classes else model.target
