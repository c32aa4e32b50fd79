"""Every term that some parent of a family holds, in term order."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate, combinations, pairwise, product
from typing import NamedTuple

import numpy as np

from modelsearch.arrays import Ints
from modelsearch.design.encoding import Encoding, Product
from modelsearch.design.predictors import Numeric
from modelsearch.families.distributions import Distribution
from modelsearch.families.normal import NORMAL
from modelsearch.method.family import Family


class Dimensions(NamedTuple):
    """For each predictor, how many variables it has and the highest power that exists.

    `iterative` says that every fit passes over the rows several times, as likelihood fits do.
    """

    widths: tuple[int, ...]
    powers: tuple[int, ...]
    iterative: bool = False

    @classmethod
    def of(cls, encoding: Encoding, distribution: Distribution = NORMAL) -> "Dimensions":
        sizes = [
            (1, p.highest_power) if isinstance(p, Numeric) else (len(p.levels), 1)
            for p in encoding.predictors
        ]
        return cls(
            tuple(width for width, _ in sizes), tuple(power for _, power in sizes), distribution.iterative
        )

    def among(self, positions: Sequence[int]) -> "Dimensions":
        return self._replace(
            widths=tuple(self.widths[p] for p in positions), powers=tuple(self.powers[p] for p in positions)
        )

    def widest(self, count: int) -> "Dimensions":
        """The `count` predictors that give the most terms."""
        sizes = list(zip(self.widths, self.powers, strict=True))
        return self.among(sorted(range(len(sizes)), key=sizes.__getitem__, reverse=True)[:count])


class Membership(NamedTuple):
    """A parent holds a term if it has at least its `degree` and `order`, and all of its predictors.

    `predictors[w, t]` has a bit for each of predictors 64 w to 64 w + 63 in term t.
    """

    degree: Ints
    order: Ints
    predictors: Ints


@dataclass(frozen=True)
class Pool:
    """The family's predictors are those at the positions `searched`, and `dimensions` are theirs."""

    family: Family
    searched: tuple[int, ...]
    dimensions: Dimensions
    products: tuple[Product, ...]
    owners: tuple[tuple[int, ...], ...]  # Each product with predictor positions in place of variables.
    membership: Membership
    largest_parent: int  # No parent has more terms.
    choices: int  # How many terms a model is picked from, before screening and with dummies counted as one.


@lru_cache(maxsize=16)
def build_pool(
    table: Dimensions,
    family: Family,
    extra: tuple[Product, ...] = (),
    searched: tuple[int, ...] | None = None,
) -> Pool:
    """The family's terms and any `extra` ones, which the user forces into every parent."""
    searched = tuple(range(family.predictors)) if searched is None else searched
    dimensions = table.among(searched)
    variables = [range(*ends) for ends in pairwise(accumulate(table.widths, initial=0))]
    owner = [position for position, width in enumerate(table.widths) for _ in range(width)]
    entries = {(tuple(owner[variable] for variable in term), term) for term in extra}
    for members in _patterns(dimensions, family):
        positions = tuple(searched[member] for member in members)
        entries.update((positions, term) for term in product(*(variables[p] for p in positions)))
    ordered = sorted(entries, key=lambda entry: (len(entry[0]), entry))
    owners = tuple(positions for positions, _ in ordered)
    bit = {position: 1 << member for member, position in enumerate(searched)}
    bits = [sum(bit.get(position, 0) for position in set(positions)) for positions in owners]
    distinct = np.array([len(set(positions)) for positions in owners], np.int32)
    degrees = np.array([len(positions) for positions in owners], np.int32)
    words = [
        [mask >> shift & 2**64 - 1 for mask in bits] for shift in range(0, max(family.predictors, 1), 64)
    ]
    membership = Membership(
        np.where(degrees == distinct, np.int32(1), degrees), distinct - 1, np.array(words, np.uint64)
    )
    widest = dimensions.widest(family.max_predictors)._replace(powers=(3,) * family.max_predictors)
    largest = sum(count_terms(widest, family.degree, family.interactions)) + len(extra)
    products = tuple(term for _, term in ordered)
    undivided = table._replace(widths=(1,) * len(table.widths))
    choices = max(sum(count_terms(undivided, family.degree, family.interactions)), len(set(owners)))
    return Pool(
        family, searched, dimensions, products, owners, membership, min(largest, len(owners)), choices
    )


@lru_cache(maxsize=256)
def count_terms(dimensions: Dimensions, degree: int, order: int) -> tuple[int, ...]:
    """How many terms hold 1, 2, ... `order + 1` different predictors, without listing them."""
    counts = [1] + [0] * (order + 1)
    for width in dimensions.widths:
        for distinct in range(order + 1, 0, -1):
            counts[distinct] += width * counts[distinct - 1]
    counts[1] += sum(min(power, degree) - 1 for power in dimensions.powers)
    if degree == 3 and order:
        counts[2] += sum(power > 1 for power in dimensions.powers) * (sum(dimensions.widths) - 1)
    return tuple(counts[1:])


def _patterns(dimensions: Dimensions, family: Family) -> Iterator[tuple[int, ...]]:
    everyone = range(family.predictors)
    for size in range(1, family.interactions + 2):
        yield from combinations(everyone, size)
    for position in everyone:
        highest = min(dimensions.powers[position], family.degree)
        yield from ((position,) * power for power in range(2, highest + 1))
        if highest > 1 and family.degree == 3 and family.interactions:
            yield from (tuple(sorted((position, position, other))) for other in everyone if other != position)
