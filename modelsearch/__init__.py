"""Find the best regression model for a table of data, and show the work.

Names are imported on first use, so that the command line starts quickly.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from modelsearch.errors import ModelSearchError, ModelSearchWarning

if TYPE_CHECKING:
    from modelsearch.api.estimator import ModelSearchClassifier as ModelSearchClassifier
    from modelsearch.api.estimator import ModelSearchRegressor as ModelSearchRegressor
    from modelsearch.api.functions import (
        compare,
        dueto,
        explain,
        fit,
        load,
        optimize,
        predict,
        search,
        whatif,
    )
    from modelsearch.api.results.fit import FitResult
    from modelsearch.api.results.search import SearchResult
    from modelsearch.fitted.model import Model

# The estimators are not listed, so that `import *` works without scikit-learn.
__all__ = [
    "FitResult",
    "Model",
    "ModelSearchError",
    "ModelSearchWarning",
    "SearchResult",
    "compare",
    "dueto",
    "explain",
    "fit",
    "load",
    "optimize",
    "predict",
    "search",
    "whatif",
]


def __getattr__(name: str) -> Any:
    if name in ("ModelSearchClassifier", "ModelSearchRegressor"):
        return getattr(import_module("modelsearch.api.estimator"), name)
    if name == "__version__":
        return import_module("modelsearch.study.study").VERSION
    if name in __all__:
        return getattr(import_module("modelsearch.api.functions"), name)
    raise AttributeError(f"module 'modelsearch' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
