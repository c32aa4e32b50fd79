"""One line in an options class gives a flag, a keyword and its help."""

import inspect
from dataclasses import KW_ONLY
from typing import Literal

import pytest
import typer
from typer.testing import CliRunner

import modelsearch
from modelsearch import options
from modelsearch.cli.flags import with_flags
from modelsearch.options import DATA, Options, option


class Sample(Options):
    _: KW_ONLY
    whole: bool = option(True, DATA, "", "Keep it whole.")
    block: str | Literal[False] | None = option(None, DATA, "COLUMN", "The blocks.", off="No blocks.")


def given(*arguments):
    app, seen = typer.Typer(), {}

    @app.command()
    @with_flags(Sample, reports=False)
    def command(**flags):
        seen.update(Sample.of(flags).given())

    assert CliRunner().invoke(app, arguments, catch_exceptions=False).exit_code == 0
    return seen


def test_a_switch_that_is_on_has_both_spellings():
    assert given() == given("--whole") == {}
    assert given("--no-whole") == {"whole": False}


def test_an_option_with_a_value_can_be_turned_off():
    assert given("--block", "firm") == {"block": "firm"}
    assert given("--no-block") == {"block": False}
    with pytest.raises(modelsearch.ModelSearchError, match="--block or --no-block, not both"):
        given("--block", "firm", "--no-block")


@pytest.mark.parametrize(
    ("name", "kind", "positional"),
    [
        ("search", options.SearchOptions, "data target"),
        ("fit", options.FitOptions, "data target terms"),
        ("compare", options.CompareOptions, "data target models"),
        ("explain", options.ExplainOptions, "data target parent"),
        ("predict", options.PredictOptions, "model data"),
        ("whatif", options.WhatIfOptions, "model changes"),
        ("dueto", options.DueToOptions, "model data start end"),
    ],
)
def test_help_shows_every_keyword(name, kind, positional):
    function = getattr(modelsearch, name)
    parameters = inspect.signature(function).parameters
    assert [p.name for p in parameters.values() if p.kind != p.KEYWORD_ONLY] == positional.split()
    for item in kind.by_panel():
        assert item.name in parameters
        assert f"\n    {item.name}: {item.metadata['help'][:4]}" in function.__doc__
