"""Changing a folder's files: one process at a time, and all of them or none, even if it is killed.

New files are written to a hidden subfolder's `new/`. Then the old files move to its `old/` and the new ones
take their place, each with the manifest last. So where the two manifests are tells how far a killed swap got.
"""

import errno
import hashlib
import itertools
import os
import shutil
import uuid
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock, SoftFileLock

from modelsearch.errors import ModelSearchError, ModelSearchWarning
from modelsearch.options import opt
from modelsearch.report.manifest import MANIFEST, Manifest

_PREFIX = ".modelsearch-"


@dataclass(frozen=True)
class Staging:
    """Inside the folder, so that a move is a rename."""

    path: Path

    def write(self, name: str, chunks: Iterable[bytes]) -> str:
        """Returns the file's hash."""
        digest = hashlib.sha256()
        with (self.path / "new" / name).open("xb") as file:
            for chunk in chunks:
                file.write(chunk)
                digest.update(chunk)
        return digest.hexdigest()

    def swap(self, manifest: Manifest, old_names: Iterable[str], *, keep_old: bool) -> None:
        folder, old, new = self.path.parent, self.path / "old", self.path / "new"
        moves = [(folder / name, old / name) for name in [*old_names, MANIFEST]]
        moves = [move for move in moves if os.path.lexists(move[0])]
        moves += [(new / name, folder / name) for name in [*sorted(os.listdir(new)), MANIFEST]]
        begun = []
        try:
            self.write(MANIFEST, [manifest.encode()])
            for source, target in moves:
                begun.append((source, target))
                os.replace(source, target)
        except BaseException:
            for source, target in reversed(begun):
                _move_if_free(target, source)
            (new / MANIFEST).unlink(missing_ok=True)
            raise
        if not keep_old:
            os.replace(old, self.path / "replaced")

    def settle(self) -> None:
        """Undo or finish a swap that was cut short, keep any old files that are left, and clear away."""
        folder, old, new = self.path.parent, self.path / "old", self.path / "new"
        if Manifest.read(new):
            source = old if os.path.lexists(folder / MANIFEST) else new
            for path in sorted(source.glob("*"), key=lambda path: path.name == MANIFEST):
                _move_if_free(path, folder / path.name)
        earlier = None
        if any(old.glob("*")):
            numbered = (folder / f"earlier-{number}" for number in itertools.count(1))
            earlier = next(path for path in numbered if not os.path.lexists(path))
            os.replace(old, earlier)
        shutil.rmtree(self.path, ignore_errors=True)
        if earlier:
            warnings.warn(ModelSearchWarning(f"The earlier report has moved to {earlier}."), stacklevel=1)


def is_unsettled(folder: Path) -> bool:
    """Whether a save is under way in the folder, or was killed there."""
    return any(folder.glob(f"{_PREFIX}*"))


@contextmanager
def staging_area(folder: Path) -> Iterator[Staging]:
    """Waits for any other save to the folder, and settles those that were killed."""
    staging = Staging(folder / f"{_PREFIX}{uuid.uuid4().hex}")
    created = [path for path in (folder, *folder.parents) if not os.path.lexists(path)]
    try:
        with _locked(folder):
            for path in sorted(folder.glob(_PREFIX + "[0-9a-f]" * 32)):
                Staging(path).settle()
            try:
                (staging.path / "new").mkdir(parents=True)
                (staging.path / "old").mkdir()
                yield staging
            finally:
                staging.settle()
    except OSError as error:
        # Windows refuses to move a file that another program has open.
        hint = " Close any of its files that are open." if os.name == "nt" else ""
        raise ModelSearchError(
            f"Cannot write the report to {folder}: {error.strerror or error}.{hint} Choose another folder with "
            f"{opt.out}."
        ) from error
    finally:
        for path in created:
            with suppress(OSError):
                path.rmdir()


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    path = folder / f"{_PREFIX}lock"
    try:
        held = FileLock(path).acquire()
    except OSError as error:
        if error.errno != errno.ENOLCK:
            raise
        held = SoftFileLock(folder / f"{_PREFIX}soft-lock").acquire()  # Some network mounts have no flock.
    with held:
        try:
            yield
        finally:
            # filelock leaves the file on Unix, and tries again if the one that it waited for is gone.
            with suppress(OSError):
                path.unlink()


def _move_if_free(source: Path, target: Path) -> None:
    if os.path.lexists(source) and not os.path.lexists(target):
        os.replace(source, target)
