"""Giving a function the options as its keywords, for `help()`, for editors and for type checkers."""

import inspect
from collections.abc import Callable
from dataclasses import fields
from functools import wraps
from os import PathLike
from typing import Any, ParamSpec, Protocol, TypeAlias, TypeVar

from modelsearch.fitted.model import Model
from modelsearch.messages import Option, worded
from modelsearch.options import Options, types_of
from modelsearch.reading import Data

ModelSource: TypeAlias = Model | str | PathLike[str]
P = ParamSpec("P")
R = TypeVar("R", covariant=True)


class OfData(Protocol[P, R]):
    def __call__(self, data: Data | None = None, *args: P.args, **options: P.kwargs) -> R: ...


class OfModel(Protocol[P, R]):
    def __call__(self, model: ModelSource, *args: P.args, **options: P.kwargs) -> R: ...


class OfModelAndData(Protocol[P, R]):
    def __call__(self, model: ModelSource, data: Data, *args: P.args, **options: P.kwargs) -> R: ...


def of_data(options: Callable[P, Options]) -> Callable[[Callable[..., R]], OfData[P, R]]:
    return _taking(options)


def of_model(options: Callable[P, Options]) -> Callable[[Callable[..., R]], OfModel[P, R]]:
    return _taking(options)


def of_model_and_data(options: Callable[P, Options]) -> Callable[[Callable[..., R]], OfModelAndData[P, R]]:
    return _taking(options)


def _taking(options: Any) -> Callable[[Any], Any]:
    """The function gets the options by keyword. Its callers see those of the class's constructor."""
    items = sorted(fields(options), key=lambda item: bool(item.kw_only))
    added = inspect.signature(options).parameters

    def decorate(function: Any) -> Any:
        own = inspect.signature(function)
        parameters = [p for p in own.parameters.values() if p.kind == p.POSITIONAL_OR_KEYWORD]
        parameters += [added[item.name].replace(annotation=types_of(item)[0]) for item in items]
        signature = own.replace(parameters=parameters)

        @wraps(function)
        def call(*args: Any, **keywords: Any) -> Any:
            return function(**signature.bind_partial(*args).arguments, **keywords)

        entries = "".join(
            f"\n    {item.name}: {worded(item.metadata['help'], Option.as_keyword)}" for item in items
        )
        call.__doc__ = f"{inspect.getdoc(function)}\n\nArgs:{entries}"
        call.__signature__ = signature  # type: ignore[attr-defined]
        return call

    return decorate
