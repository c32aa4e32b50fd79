"""Phase 1: the family of parent models, and their numbering."""

from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from math import comb
from typing import NamedTuple


class Parent(NamedTuple):
    degree: int
    order: int
    subset: tuple[int, ...]


class Block(NamedTuple):
    """The consecutive parents with one degree, order and subset size. `start` counts from 0."""

    degree: int
    order: int
    size: int
    start: int
    stop: int


@dataclass(frozen=True)
class Family:
    predictors: int
    degree: int
    interactions: int
    max_predictors: int

    @classmethod
    def within(cls, predictors: int, degree: int, interactions: int, max_predictors: int) -> "Family":
        """The family with these limits, lowered to what the predictors allow."""
        largest = min(predictors, max_predictors)
        return cls(predictors, degree, max(0, min(interactions, largest - 1)), largest)

    @cached_property
    def parents(self) -> int:
        sizes = range(1, self.max_predictors + 1)
        return self.degree * sum(comb(self.predictors, s) * min(s, self.interactions + 1) for s in sizes)

    @property
    def complete(self) -> bool:
        return self.max_predictors == self.predictors and self.interactions >= self.predictors - 1

    @cached_property
    def blocks(self) -> tuple[Block, ...]:
        blocks: list[Block] = []
        for degree in range(1, self.degree + 1):
            for order in range(self.interactions + 1):
                for size in range(order + 1, self.max_predictors + 1):
                    start = blocks[-1].stop if blocks else 0
                    blocks.append(Block(degree, order, size, start, start + comb(self.predictors, size)))
        return tuple(blocks)

    def parent(self, index: int) -> Parent:
        """The parent named M<index + 1>."""
        block = self.blocks[bisect_right(self.blocks, index, key=lambda block: block.stop)]
        rank = index - block.start
        subset: list[int] = []
        for predictor in range(self.predictors):
            if len(subset) == block.size:
                break
            starting_here = comb(self.predictors - predictor - 1, block.size - len(subset) - 1)
            if rank < starting_here:
                subset.append(predictor)
            else:
                rank -= starting_here
        return Parent(block.degree, block.order, tuple(subset))

    def __iter__(self) -> Iterator[Parent]:
        for block in self.blocks:
            for subset in combinations(range(self.predictors), block.size):
                yield Parent(block.degree, block.order, subset)
