"""From a file, standard input or a DataFrame to a Table."""

from modelsearch.data.reading.options import ReadOptions
from modelsearch.data.reading.sources import read_table

__all__ = ["ReadOptions", "read_table"]
