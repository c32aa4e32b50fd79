"""The entry point: exit status 0 for a result, 1 for a closed pipe, 2 for bad input or usage, 130 on Ctrl-C."""

import gc
import io
import os
import signal
import sys
from typing import NoReturn

from modelsearch.errors import ModelSearchError

# BLAS threads would sit idle, and with Arrow's own allocator they reserve more than a 2 GB cap allows.
_LEAN_LIBRARIES = {"OPENBLAS_NUM_THREADS": "1", "ARROW_DEFAULT_MEMORY_POOL": "system"}


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    for name, value in _LEAN_LIBRARIES.items():
        os.environ.setdefault(name, value)
    gc.disable()  # Until the libraries are imported, which makes many objects and no garbage.
    # As an exception, so that files half written are cleared away.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    sys.unraisablehook = _stop_if_interrupted
    try:
        from modelsearch.cli.commands import app

        app(prog_name="modelsearch", windows_expand_args=False)
    except ModelSearchError as error:
        _refuse(error.with_flags)
    except MemoryError:
        _refuse(
            "This machine has too little memory for that. Use fewer rows or predictors, or a lower --jobs."
        )
    except OSError as error:
        _refuse(f"{error.filename or 'Cannot write the output'}: {error.strerror or error}.")
    except KeyboardInterrupt:
        _stop()
    except SystemExit as ending:
        if ending.code == 130:
            _stop()
        raise
    finally:
        gc.freeze()  # Collecting the libraries' objects on the way out takes half a second.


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
