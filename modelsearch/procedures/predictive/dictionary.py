"""Every term that the second search may use, and which of them may stand together."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import combinations, product
from math import comb, prod
from typing import NamedTuple, TypeAlias

import numpy as np

from modelsearch.arrays import Flags, Floats, Ints
from modelsearch.data.rows import Rows
from modelsearch.data.time.replay import Derived
from modelsearch.design.basis import Basis
from modelsearch.design.learning import Design
from modelsearch.design.predictors import Predictor
from modelsearch.procedures.predictive.constants import CURVED, LANDMARKS, PAIRED, ROWS_PER_CELL, STRAIGHT
from modelsearch.procedures.predictive.forms import Form, Kind, Offer, offer
from modelsearch.procedures.predictive.moves.descent import NEAR_DUPLICATE, RIVAL, Grammar
from modelsearch.procedures.predictive.timed import carried_forms, timed_offers

# Numbers of forms in rising order, repeated for powers.
Key: TypeAlias = tuple[int, ...]


class Limits(NamedTuple):
    """The user's: `keep` gives each forced term as its predictors' positions, repeated for powers."""

    degree: int
    interactions: int
    threshold: float
    keep: tuple[tuple[int, ...], ...] = ()
    timed: tuple[Derived, ...] = ()
    trends: tuple[str, ...] = ()


@dataclass(frozen=True, repr=False)
class Dictionary:
    """Term t is the product of the forms `keys[t]`. `columns` are standardised, on the rows it was made from."""

    forms: tuple[Form, ...]
    keys: tuple[Key, ...]
    kinds: Ints
    forced: Flags
    grammar: Grammar
    columns: Floats
    landmarks: Ints  # Some rows at random, since evenly spaced rows of a panel can all be alike.

    @property
    def widths(self) -> Ints:
        return np.diff(self.grammar.starts)

    def columns_of(self, terms: Flags) -> Flags:
        """Along the last axis, from terms to their columns and the intercept."""
        intercept = np.ones((*terms.shape[:-1], 1), np.bool_)
        return np.concatenate([intercept, np.repeat(terms, self.widths, axis=-1)], axis=-1)

    def monotone(self, terms: Flags) -> Flags:
        """These terms' predictors, or all if there are none: each in its monotone form among them, or straight."""
        owners = np.array([self.forms[key[0]].owner for key in self.keys])
        main = terms & (self.kinds <= Kind.CURVE)
        wanted = np.isin(owners, owners[terms]) | (not terms.any())
        return np.asarray(main | (wanted & (self.kinds == Kind.STRAIGHT) & ~np.isin(owners, owners[main])))

    def holding(self, owner: int) -> Flags:
        """The terms that involve this predictor."""
        return np.array([any(self.forms[form].owner == owner for form in key) for key in self.keys])


def build_dictionary(
    design: Design, rows: Rows, limits: Limits, straight: Sequence[int], promising: Sequence[int]
) -> Dictionary:
    """Of the `straight` predictors, the first few `promising` ones also get curves and products."""
    predictors = design.encoding.predictors
    # So that neither the names nor the order of the columns can break a tie.
    owners = sorted(
        {*straight, *(owner for term in limits.keep for owner in term)},
        key=lambda at: signature(predictors[at], rows),
    )
    curved = set(promising[:CURVED]) if limits.degree > 1 else set()
    curved -= {
        owner for owner in owners if predictors[owner].name in limits.trends
    }  # Errors that last do the rest.
    offers = {owner: offer(owner, predictors[owner], rows, curved=owner in curved) for owner in owners}
    for owner in promising[:CURVED]:
        offers[owner].others += carried_forms(
            owner, predictors[owner], rows, limits.timed, curved=owner in curved
        )
    offers |= timed_offers(
        len(predictors), rows, limits.timed, {predictors[at].name for at in promising[:CURVED]}
    )
    listed = (
        form for one in offers.values() for form in (one.straight, one.natural, one.levels, *one.others)
    )
    numbers = {form: number for number, form in enumerate(dict.fromkeys(filter(None, listed)))}
    forms, alike = tuple(numbers), _near_duplicates(offers, max(offers) + 1, limits.threshold)

    keys: dict[Key, None] = {}
    for form, number in numbers.items():
        keys |= {(number,) * power: None for power in range(1, min(form.highest_power, limits.degree) + 1)}
    paired = [offers[owner] for owner in owners if owner in promising[:PAIRED]]
    sizes = 2 + (comb(len(owners), 3) <= comb(len(owners), 2))
    for size in range(2, min(sizes, limits.interactions + 1) + 1):
        for factors in _products(paired, size, alike):
            key = tuple(numbers[form] for form in factors)
            if all(part in keys for part in combinations(key, size - 1)):
                keys[key] = None
    kept = (sorted(numbers[offers[owner].straight] for owner in term) for term in limits.keep)
    forced = dict.fromkeys(part for key in kept for part in _divisors(tuple(key)))
    keys |= forced

    variables = np.concatenate([form.values for form in forms])
    starts = np.cumsum([0, *(len(form.values) for form in forms)]).tolist()
    spans = [range(start, start + len(form.values)) for start, form in zip(starts, forms, strict=False)]
    basis = Basis(
        tuple(variables.mean(axis=1).tolist()),
        tuple(np.maximum(variables.std(axis=1), 1e-300).tolist()),
        tuple(column for key in keys for column in product(*(spans[form] for form in key))),
    )
    kinds = np.array([_kind(key, forms) for key in keys])
    is_forced = np.array([key in forced for key in keys])
    grammar = _grammar(list(keys), forms, kinds, is_forced, alike)
    landmarks = rows.by_place[np.random.default_rng(0).permutation(len(rows))[:LANDMARKS]]
    return Dictionary(forms, tuple(keys), kinds, is_forced, grammar, basis.expand(variables), landmarks)


