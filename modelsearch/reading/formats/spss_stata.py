"""SPSS and Stata files, with their labels, date formats and weight. Declared missing values are missing."""

import io
import struct
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import pyreadstat

from modelsearch.names import tidy
from modelsearch.options import ReadingOptions, opt
from modelsearch.reading.assembly import check_size
from modelsearch.reading.formats.date_formats import from_spss, from_stata, spss_names
from modelsearch.reading.formats.frames import DAMAGE, read_frame, refusing_damage
from modelsearch.reading.table import Table

_DAMAGE = (*DAMAGE, pyreadstat.ReadstatError, pyreadstat.PyreadstatError, struct.error)


def read_spss_or_stata(content: bytes, program: str, options: ReadingOptions) -> Table:
    reader = pyreadstat.read_sav if program == "SPSS" else pyreadstat.read_dta
    read = partial(_read, reader, content, encoding=options.encoding, disable_datetime_conversion=True)
    with refusing_damage(f"{program} file", f"Save it again, or name its {opt.encoding}.", _DAMAGE):
        _, about = read(metadataonly=True)
        check_size(about.number_rows or 0, about.number_columns)
        types = about.readstat_variable_types
        numeric = [name for name in about.column_names if types[name] != "string"]
        frame, about, unreadable = _readable_columns(read, about, numeric)
        weight = _spss_weight(content, numeric) if program == "SPSS" else None

    columns = dict(frame.infer_objects().items())
    value_labels = dict(about.variable_value_labels)
    for name in numeric:
        display = about.original_variable_types.get(name) or ""
        cells = columns[name].astype(np.float32) if types[name] == "float" else columns[name]
        columns[name] = from_spss(cells, display) if program == "SPSS" else from_stata(cells, display)
        if names := spss_names(display):
            value_labels.setdefault(name, names)
    return replace(
        read_frame(pd.DataFrame(columns, copy=False), options),
        labels={name: tidy(label) for name, label in about.column_names_to_labels.items() if label},
        value_labels=value_labels,
        frequency_weight=weight,
        unreadable=unreadable,
    )


def _read(reader: Callable[..., Any], content: bytes, **options: Any) -> Any:
    return reader(io.BytesIO(content), **options)


def _readable_columns(
    read: Callable[..., Any], about: Any, numeric: list[str]
) -> tuple[pd.DataFrame, Any, dict[str, str]]:
    """The data, its description, and why any column of text cannot be decoded."""
    try:
        frame, described = read()
        return frame, described, {}
    except _DAMAGE:
        if not numeric:
            raise
    frame, described = read(usecols=numeric)
    unreadable = {}
    for name in (name for name in about.column_names if name not in frame):
        try:
            frame[name] = read(usecols=[name])[0][name]
        except _DAMAGE as error:
            unreadable[name] = f"{error}; try {opt.encoding}"
    return frame[[name for name in about.column_names if name in frame]], described, unreadable


def _spss_weight(content: bytes, numeric: list[str]) -> str | None:
    """The variable of WEIGHT BY. The header counts it in records, of which a long text has several."""
    order = "<" if content[64] else ">"
    (records,) = struct.unpack_from(f"{order}i", content, 76)
    offset, widths = 176, []
    for _ in range(records):
        kind, width, labelled, missing_values = struct.unpack_from(f"{order}4i", content, offset)
        if kind != 2:
            return None
        offset += 32
        if labelled:
            offset += 4 + (struct.unpack_from(f"{order}i", content, offset)[0] + 3) // 4 * 4
        offset += 8 * abs(missing_values)
        widths.append(width)
    return numeric[widths.count(0) - 1] if widths and widths[-1] == 0 else None
