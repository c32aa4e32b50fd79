"""Named models side by side on the same rows."""

from collections.abc import Sequence
from dataclasses import dataclass

from modelsearch.method.ftest import FTest
from modelsearch.model.clustering import joint_test
from modelsearch.model.fitted import Model


@dataclass(frozen=True)
class Nesting:
    """The partial F or likelihood-ratio test of what `larger` adds to `smaller`; Wald's if errors are clustered.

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
                if larger.clusters:
                    test = joint_test(
                        larger.equation, list(map(larger.terms.index, added)), larger.freedom, alpha
                    )
                elif larger.likelihood and smaller.likelihood:
                    gain = 2 * (larger.likelihood.log_likelihood - smaller.likelihood.log_likelihood)
                    test = FTest.of(gain / larger.likelihood.dispersion / len(added), len(added), None, alpha)
                elif not larger.exact:
                    f = (smaller.sse / larger.sse - 1) * larger.df_residual / len(added)
                    test = FTest.of(f, len(added), larger.df_residual, alpha)
                change = (smaller.compared_sse - larger.compared_sse) / larger.total_squares
                found.append(Nesting(smaller.id, larger.id, added, change, test))
    return tuple(found)
