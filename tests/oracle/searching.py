"""Every parent, the vote among the selected models, and the classical procedures."""

from dataclasses import dataclass
from functools import cmp_to_key
from itertools import groupby

import numpy as np

from tests.oracle.design import Design, positions, term_order
from tests.oracle.steps import Rules, Run, partial_f


def criteria(n, parameters, sse):
    s, share = sse / n, parameters / n
    return {
        "AIC": s * np.exp(2 * share),
        "FPE": s * (n + parameters) / (n - parameters),
        "GCV": s / (1 - share) ** 2,
        "HQ": s * np.log(n) ** (2 * share),
        "RICE": s / (1 - 2 * share),
        "SCHWARZ": s * n**share,
        "SGMASQ": s / (1 - share),
        "SHIBATA": s * (1 + 2 * share),
    }


@dataclass
class Model:
    parent: int
    name: str
    terms: list
    sse: float
    wins: int = 0
    mean: float = 0.0


class Search:
    def __init__(
        self,
        frame,
        target,
        degree=3,
        interactions="all",
        max_predictors=None,
        weights=None,
        reference=None,
        **rules,
    ):
        self.design = design = Design(frame, target, weights, reference)
        self.parents = design.parents(degree, interactions, max_predictors)
        self.runs = [Run(design, design.terms_of(*parent), Rules(**rules)) for parent in self.parents]
        self.names, models = [], {}
        for number, run in enumerate(self.runs, 1):
            name = f"M{number}.{len(run.removed)}.{len(run.eliminated)}" if run.status == "selected" else ""
            self.names.append(name)
            if name:
                models.setdefault(tuple(run.terms), Model(number, name, self.spell(run.terms), run.sse))
        self.ranking = _ranked(list(models.values()), design.n) if models else []

    def spell(self, terms):
        return [self.design.spell(term) for term in terms]


def _ranked(models, n):
    values = np.array([list(criteria(n, len(model.terms) + 1, model.sse).values()) for model in models])
    for model, own in zip(models, values, strict=True):
        model.wins = int((own <= values.min(axis=0) * (1 + 1e-10)).sum())
        model.mean = (own ** (1 / 8)).prod()
    return sorted(models, key=cmp_to_key(_compare))


def _compare(a, b):
    if a.wins != b.wins:
        return b.wins - a.wins
    if a.wins and len(a.terms) != len(b.terms):
        return len(a.terms) - len(b.terms)
    if abs(a.mean - b.mean) > 1e-9 * min(a.mean, b.mean):
        return a.mean - b.mean
    return a.parent - b.parent


def classical(design, pool, method, alpha=0.05, whole_factors=True):
    """The steps, as ("entered" or "removed", terms, p), and the final terms."""
    groups = [tuple(group) for _, group in groupby(pool, positions if whole_factors else None)]
    model, steps = list(pool) if method == "backward" else [], []

    def test(group):
        others = [term for term in model if term not in group]
        return partial_f(design, others, [*others, *group])

    while True:
        inside = [group for group in groups if group[0] in model]
        if method != "forward" and inside:
            group = max(inside, key=lambda group: test(group)[1])
            if (p := test(group)[1]) > alpha:
                model = [term for term in model if term not in group]
                steps.append(("removed", group, p))
                continue
        outside = [
            group for group in groups if group not in inside and design.share_left(group[0], model) > 1e-14
        ]
        if method != "backward" and outside:
            group = min(outside, key=lambda group: test(group)[1])
            if (p := test(group)[1]) <= alpha:
                model.extend(group)
                steps.append(("entered", group, p))
                continue
        return steps, sorted(model, key=term_order)
