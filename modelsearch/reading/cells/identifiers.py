"""Recognising columns that name or count rows instead of measuring something."""

import re
from collections.abc import Iterable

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
_MEASURES = {
    "temp", "temperature", "size", "count", "score", "level", "price", "visit", "wave", "session", "trial",
    "date", "weekday", "yr", "minute", "distance", "depth",
}  # fmt: skip
_UNITS = {
    "subject", "subj", "participant", "respondent", "patient", "person", "individual", "student", "pupil",
    "teacher", "doctor", "rater", "judge", "worker", "employee", "operator", "player", "user", "customer",
    "client", "household", "store", "shop", "outlet", "firm", "company", "hospital", "clinic", "village",
    "animal", "chick", "rat", "mouse", "cow", "pig", "dog", "bird", "herd", "plant", "tree", "batch", "block",
    "plot", "site", "cluster", "classroom", "pid", "sid", "prof", "professor", "station",
}  # fmt: skip
# As text these are ordinary categories, but as numbers they can only be codes.
_PLACES = {"state", "county", "country", "district", "city", "town", "region", "province", "brand"}
# As numbers these may be years of schooling or counts.
_UNITS_IN_WORDS = {"school", "child", "team"}
_KINDS = {
    "treatment", "trt", "treat", "condition", "variety", "type", "grade", "category", "class", "region",
    "species", "model", "genotype", "gen", "method", "arm",
}  # fmt: skip
# What has no order, so that 1, 2, 3 under such a name are labels.
_NOMINAL = {
    "treatment", "trt", "condition", "arm", "diet", "variety", "breed", "type", "category", "method",
    "race", "ethnicity", "religion", "occupation", "industry", "sector", "segment", "department", "colour", "color",
}  # fmt: skip
_BLOCKS = {"block", "blocks", "blk", "rep", "replicate", "batch"}
_FEWEST_ROWS = 5


def name_words(name: str) -> list[str]:
    """The words of a name in lower case, whether it is written store_id, StoreID or "Store id"."""
    return [word.lower() for word in _WORD.findall(name)]


def names_unit(name: str, *, numbered: bool) -> bool:
    """Whether the name is like store, "Subject no" or visit_id. `numbered` says that the values are numbers."""
    words = name_words(name)
    nouns = [word for word in words if word not in _ROW_WORDS and word != "name"]
    if words and (words[-1] in _ALWAYS_CODES or words[0] == "id"):
        return numbered or not names_kind(name)
    if words in (["nr"], ["code"], ["key"]):
        return numbered
    # "Number patient" may be a count, and "patient number" cannot.
    if len(nouns) != 1 or nouns[0] != words[0]:
        return False
    return nouns[0] in _UNITS | (_PLACES if numbered else _UNITS_IN_WORDS)


def may_name_unit(name: str) -> bool:
    """Whether numbers under this name are codes as often as not."""
    return " ".join(name_words(name)) in _UNITS_IN_WORDS | {"class", "family", "group", "unit"}


def names_blocks(name: str, levels: Iterable[object]) -> bool:
    """By its name, or by levels that are Roman numerals."""
    roman = (
        all(re.fullmatch("[IVX]+", str(level)) for level in levels)
        and not names_kind(name)
        and not names_quantity(name)
    )
    return " ".join(name_words(name)) in _BLOCKS or (roman and len(name) <= 2)


def names_quantity(name: str) -> bool:
    words = name_words(name)
    return any(word.removesuffix("s") in _QUANTITIES | _MEASURES for word in words) and "id" not in words


def names_kind(name: str) -> bool:
    return not _KINDS.isdisjoint(name_words(name))


def names_nominal(name: str) -> bool:
    """The name alone, since "years in industry" or "days on diet" is a quantity."""
    return " ".join(name_words(name)) in _NOMINAL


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
