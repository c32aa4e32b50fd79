"""The search as a scikit-learn regressor and classifier."""

import warnings
from contextlib import suppress
from typing import Any, Self

import numpy as np
import pandas as pd

from modelsearch.reading.formats.frames import as_pandas

try:
    from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
    from sklearn.utils.multiclass import check_classification_targets, type_of_target
    from sklearn.utils.validation import check_array, check_is_fitted, check_X_y, validate_data
except ImportError as error:
    raise ImportError("The estimators need scikit-learn: pip install scikit-learn.") from error

from modelsearch.api.functions import fit, search
from modelsearch.api.results.search import SearchResult
from modelsearch.arrays import Floats
from modelsearch.design.learning import is_constant
from modelsearch.errors import ModelSearchError, ModelSearchWarning
from modelsearch.fitted.model import Model
from modelsearch.method.rules import FEWEST_ROWS
from modelsearch.names import listed, quoted
from modelsearch.options import ModelOptions
from modelsearch.terms import quote_name

_RESPONSE, _WEIGHTS = "(response)", "(weight)"


class _Search(BaseEstimator):  # type: ignore[misc]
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

    def _response(self, frame: pd.DataFrame, y: Any, *, numeric: bool) -> Any:
        placeholder = np.zeros((len(frame), 1))
        return check_X_y(placeholder, y, y_numeric=numeric, ensure_min_samples=FEWEST_ROWS, estimator=self)[1]

    def _search(
        self, frame: pd.DataFrame, response: Floats, distribution: str | None, weights: Any
    ) -> pd.DataFrame:
        """Returns the table that was searched."""
        keywords = self.get_params(deep=False)
        keywords |= keywords.pop("options") or {}
        table = frame.assign(**{_RESPONSE: response})
        if weights is not None:
            weights = check_array(weights, ensure_2d=False, dtype=np.float64, input_name="sample_weight")
            if (
                weights.shape != response.shape
                or weights.min() < 0
                or not weights.any()
                or keywords.get("weights")
            ):
                raise ModelSearchError(
                    "sample_weight needs one number for each row, none below zero and not all zero, and no other "
                    "weights."
                )
            kind = "sampling_weights" if distribution == "binomial" else "weights"
            table, keywords[kind] = table.assign(**{_WEIGHTS: weights})[weights > 0], _WEIGHTS
        self.mean_, self.result_, self.model_ = float(np.average(response, weights=weights)), None, None
        if is_constant(table[_RESPONSE].to_numpy()) or (table[frame.columns].nunique() < 2).all():
            return table
        keywords.setdefault("distribution", None if keywords.get("exposure") else distribution)
        others = [
            keywords.get(name)
            for name in ("weights", "sampling_weights", "frequency", "trials", "time", "exposure")
        ]
        keywords.setdefault("predictors", [name for name in frame if name not in others])
        self.result_ = search(table, _RESPONSE, **keywords)
        self.model_ = self.result_.model
        return table

    def _expected(self, X: Any) -> Floats:
        check_is_fitted(self)
        frame = self._frame(X, reset=False)
        if self.model_ is None:
            return np.full(len(frame), self.mean_)
        table = self.model_.predict(frame)
        if (blank := np.flatnonzero(table["prediction"].isna())).size:
            raise ModelSearchError(f"X.iloc[{blank[0]}] cannot be predicted: {table['note'].iloc[blank[0]]}.")
        return np.array(table["prediction"], dtype=float)

    def _frame(self, X: Any, *, reset: bool) -> pd.DataFrame:
        if isinstance(X := as_pandas(X), pd.DataFrame) and not all(
            map(pd.api.types.is_numeric_dtype, X.dtypes)
        ):
            frame = validate_data(self, X, reset=reset, skip_check_array=True)
            if gappy := [quoted(name) for name, gaps in frame.isna().any().items() if gaps]:
                raise ModelSearchError(
                    f"X contains NaN in {listed(gappy)}. Fill the gaps in, or drop those rows."
                )
        else:
            frame = pd.DataFrame(validate_data(self, X, reset=reset, dtype=np.float64))
        names = getattr(self, "feature_names_in_", [f"x{position}" for position in range(frame.shape[1])])
        return frame.set_axis(list(names), axis="columns")


class ModelSearchRegressor(RegressorMixin, _Search):  # type: ignore[misc]
    """Searches in `fit`, and predicts with the model to use, or with the mean if there is none.

    The parameters are those of `modelsearch.search`; any others go in `options`, where
    the response is called `(response)`. After `fit`,
    `result_` is the search's result and `model_` the model in use; both are None if nothing varies.
    A DataFrame's text and category columns are categorical predictors. A missing value is an error, in any X.
    """

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        frame = self._frame(X, reset=True)
        response = np.asarray(self._response(frame, y, numeric=True), dtype=float)
        two_valued = np.isin(response, [response.min(), response.max()]).all()
        self._search(frame, response, "normal" if two_valued else None, sample_weight)
        return self

    def predict(self, X: Any) -> Floats:
        return self._expected(X)


class ModelSearchClassifier(ClassifierMixin, _Search):  # type: ignore[misc]
    """The same search among logistic models, for a `y` with two classes. The event is `classes_[1]`.

    Its parameters and attributes are those of `ModelSearchRegressor`. If some predictors separate most rows, which
    no search accepts, `model_` is their unbounded fit, and `fit` warns.
    """

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        frame = self._frame(X, reset=True)
        labels = self._response(frame, y, numeric=False)
        check_classification_targets(labels)
        if (kind := type_of_target(labels)) != "binary":
            raise ModelSearchError(
                f"Only binary classification is supported. The type of the target is {kind}. "
                "For more classes, wrap the classifier in OneVsRestClassifier."
            )
        self.classes_, codes = np.unique(labels, return_inverse=True)
        if len(self.classes_) < 2:
            raise ModelSearchError("y has only one class, and a classifier needs two.")
        table = self._search(frame, codes.astype(float), "binomial", sample_weight)
        if self.result_ and (model := _separating_model(self.result_, table)):
            names = listed(model.goodness.separating)
            message = f"The classes are separated by {names}, so probabilities are near 0 or 1, and too sure."
            warnings.warn(message, ModelSearchWarning, stacklevel=2)
            self.model_ = model
        return self

    def predict_proba(self, X: Any) -> Floats:
        """One column for each of `classes_`."""
        chance = self._expected(X)
        return np.column_stack([1 - chance, chance])

    def predict(self, X: Any) -> Any:
        likelier = (self._expected(X) > 0.5).astype(int)
        return self.classes_[likelier]

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags


def _separating_model(result: SearchResult, frame: pd.DataFrame) -> Model | None:
    """The straight terms of the predictors that the search had to bar, if they tell most rows apart."""
    barred = result.validation.separating if result.validation else ()
    if not (
        barred
        or (not result.validation and result.selection.ordinary and "separated" in result.status_counts)
    ):
        return None
    names = [name for name in result.study.predictors if name in barred] or result.study.predictors
    with suppress(ModelSearchError):  # Too many terms for the rows, or dependent ones.
        model = fit(
            frame, terms=list(map(quote_name, names)), **ModelOptions.among(result.options.given())
        ).best
        if 2 * model.goodness.separated_rows > model.rows:
            return model
    return None
