"""Sources whose columns already have types: DataFrames, Parquet, SPSS and Stata."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa

from modelsearch.errors import ModelSearchError
from modelsearch.names import tidy
from modelsearch.options import ReadingOptions
from modelsearch.reading.assembly import assemble, check_size
from modelsearch.reading.table import Table


def read_frame(frame: pd.DataFrame, options: ReadingOptions) -> Table:
    check_size(*frame.shape)
    headers = [" ".join(map(str, name)) if isinstance(name, tuple) else str(name) for name in frame.columns]
    columns = [cells for _, cells in frame.items()]
    return assemble(headers, columns, np.arange(1, len(frame) + 1), options)


def read_parquet(content: bytes, options: ReadingOptions) -> Table:
    from pyarrow.parquet import ParquetFile

    with _refusing_damage("Parquet", "Export it again."):
        file = ParquetFile(pa.BufferReader(content))
        check_size(file.metadata.num_rows, len(file.schema_arrow))
        # Without pandas' metadata an index that was saved, often the dates, is a column like the others.
        frame = file.read().replace_schema_metadata().to_pandas(date_as_object=False)
    return read_frame(frame.loc[:, ~frame.columns.str.startswith("__index_level_")], options)


def read_statistics_file(content: bytes, program: str, options: ReadingOptions) -> Table:
    """An SPSS or Stata file, with its labels. Its declared missing values are missing."""
    import pyreadstat

    read = pyreadstat.read_sav if program == "SPSS" else pyreadstat.read_dta
    own_errors = (pyreadstat.ReadstatError, pyreadstat.PyreadstatError)
    with _refusing_damage(program, "Save it again, or name its --encoding.", *own_errors):
        _, about = read(io.BytesIO(content), metadataonly=True, encoding=options.encoding)
        check_size(about.number_rows or 0, about.number_columns)
        frame, about = read(io.BytesIO(content), encoding=options.encoding, dates_as_pandas_datetime=True)
    labels = {name: tidy(label) for name, label in about.column_names_to_labels.items() if label}
    return replace(
        read_frame(frame.infer_objects(), options), labels=labels, value_labels=about.variable_value_labels
    )


@contextmanager
def _refusing_damage(kind: str, remedy: str, *own_errors: type[Exception]) -> Iterator[None]:
    try:
        yield
    except ModelSearchError:
        raise
    except (pa.ArrowException, OSError, OverflowError, TypeError, ValueError, *own_errors) as error:
        raise ModelSearchError(f"The {kind} file cannot be read ({error}). {remedy}") from None
