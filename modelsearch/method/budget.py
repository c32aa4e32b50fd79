"""The widest family that is affordable, within the limits that the user gives."""

from collections.abc import Callable, Iterable
from itertools import takewhile

from modelsearch import limits
from modelsearch.errors import ModelSearchError
from modelsearch.method.costs import SHUFFLE_SHARE, budget_of, family_terms, parents_work, rows_work
from modelsearch.method.family import Family
from modelsearch.method.pool import Dimensions
from modelsearch.method.rules import FEWEST_SHUFFLES, most_terms
from modelsearch.options import opt

ALWAYS_COMPLETE = 8
_AUTOMATIC_TERMS, _MOST_UNSCREENED = 2_500, 24
# What a default run may spend on the search and its reruns: a start, and more for each cell of the table.
_BASE_WORK, _CELL_WORK, _MOST_CELLS, _LATER_CELL_WORK = 3.5e8, 4e4, 15_000, 4e3
_FOLDS, _FOLD_SHARE = 5, 0.5
# What one search may take when the user has set one limit, when it only runs beside another, and at all.
_LIMITED_WORK, _ASIDE_WORK, _MOST_WORK = 4e9, 1e9, 2e13
# Beside another procedure, interactions are given up only if parents of this many predictors are too costly.
_FEWEST_WITH_INTERACTIONS = 3


def choose_family(
    table: Dimensions,
    rows: int,
    degree: int,
    interactions: int | None,
    max_predictors: int | None,
    *,
    aside: bool = False,
) -> Family:
    """The family asked for. It may have fewer predictors than the table, and then needs screening.

    `aside` says that another search of all the terms is the aim, which many parents must not hold up.
    """
    predictors = len(table.widths)
    given = {opt.interactions: interactions, opt.max_predictors: max_predictors}
    cheap = predictors <= ALWAYS_COMPLETE and max(table.widths, default=1) == 1 and not table.iterative
    named = [str(flag) for flag, value in given.items() if value is not None]
    if interactions is None and cheap:
        return Family.within(predictors, degree, predictors, max_predictors or predictors)
    if max_predictors is None and not aside:
        if interactions is None:
            return _automatic(table, rows, degree, _orders(predictors))
        if interactions < predictors - 1 and not cheap:
            family = _automatic(table, rows, degree, [interactions])
            _check(table.widest(family.predictors), rows, family, named, aside=False)
            return family

    def within(most: float) -> Callable[[Family], bool]:
        return lambda family: (
            family.parents <= limits.MAX_PARENTS and parents_work(table, rows, family) <= most
        )

    def affordable(family: Family) -> bool:
        terms = family_terms(table, family)
        return terms <= _AUTOMATIC_TERMS and within(_LIMITED_WORK - rows_work(terms, rows) / 3)(family)

    if interactions is None:
        size = max_predictors or (predictors if predictors <= ALWAYS_COMPLETE else _FEWEST_WITH_INTERACTIONS)
        orders = (Family.within(predictors, degree, order, size) for order in _orders(predictors))
        interactions = _widest(orders, affordable).interactions
    sizes = range(min(interactions + 1, predictors), predictors + 1) if aside else [predictors]
    families = (
        Family.within(predictors, degree, interactions, s)
        for s in ([max_predictors] if max_predictors else sizes)
    )
    family = _widest(families, within(_ASIDE_WORK))
    _check(table, rows, family, named, aside=aside)
    return family


