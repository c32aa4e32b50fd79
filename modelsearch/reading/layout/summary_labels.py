"""The words with which tables label their totals and averages."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa

from modelsearch.arrays import Ints
from modelsearch.reading.cells.texts import matching, texts_of

_TOTALS = (
    "totals?|totale|totaal|totalt|sum|summe|suma|somme|gesamt|insgesamt|gesamtergebnis|ergebnis|zwischensumme"
    "|jumlah|razem|all|overall"
)
_MEANS = "mean|average|avg|mittelwert|durchschnitt|moyenne|promedio"
_STATISTICS = r"median|std\.? ?dev\.?|stdev|std|sd|min|minimum|max|maximum|count"
_WORD = rf"(?P<rank>grand |sub[- ]?|sous-)?(?:(?P<total>{_TOTALS})|(?P<mean>{_MEANS})|{_STATISTICS})"
_PLAIN_WORD = re.sub(r"\?P<\w+>", "?:", _WORD)
_ANY_WORD = rf"(?is:.*{_PLAIN_WORD}.*)"
_ANY_LABEL = rf"(?i:[(*]*{_PLAIN_WORD}(?:[^\pL\d_].{{0,60}})?|.{{1,60}}[ (]{_PLAIN_WORD}[):*]*)"
_NUMBER_BYTES = b"0123456789.,+-eE $%NA"
_FORMS = {
    "alone": re.compile(rf"[(*]*{_WORD}(?: ?\(.*\))? ?[):*]*", re.IGNORECASE),
    "heading": re.compile(rf"(?!all|overall){_WORD} ?:.+", re.IGNORECASE),
    "first": re.compile(rf"[(*]*{_WORD}\b.*", re.IGNORECASE),
    "last": re.compile(rf".*?\b{_WORD}[):*]*", re.IGNORECASE),
}


@dataclass(frozen=True)
class SummaryLabel:
    """What like labels share: "East Total" and "West Total" are the same."""

    statistic: str
    """total, mean or other."""
    form: str
    """Whether the word is alone, a heading before a colon, or first or last among other words."""
    rank: str
    """The prefix of a grand total or a subtotal, which no firm's name has."""


def summary_label(text: str) -> SummaryLabel | None:
    for form, pattern in _FORMS.items():
        if found := pattern.fullmatch(text.strip()):
            statistic = "total" if found["total"] else "mean" if found["mean"] else "other"
            return SummaryLabel(statistic, form, (found["rank"] or "").lower())
    return None


def labelled_rows(cells: pd.Series) -> dict[SummaryLabel, Ints]:
    """The positions of each kind of label. A word that every row has sets none apart."""
    if cells.dtype.kind not in "OU" or _has_no_letters(cells):
        return {}
    if not isinstance(cells.dtype, pd.StringDtype):
        cells = pd.Series([cell if isinstance(cell, str) else "" for cell in cells.tolist()], dtype="string")
    texts = texts_of(cells)
    codes: dict[SummaryLabel, list[int]] = {}
    worded = np.flatnonzero(matching(texts.distinct, _ANY_WORD))  # The whole pattern is slow to compile.
    for code in worded[matching(texts.distinct.take(worded), _ANY_LABEL)].tolist() if len(worded) else ():
        if label := summary_label(texts.distinct[code].as_py()):
            codes.setdefault(label, []).append(code)
    rows = {label: np.flatnonzero(np.isin(texts.codes, found)) for label, found in codes.items()}
    return {label: positions for label, positions in rows.items() if len(positions) < len(cells)}


def _has_no_letters(cells: pd.Series) -> bool:
    """A quick look at the bytes of a text file's column, most of which are numbers."""
    if not isinstance(cells.array, pd.arrays.ArrowStringArray):
        return False
    strings = pa.array(cells)
    chunks = strings.chunks if isinstance(strings, pa.ChunkedArray) else [strings]
    return not any(bytes(chunk.buffers()[2] or b"").translate(None, _NUMBER_BYTES) for chunk in chunks)
