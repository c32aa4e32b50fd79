"""Screening a wide table: forward selection among the predictors' lines, curves and pairwise products."""

from collections.abc import Sequence
from math import log, sqrt

import numpy as np

from modelsearch.arrays import Floats, Ints
from modelsearch.design.columns import term_columns
from modelsearch.design.encoding import Product
from modelsearch.design.learning import Design
from modelsearch.method.pool import Dimensions

# The evidence by which a curve or a product must lead a line, beyond what the number of products explains.
_HANDICAP = 2.0
# Curves and products are made of values within this many standard deviations, or an outlier would choose them.
_CLIP = 3.0
_NOTHING_LEFT = 1e-10
_WIDEST_PRODUCT = 24
# Past these sizes, rows are sampled, and only the most promising predictors are tried against every other.
_LEAST_ROWS, _MOST_CELLS = 20_000, 4_000_000
_MOST_SCAN_WORK, _MOST_SCAN_CELLS = 5e9, 1e7


def screen(
    design: Design, count: int, *, degree: int = 3, products: bool = True, given: Sequence[Product] = ()
) -> tuple[int, ...]:
    """The positions of the `count` most promising predictors, in the order of their entry.

    Each is judged by what it adds to the `given` terms and to those before it.
    """
    forward = _Forward(design, degree, given)
    predictors, scanned_at = len(design.encoding.predictors), -1
    chosen = np.zeros(predictors, np.bool_)
    order: list[int] = []
    scans = 2 if products and predictors > 1 else 0
    while True:
        evidence = forward.evidence()
        notable = evidence > log(predictors)
        # Products are sought at the start, and again once the plain effects no longer hide them.
        if (
            scans
            and scanned_at < forward.size
            and (scans == 2 or not notable.any() or 2 * len(order) >= count)
        ):
            forward.add_products(evidence[:predictors], 2 * count)
            scans, scanned_at = scans - 1, forward.size
            continue
        evidence[chosen[forward.owners].all(axis=1) & ~notable] = -np.inf
        best = int(np.argmax(evidence))
        if len(order) >= count or evidence[best] == -np.inf or not forward.has_room(4 * count):
            break
        scans = scans if notable.any() else 0
        forward.enter(best)
        order += [
            position for position in dict.fromkeys(forward.owners[best].tolist()) if not chosen[position]
        ]
        chosen[order] = True
    rest = forward.owners[np.argsort(-evidence, kind="stable")].ravel().tolist()
    return tuple(dict.fromkeys(order + rest))[:count]


