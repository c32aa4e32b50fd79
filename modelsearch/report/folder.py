"""Which folder a report goes to, and what becomes of the report that is there.

A file is replaced only by a repeat of the run that wrote it, and one that got at least as far. The same command's
report of other data or options moves to a subfolder. Anything else stays, and the new report goes elsewhere.
"""

import itertools
import json
import os
import re
import unicodedata
import warnings
from collections.abc import Callable, Collection, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeAlias

from modelsearch.errors import ModelSearchError, ModelSearchWarning
from modelsearch.options import opt
from modelsearch.report.manifest import MANIFEST, PLAIN_NAME, RECORD, Manifest, read_json
from modelsearch.report.staging import is_unsettled, staging_area

# A long file is a function that gives its chunks, since it is written again if the first folder fails.
Files: TypeAlias = Mapping[str, bytes | Callable[[], Iterable[bytes]]]

REPORTS = Path("reports")
_WINDOWS_DEVICE = re.compile(r"^(?=(con|prn|aux|nul|com\d|lpt\d)(\.|$))", re.IGNORECASE)
_MAX_NAME_BYTES = 120


@dataclass(frozen=True)
class Run:
    """`id` stands for the command, data and options. `name` is that of the default folder."""

    command: str
    id: str
    name: str
    interrupted: bool = False


class _TakenError(ModelSearchError):
    """The folder holds something that must stay."""


class _LessCompleteError(_TakenError):
    """The folder holds the report of a run that got further."""


def check_folder(out: Path | None, command: str, names: Collection[str]) -> None:
    """Refuse now what `save_files` would refuse after a long search. Leaves nothing behind."""
    with staging_area(out or REPORTS):
        if out:
            _check_free(out, Manifest.read(out), command, names)


def save_files(files: Files, run: Run, out: Path | None) -> Path:
    """What cannot go into `out` is saved in the default folder. The files' names are plain: no subfolders."""
    if not all(map(PLAIN_NAME.fullmatch, files)):
        raise ValueError(f"A report's files need plain names: {list(files)}")
    if out is None:
        return _save_by_default(files, run)
    try:
        return _save(out, files, run, shared=True)
    except _LessCompleteError as reason:
        folder = _save_by_default(files, run)
        warnings.warn(ModelSearchWarning(f"{reason} This one is in {folder}."), stacklevel=1)
        return folder
    except ModelSearchError as reason:
        try:
            folder = _save_by_default(files, run)
        except ModelSearchError:
            raise reason from None
        raise ModelSearchError(f"{reason.message} The new report is in {folder} instead.") from None


def _save_by_default(files: Files, run: Run) -> Path:
    """In the first of reports/name, reports/name-2, ... that is free, or holds this same run unedited."""
    for number in itertools.count(1):
        folder = REPORTS / (_safe_name(run.name) + (f"-{number}" if number > 1 else ""))
        if not os.path.lexists(folder) or is_unsettled(folder) or _holds(folder, run):
            with suppress(_TakenError):
                return _save(folder, files, run, shared=False)
    raise AssertionError


def _save(folder: Path, files: Files, run: Run, *, shared: bool) -> Path:
    """Only a `shared` folder, which the user named, makes room for another run or keeps edited files."""
    with staging_area(folder) as staging:
        held = Manifest.read(folder)
        if held and not (shared or _holds(folder, run)):
            raise _TakenError(f"{folder} is another run's.")
        _check_free(folder, held, run.command, files)
        if held and _got_further(folder, held, files, run):
            raise _LessCompleteError(f"{folder} keeps its report, which is of a more complete run.")
        hashes = {
            name: staging.write(name, [content] if isinstance(content, bytes) else content())
            for name, content in files.items()
        }
        # Again, since the user may save a file while a long one is being written.
        _check_free(folder, held, run.command, files)
        earlier = held.hashes if held else {}
        repeat = held is not None and held.run_id == run.id
        if repeat and all(earlier.get(name) == hashes.get(name) for name in ("report.md", RECORD)):
            # The same result, so the formats that were not asked for this time are still true.
            staging.swap(Manifest(run.command, run.id, {**earlier, **hashes}), hashes, keep_old=False)
        else:
            superseded = repeat and earlier.keys() <= hashes.keys()
            staging.swap(Manifest(run.command, run.id, hashes), earlier, keep_old=not superseded)
    return folder


def _holds(folder: Path, run: Run) -> bool:
    held = Manifest.read(folder)
    return held is not None and held.run_id == run.id and not _not_ours(folder, held, held.hashes)


def _check_free(folder: Path, held: Manifest | None, command: str, names: Collection[str]) -> None:
    if held and held.command not in (None, command) and held.unedited(folder):
        raise _TakenError(
            f"{folder} holds the report of modelsearch {held.command}. Choose another folder with {opt.out}."
        )
    if others := _not_ours(folder, held, [*names, MANIFEST]):
        raise _TakenError(
            f"{folder / others[0]} would be overwritten, but it was edited or not written by modelsearch. "
            f"Move it, or choose another folder with {opt.out}."
        )


def _not_ours(folder: Path, held: Manifest | None, names: Iterable[str]) -> list[str]:
    ours = [*held.unedited(folder), MANIFEST] if held else []
    return [name for name in names if name not in ours and os.path.lexists(folder / name)]


def _got_further(folder: Path, held: Manifest, files: Files, run: Run) -> bool:
    """Whether the folder's run did. One that was interrupted displaces no other run either."""
    if held.run_id != run.id:
        return run.interrupted and bool(held.unedited(folder))
    record = files.get(RECORD)
    before, now = read_json(folder / RECORD), json.loads(record) if isinstance(record, bytes) else {}
    return any(old > new for old, new in zip(_progress(before), _progress(now), strict=True))


def _progress(record: Mapping[str, Any]) -> list[float]:
    """How far a run got, in each respect in which Ctrl-C or a time limit can cut it short."""
    stages = ("proved_optimal", "sizes_proved", "validation", "stability")
    gap = record.get("gap")
    return [*(bool(record.get(stage)) for stage in stages), -gap if isinstance(gap, float) else -1.0]


def _safe_name(name: str) -> str:
    letters = unicodedata.normalize("NFC", name)
    kept = "".join(c if c in "._" or unicodedata.category(c)[0] in "LMN" else "-" for c in letters)
    short = re.sub("-+", "-", kept).lstrip(".-").encode()[:_MAX_NAME_BYTES].decode(errors="ignore")
    return _WINDOWS_DEVICE.sub("_", short.rstrip(".-")) or "report"
