"""Rows under the names that are still header: questions, units, a second row of names."""

from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd
import pyarrow as pa

from modelsearch.arrays import Flags
from modelsearch.reading.cells.dates import looks_dated
from modelsearch.reading.cells.number_formats import look_numeric
from modelsearch.reading.cells.texts import USUAL_MISSING, among, cell_text

_MOST_ROWS = 4
_SAMPLE = 30


def count_header_rows(columns: Sequence[pd.Series], missing: tuple[str, ...]) -> int:
    """How many of the first rows hold words, each seen only there, over the columns of numbers."""
    if not any(cells.dtype.kind in "OU" for cells in columns):
        return 0
    _, numbers, words = _classified(columns, 1, missing)
    if not words.any() or 3 * numbers.sum() > words.sum():
        return 0
    texts, numbers, words = _classified(columns, _SAMPLE, missing)
    for row in range(min(_MOST_ROWS, len(texts) - 1)):
        numeric = numbers[row + 1 :].sum(axis=0) > words[row + 1 :].sum(axis=0)
        captions = words[row] & numeric & ~(texts[_MOST_ROWS:] == texts[row]).any(axis=0)
        # One word over numbers, in a row that is otherwise filled, is more likely a slip.
        is_caption = captions.sum() > 1 or words[row].sum() == 1 or _in_brackets(texts[row, captions])
        if not captions.any() or not is_caption or 3 * numbers[row].sum() > captions.sum():
            return row
        if any(map(looks_dated, texts[row, words[row]])):
            return row
    return min(_MOST_ROWS, len(texts) - 1)


def stacked_names(upper: Sequence[str], lower: Sequence[str]) -> list[str]:
    """The upper names, except where one is missing or stands over several columns."""
    upper, lower = [name.strip() for name in upper], [name.strip() for name in lower]
    uses = Counter([*upper, *lower])
    names, group = [], ""
    for position, (above, below) in enumerate(zip(upper, lower, strict=True)):
        group = above or group
        spans = position + 1 < len(upper) and not upper[position + 1] and bool(lower[position + 1])
        if not below or (above and not spans and upper.count(above) == 1):
            names.append(above)
        else:
            names.append(below if uses[below] == 1 and (spans or not above) else f"{group} {below}".strip())
    return names


def _classified(
    columns: Sequence[pd.Series], rows: int, missing: tuple[str, ...]
) -> tuple[np.typing.NDArray[np.object_], Flags, Flags]:
    """The first rows' texts, and which of them are numbers and which words."""
    cells = [[cell_text(cell).strip() for cell in column.iloc[:rows].tolist()] for column in columns]
    texts = np.array(cells, dtype=object).T
    strings = pa.array(texts.ravel(), pa.string())
    absent = among(strings, USUAL_MISSING + missing).reshape(texts.shape)
    numbers = look_numeric(strings).reshape(texts.shape)
    return texts, numbers & ~absent, ~numbers & ~absent


def _in_brackets(texts: Iterable[str]) -> bool:
    return all(text[0] in "([{" for text in texts)
