"""Where a model's rows came from, so that they can be found again without being stored."""

import hashlib
import json
import os
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
import pandas as pd

from modelsearch.data.rows import Rows
from modelsearch.imputation.filling import Filling
from modelsearch.model.inputs import DataSummary
from modelsearch.reading.table import Table


@dataclass(frozen=True, repr=False)
class Origin:
    """`file` is absolute in memory, and in model.json relative to that file's folder.

    `predictors` are all the columns on offer, which `inputs` describes. `rows` are never saved.
    """

    file: str | None
    predictors: tuple[str, ...]
    inputs: DataSummary
    fingerprint: str = ""
    filling: Filling | None = None  # If gaps were imputed.
    rows: Rows | None = field(default=None, metadata={"saved": False})

    @property
    def given(self) -> list[str]:
        """The columns of the user's table behind the predictors."""
        sources = {feature.name: feature.source for feature in self.inputs.features}
        return list(dict.fromkeys(sources.get(name, name) for name in self.predictors))

    def filled(self, rows: Rows, table: Table) -> Rows:
        """With a best guess in each gap, for which the table's other predictors are read too."""
        return self.filling.filled(self.inputs.completed(rows, table)) if self.filling else rows

    def saved_in(self, folder: Path | None, target: str) -> "Origin":
        file = None
        if self.file and folder:
            with suppress(ValueError):  # No path leads from one Windows drive to another.
                file = Path(os.path.relpath(self.file, folder.resolve())).as_posix()
        known = fingerprint(self.rows, [target, *self.given]) if self.rows else self.fingerprint
        return replace(self, file=file, fingerprint=known)

    def opened_in(self, folder: Path) -> "Origin":
        if self.file is None or Path(self.file).anchor:
            return replace(self, file=None)
        return replace(self, file=os.path.normpath(folder.resolve() / self.file))


def fingerprint(rows: Rows, names: Iterable[str]) -> str:
    """Of the values in these columns, however the file that holds them is written."""
    digest, order = hashlib.sha256(), np.argsort(rows.numbers, stable=True)
    for name in names:
        cells = rows.columns[name][order]
        if rows.is_categorical(name):
            cells, levels = pd.factorize(cells)
            digest.update(json.dumps(list(map(str, levels))).encode())
        elif cells.dtype.kind == "M":
            cells = cells.astype("datetime64[us]").astype(np.int64)
        values = np.asarray(cells + 0.0, "<f8")
        digest.update((values if np.isfinite(values).all() else np.nan_to_num(values)).data)
    return digest.hexdigest()
