"""An experiment's standard analysis: its effects against their error, or by Lenth's (1989) method if it has none."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, reduce
from itertools import combinations, islice, product
from typing import NamedTuple

import numpy as np
from scipy import special

from modelsearch.arrays import Floats
from modelsearch.data.membership import Groups
from modelsearch.design.encoding import Product
from modelsearch.experiments.layout import Factor, factors_of
from modelsearch.fitting.fitter import Fitter
from modelsearch.method.ftest import FTest
from modelsearch.options import SearchOptions
from modelsearch.study.study import Study
from modelsearch.terms import Term

_FEWEST_ERROR_DF, _FEWEST_CONTRASTS, _MOST_TRIED = 3, 7, 600
_STEERING = (
    "keep",
    "sign",
    "vif",
    "max_predictors",
    "robust",
    "treatment",
    "frequency",
    "composite",
    "exact",
    "method",
)
Key = tuple[int, ...]  # Positions of factors, repeated for a square.


@dataclass(frozen=True)
class Effect:
    """`statistic` is F, or by Lenth's method the square of its t. `aliases` cannot be told from it."""

    key: Key
    name: str
    sum_of_squares: float
    df: int
    aliases: tuple[str, ...] = ()
    statistic: float | None = None
    p: float | None = None


class _Layout(NamedTuple):
    effects: list[Effect]
    left: float
    df: int


@dataclass(frozen=True, repr=False)
class Experiment:
    """`p` is of all the effects together. `products` are of the standard model, and `error_df` is 0 for Lenth's."""

    factors: tuple[Factor, ...]
    effects: tuple[Effect, ...]
    error_df: int
    p: float
    fitter: Fitter
    products: tuple[Product, ...]
    lack_of_fit: FTest | None
    is_surface: bool

    @property
    def terms(self) -> tuple[Term, ...]:
        terms = (self.fitter.design.encoding.term(one).without_levels() for one in self.products)
        return tuple(dict.fromkeys(terms))


def find_experiment(study: Study, options: SearchOptions) -> Experiment | None:
    """Of a measure in independent runs, where the user has not steered the search."""
    design, rows = study.design, study.rows
    plain = not design.distribution.iterative and design.weights is None and not study.imputation
    if not plain or study.dependence.kind not in ("independent", "serial") or study.dataset.time:
        return None
    if any(getattr(options, name) for name in _STEERING) or not (factors := factors_of(design, rows)):
        return None
    order = int(options.interactions) + 1 if (options.interactions or "").isdecimal() else len(factors)  # type: ignore[arg-type]
    layout = _laid_out(factors, design.response, min(order, 2), options.degree)
    total = float(design.response.var() * len(rows))
    two_level = all(one.df == 1 or factors[one.key[0]].is_block for one in layout.effects)
    whole = _laid_out(factors, design.response, order, options.degree)
    if whole.df >= 2 * _FEWEST_ERROR_DF:  # Replicates leave room to test every interaction.
        layout = whole
    tested = [one for one in whole.effects if not factors[one.key[0]].is_block]
    if (
        whole.df < _FEWEST_ERROR_DF
        and two_level
        and len(tested) >= _FEWEST_CONTRASTS
        and max(one.settings for one in factors) <= 2
    ):
        effects, p = _by_lenth(whole.effects, tested)
        error_df = 0
    elif layout.df >= _FEWEST_ERROR_DF and layout.left > 1e-20 * total:
        effects, p = _by_error(layout, factors)
        error_df = layout.df
    else:
        return None
    surface = all(one.settings > 2 for one in factors if not one.is_block) and options.degree > 1
    for largest in (
        len(factors),
        2,
        1,
    ):  # A high interaction, with all that it contains, may use up the runs.
        keys = _standard_model(
            [one for one in effects if len(one.key) <= largest], factors, options.alpha, surface=surface
        )
        products = [
            tuple(sorted(one)) for key in keys for one in product(*(factors[at].variables for at in key))
        ]
        fitter = Fitter.of(design, rows, products, guarded=True)
        if len(kept := tuple(fitter.independent(list(dict.fromkeys(products))))) < len(rows) - 1:
            break
    else:
        return None
    misfit = _lack_of_fit(factors, fitter, kept, options.alpha)
    return Experiment(tuple(factors), tuple(effects), error_df, p, fitter, kept, misfit, surface)


def _keys(factors: Sequence[Factor], order: int, degree: int) -> Iterator[Key]:
    """Blocks, main effects, pairs, squares and then higher interactions."""
    treatments = [at for at, one in enumerate(factors) if not one.is_block]
    yield from ((at,) for at in sorted(range(len(factors)), key=lambda at: not factors[at].is_block))
    yield from combinations(treatments, 2) if order > 1 else ()
    yield from ((at, at) for at in treatments if factors[at].settings > 2 and degree > 1)
    if not all(factors[at].settings > 2 for at in treatments):
        for size in range(3, order + 1):
            yield from combinations(treatments, size)


