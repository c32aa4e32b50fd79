"""Small studies in every mix of the features, with a known additive truth. A new feature joins `Mix`."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
import pandas as pd
from hypothesis import strategies as st
from scipy.signal import lfilter

import modelsearch

STORES, WEEKS = 10, 30
MEASURES = ("y", "log(y)", "sqrt(y)", "inverse(y)")
COUNTS = ("poisson", "negative-binomial")
_LAGS = {"binomial": "lag1(y)", **dict.fromkeys(COUNTS, "log1p(lag1(y))")}


class Mix(NamedTuple):
    response: str = "y"
    weights: str | None = None  # The keyword of its kind.
    exposure: bool = False
    groups: str | None = None
    time: str | None = None
    searched: bool = False
    gaps: bool = False
    estimator: bool = False  # Firth's for a yes/no response, and a robust one for a measure.

    @property
    def is_offered(self):
        by_least_squares = self.groups == "absorb" or self.time == "fitted rate"
        if self.gaps and (
            self.time or self.groups == "absorb" or self.estimator or self.weights == "frequency"
        ):
            return False
        if self.response == "trials" and (self.weights or self.estimator or self.time == "feedback"):
            return False
        if self.weights == "frequency" and self.time:
            return False
        if self.estimator and (self.response in COUNTS or self.groups == "absorb"):
            return False
        return (self.response in MEASURES or not by_least_squares) and (
            self.response in COUNTS or not self.exposure
        )


MIXES = st.builds(
    Mix,
    st.sampled_from([*MEASURES, "binomial", "trials", *COUNTS]),
    st.sampled_from([None, None, "weights", "sampling_weights", "frequency"]),
    st.booleans(),
    st.sampled_from([None, "group", "absorb"]),
    st.sampled_from([None, "carry-over", "fitted rate", "feedback"]),
    st.booleans(),
    st.sampled_from([False, False, True]),
    st.sampled_from([False, False, True]),
).filter(lambda mix: mix.is_offered)


def table(mix):
    random, count = np.random.default_rng(0), STORES * WEEKS
    store, week = (
        np.divmod(np.arange(count), WEEKS) if mix.groups else (np.zeros(count, int), np.arange(count))
    )
    frame = pd.DataFrame(
        {
            "x": random.uniform(1, 9, count),
            "z": random.normal(size=count),
            "junk": random.normal(size=count),
            "kind": random.choice(list("abc"), count),
            "tv": random.uniform(0, 4, count),
            "w": random.uniform(0.5, 2, count),
            "years": random.uniform(0.5, 2, count),
            "store": [f"s{number}" for number in store],
            "week": week,
        }
    )
    linear = np.log(frame.x) - 0.5 * frame.z + frame.kind.map({"a": 0, "b": 0.8, "c": -0.6}) - 1.5
    linear += 0.4 * random.normal(size=STORES)[store] * bool(mix.groups)
    if mix.time:
        stock = lfilter([1], [1, -0.5], frame.tv.to_numpy().reshape(store.max() + 1, -1)).ravel()
        linear += 0.4 * (stock - 4)
    mean = np.exp(linear + 1) * (frame.years if mix.exposure else 1)
    noisy = linear + random.normal(0, 0.3, count)
    draws = {
        "y": 20 + noisy,
        "log(y)": np.exp(noisy),
        "sqrt(y)": (6 + noisy) ** 2,
        "inverse(y)": 1 / (9 - noisy),
        "binomial": 1.0 * (random.random(count) < 1 / (1 + np.exp(-2 * linear))),
        "poisson": random.poisson(mean),
        "negative-binomial": random.poisson(mean * random.gamma(4, 1 / 4, count)),
    }
    frame["cases"], frame["tries"] = 1 + np.arange(count) % 2, 5 + np.arange(count) % 20
    draws["trials"] = random.binomial(frame.tries, 1 / (1 + np.exp(-linear)))
    if mix.gaps:
        frame = frame.assign(z=frame.z.mask(frame.index % 7 == 6), junk=frame.junk.mask(frame.index % 9 == 8))
    return frame.assign(y=draws[mix.response])


def options(mix):
    chosen = {
        "target": mix.response if mix.response in MEASURES else "y",
        "distribution": mix.response if mix.response in COUNTS else None,
        mix.weights: mix.weights and ("cases" if mix.weights == "frequency" else "w"),
        "trials": "tries" if mix.response == "trials" else None,
        "gaps": "impute" if mix.gaps else None,
        "exposure": "years" if mix.exposure else None,
        "time": "week" if mix.time else None,
        "adstock": {"carry-over": "tv=0.5", "fitted rate": "tv", "feedback": "tv=0.5"}.get(mix.time),
        "lag": "y=1" if mix.time == "feedback" else None,
        "firth" if mix.response == "binomial" else "robust": mix.estimator,
        **({mix.groups: "store"} if mix.groups else {}),
    }
    return {name: value for name, value in chosen.items() if value}


@lru_cache(maxsize=256)
def study(mix):
    """The result and its table."""
    frame, timed = table(mix), ["tv"] if mix.time else []
    if mix.searched:
        names = ["x", "z", "junk", "kind", *timed]
        quick = {"interactions": 0, "degree": 2, "shuffles": 19, "folds": 2, "jobs": 1}
        return modelsearch.search(frame, predictors=names, **quick, **options(mix)), frame
    lagged = [_LAGS.get(mix.response, mix.response.replace("y", "lag1(y)"))] if mix.time == "feedback" else []
    return modelsearch.fit(frame, terms=["log(x)", "z", "kind", *timed, *lagged], **options(mix)), frame
