"""Writing a report's folder: all of it or nothing, and never over a file that is the user's.

A hidden manifest lists what the last run wrote, with hashes. A file is ours only while it matches.
"""

import hashlib
import itertools
import json
import os
import re
import shutil
import unicodedata
import uuid
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from modelsearch.errors import ModelSearchError

MANIFEST = ".modelsearch.json"
_PLAIN_NAME = re.compile(r"\w[\w.-]{0,199}")
_WINDOWS_DEVICE = re.compile(r"^(?=(con|prn|aux|nul|com\d|lpt\d)(\.|$))", re.IGNORECASE)
_MAX_NAME_BYTES = 120


@dataclass(frozen=True)
class _Manifest:
    run_id: str
    hashes: Mapping[str, object]


def default_folder(base: Path, name: str, run_id: str, names: Collection[str] = ()) -> Path:
    """The first of base/name, base/name-2, ... that is free, or holds this same run unedited.

    With `names`, a folder where the user has put a file of one of those names is passed over too.
    """
    stem = _safe_name(name)
    numbered = (f"{stem}-{number}" for number in itertools.count(2))
    folders = (base / candidate for candidate in itertools.chain([stem], numbered))
    return next(path for path in folders if not os.path.lexists(path) or _is_reusable(path, run_id, names))


def check_writable(folder: Path, names: Collection[str]) -> None:
    """Raise now what `write_folder` would raise after a long search. Leaves nothing behind."""
    with _staging_area(folder):
        _replaceable_files(folder, names)


def write_folder(folder: Path, files: Mapping[str, bytes | Iterable[bytes]], run_id: str) -> None:
    """Replace the previous run's files in the folder by these. Names are plain: no subfolders."""
    if not all(map(_PLAIN_NAME.fullmatch, files)):
        raise ValueError(f"A report's files need plain names: {list(files)}")
    with _staging_area(folder) as staging:
        hashes = {name: _write(staging / "new" / name, content) for name, content in files.items()}
        manifest = json.dumps({"run_id": run_id, "sha256": hashes}, indent=1, sort_keys=True)
        _write(staging / "new" / MANIFEST, f"{manifest}\n".encode())
        # Checked last, since the user may save a file while a long one is being written.
        _swap(folder, staging, _replaceable_files(folder, files), [*files, MANIFEST])


def _safe_name(name: str) -> str:
    letters = unicodedata.normalize("NFC", name)
    kept = "".join(c if c in "._" or unicodedata.category(c)[0] in "LMN" else "-" for c in letters)
    short = re.sub("-+", "-", kept).lstrip(".-").encode()[:_MAX_NAME_BYTES].decode(errors="ignore")
    return _WINDOWS_DEVICE.sub("_", short.rstrip(".-")) or "report"


def _is_reusable(folder: Path, run_id: str, names: Collection[str]) -> bool:
    manifest = _read_manifest(folder)
    if manifest is None or manifest.run_id != run_id:
        return False
    return not _in_the_way(folder, [*manifest.hashes, *names], _our_files(folder, manifest))


def _replaceable_files(folder: Path, names: Collection[str]) -> list[str]:
    """Our files in the folder. An error if writing `names` would overwrite any other."""
    manifest = _read_manifest(folder)
    ours = _our_files(folder, manifest) if manifest else []
    if others := _in_the_way(folder, [*names, MANIFEST], ours):
        raise ModelSearchError(
            f"{folder / others[0]} would be overwritten, but it was edited or not written by modelsearch. "
            "Move it, or choose another folder with --out."
        )
    return ours


def _in_the_way(folder: Path, names: Iterable[str], ours: Collection[str]) -> list[str]:
    return [name for name in names if name not in ours and os.path.lexists(folder / name)]


def _our_files(folder: Path, manifest: _Manifest) -> list[str]:
    unedited = [name for name, digest in manifest.hashes.items() if _has_hash(folder / name, digest)]
    return [*unedited, MANIFEST]


def _read_manifest(folder: Path) -> _Manifest | None:
    """Anyone may have written the file, so it counts only if it is exactly what we would write."""
    path = folder / MANIFEST
    with suppress(OSError, ValueError, RecursionError):
        match json.loads(path.read_bytes()) if _is_regular(path) else None:
            case {"run_id": str(run_id), "sha256": dict(hashes)} if all(map(_PLAIN_NAME.fullmatch, hashes)):
                return _Manifest(run_id, hashes)
    return None


def _has_hash(path: Path, digest: object) -> bool:
    with suppress(OSError):
        if _is_regular(path):
            with path.open("rb") as file:
                return hashlib.file_digest(file, "sha256").hexdigest() == digest
    return False


def _is_regular(path: Path) -> bool:
    return path.is_file() and not path.is_symlink()


def _write(path: Path, content: bytes | Iterable[bytes]) -> str:
    digest = hashlib.sha256()
    with path.open("xb") as file:
        for chunk in [content] if isinstance(content, bytes) else content:
            file.write(chunk)
            digest.update(chunk)
    return digest.hexdigest()


@contextmanager
def _staging_area(folder: Path) -> Iterator[Path]:
    """A place for the new and the old files, inside the folder so that a move is a rename."""
    staging = folder / f".modelsearch-{uuid.uuid4().hex}"
    created = [path for path in (folder, *folder.parents) if not os.path.lexists(path)]
    try:
        (staging / "new").mkdir(parents=True)
        (staging / "old").mkdir()
        yield staging
        shutil.rmtree(staging, ignore_errors=True)
    except OSError as error:
        # Windows refuses to move a file that another program has open.
        hint = " Close any of its files that are open." if os.name == "nt" else ""
        raise ModelSearchError(
            f"Cannot write the report to {folder}: {error.strerror or error}.{hint} Choose another folder with --out."
        ) from error
    finally:
        shutil.rmtree(staging / "new", ignore_errors=True)
        # Only empty folders go: an old file that could not be put back is not thrown away.
        for path in (staging / "old", staging, *created):
            with suppress(OSError):
                path.rmdir()


def _swap(folder: Path, staging: Path, old_names: list[str], new_names: list[str]) -> None:
    moves = [(folder / name, staging / "old" / name) for name in old_names]
    moves += [(staging / "new" / name, folder / name) for name in new_names]
    begun = []
    try:
        for source, target in moves:
            begun.append((source, target))
            os.replace(source, target)
    except BaseException:
        for source, target in reversed(begun):
            if target.exists() and not source.exists():
                os.replace(target, source)
        raise
