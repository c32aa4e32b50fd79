"""Named models side by side on the same rows."""

from collections.abc import Sequence
from dataclasses import dataclass

from modelsearch.method.ftest import FTest
from modelsearch.model.clustering import joint_test
from modelsearch.model.fitted import Model


@dataclass(frozen=True)
class Nesting:
    """The partial F test of the terms that `larger` adds to `smaller`; Wald's if errors are clustered.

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
                elif not larger.exact:
                    f = (smaller.sse / larger.sse - 1) * larger.df_residual / len(added)
                    test = FTest.of(f, len(added), larger.df_residual, alpha)
                found.append(Nesting(smaller.id, larger.id, added, larger.r2 - smaller.r2, test))
    return tuple(found)