def signature(predictor: Predictor, rows: Rows) -> list[tuple[float, float]]:
    return sorted(rows.signatures[name] for name in predictor.columns)


def _near_duplicates(offers: dict[int, Offer], count: int, threshold: float) -> Flags:
    """By predictor, the pairs that the method too would call collinear."""
    single = [owner for owner, one in offers.items() if len(one.straight.values) == 1]
    alike = np.zeros((count, count), np.bool_)
    if len(single) > 1:
        with np.errstate(invalid="ignore", divide="ignore"):
            correlations = np.corrcoef([offers[owner].straight.values[0] for owner in single])
        alike[np.ix_(single, single)] = np.abs(correlations) > threshold + 1e-10
    np.fill_diagonal(alike, False)
    return alike


def _products(offers: list[Offer], size: int, alike: Flags) -> Iterator[tuple[Form, ...]]:
    for chosen in combinations(offers, size):
        if any(alike[a.straight.owner, b.straight.owner] for a, b in combinations(chosen, 2)):
            continue
        variants = [tuple(one.straight for one in chosen), tuple(one.natural for one in chosen)]
        if len(levels := tuple(one.levels for one in chosen if one.levels)) == size == 2:
            variants.append(levels)
        yield from filter(_has_rows, dict.fromkeys(variants))


def _has_rows(factors: tuple[Form, ...]) -> bool:
    """Whether every combination of levels has enough rows for a coefficient of its own."""
    coded = [(form.cells, len(form.values) + 1) for form in factors if form.cells is not None]
    if not coded:
        return True
    cells, counts = zip(*coded, strict=True)
    if ROWS_PER_CELL * prod(counts) > len(cells[0]) or prod(len(form.values) for form in factors) > STRAIGHT:
        return False
    fewest = np.bincount(np.ravel_multi_index(cells, counts), minlength=prod(counts)).min()
    return bool(fewest >= ROWS_PER_CELL * (1 + (len(coded) < len(factors))))


@lru_cache(maxsize=4096)
def _divisors(key: Key) -> tuple[Key, ...]:
    """From the smallest up to the term itself."""
    return tuple(dict.fromkeys(part for size in range(1, len(key) + 1) for part in combinations(key, size)))


def _kind(key: Key, forms: tuple[Form, ...]) -> Kind:
    if len(key) == 1:
        return forms[key[0]].kind
    return Kind.POWER if key[0] == key[-1] else Kind.PAIR if len(key) == 2 else Kind.TRIPLE


def _grammar(keys: list[Key], forms: tuple[Form, ...], kinds: Ints, forced: Flags, alike: Flags) -> Grammar:
    """A predictor has one main form and up to two bends, or else only its carry-over or an effect for each value."""
    numbers = {key: number for number, key in enumerate(keys)}
    needs = [[numbers[part] for part in _divisors(key)] if key[1:] else [numbers[key]] for key in keys]
    widths = np.array([prod(len(forms[form].values) for form in key) for key in keys])
    owners = np.array([forms[key[0]].owner for key in keys])
    alone, main = np.array([len(key) == 1 for key in keys]), kinds <= Kind.CURVE
    sole = (widths > 1) | np.isin(kinds, (Kind.CARRIED, Kind.CARRIED_CURVE))
    rivals = (main[:, None] & main) | sole[:, None] | sole
    rivals &= (owners[:, None] == owners) & alone[:, None] & alone
    # Every term pays, or a near-duplicate would come in only to lend its shapes.
    holds = np.zeros((len(keys), len(alike)), np.float32)
    terms = np.repeat(np.arange(len(keys)), list(map(len, keys)))
    holds[terms, [forms[form].owner for key in keys for form in key]] = 1
    twinned = np.flatnonzero(alike.any(axis=0))
    doubled = holds[:, twinned] @ alike[np.ix_(twinned, twinned)] @ holds[:, twinned].T > 0
    conflicts = np.where(rivals, np.int16(RIVAL), np.int16(NEAR_DUPLICATE) * doubled)
    conflicts *= ~(forced[:, None] & forced)
    np.fill_diagonal(conflicts, 0)
    quota = np.where(kinds == Kind.BEND, np.unique(owners, return_inverse=True)[1] + 1, 0)
    return Grammar(
        np.cumsum([1, *widths]),
        np.cumsum([0, *map(len, needs)]),
        np.array([term for needed in needs for term in needed]),
        np.ascontiguousarray(conflicts),
        quota,
    )
