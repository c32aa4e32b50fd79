"""How well fitted probabilities and mean counts match what was observed."""

from dataclasses import dataclass

import numpy as np

from modelsearch.arrays import Floats
from modelsearch.study.description import plotted_rows

_MOST_BINS, _ROWS_PER_BIN = 10, 20


@dataclass(frozen=True)
class Calibration:
    """The mean prediction and response in bins of about equal size, and the latter's SE were the model right."""

    predicted: Floats
    observed: Floats
    errors: Floats

    @classmethod
    def of(cls, response: Floats, mean: Floats, variance: Floats) -> "Calibration":
        bins = min(max(len(mean) // _ROWS_PER_BIN, 2), _MOST_BINS)
        edges = np.unique(np.quantile(mean, np.arange(1, bins) / bins, method="lower"))
        members = np.unique(edges.searchsorted(mean), return_inverse=True)[1]
        sizes = np.bincount(members)
        predicted, observed, variances = (
            np.bincount(members, one) / sizes for one in (mean, response, variance)
        )
        return cls(predicted, observed, np.sqrt(variances / sizes))


@dataclass(frozen=True)
class Roc:
    """The shares of non-events and of events above each threshold. Of many thresholds, an even sample."""

    false_positives: Floats
    true_positives: Floats
    auc: float

    @classmethod
    def of(cls, response: Floats, scores: Floats, weights: Floats | None = None) -> "Roc":
        weights = np.ones(len(response)) if weights is None else weights
        ranks = np.unique(-scores, return_inverse=True)[1]
        others, events = (
            np.append(0, np.bincount(ranks, weights * y).cumsum()) for y in (1 - response, response)
        )
        others, events = others / others[-1], events / events[-1]
        shown = plotted_rows(len(events))
        return cls(others[shown], events[shown], float(np.diff(others) @ (events[1:] + events[:-1]) / 2))
