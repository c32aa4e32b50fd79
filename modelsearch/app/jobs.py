"""Slow work on a thread of its own, so that the page stays alive."""

import logging
import os
import re
import tempfile
from collections.abc import Callable
from threading import Event, Thread
from typing import Generic, TypeVar

from modelsearch.engine.workers import Progress
from modelsearch.errors import ModelSearchError

T = TypeVar("T")
UPLOADS = "upload-"  # How the name of each upload's folder begins.


class _Cancelled(BaseException):
    """No `except Exception` on its way may swallow it."""


class Job(Generic[T]):
    """It starts at once, and ends with a `value` or the message of an `error`."""

    def __init__(self, work: Callable[[Progress], T], stage: str = "") -> None:
        self.value: T | None = None
        self.error: str | None = None
        self.stage, self.share = stage, 0.0
        self._ended, self._cancelled = Event(), False
        Thread(target=self._run, args=[work], daemon=True).start()

    @property
    def done(self) -> bool:
        return self._ended.is_set()

    def wait(self, seconds: float | None = None) -> bool:
        return self._ended.wait(seconds)

    def cancel(self) -> None:
        """The work stops when it next reports its progress."""
        self._cancelled = True

    def _report(self, stage: str, done: float, total: float) -> None:
        if self._cancelled:
            raise _Cancelled
        self.stage, self.share = stage, done / total if total else 0.0

    def _run(self, work: Callable[[Progress], T]) -> None:
        try:
            self.value = work(self._report)
        except _Cancelled:
            pass
        except Exception as error:
            self.error = message_of(error)
        finally:
            self._ended.set()


def message_of(error: Exception) -> str:
    if isinstance(error, ModelSearchError):
        # An upload is known to the user by its name alone.
        return re.sub(
            re.escape(os.path.join(tempfile.gettempdir(), UPLOADS)) + r"\w+[/\\]", "", error.message
        )
    if isinstance(error, MemoryError):
        return "This machine has too little memory for that. Use fewer rows or predictors."
    logging.getLogger(__name__).error("A fault in modelsearch", exc_info=error)
    return (
        "modelsearch met a fault of its own. The terminal that started it has the details, for a bug report."
    )
