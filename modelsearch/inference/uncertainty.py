"""The one route to an interval: from a quantity's gradient in the parameters, by the delta method.

For a searched model it is the interval of a refit with the omitted predictors, extended to hold the model's own
estimate well inside, and then further towards each fit that the data also support.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import nan
from typing import NamedTuple

import numpy as np
from scipy import special

from modelsearch.arrays import Flags, Floats, Ints
from modelsearch.data.rows import Rows
from modelsearch.errors import ModelSearchError
from modelsearch.inference.adjustment import Adjustment
from modelsearch.model.equation import Equation
from modelsearch.options import opt


@dataclass(frozen=True)
class Interval:
    """For a predictor that the search left out the estimate is 0, and the ends are NaN if it was not refitted."""

    estimate: float
    low: float
    high: float

    @property
    def is_clear(self) -> bool:
        """Whether it excludes 0."""
        return self.low > 0 or self.high < 0

    def within(self, least: float, most: float) -> "Interval":
        return Interval(*np.clip([self.estimate, self.low, self.high], least, most).tolist())

    def times(self, factor: float, plus: float = 0.0) -> "Interval":
        ends = (self.low, self.high) if factor >= 0 else (self.high, self.low)
        low, high = (end * factor + plus for end in ends)
        return Interval(self.estimate * factor + plus, low, high)


@dataclass(frozen=True)
class Quantity:
    """A function of predictions, with what arithmetic must carry along for its interval.

    `gradient` is in the refit's parameters, and `groups` in the absorbed intercepts. `held_back` is what the guard
    took off it. For a change, `terms` says how far each term moved. If only a sample of the rows was used, the
    length of `misses` is the standard error that this adds.
    """

    estimate: float
    gradient: Floats
    groups: Floats | float = 0.0
    held_back: float = 0.0
    terms: Floats | float = 0.0
    misses: Floats | float = 0.0

    def __add__(self, other: "Quantity") -> "Quantity":
        return Quantity(*(a + b for a, b in zip(vars(self).values(), vars(other).values(), strict=True)))

    def __mul__(self, factor: float) -> "Quantity":
        return Quantity(*(part * factor for part in vars(self).values()))

    def __sub__(self, other: "Quantity") -> "Quantity":
        return self + other * -1.0

    def __truediv__(self, other: "Quantity") -> "Quantity":
        """To first order."""
        ratio = self.estimate / other.estimate
        return ((self - other * ratio) * (1 / other.estimate)).at(ratio)

    def log(self) -> "Quantity":
        return (self * (1 / self.estimate)).at(float(np.log(self.estimate)))

    def at(self, estimate: float) -> "Quantity":
        return Quantity(estimate, *list(vars(self).values())[1:])


class Margins(NamedTuple):
    """The refit's standard error and its distance from the estimate, and how far other fits lie to either side."""

    error: Floats
    shift: Floats
    below: Floats
    above: Floats

    def ends(self, critical: Floats | float) -> Floats:
        """Two rows: the distances from the estimate to the low end, which is negative, and to the high end."""
        reach = critical * self.error
        low, high = np.minimum(self.shift - reach, -reach / 2), np.maximum(self.shift + reach, reach / 2)
        return np.array([low - self.below, high + self.above])

    def critical_at_0(self, estimates: Floats) -> Floats:
        """The critical value at which each interval reaches 0."""
        room = np.abs(estimates) - np.where(estimates > 0, self.below, self.above)
        return np.asarray(
            np.maximum(np.minimum(room + np.sign(estimates) * self.shift, 2 * room), 0.0) / self.error
        )


def two_sided_p(t: float, df: float | None) -> float:
    """Without `df`, t is z."""
    return 2 * float(special.ndtr(-abs(t)) if df is None else special.stdtr(df, -abs(t)))


def critical_value(df: float | None, level: float) -> float:
    if not 0 < level < 1:
        raise ModelSearchError(f"{opt.level} is a share between 0 and 1, such as 0.95, not {level}.")
    tail = (1 - level) / 2
    return -float(special.ndtri(tail) if df is None else special.stdtrit(df, tail))


