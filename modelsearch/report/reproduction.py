"""The commands that repeat a run, and that fit a searched model again."""

import shlex
from collections import Counter
from dataclasses import fields
from itertools import groupby
from math import prod
from pathlib import PurePath
from typing import Any, NamedTuple

from modelsearch.design.predictors import Categorical, Dummies
from modelsearch.design.recipes import parse_composites
from modelsearch.families.transforms import FIXED_POWERS
from modelsearch.fitted.model import Model
from modelsearch.options import FitOptions, ModelOptions, Options, flag_of
from modelsearch.study.study import Study

_MOST_RANGES = 200


class Refit(NamedTuple):
    """The keywords of `fit`, and how its result would differ from the model, if it would."""

    keywords: dict[str, Any]
    difference: str


def run_command(study: Study) -> str:
    return command_text(study, study.command, type(study.options), study.options.given())


def command_text(study: Study, command: str, kind: type[Options], keywords: dict[str, Any]) -> str:
    """For the shell, or in Python if the data were a DataFrame."""
    if study.source is None and not study.options.example:
        arguments = ", ".join(f"{name}={value!r}" for name, value in keywords.items())
        return f"modelsearch.{command}(frame, {arguments})"
    words = ["modelsearch", command]
    if study.source:
        path = PurePath(study.source)
        name = path.name if path.is_absolute() else study.source
        words.append(f"./{name}" if name.startswith("-") and name != "-" else name)
    flags = {item.name: flag_of(item, keywords.get(item.name)) for item in fields(kind)}
    for name, value in keywords.items():
        for one in value if isinstance(value, list) else [value]:
            words += [flags[name]] if isinstance(one, bool) else [flags[name], str(one)]
    return shlex.join(words)


def refit_command(study: Study, model: Model) -> str:
    return command_text(study, "fit", FitOptions, refit(study, model).keywords)


def refit(study: Study, model: Model) -> Refit:
    """The terms spell out transforms and lags. Options about a column that the model lacks are left out."""
    encoding, features = model.equation.encoding, model.inputs.features
    names, kinds = {predictor.name for predictor in encoding.predictors}, {one.kind for one in features}
    composites = zip(study.options.composite, parse_composites(study.options), strict=True)
    keywords = ModelOptions.among(study.options.given()) | {
        "target": model.response,
        "transform": [],
        "lag": [],
        "adstock": [f"{one.source}={one.amount!r}" for one in features if one.replaces],
        "trend": "trend" in kinds,
        "holidays": study.options.holidays if "holiday" in kinds else None,
        "season": study.options.season
        if any(one.kind == "season" and one.name in study.dataset.predictors for one in features)
        else None,
        "composite": [text for text, composite in composites if composite.name in names],
        "reference": [
            f"{shape.name}={shape.reference}"
            for shape in study.recipe.predictors
            if isinstance(shape, Dummies) and shape.reference and shape.name in names
        ]
        + ([f"{model.target}={model.classes[0]}"] if model.classes and study.options.reference else []),
    }
    keywords |= {name: True for name in ("robust", "firth") if model.goodness.estimator == name}
    keywords |= {"errors": model.errors} if model.errors in ("hc3", "newey-west") else {}
    dependence = study.dependence
    keywords["absorb"] = dependence.absorbed
    if (
        dependence.clusters
        and dependence.unit
        and dependence.unit not in study.dataset.nested
        and (dependence.shocks or not study.dataset.time)
    ):
        keywords["group"] = dependence.unit
    if model.distribution.name != study.dataset.distribution.name:
        keywords["distribution"] = model.distribution.name
    differences, keywords["gaps"] = [], "impute" if study.imputation else None
    if study.imputation:
        differences.append("it imputes afresh, so its estimates can differ a little")
    elif study.dataset.missing_by_column.keys() - {*encoding.columns, model.target}:
        ranges = _ranges(study.dataset.incomplete_rows)
        if kinds - {"season"} or len(ranges) > _MOST_RANGES:  # Dropping rows would shift a lag or a trend.
            differences.append("it may use rows that the search dropped for a gap in another column")
        else:
            keywords["drop_rows"] = [",".join([*study.options.drop_rows, *ranges])]
    if any(one.tried for one in features):
        differences.append("it drops a row whose lag is unknown")
    if (time := study.dataset.time) and features and not study.options.time:
        keywords["time"] = ",".join(study.dataset.time_parts or [time])
    if (transform := encoding.response.transform) and transform.kind not in FIXED_POWERS:
        differences.append("it fits the response's power afresh")
    given = {name: value for name, value in keywords.items() if value is not None and value != []}
    if not given["trend"]:
        del given["trend"]
    return Refit({"target": model.response, "terms": _terms_text(model)} | given, ", and ".join(differences))


def _terms_text(model: Model) -> str:
    """A category's name stands for its dummies, where the model has them all."""
    encoding = model.equation.encoding
    levels = {p.name: len(p.levels) for p in encoding.predictors if isinstance(p, Categorical)}
    terms = [encoding.term(product) for product in model.equation.products]
    present = Counter(term.without_levels() for term in terms)
    whole = {
        term for term, n in present.items() if n == prod(levels.get(name, 1) for name in term.predictors)
    }
    spelt = (term.without_levels() if term.without_levels() in whole else term for term in terms)
    return ", ".join(map(str, dict.fromkeys(spelt)))


def _ranges(numbers: tuple[int, ...]) -> list[str]:
    runs = groupby(enumerate(sorted(numbers)), lambda pair: pair[1] - pair[0])
    spans = ([number for _, number in run] for _, run in runs)
    return [str(span[0]) if len(span) == 1 else f"{span[0]}-{span[-1]}" for span in spans]
