"""Building a command's flags from an options class."""

from collections.abc import Callable, Iterator
from dataclasses import MISSING, Field
from functools import wraps
from inspect import Parameter, Signature, signature
from pathlib import Path
from typing import Annotated, Any, TypeAlias

import typer

from modelsearch.errors import ModelSearchError
from modelsearch.messages import worded
from modelsearch.options import Options, Pairs, Texts, flag_of, types_of

Command: TypeAlias = Callable[..., None]

_OUTPUT: dict[str, Any] = {"rich_help_panel": "Output"}
_OUT = typer.Option(metavar="FOLDER", help="The report's folder; by default one under reports/.", **_OUTPUT)
_FORMAT = typer.Option(
    "--format", metavar="html|docx|xlsx", help="Write the report in this format too.", **_OUTPUT
)
_REPORT = typer.Option(
    metavar="short|full|method",
    help="Results only; everything; or a search's four phases. By default full, but short in Word.",
    **_OUTPUT,
)
_JSON = typer.Option("--json", help="Print result.json; write files only with --out.", **_OUTPUT)


def with_flags(options: type[Options], *, reports: bool = True) -> Callable[[Command], Command]:
    """Give a command one flag for each option that is not its own argument. It gets them as keywords."""

    def decorate(command: Command) -> Command:
        own = {p.name: p for p in signature(command).parameters.values() if p.kind != p.VAR_KEYWORD}
        items = [item for item in options.by_panel() if item.name not in own]
        parameters = [*own.values(), *(parameter for item in items for parameter in _parameters(item))]
        if reports:
            parameters.append(_parameter("out", Path | None, None, _OUT))
            parameters.append(_parameter("formats", list[str] | None, None, _FORMAT))
            parameters.append(_parameter("report", str | None, None, _REPORT))
            parameters.append(_parameter("as_json", bool, False, _JSON))

        @wraps(command)
        def run(**flags: Any) -> None:
            for item in items:
                if flags.pop(f"no_{item.name}", False):
                    if flags[item.name] is not None:
                        raise ModelSearchError(f"Give {flag_of(item)} or {flag_of(item, False)}, not both.")
                    flags[item.name] = False
            command(**flags)

        run.__signature__ = Signature(parameters)  # type: ignore[attr-defined]
        run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
        return run

    return decorate


def _parameters(item: Field[Any]) -> Iterator[Parameter]:
    about, panel = item.metadata, {"rich_help_panel": item.metadata["panel"]}
    flag = f"{flag_of(item)}/{flag_of(item, False)}" if item.default is True else flag_of(item)
    shown = item.default is not MISSING and bool(item.default)
    details = typer.Option(
        flag, help=worded(about["help"]), metavar=about["metavar"] or None, show_default=shown, **panel
    )
    if item.type in (Texts, Pairs):
        yield _parameter(item.name, list[str] | None, None, details)
    elif "off" in about:
        yield _parameter(item.name, str | None, None, details)
        yield _parameter(
            f"no_{item.name}", bool, False, typer.Option(flag_of(item, False), help=about["off"], **panel)
        )
    else:
        default = Parameter.empty if item.default is MISSING else item.default
        yield _parameter(item.name, types_of(item)[1], default, details)


def _parameter(name: str, kind: Any, default: Any, details: Any) -> Parameter:
    return Parameter(name, Parameter.KEYWORD_ONLY, default=default, annotation=Annotated[kind, details])
