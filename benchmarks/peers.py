"""Other ways to predict from a table. Each takes training rows, new rows and the response's name."""

import subprocess
import tempfile
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.base import is_classifier
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.linear_model import LassoCV, LinearRegression, LogisticRegression, LogisticRegressionCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures, StandardScaler

_EARTH = """
suppressMessages(library(earth))
read <- function(name) as.matrix(read.csv(name))
writeLines(format(predict(earth(read("x"), read("y"), degree = 2), read("new")), digits = 17))
"""


def _matrices(training: pd.DataFrame, new: pd.DataFrame, target: str) -> tuple[np.ndarray, np.ndarray]:
    both = pd.get_dummies(pd.concat([training, new]).drop(columns=target), drop_first=True).to_numpy(float)
    return both[: len(training)], both[len(training) :]


def _predicted(estimator, training: pd.DataFrame, new: pd.DataFrame, target: str) -> np.ndarray:
    known, unknown = _matrices(training, new, target)
    with warnings.catch_warnings(action="ignore"):
        estimator.fit(known, training[target])
    return estimator.predict_proba(unknown)[:, 1] if is_classifier(estimator) else estimator.predict(unknown)


def plain(training: pd.DataFrame, new: pd.DataFrame, target: str) -> np.ndarray:
    return _predicted(make_pipeline(StandardScaler(), LinearRegression()), training, new, target)


def forest(training: pd.DataFrame, new: pd.DataFrame, target: str) -> np.ndarray:
    return _predicted(RandomForestRegressor(random_state=0), training, new, target)


def lasso_on_pairs(training: pd.DataFrame, new: pd.DataFrame, target: str) -> np.ndarray:
    steps = StandardScaler(), PolynomialFeatures(2, include_bias=False), StandardScaler(), LassoCV()
    return _predicted(make_pipeline(*steps), training, new, target)


def earth(training: pd.DataFrame, new: pd.DataFrame, target: str) -> np.ndarray:
    """MARS with products of two, from R's earth."""
    known, unknown = _matrices(training, new, target)
    with tempfile.TemporaryDirectory() as folder:
        for name, values in {"x": known, "y": training[target], "new": unknown}.items():
            pd.DataFrame(values).to_csv(Path(folder, name), index=False)
        done = subprocess.run(["Rscript", "-e", _EARTH], cwd=folder, capture_output=True, check=True)
    return np.array(done.stdout.split(), float)


def ebm(training: pd.DataFrame, new: pd.DataFrame, target: str) -> np.ndarray:
    from interpret.glassbox import ExplainableBoostingRegressor

    machine = ExplainableBoostingRegressor(outer_bags=4, n_jobs=1, random_state=0)
    with warnings.catch_warnings(action="ignore"):
        return machine.fit(training.drop(columns=target), training[target]).predict(new.drop(columns=target))


def logistic(training: pd.DataFrame, new: pd.DataFrame, target: str) -> np.ndarray:
    unpenalised = LogisticRegression(C=1e10, max_iter=1_000)
    return _predicted(make_pipeline(StandardScaler(), unpenalised), training, new, target)


def logistic_lasso(training: pd.DataFrame, new: pd.DataFrame, target: str) -> np.ndarray:
    lasso = LogisticRegressionCV(
        Cs=np.logspace(-3, 1, 9), l1_ratios=[1], solver="liblinear", scoring="neg_log_loss"
    )
    return _predicted(make_pipeline(StandardScaler(), lasso), training, new, target)


def forest_classifier(training: pd.DataFrame, new: pd.DataFrame, target: str) -> np.ndarray:
    return _predicted(RandomForestClassifier(random_state=0), training, new, target)