class _Forward:
    """Candidates are groups of orthonormal `columns`, each made of two `owners` (or of one, twice).

    The first candidates are the predictors themselves. `left` is what the model leaves of each column's square.
    """

    def __init__(self, design: Design, degree: int, given: Sequence[Product]) -> None:
        widths, powers = map(np.array, Dimensions.of(design.encoding)[:2])
        deviations, rows = design.deviations, len(design.response)
        most = max(_LEAST_ROWS, _MOST_CELLS // len(deviations))
        kept = np.random.default_rng(0).choice(rows, most, replace=False) if rows > most else slice(None)
        deviations, response = deviations[:, kept], design.response[kept]
        weights = np.ones(len(response)) if design.weights is None else design.weights[kept]
        self._root = np.sqrt(weights / weights.sum())
        self._groups = design.absorbed.take(kept) if design.absorbed else None
        self._basis = np.empty((0, len(response)))
        self._residual = _unit(self._centred(response[None, :]))[0]
        self._steps = 0

        starts, lines = np.cumsum(widths) - widths, _unit(self._centred(deviations))
        for start, width in zip(starts[widths > 1], widths[widths > 1], strict=True):
            lines[start : start + width] = _orthonormal(lines[start : start + width])
        self._widths, self._starts = widths, starts
        self._standard = lines / self._root
        numeric = starts[powers > 1]
        self._standard[numeric] = np.clip(self._standard[numeric], -_CLIP, _CLIP)
        lower, blocks, owners = [lines[starts]], [lines], [np.arange(len(widths))]
        for power in range(2, degree + 1):
            values = self._standard[starts]
            curves = self._centred(values * values if power == 2 else values * values * values)
            for earlier in lower:
                curves -= np.einsum("ij,ij->i", curves, earlier)[:, None] * earlier
            lower.append(_unit(curves))
            owners.append(np.flatnonzero(powers >= power))
            blocks.append(lower[-1][owners[-1]])
        curve_count = sum(map(len, owners[1:]))
        self._columns, self.owners = np.vstack(blocks), np.concatenate(owners)[:, None].repeat(2, axis=1)
        self._sizes = np.concatenate([widths, np.ones(curve_count, int)])
        self._handicaps = np.concatenate([np.zeros(len(widths)), np.full(curve_count, _HANDICAP)])
        self._left = np.einsum("ij,ij->i", self._columns, self._columns)
        if given:
            self._extend(_unit(self._centred(term_columns(given, deviations, design.encoding.origins))))

    @property
    def size(self) -> int:
        return len(self._basis)

    def has_room(self, most_steps: int) -> bool:
        fits = 2 * self.size < len(self._residual) and self._residual @ self._residual > _NOTHING_LEFT**2
        return bool(fits and self._steps < most_steps)

    def evidence(self) -> Floats:
        """For each candidate, about -log p of adding it, less its handicap."""
        starts = np.cumsum(self._sizes) - self._sizes
        left = np.add.reduceat(self._left, starts) / self._sizes
        gains = np.add.reduceat((self._columns @ self._residual) ** 2, starts) / np.maximum(
            left, _NOTHING_LEFT
        )
        shares = np.minimum(gains / max(self._residual @ self._residual, 1e-300), 1 - 1e-15)
        df = np.maximum(len(self._residual) - self.size - 1 - self._sizes / 2, 1)
        evidence = _surprise(-df * np.log1p(-shares), self._sizes) - self._handicaps
        return np.where(left > _NOTHING_LEFT, evidence, -np.inf)

    def enter(self, candidate: int) -> None:
        start = self._sizes[:candidate].sum()
        self._extend(self._columns[start : start + self._sizes[candidate]])
        self._steps += 1

    def add_products(self, promise: Floats, count: int) -> None:
        """Make candidates of the `count` products that follow the residuals most closely."""
        standard, widths, starts = self._standard, self._widths, self._starts
        most = min(_MOST_SCAN_WORK / standard.size, _MOST_SCAN_CELLS / len(standard))
        ranked = np.argsort(-promise, kind="stable")
        tried = np.sort(ranked[: np.searchsorted(np.cumsum(widths[ranked]), most) + 1])
        own = standard[np.repeat(np.isin(np.arange(len(widths)), tried), widths)]
        squares = np.square((own * (self._residual * self._root)) @ standard.T)
        if widths.max() > 1:
            squares = np.add.reduceat(squares, np.cumsum(widths[tried]) - widths[tried])
            sizes = np.outer(widths[tried], widths)
            statistics = np.add.reduceat(squares, starts, axis=1) * standard.shape[1]
            surprises = _surprise(statistics / max(self._residual @ self._residual, 1e-300), sizes)
            squares = np.where(sizes <= _WIDEST_PRODUCT, surprises, -np.inf)
        squares[np.arange(len(tried)), tried] = -np.inf
        partners, closeness = squares.argmax(axis=1), squares.max(axis=1)
        closest = [row for row in np.argsort(-closeness, kind="stable")[:count] if closeness[row] > -np.inf]
        pairs = sorted({tuple(sorted((tried[row], partners[row]))) for row in closest})
        if not pairs:
            return
        blocks = []
        for pair in pairs:
            first, second = (standard[starts[one] : starts[one] + widths[one]] for one in pair)
            block = self._centred((first[:, None] * second).reshape(-1, standard.shape[1]))
            blocks.append(_orthonormal(block))
        columns = np.vstack(blocks)
        left = np.square(columns).sum(axis=1) - np.square(columns @ self._basis.T).sum(axis=1)
        self._columns, self._left = np.vstack([self._columns, columns]), np.append(self._left, left)
        self._sizes = np.append(self._sizes, [len(block) for block in blocks])
        self._handicaps = np.append(self._handicaps, [_HANDICAP + log(len(widths) / 2)] * len(pairs))
        self.owners = np.vstack([self.owners, pairs])

    def _centred(self, values: Floats) -> Floats:
        weighted = (self._groups.within(values) if self._groups else values) * self._root
        return np.asarray(weighted - (weighted @ self._root)[:, None] * self._root)

    def _extend(self, columns: Floats) -> None:
        fresh = _orthonormal(columns - (columns @ self._basis.T) @ self._basis)
        fresh = fresh[fresh.any(axis=1)]
        self._basis = np.vstack([self._basis, fresh])
        self._residual = self._residual - (fresh @ self._residual) @ fresh
        self._left -= np.square(self._columns @ fresh.T).sum(axis=1)


def _surprise(statistics: Floats, df: Ints) -> Floats:
    """Chernoff's bound on -log p for chi-squared statistics, with a minus sign below their mean."""
    ratios = np.maximum(statistics / df, 1e-6)
    return np.asarray(np.sign(ratios - 1) * df * (ratios - 1 - np.log(ratios)) / 2)


def _unit(columns: Floats) -> Floats:
    norms = np.sqrt(np.einsum("ij,ij->i", columns, columns))
    return np.asarray(columns / np.where(norms > 0, norms, 1.0)[:, None])


def _orthonormal(columns: Floats) -> Floats:
    """Rows that span the same space, with a row of zeros for each dependence."""
    products = columns @ columns.T
    if len(columns) == 1:
        return columns * (1 / sqrt(square) if (square := float(products[0, 0])) > _NOTHING_LEFT else 0.0)
    squares, directions = np.linalg.eigh(products)
    return np.asarray((directions / np.sqrt(np.where(squares > _NOTHING_LEFT, squares, np.inf))).T @ columns)
