"""DataFrames, and the files that are read through one."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, Protocol

import numpy as np
import pandas as pd
import pyarrow as pa

from modelsearch.errors import ModelSearchError
from modelsearch.options import ReadingOptions
from modelsearch.reading.assembly import assemble, check_size
from modelsearch.reading.table import Table

DAMAGE = (pa.ArrowException, OSError, OverflowError, KeyError, TypeError, ValueError)
"""What the libraries raise on content that they cannot decode."""


class ArrowFrame(Protocol):
    """Such as a polars DataFrame or a pyarrow Table."""

    def __arrow_c_stream__(self, requested_schema: Any = None) -> Any: ...


def as_pandas(data: Any) -> Any:
    """Another library's frame as a DataFrame, and anything else as it is."""
    if isinstance(data, pd.DataFrame | pd.Series) or not hasattr(data, "__arrow_c_stream__"):
        return data
    with refusing_damage("frame", "Give a table whose columns hold numbers, text or dates."):
        return pa.table(data).to_pandas(date_as_object=False)


def read_frame(frame: pd.DataFrame, options: ReadingOptions) -> Table:
    check_size(*frame.shape)
    headers = [" ".join(map(str, name)) if isinstance(name, tuple) else str(name) for name in frame.columns]
    columns = [cells for _, cells in frame.items()]
    return assemble(headers, columns, np.arange(1, len(frame) + 1), options)


@contextmanager
def refusing_damage(kind: str, remedy: str, damage: tuple[type[Exception], ...] = DAMAGE) -> Iterator[None]:
    try:
        yield
    except ModelSearchError:
        raise
    except damage as error:
        raise ModelSearchError(f"The {kind} cannot be read ({error}). {remedy}") from None
