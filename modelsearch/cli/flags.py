"""Building a command's flags from an options class."""

import inspect
from collections.abc import Callable
from dataclasses import Field, fields
from pathlib import Path
from typing import Annotated, Any, TypeVar

import typer

from modelsearch.options import PANELS, ReadingOptions, Texts, flag_of

Command = TypeVar("Command", bound=Callable[..., None])

_OUTPUT = "Output"
DataFile = Annotated[
    str | None,
    typer.Argument(
        metavar="FILE", help="CSV, Excel, SPSS, Stata or Parquet; - for standard input.", show_default=False
    ),
]
ModelFile = Annotated[Path, typer.Argument(metavar="MODEL", help="A model.json that search or fit wrote.")]
Out = Annotated[
    Path | None,
    typer.Option(
        "--out",
        metavar="FOLDER",
        help="The report's folder; by default one under reports/.",
        rich_help_panel=_OUTPUT,
    ),
]
Formats = Annotated[
    list[str] | None,
    typer.Option(
        "--format", metavar="html|docx", help="Write the report in this format too.", rich_help_panel=_OUTPUT
    ),
]
AsJson = Annotated[
    bool,
    typer.Option("--json", help="Print result.json; write files only with --out.", rich_help_panel=_OUTPUT),
]
Level = Annotated[
    float | None,
    typer.Option("--level", metavar="SHARE", help="The confidence level; by default the model's."),
]


def with_flags(options: type[ReadingOptions]) -> Callable[[Command], Command]:
    """Give a command that takes `**flags` one flag for each of the options."""

    def decorate(command: Command) -> Command:
        signature = inspect.signature(command)
        own = [
            p.replace(kind=p.KEYWORD_ONLY) for p in signature.parameters.values() if p.kind != p.VAR_KEYWORD
        ]
        items = sorted(fields(options), key=lambda item: PANELS.index(item.metadata["panel"]))
        parameters = [*map(_parameter, items), *own]
        command.__signature__ = signature.replace(parameters=parameters)  # type: ignore[attr-defined]
        command.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
        return command

    return decorate


def keywords(options: type[ReadingOptions], flags: dict[str, Any]) -> dict[str, Any]:
    """The flags as Python keywords: --no-validate is validate=False."""
    return {
        item.name: not flags[item.name] if item.default is True else flags[item.name]
        for item in fields(options)
    }


def _parameter(item: Field[Any]) -> inspect.Parameter:
    many, switch = item.type == Texts, item.type is bool
    details = typer.Option(
        flag_of(item),
        help=item.metadata["help"],
        metavar=item.metadata["metavar"] or None,
        rich_help_panel=item.metadata["panel"],
        show_default=not (many or switch) and bool(item.default),
    )
    return inspect.Parameter(
        item.name,
        inspect.Parameter.KEYWORD_ONLY,
        default=None if many else False if switch else item.default,
        annotation=Annotated[list[str] | None if many else item.type, details],
    )
