"""The report's figures, as PNG bytes."""

import os
import sys
from contextlib import suppress

# matplotlib fails at import if MPLBACKEND names a back end that it lacks, as Jupyter's does in `!commands`.
# These figures need none, and the caller's own plots get the setting if it is valid.
if "matplotlib" not in sys.modules and (_backend := os.environ.pop("MPLBACKEND", None)):
    try:
        import matplotlib
    finally:
        os.environ["MPLBACKEND"] = _backend
    with suppress(ValueError):
        matplotlib.rcParams["backend"] = _backend
