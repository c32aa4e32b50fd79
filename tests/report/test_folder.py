import errno
import hashlib
import itertools
import json
import os
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from modelsearch.errors import ModelSearchError, ModelSearchWarning
from modelsearch.report.folder import Run, check_folder, save_files
from modelsearch.report.manifest import MANIFEST

pytestmark = pytest.mark.filterwarnings("error", "ignore:The earlier report has moved")

FIRST = {"report.md": b"first", "stale.png": b"png"}
SECOND = {"report.md": b"second", "new.csv": b"csv"}
ONE, TWO = Run("search", "run 1", "sales"), Run("search", "run 2", "sales")
DEFAULT = Path("reports/sales")


def contents(folder):
    return {p.relative_to(folder).as_posix(): p.is_file() and p.read_bytes() for p in folder.rglob("*")}


def visible(folder):
    """Every file but the manifests, so that a hidden leftover shows."""
    return {
        name: data for name, data in contents(folder).items() if data is not False and MANIFEST not in name
    }


def moved(files):
    return {f"earlier-1/{name}": content for name, content in files.items()}


def with_record(**record):
    return {"report.md": str(record).encode(), "result.json": json.dumps(record).encode()}


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return save_files(FIRST, ONE, tmp_path / "sales")


def test_another_run_moves_the_earlier_report_aside_and_leaves_the_users_files(folder):
    before = contents(folder)
    (folder / "notes.txt").write_bytes(b"mine")
    with pytest.warns(ModelSearchWarning, match="earlier-1"):
        save_files({"report.md": lambda: [b"sec", b"ond"]}, TWO, folder)
    assert visible(folder) == {"report.md": b"second", "notes.txt": b"mine", **moved(FIRST)}
    with pytest.warns(ModelSearchWarning, match="earlier-2"):
        save_files(FIRST, ONE, folder)
    assert contents(folder / "earlier-1") == before


def test_a_repeat_gives_the_same_bytes_with_normal_permissions(folder, tmp_path):
    before = contents(folder)
    save_files(FIRST, ONE, folder)
    assert contents(folder) == before
    (tmp_path / "usual").mkdir()
    (tmp_path / "usual.txt").touch()
    assert folder.stat().st_mode == (tmp_path / "usual").stat().st_mode
    assert {path.stat().st_mode for path in folder.iterdir()} == {(tmp_path / "usual.txt").stat().st_mode}


@pytest.mark.parametrize("edited", [False, True])
def test_a_word_report_stays_with_its_own_result(folder, edited):
    save_files({**FIRST, "report.docx": b"word"}, ONE, folder)
    word = {"report.docx": b"mine" if edited else b"word"}
    (folder / "report.docx").write_bytes(word["report.docx"])
    save_files(FIRST, ONE, folder)
    assert visible(folder) == FIRST | word
    with pytest.warns(ModelSearchWarning, match="earlier-1"):
        save_files(FIRST | {"report.md": b"further"}, ONE, folder)
    assert visible(folder) == FIRST | {"report.md": b"further"} | moved(FIRST | word)


def test_another_command_is_refused_early_and_saved_elsewhere_late(folder):
    before = contents(folder)
    with pytest.raises(ModelSearchError, match="holds the report of modelsearch search"):
        check_folder(folder, "whatif", SECOND)
    with pytest.raises(ModelSearchError, match=r"modelsearch search.*is in reports.sales instead"):
        save_files(SECOND, Run("whatif", "run 2", "sales"), folder)
    assert (contents(folder), visible(DEFAULT)) == (before, SECOND)


STAGES = [
    with_record(proved_optimal=False, gap=0.5),
    with_record(proved_optimal=False, gap=0.1),
    with_record(proved_optimal=True, gap=0.0),
    with_record(proved_optimal=True, gap=0.0, sizes_proved=True),
    with_record(proved_optimal=True, gap=0.0, sizes_proved=True, validation={"chance_p": 0.1}),
    with_record(proved_optimal=True, gap=0.0, sizes_proved=True, validation={"chance_p": 0.1}, stability=[1]),
]


