import hashlib
import itertools
import json
import os

import pytest

from modelsearch.errors import ModelSearchError
from modelsearch.report.folder import MANIFEST, check_writable, default_folder, write_folder

FIRST = {"report.md": b"first", "stale.png": b"png"}
SECOND = {"report.md": b"second", "new.csv": b"csv"}


def contents(folder):
    return {str(p.relative_to(folder)): p.is_file() and p.read_bytes() for p in folder.rglob("*")}


def visible(folder):
    return {name: content for name, content in contents(folder).items() if name != MANIFEST}


def failing_chunks(error):
    yield b"half"
    raise error


@pytest.fixture
def folder(tmp_path):
    write_folder(tmp_path / "sales", FIRST, "run 1")
    return tmp_path / "sales"


def test_a_new_run_replaces_ours_and_leaves_the_users(folder):
    (folder / "notes.txt").write_bytes(b"mine")
    write_folder(folder, {"report.md": iter([b"sec", b"ond"])}, "run 2")
    assert visible(folder) == {"report.md": b"second", "notes.txt": b"mine"}


def test_the_same_run_gives_the_same_bytes_with_normal_permissions(folder, tmp_path):
    write_folder(tmp_path / "again", FIRST, "run 1")
    assert contents(tmp_path / "again") == contents(folder)
    (tmp_path / "usual").mkdir()
    (tmp_path / "usual.txt").touch()
    assert folder.stat().st_mode == (tmp_path / "usual").stat().st_mode
    assert {path.stat().st_mode for path in folder.iterdir()} == {(tmp_path / "usual.txt").stat().st_mode}


@pytest.mark.parametrize("name", ["report.md", "new.csv", MANIFEST])
@pytest.mark.parametrize("attempt", [check_writable, lambda folder, files: write_folder(folder, files, "2")])
def test_an_edited_or_foreign_file_is_never_overwritten(folder, name, attempt):
    (folder / name).write_bytes(b"mine")
    before = contents(folder)
    with pytest.raises(ModelSearchError, match=r"would be overwritten.*--out"):
        attempt(folder, SECOND)
    assert contents(folder) == before


def test_an_edited_stale_file_stays(folder):
    (folder / "stale.png").write_bytes(b"mine")
    write_folder(folder, SECOND, "run 2")
    assert visible(folder) == {**SECOND, "stale.png": b"mine"}


def test_an_edit_saved_during_the_writing_stays(folder):
    def chunks():
        (folder / "report.md").write_bytes(b"mine")
        yield b"second"

    with pytest.raises(ModelSearchError, match=r"report\.md"):
        write_folder(folder, {"report.md": chunks()}, "run 2")
    assert visible(folder) == {**FIRST, "report.md": b"mine"}


def test_a_link_in_place_of_our_file_is_the_users(folder, tmp_path):
    (folder / "report.md").rename(tmp_path / "moved.md")
    (folder / "report.md").symlink_to(tmp_path / "moved.md")
    with pytest.raises(ModelSearchError, match=r"report\.md"):
        write_folder(folder, SECOND, "run 2")


def test_a_manifest_cannot_reach_outside_its_folder(folder, tmp_path):
    (tmp_path / "thesis.txt").write_bytes(b"mine")
    hashes = {"../thesis.txt": hashlib.sha256(b"mine").hexdigest()}
    (folder / MANIFEST).write_text(json.dumps({"run_id": "run 1", "sha256": hashes}))
    with pytest.raises(ModelSearchError):
        write_folder(folder, {"new.csv": b""}, "run 1")
    assert (tmp_path / "thesis.txt").read_bytes() == b"mine"


@pytest.mark.parametrize("target", ["sales", "not/yet/there"])
@pytest.mark.parametrize(
    ("error", "raised"),
    [(KeyboardInterrupt(), KeyboardInterrupt), (OSError(28, "No space left"), ModelSearchError)],
)
def test_a_failed_write_changes_nothing(folder, tmp_path, target, error, raised):
    before = contents(tmp_path)
    with pytest.raises(raised):
        write_folder(tmp_path / target, {**SECOND, "parents.csv": failing_chunks(error)}, "run 2")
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
        write_folder(folder, SECOND, "run 2")
    assert contents(folder) == before


def test_checking_creates_nothing(tmp_path):
    check_writable(tmp_path / "reports" / "sales", SECOND)
    assert contents(tmp_path) == {}


@pytest.mark.parametrize("name", ["report.md", "report.md/below", "x" * 300])
def test_an_impossible_folder_is_a_clear_error(folder, name):
    with pytest.raises(ModelSearchError, match=r"Cannot write the report.*--out"):
        check_writable(folder / name, SECOND)


def test_the_default_folder_is_reused_only_by_the_same_run(folder, tmp_path):
    assert default_folder(tmp_path, "sales", "run 1") == folder
    (tmp_path / "sales-2").mkdir()
    assert default_folder(tmp_path, "sales", "run 2").name == "sales-3"
    write_folder(tmp_path / "sales-3", SECOND, "run 2")
    assert default_folder(tmp_path, "sales", "run 2").name == "sales-3"


@pytest.mark.parametrize(
    ("saved", "chosen"), [("stale.png", "sales-2"), ("new.csv", "sales-2"), ("notes.txt", "sales")]
)
def test_the_default_folder_moves_on_from_the_users_work(folder, tmp_path, saved, chosen):
    (folder / saved).write_bytes(b"mine")
    assert default_folder(tmp_path, "sales", "run 1", SECOND).name == chosen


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
def test_names_are_made_safe(tmp_path, name, safe):
    assert default_folder(tmp_path, name, "run") == tmp_path / safe