def _automatic(table: Dimensions, rows: int, degree: int, orders: Iterable[int]) -> Family:
    """All subsets of as many predictors as the budget allows, at the highest of these orders that leaves enough."""
    predictors = len(table.widths)
    cells = rows * predictors
    budget = _BASE_WORK + _CELL_WORK * min(cells, _MOST_CELLS) + _LATER_CELL_WORK * cells

    def family_of(count: int, order: int) -> Family:
        largest = count if predictors <= ALWAYS_COMPLETE else max(most_terms(rows), 2)
        return Family.within(count, degree, order, largest)

    def affordable(family: Family) -> bool:
        terms = family_terms(table.widest(family.predictors), family)
        return (
            terms <= _AUTOMATIC_TERMS
            and _run_work(table, rows, family) <= budget * budget_of(table).allowance
        )

    def whole_is_affordable(order: int) -> bool:
        """Screened shuffles share no pass over the rows, so all may be affordable where one fewer is not."""
        return predictors <= _MOST_UNSCREENED and affordable(family_of(predictors, order))

    fewest = min(predictors, ALWAYS_COMPLETE)
    order = _widest(
        (family_of(fewest, order) for order in orders),
        lambda family: affordable(family) or whole_is_affordable(family.interactions),
    ).interactions
    if whole_is_affordable(order):
        return family_of(predictors, order)
    fewest = min(fewest, budget_of(table).fewest_predictors)
    return _widest((family_of(count, order) for count in range(fewest, predictors + 1)), affordable)


def _orders(predictors: int) -> range:
    """Among many predictors, most of the products of three or more that pass the tests do so by chance."""
    return range(predictors if predictors <= ALWAYS_COMPLETE else 2)


def _widest(families: Iterable[Family], affordable: Callable[[Family], bool]) -> Family:
    """The first family, or the last of the affordable ones that follow it."""
    rest = iter(families)
    return [next(rest), *takewhile(affordable, rest)][-1]


def _run_work(table: Dimensions, rows: int, family: Family) -> float:
    """The search, its folds and the fewest shuffles, if screening keeps the predictors with most terms."""
    searched, screens = table.widest(family.predictors), family.predictors < len(table.widths)
    one_pass = rows_work(family_terms(searched, family), rows)
    # Shuffles share two passes unless each is screened. Screening itself costs every family the same.
    passes = (1 + _FOLDS + (FEWEST_SHUFFLES if screens else 2)) * one_pass
    # A parent with terms for a third of the rows fits any response well, so no bound spares it a shuffle.
    shuffles = FEWEST_SHUFFLES * SHUFFLE_SHARE * parents_work(searched, rows, family, larger_than=rows / 3)
    shuffles = max(
        shuffles, FEWEST_SHUFFLES * budget_of(table).shuffle_share * parents_work(searched, rows, family)
    )
    return passes + shuffles + (1 + _FOLDS * _FOLD_SHARE) * parents_work(searched, rows, family)


def _check(table: Dimensions, rows: int, family: Family, given: list[str], *, aside: bool) -> None:
    if family.parents > limits.MAX_PARENTS:
        excess = f"{_large(family.parents)} parent models; the limit is {limits.MAX_PARENTS:,}"
    elif (terms := family_terms(table, family)) > limits.MAX_TERMS:
        excess = f"{_large(terms)} different terms, dummies counted; the limit is {limits.MAX_TERMS:,}"
    elif terms * rows > (most := budget_of(table).most_term_cells):
        excess = f"{terms:,} terms on {rows:,} rows; the limit for likelihood fits is {most:,} in all"
    elif (work := parents_work(table, rows, family)) > _MOST_WORK:
        excess = (
            f"{_large(family.parents)} parent models of up to {terms:,} terms, "
            f"{work / _MOST_WORK:,.1f} times the work that one search may take"
        )
    else:
        return
    sizes = {
        opt.interactions: family.interactions,
        opt.max_predictors: family.max_predictors - 1,
        opt.degree: family.degree - 1,
    }
    lower = ", ".join(str(flag) for flag, room in sizes.items() if room)
    raise ModelSearchError(
        f"The family of {family.predictors:,} predictors is too large to finish: it has {excess}. Name fewer "
        f"{opt.predictors}{f', or lower one of {lower}' if lower else ''}. "
        + (
            "The ordinary search screens the predictors of a wide table, and can tell you which to name."
            if aside
            else f"Without {' and '.join(given)}, the predictors are screened and an affordable family is chosen."
        )
    )


def _large(count: int) -> str:
    digits = str(count)
    return f"{count:,}" if len(digits) <= 12 else f"about {digits[0]}.{digits[1]}e{len(digits) - 1}"
