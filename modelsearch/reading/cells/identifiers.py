"""Recognising columns that name or count rows instead of measuring something."""

import re

import numpy as np

from modelsearch.arrays import Floats, Ints

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[^\W\dA-Z_]+|#")
_ALWAYS_CODES = {"id", "uid", "uuid", "zip", "zipcode", "postcode", "sku", "rownames", "unnamed"}
_ROW_WORDS = {"#", "no", "nr", "num", "number", "code", "key", "index", "idx", "row", "obs", "serial"}
_ROW_SUBJECTS = {"case", "observation", "record", "respondent", "participant", "subject", "patient"}
_TRADE_SUBJECTS = {"customer", "order", "invoice", "account", "student", "employee", "store", "phone"}
_QUANTITIES = {"x", "t", "time", "trend", "period", "year", "quarter", "month", "week", "day", "hour"} | {
    "age", "dose", "rank",
}  # fmt: skip
_FEWEST_ROWS = 5


def name_words(name: str) -> list[str]:
    """The words of a name in lower case, whether it is written store_id, StoreID or "Store id"."""
    return [word.lower() for word in _WORD.findall(name)]


def is_identifier(name: str, values: Floats) -> bool:
    """Whether these are whole numbers under a name like store_id, or one for each row under "Case no"."""
    words = name_words(name)
    if not words:
        return False
    always = words[-1] in _ALWAYS_CODES or words[0] == "id" or words in (["zip", "code"], ["postal", "code"])
    subjects = _ROW_SUBJECTS | _TRADE_SUBJECTS
    if not always and not set(words) <= _ROW_WORDS | subjects:
        return False
    present = values[~np.isnan(values)]
    if (present != np.round(present)).any():
        return False
    distinct = np.unique(present)
    if always or len(distinct) < len(present):
        return always
    # A lone word such as "index" or "number" may be a measurement, unless it counts up.
    return len(words) > 1 or words[0] in _ROW_SUBJECTS or bool(np.ptp(distinct) < 2 * len(distinct))


def counts_rows(name: str, values: Floats, row_numbers: Ints) -> bool:
    """Whether the column runs 1, 2, 3, ... down the file, under a name that suggests no quantity."""
    if len(values) < _FEWEST_ROWS or not 0 <= values[0] <= row_numbers[0] or values[0] % 1:
        return False
    steps = np.diff(values)
    if not ((steps == 1) | (steps == np.diff(row_numbers))).all():
        return False
    # R calls the row names X when it reads its own export back.
    return name == "X" or not any(word.removesuffix("s") in _QUANTITIES for word in name_words(name))
