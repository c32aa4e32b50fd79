"""A journal of finished work, from which a killed run resumes."""

import io
import sqlite3
import time
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from modelsearch.arrays import Arrays
from modelsearch.errors import ModelSearchError
from modelsearch.options import opt

SAVE_EVERY_SECONDS = 3.0


class Checkpoint:
    """An SQLite file, written every few seconds, so a short run never makes one.

    The file is named after `identity`, which stands for the data, the options and the version.
    """

    def __init__(self, folder: Path, identity: str, *, resume: bool) -> None:
        self.path = folder / f"modelsearch-{identity[:16]}.checkpoint"
        self._resume = resume
        self._connection: sqlite3.Connection | None = None
        self._pending: list[tuple[int, int, Arrays]] = []
        self._saved_at = time.monotonic()
        if resume and not self.path.exists():
            if any(folder.glob("modelsearch-*.checkpoint")):
                raise ModelSearchError(
                    f"The checkpoint in {folder} is from other data, other options or another version of "
                    f"modelsearch. Repeat that run's command exactly, or start afresh without {opt.resume}."
                )
            raise ModelSearchError(f"There is no checkpoint in {folder}. Start afresh without {opt.resume}.")

    def finished(self, call: int) -> int:
        """How many of a call's items are saved. They are always the first ones."""
        if not self._resume:
            return 0
        with self._database() as database:
            return int(database.execute("SELECT count(*) FROM results WHERE call = ?", (call,)).fetchone()[0])

    def load(self, call: int, index: int) -> Arrays:
        with self._database() as database:
            query = "SELECT arrays FROM results WHERE call = ? AND item = ?"
            (content,) = database.execute(query, (call, index)).fetchone() or (b"",)
            with np.load(io.BytesIO(content), allow_pickle=False) as archive:
                return tuple(archive.values())

    def save(self, call: int, index: int, arrays: Arrays) -> None:
        self._pending.append((call, index, arrays))
        if time.monotonic() - self._saved_at >= SAVE_EVERY_SECONDS:
            self.flush()

    def flush(self) -> None:
        with self._database() as database:
            rows = ((call, index, _packed(arrays)) for call, index, arrays in self._pending)
            database.executemany("INSERT OR REPLACE INTO results VALUES (?, ?, ?)", rows)
        self._pending.clear()
        self._saved_at = time.monotonic()

    def close(self) -> None:
        if self._connection is not None:
            self._connection.close()

    @contextmanager
    def _database(self) -> Iterator[sqlite3.Connection]:
        try:
            if self._connection is None:
                self.path.parent.mkdir(parents=True, exist_ok=True)
                self._connection = sqlite3.connect(self.path)
                self._connection.execute(
                    "CREATE TABLE IF NOT EXISTS results (call, item, arrays, UNIQUE (call, item))"
                )
            with self._connection:
                yield self._connection
        except (sqlite3.Error, OSError, ValueError, EOFError, zipfile.BadZipFile) as error:
            raise ModelSearchError(
                f"Cannot use the checkpoint {self.path}: {error}. Delete it if it is damaged, or name "
                f"another folder with {opt.checkpoint}."
            ) from error


def _packed(arrays: Arrays) -> bytes:
    buffer = io.BytesIO()
    np.savez(buffer, *arrays)
    return buffer.getvalue()
