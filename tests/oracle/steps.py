"""Steps 1 to 9 for one parent."""

from collections import Counter
from dataclasses import dataclass, field
from itertools import combinations

from scipy import stats

from tests.oracle.design import divisors, positions, term_order

TIE = 1e-10


@dataclass(frozen=True)
class Rules:
    alpha: float = 0.05
    threshold: float = 0.95
    rows_per_term: float = 5
    keep: tuple = ()
    hierarchy: bool = False
    whole_factors: bool = True
    vif: float | None = None
    sign: dict = field(default_factory=dict)


def smallest(values):
    """The term with the smallest value; of tied ones, the later."""
    least = min(values.values())
    return max((t for t, value in values.items() if value - least <= TIE * max(1, least)), key=term_order)


def partial_f(design, smaller, larger):
    """F and p for the terms that only the larger model has."""
    extra, spare = len(larger) - len(smaller), design.n - len(larger) - 1
    sse = design.sse(larger)
    f = max(design.sse(smaller) - sse, 0) / extra / (sse / spare)
    return f, stats.f.sf(f, extra, spare)


class Run:
    """`rounds` holds each round of step 2 as (number of pairs, case, terms removed)."""

    def __init__(self, design, terms, rules):
        self.design, self.rules = design, rules
        self.kept = self._forced()
        self.terms = sorted({*terms, *self.kept}, key=term_order)
        self.removed, self.eliminated, self.rounds = [], [], []
        self.sse = self.wald = None
        self.status = self._steps()

    def _steps(self):
        design, rules = self.design, self.rules
        self._drop([term for term in self.terms if design.is_constant(term)], self.removed)
        if not self.terms:
            return "no_terms_left"
        self._remove_collinear()
        if 2 * (len(self.terms) + 1) >= design.n:
            return "too_many_terms"
        self._remove_dependent()
        self._remove_inflated()
        if not self.terms:
            return "no_terms_left"
        exact = design.is_exact(self.terms)
        if failure := self._trim_exact_fit() if exact else self._test():
            return failure
        if design.n < rules.rows_per_term * len(self.terms):
            return "too_few_rows_per_term"
        for name, sign in rules.sign.items():
            if design.average_effect(self.terms, name) * (1 if sign == "+" else -1) < -TIE:
                return "sign_disagrees"
        self.sse = 0.0 if exact else design.sse(self.terms)
        return "selected"

    def _forced(self):
        kept = {self.design.parse(text) for text in self.rules.keep}
        if self.rules.hierarchy:
            kept |= {part for term in kept for part in divisors(term)}
        if self.rules.whole_factors:
            kept = {other for term in kept for other in self.design.with_levels(positions(term))}
        return kept

    def _key(self, term):
        return positions(term) if self.rules.whole_factors else term

    def _group(self, term):
        return [other for other in self.terms if self._key(other) == self._key(term)]

    def _without(self, gone):
        return [term for term in self.terms if term not in gone]

    def _drop(self, gone, record):
        self.terms = self._without(gone)
        record.extend(gone)

    def _removable(self):
        needed = set(self.kept)
        if self.rules.hierarchy:
            needed |= {part for term in self.terms for part in divisors(term)}
        keys = {self._key(term) for term in needed}
        return [term for term in self.terms if self._key(term) not in keys]

    def _remove_collinear(self):
        r = self.design.correlations(self.terms)
        with_response = dict(zip(self.terms, r[-1], strict=False))
        collinear = [
            (a, b)
            for (i, a), (j, b) in combinations(enumerate(self.terms), 2)
            if r[i, j] > self.rules.threshold + TIE and self._key(a) != self._key(b)
        ]
        while True:
            free, present = set(self._removable()), set(self.terms)
            pairs = [pair for pair in collinear if present.issuperset(pair) and free.intersection(pair)]
            if not pairs:
                return
            counts = Counter(term for pair in pairs for term in pair if term in free)
            highest, before = max(counts.values()), len(self.removed)
            if highest > 1:
                leaders = [term for term in counts if counts[term] == highest]
                case, contests = "A" if len(leaders) == 1 else "B", [leaders]
            else:
                case, contests = "C", pairs
            losers = {smallest({t: with_response[t] for t in c if t in free}): c for c in contests}
            for loser in sorted(losers, key=term_order, reverse=True):
                if all(term in self.terms for term in losers[loser]):
                    self._drop(self._group(loser), self.removed)
            self.rounds.append((len(pairs), case, self.removed[before:]))

    def _remove_dependent(self):
        independent = []
        for term in sorted(self.terms, key=lambda term: term not in self.kept):
            if self.design.share_left(term, independent) ** 0.5 < 1e-7:
                self._drop([term], self.removed)
            else:
                independent.append(term)

    def _remove_inflated(self):
        while self.rules.vif and (free := self._removable()):
            vifs = {term: 1 / self.design.share_left(term, self._without([term])) for term in free}
            largest = max(vifs.values())
            if largest <= self.rules.vif * (1 + TIE):
                return
            worst = smallest({term: vif**-0.5 for term, vif in vifs.items()})
            self._drop(self._group(worst), self.removed)

    def _trim_exact_fit(self):
        for term in self.terms[::-1]:
            if term in self._removable() and self.design.is_exact(self._without(self._group(term))):
                self._drop(self._group(term), self.eliminated)

    def _test(self):
        """Steps 5 to 7. Gives the status if one of them fails."""
        unrestricted = self.terms
        if partial_f(self.design, [], unrestricted)[1] > self.rules.alpha:
            return "global_test_failed"
        while weakest := self._weakest():
            self._drop(weakest, self.eliminated)
        if not self.terms:
            return "no_terms_left"
        if self.eliminated:
            self.wald = partial_f(self.design, self.terms, unrestricted)
            if self.wald[1] <= self.rules.alpha:
                return "wald_test_failed"
        return None

    def _weakest(self):
        """The term or group to eliminate next, if any."""
        if not (free := self._removable()):
            return []
        if any(len(self._group(term)) > 1 for term in free):
            groups = {group[-1]: group for group in map(self._group, free)}
            p = {t: partial_f(self.design, self._without(g), self.terms)[1] for t, g in groups.items()}
            term = smallest({term: 1 - value for term, value in p.items()})
        else:
            fit = self.design.fit(self.terms)
            t, p = (dict(zip(self.terms, row[1:], strict=True)) for row in (fit.tvalues, fit.pvalues))
            term = smallest({term: abs(t[term]) for term in free})
        return self._group(term) if p[term] > self.rules.alpha else []
