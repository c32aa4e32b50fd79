"""What the shell or the environment does to a run."""

import os
import subprocess
import sys

import pytest

import modelsearch
from tests.cli.running import COMMAND, run
from tests.samples import shop

FIT = "fit", "--example", "andy", "--terms", "price"


def python(code, folder, **variables):
    done = subprocess.run(
        [sys.executable, "-c", code], cwd=folder, env=os.environ | variables, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_a_foreign_matplotlib_back_end_does_no_harm(tmp_path):
    done = run(*FIT, "--out", "out", folder=tmp_path, env=os.environ | {"MPLBACKEND": "no_such_back_end"})
    assert done.returncode == 0, done.stderr
    assert list((tmp_path / "out").glob("*.png"))


def test_the_callers_own_back_end_is_kept(tmp_path):
    code = "import os, modelsearch.report.figures, matplotlib as m; print(m.get_backend(), os.environ['MPLBACKEND'])"
    assert python(code, tmp_path, MPLBACKEND="svg").split() == ["svg", "svg"]


AS_ON_WINDOWS = """
import os, sys, types, typer.core
from modelsearch.cli import commands, main
typer.core.os = types.SimpleNamespace(**vars(os) | {"name": "nt"})
commands._run = lambda *arguments, missing, **flags: print(*missing)
sys.argv = ["modelsearch", "fit", "--missing", "?", "--missing", "*"]
main.main()
"""


def test_windows_does_not_take_a_mark_for_a_pattern_of_file_names(tmp_path):
    (tmp_path / "a").touch()
    assert python(AS_ON_WINDOWS, tmp_path).split() == ["?", "*"]


@pytest.mark.skipif(os.name == "nt", reason="Windows reports a closed pipe as an invalid argument")
@pytest.mark.parametrize("arguments", [(*FIT, "--out", "out"), ("predict", "out/model.json", "new.csv")])
def test_a_closed_pipe_exits_with_1_in_silence_and_costs_no_report(arguments, tmp_path):
    if "predict" in arguments:
        modelsearch.fit(shop(), "sales", "price").save(tmp_path / "out")
        shop().head(3).to_csv(tmp_path / "new.csv", index=False)
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([*COMMAND, *arguments], cwd=tmp_path, stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (done.returncode, done.stderr) == (1, b"")
    assert (tmp_path / "out" / "report.md").exists()
