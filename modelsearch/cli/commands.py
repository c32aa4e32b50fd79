"""The commands and their flags. Each imports the library only when it runs, so `--help` is quick."""

from pathlib import Path
from typing import Annotated, Any

import typer

from modelsearch import options
from modelsearch.cli.flags import with_flags

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["--help", "-h"]},
)

_FILES = "CSV, Excel, SPSS, Stata or Parquet; - for standard input."
_NEW_ROWS = "A table with the model's columns; - for standard input."
_CHANGES = "Such as price=-5% advertising=+1 promo=yes."
DataFile = Annotated[str | None, typer.Argument(metavar="FILE", help=_FILES, show_default=False)]
ModelFile = Annotated[Path, typer.Argument(metavar="MODEL", help="A model.json that search or fit wrote.")]
NewRows = Annotated[str, typer.Argument(metavar="FILE", help=_NEW_ROWS)]
Changes = Annotated[list[str] | None, typer.Argument(metavar="[CHANGES]...", help=_CHANGES)]
_OUT = "Save in this new .csv or .xlsx file, or in this folder."
TableOut = Annotated[Path | None, typer.Option(metavar="FILE", help=_OUT, rich_help_panel="Output")]
TableFormat = Annotated[
    str | None,
    typer.Option(
        metavar="csv|xlsx", help="Save in this format; by default under reports/.", rich_help_panel="Output"
    ),
]


def _show_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"modelsearch {version('modelsearch')}")
        raise typer.Exit


@app.callback()
def _program(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Find the best regression model for a table of data, and show the work.

    Try: modelsearch search --example fresh
    """


def _run(command: str, *arguments: Any, **flags: Any) -> None:
    from modelsearch.cli.running import run

    run(command, *arguments, **flags)


@app.command()
@with_flags(options.SearchOptions)
def search(file: DataFile = None, **flags: Any) -> None:
    """Search the possible models, validate the winner and write a report."""
    _run("search", file, **flags)


@app.command()
@with_flags(options.ExplainOptions)
def explain(file: DataFile = None, **flags: Any) -> None:
    """Print every step of one parent model."""
    _run("explain", file, saves=False, **flags)


@app.command()
@with_flags(options.FitOptions)
def fit(file: DataFile = None, **flags: Any) -> None:
    """Fit a model that you name, and check it."""
    _run("fit", file, **flags)


@app.command()
@with_flags(options.CompareOptions)
def compare(file: DataFile = None, **flags: Any) -> None:
    """Set models that you name side by side."""
    _run("compare", file, **flags)


@app.command()
@with_flags(options.PredictOptions, reports=False)
def predict(
    model: ModelFile, file: NewRows, out: TableOut = None, format: TableFormat = None, **flags: Any
) -> None:
    """Print predictions for new rows as CSV, with their intervals."""
    from modelsearch.cli import running

    running.predict(model, file, out, format, flags)


@app.command()
@with_flags(options.WhatIfOptions)
def whatif(model: ModelFile, changes: Changes = None, **flags: Any) -> None:
    """Give the effect of changes, averaged over real rows, and the return on spend."""
    _run("whatif", model, changes, **flags)


@app.command()
@with_flags(options.DueToOptions)
def dueto(model: ModelFile, file: NewRows, **flags: Any) -> None:
    """Split a change in the response among the predictors."""
    _run("dueto", model, file, **flags)


@app.command()
@with_flags(options.OptimizeOptions)
def optimize(model: ModelFile, **flags: Any) -> None:
    """Find the best split of a budget, the best price, or the best settings."""
    _run("optimize", model, **flags)


@app.command("app")
def browser_app(
    file: Annotated[
        Path | None,
        typer.Argument(metavar="[FILE]", help="A table or a model.json to open.", show_default=False),
    ] = None,
    port: Annotated[
        int, typer.Option(min=0, max=65_535, metavar="N", help="By default any free one.", show_default=False)
    ] = 0,
    browser: Annotated[bool, typer.Option(help="Open the page in your browser.")] = True,
) -> None:
    """Do the whole job on a page in your browser. The data stay on this machine."""
    from modelsearch.cli import running

    running.app(file, port, browser=browser)
