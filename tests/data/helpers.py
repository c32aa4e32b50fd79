"""Short ways to read a table written out in a test."""

import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from modelsearch.data.dataset import drop_incomplete
from modelsearch.data.selection import select
from modelsearch.options import ModelOptions, ReadingOptions
from modelsearch.reading import read_table

FILES = Path(__file__).parent / "files"


def table_of(content, suffix=".csv", **options):
    if isinstance(content, pd.DataFrame | Path):
        return read_table(content, ReadingOptions.of(options))
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, f"table{suffix}")
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_table(path, ReadingOptions.of(options))


def column_table(cells, separator="|", **options):
    """A file whose column x holds these cells, beside a column of whole numbers."""
    rows = "".join(f"{cell}{separator}{7 * row % 5}\n" for row, cell in enumerate(cells))
    return table_of(f"x{separator}y\n{rows}", **options)


def selected(table, target="y", predictors=(), exclude=(), **options):
    return select(table, ModelOptions.of({"target": target, **options}), predictors, exclude)


def dataset_of(content, target="y", **options):
    return drop_incomplete(selected(table_of(content), target, **options))


def coefficients(dataset, *columns):
    """NumPy's least squares on the rows that were chosen, with the intercept first."""
    design = pd.get_dummies(dataset.frame[list(columns)], drop_first=True).to_numpy(float)
    return np.linalg.lstsq(np.insert(design, 0, 1, axis=1), dataset.frame[dataset.target], rcond=None)[0]


def roles(dataset):
    return {treatment.column: treatment.role for treatment in dataset.treatments}


def details(dataset):
    return {treatment.column: treatment.detail for treatment in dataset.treatments}