def _laid_out(factors: Sequence[Factor], response: Floats, order: int, degree: int) -> _Layout:
    """Each term after the earlier ones. One that adds nothing is an alias of those that it coincides with."""
    bases, effects = [np.full((1, len(response)), len(response) ** -0.5)], list[Effect]()
    for key in islice(_keys(factors, order, degree), _MOST_TRIED):
        columns = reduce(
            lambda a, b: (a[:, None] * b).reshape(-1, len(response)), (factors[at].columns for at in key)
        )
        name = f"{factors[key[0]].name}^2" if key[1:] == key[:1] else ":".join(factors[at].name for at in key)
        basis, centred = np.vstack(bases), columns - columns.mean(axis=1, keepdims=True)
        _, sizes, directions = np.linalg.svd(columns - columns @ basis.T @ basis, full_matrices=False)
        if len(new := directions[sizes > 1e-3 * np.linalg.norm(columns)]):
            bases.append(new)
            effects.append(Effect(key, name, float(np.sum(np.square(new @ response))), len(new)))
        elif (size := np.sum(centred**2)) > 1e-9 and len(key) <= 3:
            for at, own in enumerate(bases[1:]):
                if np.sum(np.square(own @ centred.T)) > 0.05 * size:
                    effects[at] = replace(effects[at], aliases=(*effects[at].aliases, name))
    basis = np.vstack(bases)
    return _Layout(
        effects, float(np.sum(np.square(response - basis @ response @ basis))), len(response) - len(basis)
    )


def _by_error(layout: _Layout, factors: Sequence[Factor]) -> tuple[list[Effect], float]:
    """Together by Simes's (1986) rule."""
    ratios = [one.sum_of_squares / one.df / (layout.left / layout.df) for one in layout.effects]
    effects = [
        replace(one, statistic=f, p=float(special.fdtrc(one.df, layout.df, f)))
        for one, f in zip(layout.effects, ratios, strict=True)
    ]
    ps = np.sort([one.p or 0.0 for one in effects if not factors[one.key[0]].is_block])
    return effects, max(float(np.min(ps * len(ps) / np.arange(1, len(ps) + 1))), 1e-4)


def _by_lenth(effects: Sequence[Effect], tested: Sequence[Effect]) -> tuple[list[Effect], float]:
    """With p by simulation, as Ye and Hamada (2000) advise; together, that of the largest."""
    ratios, null = _lenth(np.sqrt([[one.sum_of_squares for one in tested]]))[0], _lenth_null(len(tested))
    found = {
        one.key: replace(one, statistic=t * t, p=float(np.mean(null >= t)))
        for one, t in zip(tested, ratios.tolist(), strict=True)
    }
    return [found.get(one.key, one) for one in effects], float(
        (np.sum(null.max(axis=1) >= ratios.max()) + 1) / (len(null) + 1)
    )


def _lenth(sizes: Floats) -> Floats:
    """Each row's contrasts over its pseudo standard error."""
    small = np.where(sizes <= 2.5 * 1.5 * np.median(sizes, axis=1, keepdims=True), sizes, np.nan)
    ordered, counts = np.sort(small, axis=1), np.isfinite(small).sum(axis=1, keepdims=True)
    middle = sum(np.take_along_axis(ordered, at, 1) for at in ((counts - 1) // 2, counts // 2)) / 2
    return np.asarray(sizes / np.maximum(1.5 * middle, 1e-100))


@cache
def _lenth_null(count: int) -> Floats:
    return _lenth(np.abs(np.random.default_rng(0).standard_normal((9_999, count))))


def _standard_model(
    effects: Sequence[Effect], factors: Sequence[Factor], alpha: float, *, surface: bool
) -> list[Key]:
    """Blocks, and the significant effects with those that they contain. A surface that bends is a whole quadratic."""
    clear = [
        one.key
        for one in effects
        if one.p is not None and one.p <= alpha and not factors[one.key[0]].is_block
    ]
    if surface and any(len(key) > 1 for key in clear):
        active = {at for key in clear for at in key}
        clear = [one.key for one in effects if active.issuperset(one.key)]
    wanted = {part for key in clear for size in range(1, len(key) + 1) for part in combinations(key, size)}
    return [one.key for one in effects if wanted and (one.key in wanted or factors[one.key[0]].is_block)]


def _lack_of_fit(
    factors: Sequence[Factor], fitter: Fitter, products: Sequence[Product], alpha: float
) -> FTest | None:
    """Against the pure error among runs at the same settings."""
    settings = np.unique(np.vstack([one.columns for one in factors]), axis=1, return_inverse=True)[1].ravel()
    groups, solution = Groups.of(settings), fitter.solve(products)
    pure, df = float(np.sum(groups.within(fitter.design.response) ** 2)), len(settings) - groups.count
    if not (pure > 0 and solution.df_residual > df):
        return None
    extra = solution.df_residual - df
    return FTest.of((solution.deviance - pure) / extra / (pure / df), extra, df, alpha)