@pytest.mark.parametrize(("less", "more"), list(itertools.pairwise(STAGES)))
def test_a_run_replaces_a_less_complete_one_but_not_a_more_complete_one(folder, less, more):
    out = save_files(less, ONE, None)
    assert save_files(more, ONE, None) == out
    with pytest.warns(ModelSearchWarning, match="more complete"):
        other = save_files(less, ONE, out)
    assert other == save_files(less, ONE, None) == Path("reports/sales-2")
    assert (visible(out), visible(other)) == (more, less)


def test_an_interrupted_run_displaces_no_other(folder):
    with pytest.warns(ModelSearchWarning, match="more complete"):
        save_files(SECOND, Run("search", "run 2", "sales", interrupted=True), folder)
    assert (visible(folder), visible(DEFAULT)) == (FIRST, SECOND)


@pytest.mark.parametrize("name", ["report.md", "new.csv", MANIFEST])
@pytest.mark.parametrize(
    "attempt", [lambda out: check_folder(out, "search", SECOND), lambda out: save_files(SECOND, TWO, out)]
)
def test_an_edited_or_foreign_file_is_never_overwritten(folder, name, attempt):
    (folder / name).write_bytes(b"mine")
    before = contents(folder)
    with pytest.raises(ModelSearchError, match="would be overwritten"):
        attempt(folder)
    assert contents(folder) == before


def test_an_edit_saved_during_the_writing_stays_and_so_does_the_new_report(folder):
    def chunks():
        (folder / "report.md").write_bytes(b"mine")
        yield b"second"

    with pytest.raises(ModelSearchError, match=r"report\.md"):
        save_files({"report.md": chunks}, TWO, folder)
    assert visible(folder) == {**FIRST, "report.md": b"mine"}
    assert visible(DEFAULT) == {"report.md": b"second"}


def test_a_link_in_place_of_our_file_is_the_users(folder, tmp_path):
    (folder / "report.md").rename(tmp_path / "moved.md")
    (folder / "report.md").symlink_to(tmp_path / "moved.md")
    with pytest.raises(ModelSearchError, match=r"report\.md"):
        save_files(SECOND, TWO, folder)


def test_a_manifest_cannot_reach_outside_its_folder(folder, tmp_path):
    (tmp_path / "thesis.txt").write_bytes(b"mine")
    hashes = {"../thesis.txt": hashlib.sha256(b"mine").hexdigest()}
    (folder / MANIFEST).write_text(json.dumps({"run_id": "run 1", "sha256": hashes}))
    with pytest.raises(ModelSearchError):
        save_files({"new.csv": b""}, ONE, folder)
    assert (tmp_path / "thesis.txt").read_bytes() == b"mine"


@pytest.mark.parametrize("target", ["sales", "not/yet/there"])
@pytest.mark.parametrize(
    ("error", "raised"),
    [(KeyboardInterrupt(), KeyboardInterrupt), (OSError(28, "No space left"), ModelSearchError)],
)
def test_a_failed_write_changes_nothing(folder, tmp_path, target, error, raised):
    def chunks():
        yield b"half"
        raise error

    before = contents(tmp_path)
    with pytest.raises(raised):
        save_files({**SECOND, "parents.csv": chunks}, TWO, tmp_path / target)
    assert contents(tmp_path) == before


@pytest.mark.parametrize("after_the_move", [False, True])
@pytest.mark.parametrize("step", range(6))
def test_an_interrupt_at_any_rename_changes_nothing(folder, monkeypatch, step, after_the_move):
    before, calls, replace = contents(folder), itertools.count(), os.replace

    def interrupted(source, target):
        is_due = next(calls) == step
        if after_the_move or not is_due:
            replace(source, target)
        if is_due:
            raise KeyboardInterrupt

    monkeypatch.setattr(os, "replace", interrupted)
    with pytest.raises(KeyboardInterrupt):
        save_files(SECOND, TWO, folder)
    assert contents(folder) == before


KILLED_SAVE = f"""
import itertools, os, sys
from pathlib import Path
from modelsearch.report.folder import Run, save_files

def killed(source, target, calls=itertools.count(), replace=os.replace):
    if next(calls) == int(sys.argv[1]):
        os._exit(9)
    replace(source, target)

os.replace = killed
save_files({SECOND}, {TWO}, Path(sys.argv[2]))
"""