class Uncertainty:
    """A named model is its own refit. `df` is None where t is z. With few groups, each parameter has its own `dfs`."""

    def __init__(
        self, equation: Equation, adjustment: Adjustment | None, df: int | None, dfs: Sequence[float] = ()
    ) -> None:
        self.equation, self._searched = equation, bool(adjustment and adjustment.searched)
        self.df = adjustment.df if adjustment else df
        self.dfs = np.minimum(dfs, adjustment.df if adjustment else np.inf) if dfs else None
        self._adjustment = adjustment = adjustment or Adjustment(equation, 0)
        self.refit, size = adjustment.refit, len(adjustment.refit.parameters)
        self._root = np.array(self.refit.covariance_root)
        self._shift = np.array(adjustment.shift or np.zeros(size))
        self._departures = np.reshape(adjustment.departures, (-1, size))
        self._directions = np.reshape([one.direction for one in adjustment.rivals], (-1, size))
        self._scores = np.array([one.score for one in adjustment.rivals])[:, None]
        self._weights = np.array([one.weight for one in adjustment.rivals])
        self._unmarked = np.zeros(len(adjustment.rivals), np.bool_)
        self._first_rival = size - len(adjustment.rivals)
        self._first_variant = self._first_rival - len(adjustment.variants)

    def filled(self, regressors: Floats, rows: Rows) -> Floats:
        """The refit's regressors as gradients: about their group's means, and with the added terms' gaps filled."""
        gaps = np.isnan(regressors[len(self.equation.parameters) :])
        if not (self.refit.intercepts or gaps.any()):
            return regressors
        regressors = regressors.copy()
        if intercepts := self.refit.intercepts:
            regressors[0], regressors[1:] = 0.0, regressors[1:] - intercepts.centres_at(self.groups_of(rows))
        for added in np.flatnonzero(gaps.any(axis=1)).tolist():
            projection, missing = self._adjustment.projections[added], gaps[added]
            regressors[added - len(gaps), missing] = projection @ regressors[: len(projection), missing]
        return regressors

    def groups_of(self, rows: Rows) -> Ints:
        """Each row's place in `group_variances`."""
        intercepts = self.refit.intercepts
        return (
            intercepts.offsets.positions(rows) % len(self.group_variances)
            if intercepts
            else np.zeros(len(rows), int)
        )

    @cached_property
    def group_variances(self) -> Floats:
        """Of each absorbed intercept, and then of a new group's."""
        intercepts = self.equation.intercepts
        return np.append(intercepts.variances, intercepts.spread**2) if intercepts else np.zeros(1)

    def margins(
        self,
        gradients: Floats,
        variance: Floats | float = 0.0,
        held_back: Floats | float = 0.0,
        rivals: Flags | None = None,
    ) -> Margins:
        """For each column of `gradients`, which has this further `variance`.

        With `rivals` each rival shape counts by its weight, and those that it marks in full, errors and all.
        """
        moved = np.flatnonzero(gradients.any(axis=1))
        spread = (
            self._root.T @ gradients
            if 2 * len(moved) > len(gradients)
            else self._root[moved].T @ gradients[moved]
        )
        pulls = [self._departures @ gradients, np.broadcast_to(held_back, (1, gradients.shape[1]))]
        if rivals is not None and len(rivals):
            along = self._directions @ gradients
            spread = np.vstack([spread, along[rivals]])
            pulls.append(along * self._scores * np.where(rivals, 1.0, self._weights)[:, None])
        pull = np.vstack(pulls)
        below, above = (np.linalg.norm(side(pull, 0.0), axis=0) for side in (np.minimum, np.maximum))
        return Margins(
            np.sqrt(np.einsum("ij,ij->j", spread, spread) + variance), self._shift @ gradients, below, above
        )

    def of_rows(self, gradients: Floats, variance: Floats, held_back: Floats) -> Margins:
        """Of linear predictors. A mean allows for rival shapes."""
        return self.margins(gradients, variance, held_back, self._unmarked)

    def of_coefficients(self) -> Margins:
        """Of the intercept and each term, in the data's units. The intercept is for rows that lack all else."""
        equation, contrasts = self.equation, self._contrasts(np.eye(len(self.equation.parameters)))
        own, intercept = len(equation.parameters), self.refit.printed_intercept
        contrasts[:, 0] = intercept
        for added, projection in enumerate(self._adjustment.projections[: self._first_variant - own], own):
            contrasts[added, 0] = projection @ intercept[:own]
        return Margins(*map(equation.in_printed_units, self.margins(contrasts)))

    def of_mean(self, quantity: Quantity, level: float, rows: int = 1) -> Interval:
        """Of a mean or, over these `rows`, a total. It is taken on the fitted scale, and so keeps its limits."""
        equation, quantity = self.equation, quantity * (1 / rows)
        mean = np.clip([quantity.estimate], *equation.link.limits)
        with np.errstate(all="ignore"):
            linear, reach = equation.link.linear_for(mean), self._ends(quantity, level, self._unmarked)
            ends = np.sort(equation.link.mean(linear + reach / equation.link.slopes(linear)))
        if not ends[0] < mean[0] < ends[1]:  # At a limit, the fitted scale has no slope.
            ends = mean + reach
        return Interval(float(mean[0]), *ends.tolist()).within(*equation.link.limits).times(rows)

    def of_change(self, quantity: Quantity, level: float, curves: Collection[str] = ()) -> Interval:
        """It takes the model's shapes as given, except that any curve in the columns `curves` is allowed for."""
        estimate = float(quantity.estimate)
        if self._searched and not estimate and not quantity.gradient.any():
            return Interval(0.0, nan, nan)
        rivals = self._rivals_of(curves)
        critical = critical_value(self._df_of(quantity), level)
        ends = self._like_its_coefficient(quantity, critical) if rivals is None else None
        ends = self._margins(quantity, rivals).ends(critical)[:, 0] if ends is None else ends
        return Interval(estimate, *(estimate + ends).tolist())

    def _df_of(self, change: Quantity) -> float | None:
        """That of the coefficient which brings it the most error."""
        if self.dfs is None:
            return self.df
        own = slice(1, len(self.dfs))
        unknown = (self.dfs[own] == 0) & (np.broadcast_to(change.terms, len(self._root))[own] != 0)
        errors = np.abs(change.gradient[own]) * np.linalg.norm(self._root[own], axis=1)
        return 0.0 if unknown.any() else float(self.dfs[own][errors.argmax()]) if errors.any() else self.df

    def _margins(self, quantity: Quantity, rivals: Flags | None) -> Margins:
        variance = np.sum(quantity.groups**2 * self.group_variances) + np.sum(quantity.misses**2)
        return self.margins(quantity.gradient[:, None], variance, quantity.held_back, rivals)

    def _ends(self, quantity: Quantity, level: float, rivals: Flags | None) -> Floats:
        return self._margins(quantity, rivals).ends(critical_value(self.df, level))[:, 0]

    def _like_its_coefficient(self, quantity: Quantity, critical: float) -> Floats | None:
        """Where one term makes the change, the ends on the power scale on which its test is the coefficient's.

        The two intervals then hold 0 together. On the response's own scale the power is 1.
        """
        terms = np.broadcast_to(quantity.terms, len(self._root))[: self._first_variant]
        moved, own = np.flatnonzero(terms), len(self.equation.parameters)
        if not len(moved) or moved[-1] >= own or len({self._whole_terms[at] for at in moved.tolist()}) > 1:
            return None
        contrast = float(terms[:own] @ self.equation.parameters)
        inner, outer = self.margins(self._contrasts(terms[:own, None])), self._margins(quantity, None)
        if not (contrast and quantity.estimate and inner.error[0] > 0 and outer.error[0] > 0):
            return None
        power = abs(contrast / quantity.estimate) * outer.error[0] / inner.error[0]
        ratios = 1 + inner.ends(critical)[:, 0] / contrast
        near = np.clip(ratios, 0.0, 2.0)
        with np.errstate(over="ignore", invalid="ignore"):
            ends = np.sort(quantity.estimate * (near**power + power * (ratios - near) - 1))
        return np.asarray(ends + np.sort([quantity.held_back, 0.0]))

    def _contrasts(self, contrasts: Floats) -> Floats:
        """From the model's parameters to the refit's, where a coefficient is shared with its variants."""
        wider = np.pad(contrasts, ((0, len(self._root) - len(contrasts)), (0, 0)))
        wider[self._first_variant : self._first_rival] = contrasts[list(self._adjustment.variants)]
        return wider

    def _rivals_of(self, columns: Collection[str]) -> Flags | None:
        """Which are curves of these columns."""
        if not (columns and self._adjustment.rivals):
            return None
        read = map(self.refit.encoding.columns_in, self.refit.products[self._first_rival - 1 :])
        return np.array([len(names) == 1 and names[0] in columns for names in read])

    @cached_property
    def _whole_terms(self) -> list[object]:
        """For each parameter, its term with a category's dummies as one."""
        variables = self.equation.encoding.variables
        return [None, *(tuple(variables[variable][0] for variable in one) for one in self.equation.products)]
