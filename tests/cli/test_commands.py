import io
import json
import os
import shlex
import signal
import subprocess
import sys

import pandas as pd
import pytest

import modelsearch
from tests import samples
from tests.cli.running import run, start, wait_for_checkpoint


def test_help_imports_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "modelsearch", "search", "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.split("|")[-1].strip() for line in done.stderr.splitlines()}
    assert "--no-validate" in done.stdout
    assert "typer" in imported
    assert not imported & {"numpy", "pandas", "scipy", "numba", "matplotlib"}


def test_the_first_screen_comes_before_the_libraries_of_the_report(tmp_path):
    command = [sys.executable, "-X", "importtime", "-m", "modelsearch", "search", "--example", "fresh"]
    done = subprocess.run(
        command, cwd=tmp_path, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, encoding="utf-8", check=True
    )
    parts = done.stdout.split("Best model for demand")
    before, after = ({line.split("|")[-1].strip() for line in part.splitlines()} for part in parts)
    assert "numba" in before
    assert "matplotlib" in after
    assert not before & {"matplotlib", "scipy.stats", "scipy.optimize", "docx", "xlsxwriter", "holidays"}


def test_json_from_standard_input_writes_no_files(tmp_path):
    frame = samples.shop().rename(columns={"sales": "Ventes é"}).assign(twice=lambda rows: 2 * rows.ads)
    flags = (
        "--target",
        "ventes é",
        "--predictors",
        "price,ads",
        "--predictors",
        "twice",
        "--no-validate",
        "--json",
    )
    done = run(
        "search",
        "-",
        *flags,
        folder=tmp_path,
        input=frame.to_csv(index=False),
        env=os.environ | {"PYTHONIOENCODING": "ascii"},
    )
    expected = modelsearch.search(frame, "Ventes é", predictors=["price", "ads"], validate=False).best
    assert json.loads(done.stdout)["best"]["terms"] == expected.terms
    assert "'twice' is left out" in done.stderr
    assert not list(tmp_path.iterdir())


def test_the_reports_own_command_reproduces_it_and_another_run_gets_another_folder(tmp_path):
    samples.shop().to_csv(tmp_path / "my shop.csv", index=False)
    flags = "--target", "sales", "--where", "price < 5.5", "--sign", "price=-", "--hierarchy", "--no-validate"
    assert run("search", "my shop.csv", *flags, folder=tmp_path).returncode == 0
    report = tmp_path / "reports" / "my-shop-sales-search" / "report.md"
    before = report.read_text()
    report.unlink()
    run(*shlex.split(before.splitlines()[-2])[1:], folder=tmp_path)
    assert report.read_text() == before
    run("search", "my shop.csv", *flags, "--degree", 1, folder=tmp_path)
    assert sorted(path.name for path in report.parents[1].iterdir()) == [
        "my-shop-sales-search",
        "my-shop-sales-search-2",
    ]


def test_predict_prints_csv_and_repeats_a_poor_verdict(tmp_path):
    results = (modelsearch.search(samples.noise(seed=seed), "y") for seed in range(9))
    next(result for result in results if result.best and result.validation.chance_p > 0.05).save(tmp_path)
    samples.noise(7).to_csv(tmp_path / "new.csv", index=False)
    done = run("predict", "model.json", "new.csv", folder=tmp_path)
    table = pd.read_csv(io.StringIO(done.stdout))
    assert list(table)[:10] == [
        "y",
        "x1",
        "x2",
        "x3",
        "x4",
        "prediction",
        "ci_low",
        "ci_high",
        "pi_low",
        "pi_high",
    ]
    assert len(table) == 7
    assert "No model beats chance" in done.stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["search", "absent.csv", "--target", "y"], "absent.csv"),
        (["search", "--example", "fresh", "--degree", "x"], "--degree"),
        (["fit", "--example", "andy", "--terms", "price", "--format", "pdf"], "md, html, docx or xlsx"),
        (["search", "--example", "fresh", "--out", "."], "report.md"),
    ],
)
def test_bad_input_exits_with_2_and_touches_nothing(arguments, message, tmp_path):
    (tmp_path / "report.md").write_text("mine")
    done = run(*arguments, folder=tmp_path)
    assert (done.returncode, done.stdout) == (2, "")
    assert message in done.stderr
    assert "Traceback" not in done.stderr
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


def test_ctrl_c_exits_with_130_and_leaves_the_previous_report_whole(tmp_path):
    folder = modelsearch.search(example="fresh").save(tmp_path / "out")
    before = {path: path.read_bytes() for path in folder.iterdir()}
    samples.signal(500, 20).to_csv(tmp_path / "wide.csv", index=False)
    # A shell's background jobs ignore Ctrl-C, and the command would inherit that.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    family = "--interactions", 1, "--max-predictors", 20
    process = start("search", "wide.csv", "--target", "y", *family, "--out", "out", folder=tmp_path)
    wait_for_checkpoint(process, folder)
    process.send_signal(signal.SIGINT)
    output, errors = process.communicate()
    assert (process.returncode, output) == (130, "")
    assert "Traceback" not in errors
    assert {path: path.read_bytes() for path in folder.iterdir() if path.suffix != ".checkpoint"} == before


def test_no_model_found_is_a_result(tmp_path):
    samples.noise(30, 1, seed=1).to_csv(tmp_path / "noise.csv", index=False)
    done = run("search", "noise.csv", "--target", "y", folder=tmp_path)
    assert (done.returncode, done.stdout.splitlines()[0]) == (0, "No model found for y")
