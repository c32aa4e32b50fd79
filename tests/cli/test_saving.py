"""No command costs the user a report. tests/report/test_folder.py has the rule's cases one by one."""

import json
import shlex
from pathlib import Path

import pytest
from typer.testing import CliRunner

import modelsearch
from modelsearch import ModelSearchError, ModelSearchWarning
from modelsearch.cli.commands import app
from modelsearch.report.manifest import MANIFEST, Manifest
from tests import samples


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run(command):
    done = CliRunner().invoke(app, shlex.split(command), catch_exceptions=False)
    assert done.exit_code == 0
    return done.output


def files(folder):
    return {path.name: path.read_bytes() for path in Path(folder).iterdir() if path.is_file()}


def test_one_folder_through_several_commands():
    search = "search --example andy --jobs 1 --out f1"
    run(f"{search} --format docx")
    validated = files("f1")
    with pytest.raises(ModelSearchError, match="f1 holds the report of modelsearch search"):
        run("whatif f1/model.json price=-5% --out f1")
    assert "earlier" not in run(search)
    assert files("f1") == validated
    assert "Note: The earlier report has moved to f1" in run(f"{search} --no-validate")
    assert files("f1/earlier-1") == validated
    assert "report.docx" not in files("f1")


def test_a_folder_of_another_command_is_refused_before_the_data_is_read():
    modelsearch.compare(example="andy", models=["price", "advert"]).save("f1")
    with pytest.raises(ModelSearchError, match="modelsearch compare"):
        run("search absent.csv --target y --out f1")


def test_ctrl_c_in_the_bootstrap_leaves_the_finished_report():
    options = {"example": "andy", "exact": True, "bootstrap": 4, "validate": False, "jobs": 1}
    finished = modelsearch.search(**options).save()
    before = files(finished)

    def interrupt(stage, done, total):
        if "ootstrap" in stage:
            raise KeyboardInterrupt

    stopped = modelsearch.search(progress=interrupt, **options)
    assert stopped.interrupted
    with pytest.warns(ModelSearchWarning, match="more complete"):
        other = stopped.save(finished)
    assert other != finished
    assert files(finished) == before


def test_a_time_limit_leaves_the_proved_report():
    frame = samples.noise(200, 34)
    options = {
        "exact": True,
        "rules": False,
        "degree": 1,
        "interactions": 0,
        "validate": False,
        "max_predictors": 2,
    }
    proved = modelsearch.search(frame, "y", **options).save()
    before = files(proved)
    stopped = modelsearch.search(frame, "y", time_limit=1e-9, **options)
    assert not stopped.to_dict()["sizes_proved"]
    assert stopped.save() != proved
    assert files(proved) == before


def test_a_manifest_that_names_no_command_still_tells_it():
    """As version 0.1.0 wrote them."""
    fit = modelsearch.fit(samples.shop(), "sales", "price")
    results = {
        "search": modelsearch.search(example="andy", validate=False),
        "fit": fit,
        "compare": modelsearch.compare(example="andy", models=["price", "advert"]),
        "explain": modelsearch.explain(example="andy", parent=1),
        "whatif": modelsearch.whatif(fit.best),
        "dueto": modelsearch.dueto(fit.best, samples.shop(), 1, 2),
    }
    for command, result in results.items():
        folder = Path(command)
        folder.mkdir()
        (folder / "result.json").write_text(json.dumps(result.to_dict()))
        (folder / MANIFEST).write_text(json.dumps({"run_id": "run", "sha256": {}}))
        assert Manifest.read(folder).command == command
