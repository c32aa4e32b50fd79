"""model.json: a model as plain, versioned JSON. Nothing in it is evaluated."""

import hashlib
import json
import os
from dataclasses import replace
from pathlib import Path
from typing import Any

from modelsearch.design.predictors import Categorical
from modelsearch.errors import ModelSearchError
from modelsearch.fitted.model import Model
from modelsearch.storage import schema
from modelsearch.storage.conversion import from_record, to_stored
from modelsearch.storage.migrations import FORMAT, MIGRATIONS

_KIND = "modelsearch model"


def model_json(model: Model, folder: Path | None = None) -> str:
    """For a file in `folder`. `model` is what is read back; the keys before it are for people and other programs."""
    if model.origin:
        model = replace(model, origin=model.origin.saved_in(folder, model.target))
    content = {
        "format": FORMAT,
        "kind": _KIND,
        "id": model.id,
        "target": model.target,
        "terms": model.terms,
        "coefficients": {row.term: row.estimate for row in model.coefficients},
        "verdict": to_stored(model.verdict),
        "model": to_stored(model),
    }
    return (
        json.dumps(content | {"sha256": _digest(content)}, indent=1, ensure_ascii=False, allow_nan=False)
        + "\n"
    )


def load_model(path: str | os.PathLike[str]) -> Model:
    """Open a model.json or recommended.json, or the model.json in a report's folder."""
    from pydantic import TypeAdapter

    file = Path(path) / "model.json" if Path(path).is_dir() else Path(path)
    again = "Use the model.json that search or fit wrote, or run that command again."
    try:
        content = json.loads(file.read_bytes())
    except OSError as error:
        raise ModelSearchError(f"Cannot read the model {file}: {error.strerror}. {again}") from error
    except (ValueError, RecursionError) as error:
        raise ModelSearchError(f"{file} is damaged, or is not a model: it is not JSON. {again}") from error
    if not isinstance(content, dict) or content.get("kind") != _KIND:
        raise ModelSearchError(f"{file} is not a saved model. {again}")
    if isinstance(content.get("format"), int) and content["format"] > FORMAT:
        raise ModelSearchError(
            f"{file} has format {content['format']}, from a newer modelsearch; this one reads up to format {FORMAT}. "
            "Upgrade modelsearch."
        )
    if content.pop("sha256", None) != _digest(content):
        raise ModelSearchError(f"{file} is damaged: it has changed since it was saved. {again}")
    try:
        for migrate in MIGRATIONS[range(1, FORMAT + 1).index(content["format"]) :]:
            migrate(content["model"])
        model: Model = from_record(TypeAdapter(schema.Model).validate_python(content["model"]))
        _check_consistent(model)
    except (ValueError, LookupError, StopIteration, TypeError, AttributeError) as error:
        raise ModelSearchError(f"{file} is damaged: its parts do not fit together. {again}") from error
    return replace(model, origin=model.origin and model.origin.opened_in(file.parent))


def _digest(content: dict[str, Any]) -> str:
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()


def _check_consistent(model: Model) -> None:
    equation, encoding = model.equation, model.equation.encoding
    size = len(model.terms) + 1
    sizes = {len(equation.parameters), len(equation.covariance_root), *map(len, equation.covariance_root)}
    sizes |= {len(equation.term_means) + 1, len(model.standardised) + 1}
    categorical = {predictor.name for predictor in encoding.predictors if isinstance(predictor, Categorical)}
    if (
        sizes != {size}
        or not all(equation.products)
        or (equation.smearing and len(equation.smearing.residuals) != len(equation.smearing.shares))
        or len(model.coefficients) != model.parameters  # Working them out tries the adjustment.
        or not 1 <= model.df_residual <= model.rows - model.parameters
        or not 0 <= model.sse <= 2 * model.goodness.null_deviance
        or bool(encoding.response.transform) != bool(equation.smearing)
        or categorical != {name for name in encoding.columns if model.inputs.column(name).levels}
    ):
        raise ValueError("The model is inconsistent.")
