"""The distinct selected models of a search, kept in flat arrays."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from modelsearch.arrays import Floats, Ints
from modelsearch.engine.parents import Batch
from modelsearch.method.compiling import entry_point

_HASH_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


@dataclass(frozen=True)
class Models:
    """Model i has the terms `terms[starts[i]:starts[i + 1]]`, in term order, and SSE / SST `sse[i]`."""

    starts: Ints
    terms: Ints
    sse: Floats

    def __len__(self) -> int:
        return len(self.sse)

    @property
    def sizes(self) -> Ints:
        return np.diff(self.starts)

    def terms_of(self, model: int) -> tuple[int, ...]:
        return tuple(self.terms[self.starts[model] : self.starts[model + 1]].tolist())


class _Table(NamedTuple):
    """An open-addressed hash table: `slots` hold model numbers, or -1."""

    slots: Ints
    starts: Ints
    terms: Ints
    sse: Floats


class ModelRegister:
    """Numbers models in order of first appearance, which is the order of their lowest parents."""

    def __init__(self) -> None:
        self._count = 0
        self._table = _empty_table(0, 0)

    def add(self, batch: Batch) -> tuple[Ints, Ints]:
        """Each parent's model number (or -1), and the positions of the parents that gave new models."""
        models = self._count + len(batch.sizes)
        terms = int(self._table.starts[self._count]) + len(batch.terms)
        if models > len(self._table.sse) or terms > len(self._table.terms):
            known = self.models()
            self._count, self._table = 0, _empty_table(2 * models, 2 * terms)
            self._insert(known.sizes.astype(np.uint16), known.terms, known.sse)
        return self._insert(batch.sizes, batch.terms, batch.sse)

    def models(self) -> Models:
        starts = self._table.starts[: self._count + 1]
        return Models(starts, self._table.terms[: starts[-1]], self._table.sse[: self._count])

    def _insert(self, sizes: Ints, terms: Ints, sse: Floats) -> tuple[Ints, Ints]:
        (numbers, firsts), before = np.empty((2, len(sizes)), np.int32), self._count
        self._count = _insert_models(self._table, self._count, sizes, terms, sse, numbers, firsts)
        return numbers, firsts[: self._count - before]


def _empty_table(models: int, terms: int) -> _Table:
    slots = np.full(1 << (models + models // 2).bit_length(), -1, np.int32)
    return _Table(slots, np.zeros(models + 1, np.int64), np.empty(terms, np.uint16), np.empty(models))


@entry_point
def _insert_models(
    table: _Table, count: int, sizes: Ints, terms: Ints, sse: Floats, numbers: Ints, firsts: Ints
) -> int:
    start, before = 0, count
    for index in range(len(sizes)):
        size, model = int(sizes[index]), -1
        if size:
            digest = np.uint64(size)
            for offset in range(size):
                digest = (digest + terms[start + offset]) * _HASH_MULTIPLIER
                digest ^= digest >> np.uint64(32)
            slot = int(np.int64(digest)) & (len(table.slots) - 1)
            while table.slots[slot] >= 0:
                known = table.starts[table.slots[slot]]
                matched = 0 if table.starts[table.slots[slot] + 1] - known == size else -1
                while 0 <= matched < size and table.terms[known + matched] == terms[start + matched]:
                    matched += 1
                if matched == size:
                    break
                slot = (slot + 1) & (len(table.slots) - 1)
            if table.slots[slot] < 0:
                for offset in range(size):
                    table.terms[table.starts[count] + offset] = terms[start + offset]
                table.starts[count + 1] = table.starts[count] + size
                table.sse[count], table.slots[slot] = sse[index], count
                firsts[count - before] = index
                count += 1
            model = table.slots[slot]
        numbers[index] = model
        start += size
    return count
