"""The commands and their flags. Each imports the library only when it runs, so `--help` is quick."""

from typing import Annotated, Any

import typer

import modelsearch
from modelsearch.cli.flags import AsJson, DataFile, Formats, Level, ModelFile, Out, keywords, with_flags
from modelsearch.options import CompareOptions, ExplainOptions, FitOptions, ReadingOptions, SearchOptions

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["--help", "-h"]},
)

NewRows = Annotated[
    str, typer.Argument(metavar="FILE", help="A table with the model's columns; - for standard input.")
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


@app.command()
@with_flags(SearchOptions)
def search(
    file: DataFile = None, out: Out = None, formats: Formats = None, as_json: AsJson = False, **flags: Any
) -> None:
    """Search the possible models, validate the winner and write a report."""
    from modelsearch.cli import running

    running.search(file, keywords(SearchOptions, flags), out, formats, as_json)


@app.command()
@with_flags(ExplainOptions)
def explain(
    file: DataFile = None, out: Out = None, formats: Formats = None, as_json: AsJson = False, **flags: Any
) -> None:
    """Print every step of one parent model."""
    from modelsearch.cli.running import deliver

    deliver(
        "explain",
        lambda: modelsearch.explain(file, **keywords(ExplainOptions, flags)),
        out,
        formats,
        as_json,
        saves=False,
    )


@app.command()
@with_flags(FitOptions)
def fit(
    file: DataFile = None, out: Out = None, formats: Formats = None, as_json: AsJson = False, **flags: Any
) -> None:
    """Fit a model that you name, and check it."""
    from modelsearch.cli.running import deliver

    deliver("fit", lambda: modelsearch.fit(file, **keywords(FitOptions, flags)), out, formats, as_json)


@app.command()
@with_flags(CompareOptions)
def compare(
    file: DataFile = None, out: Out = None, formats: Formats = None, as_json: AsJson = False, **flags: Any
) -> None:
    """Set models that you name side by side."""
    from modelsearch.cli.running import deliver

    deliver(
        "compare", lambda: modelsearch.compare(file, **keywords(CompareOptions, flags)), out, formats, as_json
    )


@app.command()
@with_flags(ReadingOptions)
def predict(model: ModelFile, file: NewRows, level: Level = None, **flags: Any) -> None:
    """Print predictions for new rows as CSV, with their intervals."""
    from modelsearch.cli import running

    running.predict(model, file, level, keywords(ReadingOptions, flags))


@app.command()
def whatif(
    model: ModelFile,
    changes: Annotated[
        list[str] | None,
        typer.Argument(metavar="[CHANGES]...", help="Such as price=-5% advertising=+1 promo=yes."),
    ] = None,
    at: Annotated[
        list[str] | None, typer.Option(metavar="COLUMN=VALUE", help="Start here, not at the column's mean.")
    ] = None,
    spend: Annotated[
        str | None, typer.Option(metavar="COLUMN", help="Give the return on this spend.")
    ] = None,
    value: Annotated[
        float | None, typer.Option(metavar="AMOUNT", help="The value or margin of one unit of the response.")
    ] = None,
    level: Level = None,
    out: Out = None,
    formats: Formats = None,
    as_json: AsJson = False,
) -> None:
    """Give the effect of changes, marginal effects, elasticities and the return on spend."""
    from modelsearch.cli.running import deliver

    deliver(
        "whatif",
        lambda: modelsearch.whatif(model, changes or (), at=at or (), spend=spend, value=value, level=level),
        out,
        formats,
        as_json,
    )


@app.command()
@with_flags(ReadingOptions)
def dueto(
    model: ModelFile,
    file: NewRows,
    start: Annotated[
        str, typer.Option("--from", metavar="PERIOD", help="A row (12), rows (2..14) or dates (2024Q1).")
    ],
    end: Annotated[
        str, typer.Option("--to", metavar="PERIOD", help="The row, rows or dates to compare with.")
    ],
    time: Annotated[
        str | None, typer.Option(metavar="COLUMN", help="The dates, if the model has none.")
    ] = None,
    out: Out = None,
    formats: Formats = None,
    as_json: AsJson = False,
    **flags: Any,
) -> None:
    """Split a change in the response among the predictors."""
    from modelsearch.cli.running import deliver

    deliver(
        "dueto",
        lambda: modelsearch.dueto(model, file, start, end, time=time, **keywords(ReadingOptions, flags)),
        out,
        formats,
        as_json,
    )