def kill_a_save(step, folder):
    root = Path(__file__).parents[2]
    assert subprocess.run([sys.executable, "-c", KILLED_SAVE, str(step), folder], cwd=root).returncode == 9


@pytest.mark.parametrize("step", range(7))
def test_the_next_command_settles_a_save_that_was_killed_at_any_rename(folder, step):
    kill_a_save(step, folder)
    check_folder(folder, "search", SECOND)
    assert visible(folder) == (FIRST if step < 3 else SECOND | moved(FIRST))
    assert sorted(path.name for path in folder.glob(".*")) == [MANIFEST]


def test_a_killed_first_save_does_not_cost_the_default_folder(folder):
    kill_a_save(1, DEFAULT.absolute())
    assert save_files(SECOND, TWO, None) == DEFAULT
    assert visible(DEFAULT) == SECOND


@pytest.mark.parametrize("out", [None, Path("out")])
def test_simultaneous_saves_all_survive(folder, out):
    together = threading.Barrier(6)

    def save(number):
        together.wait()
        files = dict.fromkeys(("report.md", "model.json"), b"%d" % number)
        save_files(files, Run("search", f"run {number}", "sales"), out)

    with ThreadPoolExecutor(6) as pool:
        list(pool.map(save, [0, 1, 2, 3, 4, 4]))
    reports = list((out or Path("reports")).rglob("report.md"))
    assert {path.read_text() for path in reports} == set("01234")
    assert all(path.read_text() == path.with_name("model.json").read_text() for path in reports)
    assert not list(Path().rglob(".modelsearch-*"))


@pytest.mark.skipif(os.name == "nt", reason="It has no flock.")
def test_a_report_is_saved_on_a_mount_without_locks(tmp_path, monkeypatch):
    def refuse(*_):
        raise OSError(errno.ENOLCK, "No locks available")

    monkeypatch.setattr("fcntl.flock", refuse)
    saved = save_files({"report.md": b"text"}, Run("search", "one", "name"), tmp_path / "out")
    assert {path.name for path in saved.iterdir()} == {"report.md", MANIFEST}


def test_checking_creates_nothing(tmp_path):
    check_folder(tmp_path / "reports" / "sales", "search", SECOND)
    assert contents(tmp_path) == {}


@pytest.mark.parametrize("name", ["report.md", "report.md/below", "x" * 300])
def test_an_impossible_folder_is_a_clear_error(folder, name):
    with pytest.raises(ModelSearchError, match="Cannot write the report"):
        check_folder(folder / name, "search", SECOND)
    with pytest.raises(ModelSearchError, match="Cannot write the report"):
        save_files(SECOND, TWO, folder / name)
    assert visible(DEFAULT) == SECOND


def test_the_default_folder_is_reused_only_by_the_same_run(folder):
    Path("reports/sales-2").mkdir(parents=True)
    chosen = [save_files(FIRST, run, None).name for run in (ONE, TWO, ONE, TWO)]
    assert chosen == ["sales", "sales-3", "sales", "sales-3"]


@pytest.mark.parametrize(
    ("saved", "chosen"), [("stale.png", "sales-2"), ("new.csv", "sales-2"), ("notes.txt", "sales")]
)
def test_the_default_folder_moves_on_from_the_users_work(folder, saved, chosen):
    (save_files(FIRST, ONE, None) / saved).write_bytes(b"mine")
    assert save_files(FIRST | SECOND, ONE, None).name == chosen


@pytest.mark.parametrize(
    ("name", "safe"),
    [
        ("sales-price ($/kg)-search", "sales-price-kg-search"),
        ("../..\\up:\x00", "up"),
        ("..", "report"),
        ("nul.2024-y-fit", "_nul.2024-y-fit"),
        ("café-मूल्य", "café-मूल्य"),
        ("价" * 200, "价" * 40),
    ],
)
def test_names_are_made_safe(folder, name, safe):
    assert save_files(FIRST, Run("fit", "run", name), None) == Path("reports", safe)
