"""What a report says that depends on the response's distribution."""

from modelsearch.families.distributions import Distribution
from modelsearch.fitted.model import Model
from modelsearch.report.families.likelihood import (
    FirthWording,
    LogisticWording,
    NegativeBinomialWording,
    PoissonWording,
    ProportionWording,
)
from modelsearch.report.families.measure import Wording
from modelsearch.report.families.robust import RobustWording

_WORDINGS = {
    "normal": Wording(),
    "binomial": LogisticWording(),
    "proportion": ProportionWording(),
    "poisson": PoissonWording(),
    "negative-binomial": NegativeBinomialWording(),
    "robust": RobustWording(),
    "firth": FirthWording(),
}


def words(distribution: Distribution, estimator: str = "") -> Wording:
    return _WORDINGS[estimator or distribution.key]


def words_for(model: Model) -> Wording:
    return words(model.distribution, model.goodness.estimator)


def outcome_name(model: Model) -> str:
    """What a prediction is of."""
    if model.distribution.of_trials:
        return f"{model.target} per trial"
    return f"P({model.target} = {model.classes[1]})" if model.classes else model.target
