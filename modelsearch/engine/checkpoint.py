"""A journal of finished work, from which a killed run resumes."""

import io
import sqlite3
import time
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from modelsearch.errors import ModelSearchError

Arrays: TypeAlias = tuple[NDArray[Any], ...]

SAVE_EVERY_SECONDS = 3.0


class Checkpoint:
    """An SQLite file, written every few seconds, so a short run never makes one.

    `identity` stands for the data and every option that affects the result.
    """

    def __init__(self, path: Path, identity: str, *, resume: bool) -> None:
        self.path = path
        self._identity = identity
        self._connection: sqlite3.Connection | None = None
        self._pending: list[tuple[int, int, Arrays]] = []
        self._saved_at = time.monotonic()
        if not path.exists():
            if resume:
                raise ModelSearchError(
                    f"There is no checkpoint at {path}. Run without --resume to start afresh."
                )
            return
        with self._database() as database:
            owner = database.execute("SELECT identity FROM modelsearch_run").fetchone()
            if owner != (identity,):
                raise ModelSearchError(
                    f"The checkpoint {path} is from other data, other options or another version. Repeat that "
                    "run's command with --resume, delete the file, or name another with --checkpoint."
                )
            if not resume:
                database.execute("DELETE FROM results")

    def finished(self, call: int) -> int:
        """How many of a call's items are saved. They are always the first ones."""
        if self._connection is None:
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
            self._flush()

    def close(self, *, keep: bool) -> None:
        if self._connection is None:
            return
        if keep:
            self._flush()
        self._connection.close()
        if not keep:
            self.path.unlink(missing_ok=True)

    def _flush(self) -> None:
        if not self.path.exists():
            self._create()
        with self._database() as database:
            rows = ((call, index, _packed(arrays)) for call, index, arrays in self._pending)
            database.executemany("INSERT OR REPLACE INTO results VALUES (?, ?, ?)", rows)
        self._pending.clear()
        self._saved_at = time.monotonic()

    def _create(self) -> None:
        self._connection = None
        with self._database() as database:
            database.execute("BEGIN")
            database.execute("CREATE TABLE modelsearch_run (identity TEXT)")
            database.execute("INSERT INTO modelsearch_run VALUES (?)", (self._identity,))
            database.execute("CREATE TABLE results (call, item, arrays, PRIMARY KEY (call, item))")

    @contextmanager
    def _database(self) -> Iterator[sqlite3.Connection]:
        try:
            if self._connection is None:
                self.path.parent.mkdir(parents=True, exist_ok=True)
                self._connection = sqlite3.connect(self.path)
            with self._connection:
                yield self._connection
        except ModelSearchError:
            raise
        except (sqlite3.Error, OSError, ValueError, EOFError, zipfile.BadZipFile) as error:
            raise ModelSearchError(
                f"Cannot use {self.path} as a checkpoint: {error}. Name another file with --checkpoint."
            ) from error


def _packed(arrays: Arrays) -> bytes:
    buffer = io.BytesIO()
    np.savez(buffer, *arrays)
    return buffer.getvalue()
