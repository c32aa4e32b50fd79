"""Every term that some parent of a family holds, in term order."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate, combinations, pairwise, product
from typing import NamedTuple

import numpy as np

from modelsearch.arrays import Ints
from modelsearch.design.encoding import Encoding, Product
from modelsearch.design.predictors import Numeric
from modelsearch.method.family import Family


class Dimensions(NamedTuple):
    """For each predictor, how many variables it has and the highest power that exists."""

    widths: tuple[int, ...]
    powers: tuple[int, ...]

    @classmethod
    def of(cls, encoding: Encoding) -> "Dimensions":
        sizes = [
            (1, p.highest_power) if isinstance(p, Numeric) else (len(p.levels), 1)
            for p in encoding.predictors
        ]
        return cls(tuple(width for width, _ in sizes), tuple(power for _, power in sizes))


class Membership(NamedTuple):
    """A parent holds a term if it has at least its `degree` and `order`, and all of its predictors.

    `predictors[w, t]` has a bit for each of predictors 64 w to 64 w + 63 in term t.
    """

    degree: Ints
    order: Ints
    predictors: Ints


@dataclass(frozen=True)
class Pool:
    dimensions: Dimensions
    products: tuple[Product, ...]
    owners: tuple[tuple[int, ...], ...]  # Each product with predictor positions in place of variables.
    membership: Membership
    largest_parent: int  # No parent has more terms.


@lru_cache(maxsize=16)
def build_pool(dimensions: Dimensions, family: Family, extra: tuple[Product, ...] = ()) -> Pool:
    """The family's terms and any `extra` ones, which the user forces into every parent."""
    variables = [range(*ends) for ends in pairwise(accumulate(dimensions.widths, initial=0))]
    owner = [position for position, width in enumerate(dimensions.widths) for _ in range(width)]
    entries = {(tuple(owner[variable] for variable in term), term) for term in extra}
    for positions in _patterns(dimensions, family):
        entries.update((positions, term) for term in product(*(variables[p] for p in positions)))
    ordered = sorted(entries, key=lambda entry: (len(entry[0]), entry))
    owners = tuple(positions for positions, _ in ordered)
    bits = [sum(1 << position for position in set(positions)) for positions in owners]
    distinct = np.array([mask.bit_count() for mask in bits], np.int32)
    degrees = np.array([len(positions) for positions in owners], np.int32)
    words = [
        [mask >> shift & 2**64 - 1 for mask in bits] for shift in range(0, max(family.predictors, 1), 64)
    ]
    membership = Membership(
        np.where(degrees == distinct, np.int32(1), degrees), distinct - 1, np.array(words, np.uint64)
    )
    widest = Dimensions(
        tuple(sorted(dimensions.widths)[-family.max_predictors :]), (3,) * family.max_predictors
    )
    largest = sum(count_terms(widest, family.degree, family.interactions)) + len(extra)
    return Pool(dimensions, tuple(term for _, term in ordered), owners, membership, min(largest, len(owners)))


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
