"""From a file, standard input or a DataFrame to a Table."""

import os
from typing import TypeAlias

import pandas as pd

from modelsearch.reading.formats.frames import ArrowFrame
from modelsearch.reading.sources import read_table

__all__ = ["Data", "read_table"]

Data: TypeAlias = pd.DataFrame | ArrowFrame | str | os.PathLike[str]
