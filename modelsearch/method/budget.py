"""What a family costs, from the table's dimensions alone, and the widest family that is affordable.

Work is counted in units of about a nanosecond on the machine in docs/performance.md. The clock is
never read, so the same data gets the same family everywhere.
"""

from functools import lru_cache
from itertools import takewhile
from math import comb

from modelsearch import limits
from modelsearch.errors import ModelSearchError
from modelsearch.method.family import Family
from modelsearch.method.pool import Dimensions, count_terms
from modelsearch.method.rules import most_terms

ALWAYS_COMPLETE = 8
_AUTOMATIC_WORK = 4e9
_ASIDE_WORK = 1e9
_AUTOMATIC_TERMS = 2_500
_MOST_WORK = 2e13
# Interactions are given up only when keeping them would cap parents below this many predictors.
_FEWEST_WITH_INTERACTIONS = 3


def parent_work(dimensions: Dimensions, rows: int, degree: int, order: int, size: int) -> float:
    """The work of an average parent of `size` predictors."""
    counts = count_terms(dimensions, degree, order)
    predictors = len(dimensions.widths)
    terms = sum(count * comb(size, held) / comb(predictors, held) for held, count in enumerate(counts, 1))
    k = min(terms, most_terms(rows))
    return 600 + sum(counts) + 130 * terms + 3.5 * k**2 + 0.05 * k**3


@lru_cache(maxsize=256)
def parents_work(dimensions: Dimensions, rows: int, family: Family) -> float:
    return sum(
        (block.stop - block.start) * parent_work(dimensions, rows, block.degree, block.order, block.size)
        for block in family.blocks
    )


def rows_work(terms: int, rows: int) -> float:
    return rows * terms * (4 + 0.07 * terms)


def family_terms(dimensions: Dimensions, family: Family) -> int:
    return sum(count_terms(dimensions, family.degree, family.interactions))


def choose_family(
    dimensions: Dimensions,
    rows: int,
    degree: int,
    interactions: int | None,
    max_predictors: int | None,
    *,
    aside: bool = False,
) -> Family:
    """The family asked for, with any limit left open made as wide as the budget allows.

    `aside` says that another search of the same terms is the aim, which many parents must not hold up.
    """
    predictors = len(dimensions.widths)
    if interactions is not None:
        family = Family.within(predictors, degree, interactions, max_predictors or predictors)
        if aside and max_predictors is None:
            sizes = range(family.interactions + 1, predictors + 1)
            wider = (Family.within(predictors, degree, interactions, size) for size in sizes)
            family = next(wider)
            if family.parents <= limits.MAX_PARENTS:
                family = [
                    family,
                    *takewhile(lambda one: parents_work(dimensions, rows, one) <= _ASIDE_WORK, wider),
                ][-1]
        return _checked(dimensions, rows, family)
    if predictors <= ALWAYS_COMPLETE and max(dimensions.widths, default=1) == 1:
        return Family.within(predictors, degree, predictors, max_predictors or predictors)

    def affordable(order: int, size: int) -> bool:
        family = Family.within(predictors, degree, order, size)
        terms = family_terms(dimensions, family)
        if terms > _AUTOMATIC_TERMS or family.parents > limits.MAX_PARENTS:
            return False
        # The rows are passed over for about a third as many searches as validation runs.
        return parents_work(dimensions, rows, family) + rows_work(terms, rows) / 3 <= _AUTOMATIC_WORK

    largest = min(max_predictors or _FEWEST_WITH_INTERACTIONS, predictors)
    order = int(affordable(1, largest))
    if max_predictors is None:
        largest = largest if order else 1
        while largest < predictors and affordable(order, largest + 1):
            largest += 1
    while 0 < order < largest - 1 and affordable(order + 1, largest):
        order += 1
    return _checked(dimensions, rows, Family.within(predictors, degree, order, largest))


def _checked(dimensions: Dimensions, rows: int, family: Family) -> Family:
    if family.parents > limits.MAX_PARENTS:
        excess = f"{_large(family.parents)} parent models; the limit is {limits.MAX_PARENTS:,}"
    elif (terms := family_terms(dimensions, family)) > limits.MAX_TERMS:
        excess = f"{_large(terms)} different terms, dummies counted; the limit is {limits.MAX_TERMS:,}"
    elif (work := parents_work(dimensions, rows, family)) > _MOST_WORK:
        excess = (
            f"{_large(family.parents)} parent models of up to {terms:,} terms, "
            f"{work / _MOST_WORK:,.1f} times the work that one search may take"
        )
    else:
        return family
    raise ModelSearchError(
        f"The family of {family.predictors} predictors is too large to finish: it has {excess}. Shrink it "
        "with a lower --interactions, --max-predictors or --degree, or fewer --predictors. "
        "Without --interactions and --max-predictors, the widest family that is affordable is chosen."
    )


def _large(count: int) -> str:
    digits = str(count)
    return f"{count:,}" if len(digits) <= 12 else f"about {digits[0]}.{digits[1]}e{len(digits) - 1}"
