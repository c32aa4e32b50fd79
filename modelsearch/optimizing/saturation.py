"""Every spend's curve at once: it carries over, saturates and does no harm (Jin, Wang, Sun, Chan and Koehler, 2017).

The posterior is drawn by Gibbs sampling, over a grid of rates and half-saturations for each channel.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise, product

import numpy as np
from scipy import linalg, special

from modelsearch.arrays import Floats, Ints
from modelsearch.data.membership import groups_in
from modelsearch.data.rows import Rows
from modelsearch.fitted.model import Model
from modelsearch.model.memory import filtered
from modelsearch.optimizing.calendar import calendar_columns, follows_the_season, series_of

_RATES = (0.0, 0.15, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9)
# Half-saturation over the usual stock. The prior is lognormal about 1, with this SD of its logarithm.
_HALVES, _HALVES_SD = 2.0 ** np.arange(-3, 5.0), 1.2
# A priori a channel brings a half-normal share of the mean response, with this scale.
_SHARE = 0.2
_CHAINS, _WARM_UP, _KEPT, _TAIL = 100, 40, 20, 30


@dataclass(frozen=True, repr=False)
class Saturation:
    """By channel and draw: the number of its shape, and its height on the fitted scale. `usual` is its median spend."""

    names: tuple[str, ...]
    usual: Floats
    rates: tuple[float, ...]
    shapes: Ints
    heights: Floats
    seasonal: tuple[str, ...]

    @classmethod
    def of(cls, model: Model, rows: Rows, names: Sequence[str]) -> "Saturation":
        """Beside the model's other terms, a trend and a season."""
        equation, encoding, runs = model.equation, model.equation.encoding, series_of(model, rows)
        rates = _RATES if runs else _RATES[:1]
        spends = np.array([rows.columns[name] for name in names])
        usual = np.array([np.median(one[one > 0]) for one in spends])
        seasonal = tuple(name for name in names if follows_the_season(model, rows, name))
        apart = [
            not set(map(model.inputs.source, encoding.columns_in(one))) & set(names)
            for one in equation.products
        ]
        controls = np.vstack(
            [equation.regressors(rows)[[True, *apart]], calendar_columns(model, rows, sharp=bool(seasonal))]
        )
        response = encoding.response.values(rows)
        curves = np.array(
            [
                _saturated(_stocks(one, rates, runs), size, rates)
                for one, size in zip(spends, usual, strict=True)
            ]
        )
        scales = _SHARE * abs(
            float(np.mean(equation.link.mean(response)) / np.mean(equation.link.slopes(response)))
        )
        scales = max(scales, float(response.std())) / curves.mean(axis=2)
        columns = np.vstack([response, curves.reshape(-1, len(rows)), controls])
        count, df = 1 + scales.size, len(rows)
        if encoding.absorbed:
            groups = groups_in(rows, encoding.absorbed)
            columns, df = groups.within(columns), df - groups.count
        columns *= np.sqrt(rows.columns[encoding.weights]) if encoding.weights else 1.0
        middling = np.r_[
            1 + len(rates) // 2 * len(_HALVES) + len(_HALVES) // 2 : count : scales.shape[1],
            count : len(columns),
        ]
        columns, used = _decorrelated(columns, columns[middling], runs), len(middling)
        basis = linalg.orth(columns[count:].T, 1e-9)
        left = columns[:count] - columns[:count] @ basis @ basis.T
        shapes, heights = _gibbs(left @ left.T, scales, max(df - used, 3), len(rates))
        return cls(tuple(names), usual, rates, shapes, heights, seasonal)

    def gains(self, model: Model, rows: Rows, factors: Floats) -> Floats:
        """By channel, factor and draw: what the response gains in all if that spend is multiplied by that factor.

        What is carried past the last row counts too. The link is taken as straight over such a change.
        """
        runs, slopes = series_of(model, rows), model.equation.link.slopes(model.equation.linear(rows))
        padded = [np.r_[run, np.full(_TAIL, -1)] for run in runs] or [np.arange(len(rows))]
        places, ends = np.concatenate(padded), np.cumsum([0, *map(len, padded)])
        longer, weights = (
            [np.arange(*pair) for pair in pairwise(ends)],
            np.append(slopes, slopes.mean())[places],
        )
        found = np.empty((len(self.names), len(factors), self.shapes.shape[1]))
        for at, name in enumerate(self.names):
            spend = rows.columns[name]
            own, later = (
                _stocks(np.append(spend * on, spend.mean() * (1 - on))[places], self.rates, longer)
                for on in (1, 0)
            )
            totals = np.array(
                [
                    _saturated(one * own + later, self.usual[at], self.rates) @ weights
                    for one in (1.0, *factors)
                ]
            )
            found[at] = (totals[1:] - totals[0])[:, self.shapes[at]] * self.heights[at]
        return found


