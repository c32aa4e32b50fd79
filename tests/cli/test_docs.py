"""The manual's commands run, and print what it says they print."""

import re
import shlex
import shutil
from dataclasses import fields
from pathlib import Path

import pytest
from typer.testing import CliRunner

import modelsearch
from modelsearch import options
from modelsearch.cli.commands import app
from modelsearch.examples import EXAMPLES

ROOT = Path(__file__).parents[2]
DOCS = ROOT / "docs"


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text(), re.DOTALL)


@pytest.mark.parametrize("name", ["paper.md", "weekly-sales.md"])
def test_a_tutorial(name, tmp_path, monkeypatch):
    page = DOCS / "tutorials" / name
    for file in re.findall(r"\]\((\S+\.(?:csv|xlsx))\)", page.read_text()):
        shutil.copy(page.parent / file, tmp_path)
    monkeypatch.chdir(tmp_path)
    steps = "".join(blocks(page, "console")).split("$ modelsearch ")[1:]
    assert len(steps) >= 4
    for step in steps:
        command, *expected = step.splitlines()
        done = CliRunner().invoke(app, shlex.split(command), catch_exceptions=False)
        assert done.exit_code == 0
        for line in expected:
            assert line in " ".join(done.stdout.split())


def test_the_python_examples(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    for code in blocks(DOCS / "python.md", "python"):
        exec(code, {})
    assert "Interval(estimate=" in capsys.readouterr().out
    assert (tmp_path / "my-report" / "report.html").exists()


def test_every_flag_is_in_the_manual():
    kinds = options.SearchOptions, options.FitOptions, options.CompareOptions, options.ExplainOptions
    flags = {options.flag_of(item, item.default is not True) for kind in kinds for item in fields(kind)}
    assert flags <= set(re.findall(r"--[a-z-]+", (DOCS / "commands.md").read_text()))


def test_links_lead_somewhere():
    for page in [ROOT / "README.md", *DOCS.rglob("*.md")]:
        for target in re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text()):
            assert (page.parent / target).exists(), f"{page.name} links to {target}"


@pytest.mark.parametrize("name", EXAMPLES)
def test_the_example_reports_are_current(name, tmp_path):
    folder = modelsearch.search(example=name).save(tmp_path)
    committed = ROOT / "reports" / f"{name}-{EXAMPLES[name].target}-search"
    assert (folder / "report.md").read_text() == (committed / "report.md").read_text()


def test_the_example_of_a_method_report_is_current(tmp_path):
    folder = modelsearch.search(example="fresh").save(tmp_path, report="method")
    assert (folder / "report.md").read_text() == (ROOT / "reports/fresh-demand-method/report.md").read_text()
