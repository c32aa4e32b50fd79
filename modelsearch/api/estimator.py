"""The search as a scikit-learn regressor."""

from typing import Any, Self

import numpy as np
import pandas as pd

try:
    from sklearn.base import BaseEstimator, RegressorMixin
    from sklearn.utils.validation import check_is_fitted, check_X_y, validate_data
except ImportError as error:
    raise ImportError("ModelSearchRegressor needs scikit-learn: pip install scikit-learn.") from error

from modelsearch.api.functions import search
from modelsearch.arrays import Floats
from modelsearch.design.learning import is_constant
from modelsearch.errors import ModelSearchError
from modelsearch.method.rules import FEWEST_ROWS
from modelsearch.names import listed, quoted

_RESPONSE = "(response)"


class ModelSearchRegressor(RegressorMixin, BaseEstimator):  # type: ignore[misc]
    """Searches in `fit`, and predicts with the model to use, or with the mean if there is none.

    The parameters are those of `modelsearch.search`; any others go in `options`, where
    the response is called `(response)`. After `fit`,
    `result_` is the search's result and `model_` the model in use; both are None if nothing varies.
    A DataFrame's text and category columns are categorical predictors. A missing value is an error, in any X.
    """

    def __init__(
        self,
        degree: int = 3,
        interactions: int | str | None = None,
        max_predictors: int | None = None,
        threshold: float = 0.95,
        alpha: float = 0.05,
        center: bool = False,
        validate: bool = True,
        seed: int = 0,
        jobs: int | None = 1,
        options: dict[str, Any] | None = None,
    ) -> None:
        self.degree = degree
        self.interactions = interactions
        self.max_predictors = max_predictors
        self.threshold = threshold
        self.alpha = alpha
        self.center = center
        self.validate = validate
        self.seed = seed
        self.jobs = jobs
        self.options = options

    def fit(self, X: Any, y: Any) -> Self:
        frame = self._frame(X, reset=True)
        _, response = check_X_y(
            np.zeros((len(frame), 1)), y, y_numeric=True, ensure_min_samples=FEWEST_ROWS, estimator=self
        )
        response = np.asarray(response, dtype=float)
        self.mean_, self.result_, self.model_ = float(response.mean()), None, None
        if is_constant(response) or (frame.nunique() < 2).all():
            return self
        keywords = self.get_params(deep=False)
        keywords |= keywords.pop("options") or {}
        keywords.setdefault(
            "predictors",
            [name for name in frame if name not in (keywords.get("weights"), keywords.get("time"))],
        )
        self.result_ = search(frame.assign(**{_RESPONSE: response}), _RESPONSE, **keywords)
        self.model_ = self.result_.model
        return self

    def predict(self, X: Any) -> Floats:
        check_is_fitted(self)
        frame = self._frame(X, reset=False)
        if self.model_ is None:
            return np.full(len(frame), self.mean_)
        table = self.model_.predict(frame)
        if (blank := np.flatnonzero(table["prediction"].isna())).size:
            raise ModelSearchError(f"X.iloc[{blank[0]}] cannot be predicted: {table['note'].iloc[blank[0]]}.")
        return np.array(table["prediction"], dtype=float)

    def _frame(self, X: Any, *, reset: bool) -> pd.DataFrame:
        if isinstance(X, pd.DataFrame) and not all(map(pd.api.types.is_numeric_dtype, X.dtypes)):
            frame = validate_data(self, X, reset=reset, skip_check_array=True)
            if gappy := [quoted(name) for name, gaps in frame.isna().any().items() if gaps]:
                raise ModelSearchError(
                    f"X contains NaN in {listed(gappy)}. Fill the gaps in, or drop those rows."
                )
        else:
            frame = pd.DataFrame(validate_data(self, X, reset=reset, dtype=np.float64))
        names = getattr(self, "feature_names_in_", [f"x{position}" for position in range(frame.shape[1])])
        return frame.set_axis(list(names), axis="columns")