def _stocks(spend: Floats, rates: Sequence[float], runs: Sequence[Ints]) -> Floats:
    stocks = np.tile(spend, (len(rates), 1))
    for (at, rate), run in product(enumerate(rates), runs):
        stocks[at, run] = filtered(np.ones(1), np.array([1, -rate]), spend[run])
    return stocks


def _saturated(stocks: Floats, usual: float, rates: Sequence[float]) -> Floats:
    """One row for each rate and half-saturation."""
    halves = usual / (1 - np.array(rates))[:, None, None] * _HALVES[:, None]
    return np.asarray((stocks[:, None] / (stocks[:, None] + halves)).reshape(-1, stocks.shape[1]))


def _decorrelated(columns: Floats, pilot: Floats, runs: Sequence[Ints]) -> Floats:
    """By Prais and Winsten's transform, at the likeliest persistence of the first column's errors from the pilot."""
    if not runs:
        return columns
    earlier = np.full(columns.shape[1], -1)
    for run in runs:
        earlier[run[1:]] = run[:-1]

    def whitened(values: Floats, rate: float) -> Floats:
        return np.where(earlier < 0, values * np.sqrt(1 - rate**2), values - rate * values[:, earlier])

    both = np.vstack([linalg.orth(pilot.T, 1e-9).T, columns[0]])

    def misfit(rate: float) -> float:
        logs = np.log(np.abs(linalg.qr(whitened(both, rate).T, mode="economic")[1].diagonal()) + 1e-300)
        return float(
            2 * (len(earlier) - len(both)) * logs[-1] + 2 * logs[:-1].sum() - len(runs) * np.log(1 - rate**2)
        )

    return whitened(columns, min(np.arange(20) / 20, key=misfit))


def _gibbs(products: Floats, scales: Floats, df: int, rates: int) -> tuple[Ints, Floats]:
    """`products` are of the response and then of each channel's shapes, whose heights have these prior `scales`."""
    random, (channels, count), chains = np.random.default_rng(0), scales.shape, np.arange(_CHAINS)
    gram, sides = products[1:, 1:], products[0, 1:]
    priors = np.tile(-0.5 * (np.log(_HALVES) / _HALVES_SD) ** 2, rates)
    shapes, heights = random.integers(count, size=(_CHAINS, channels)), np.zeros((_CHAINS, channels))
    variances, kept = np.full((_CHAINS, 1), products[0, 0] / df), []
    for _ in range(_WARM_UP + _KEPT):
        for channel in range(channels):
            own, places = slice(channel * count, (channel + 1) * count), shapes + count * np.arange(channels)
            heights[:, channel] = 0.0
            precisions = gram.diagonal()[own] / variances + scales[channel] ** -2
            scores = (
                (sides[own] - np.einsum("kc,kcs->ks", heights, gram[places, own]))
                / variances
                / np.sqrt(precisions)
            )
            evidence = (
                scores**2 / 2 + special.log_ndtr(scores) - np.log(scales[channel] * np.sqrt(precisions))
            )
            shapes[:, channel] = shape = np.argmax(
                priors + evidence + random.gumbel(size=evidence.shape), axis=1
            )
            score = scores[chains, shape]
            above = score - special.ndtri_exp(np.log(random.random(_CHAINS)) + special.log_ndtr(score))
            heights[:, channel] = above / np.sqrt(precisions[chains, shape])
        places = shapes + count * np.arange(channels)
        fitted = np.einsum("ka,kb,kab->k", heights, heights, gram[places[:, :, None], places[:, None, :]])
        sse = np.maximum(
            products[0, 0] - 2 * np.sum(heights * sides[places], axis=1) + fitted, 1e-12 * products[0, 0]
        )
        variances = (sse / random.chisquare(df, _CHAINS))[:, None]
        kept.append((shapes.copy(), heights.copy()))
    return np.vstack([one[0] for one in kept[_WARM_UP:]]).T, np.vstack([one[1] for one in kept[_WARM_UP:]]).T
