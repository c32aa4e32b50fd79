"""The entry point: exit status 0 for a result, 2 for bad input or usage, 130 on Ctrl-C."""

import io
import os
import signal
import sys
from typing import NoReturn

from modelsearch.errors import ModelSearchError


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    # As an exception, so that files half written are cleared away.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    sys.unraisablehook = _stop_if_interrupted
    try:
        from modelsearch.cli.commands import app

        app(prog_name="modelsearch")
    except ModelSearchError as error:
        _refuse(str(error))
    except MemoryError:
        _refuse(
            "This machine has too little memory for that. Use fewer rows or predictors, or a lower --jobs."
        )
    except KeyboardInterrupt:
        _stop()
    except SystemExit as ending:
        if ending.code == 130:
            _stop()
        raise


def _refuse(message: str) -> NoReturn:
    from modelsearch.report.document import printable

    print(f"Error: {printable(message)}", file=sys.stderr)
    sys.exit(2)


def _stop() -> NoReturn:
    """Without waiting for threads that are still compiling or computing."""
    print("Interrupted.", file=sys.stderr, flush=True)
    os._exit(130)


def _stop_if_interrupted(unraisable: "sys.UnraisableHookArgs") -> None:
    """The compiler's callbacks swallow Ctrl-C."""
    if unraisable.exc_type is KeyboardInterrupt:
        _stop()
    sys.__unraisablehook__(unraisable)
