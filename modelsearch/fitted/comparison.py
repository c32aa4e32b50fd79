"""Named models side by side on the same rows."""

from collections.abc import Sequence
from dataclasses import dataclass

from modelsearch.fitted.model import Model
from modelsearch.inference.covariance import joint_test
from modelsearch.method.ftest import FTest


@dataclass(frozen=True)
class Nesting:
    """The partial F or likelihood-ratio test of what `larger` adds to `smaller`; Wald's if errors are not classical.

    It is None if `larger` is exact, or has too few groups.
    """

    smaller: str
    larger: str
    added: tuple[str, ...]
    r2_change: float
    test: FTest | None


def nestings(models: Sequence[Model], alpha: float) -> tuple[Nesting, ...]:
    found = []
    for larger in models:
        for smaller in models:
            if set(smaller.terms) < set(larger.terms):
                added = tuple(term for term in larger.terms if term not in smaller.terms)
                test = None
                if larger.clusters or not larger.has_classical_tests:
                    test = joint_test(larger.equation, list(map(larger.terms.index, added)), larger.df, alpha)
                elif not larger.exact:
                    gain = (smaller.goodness.misfit - larger.goodness.misfit) / larger.goodness.dispersion
                    test = FTest.of(gain / len(added), len(added), larger.df, alpha)
                change = (
                    smaller.goodness.compared_deviance - larger.goodness.compared_deviance
                ) / larger.goodness.null_deviance
                found.append(Nesting(smaller.id, larger.id, added, change, test))
    return tuple(found)
