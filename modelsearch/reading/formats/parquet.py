"""Parquet, with what pandas keeps only in its metadata: a range index and the meaning of periods."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow.parquet import ParquetFile

from modelsearch.options import ReadingOptions
from modelsearch.reading.assembly import assemble, check_size
from modelsearch.reading.formats.frames import DAMAGE, refusing_damage
from modelsearch.reading.table import Table


def read_parquet(content: bytes, options: ReadingOptions) -> Table:
    headers, columns, unreadable = [], [], {}
    with refusing_damage("Parquet file", "Export it again."):
        file = ParquetFile(pa.BufferReader(content))
        check_size(file.metadata.num_rows, len(file.schema_arrow))
        stored = file.read()
        metadata = stored.schema.pandas_metadata or {}
        types = {column.get("field_name"): column["numpy_type"] for column in metadata.get("columns", ())}
        for name, column in zip(stored.column_names, stored.columns, strict=True):
            try:
                columns.append(_series(column, str(types.get(name))))
                headers.append(name)
            except DAMAGE as error:
                unreadable[name] = str(error)
        for index in metadata.get("index_columns", ()):
            if steps := _saved_range(index, len(stored)):
                columns.append(pd.Series(np.arange(steps.start, steps.stop, steps.step)))
                headers.append(str(index["name"] or ""))
    headers = [_header(name, cells) for name, cells in zip(headers, columns, strict=True)]
    return replace(assemble(headers, columns, np.arange(1, len(stored) + 1), options), unreadable=unreadable)


def _series(column: pa.ChunkedArray, pandas_type: str) -> pd.Series:
    if pandas_type.startswith("period[") and pa.types.is_int64(column.type):
        ordinals = column.fill_null(pd.NaT.value).to_numpy()
        return pd.Series(pd.arrays.PeriodArray(ordinals, dtype=pd.api.types.pandas_dtype(pandas_type)))
    if pa.types.is_time(column.type):
        column = column.cast(pa.time64("ns")).cast(pa.int64()).cast(pa.duration("ns"))
    column.validate(full=True)
    return pd.Series(column.to_pandas(date_as_object=False))


def _saved_range(index: Any, rows: int) -> range | None:
    """A range index that says more than a row's position, if the rows are still those that it described."""
    if not isinstance(index, dict) or index["kind"] != "range":
        return None
    steps = range(index["start"], index["stop"], index["step"])
    return steps if len(steps) == rows and (index["name"] or steps != range(rows)) else None


def _header(name: str, cells: pd.Series) -> str:
    """An index without a name gets none, so that it is no predictor, unless it holds dates."""
    if not name.startswith("__index_level_"):
        return name
    return "index" if cells.dtype.kind == "M" or isinstance(cells.dtype, pd.PeriodDtype) else ""
