"""The value labels of SPSS and Stata: the names that they give to levels, and their use in --missing."""

from collections import Counter

from modelsearch.names import tidy
from modelsearch.reading.cells.texts import cell_text
from modelsearch.reading.table import Table


def level_names(table: Table, name: str) -> dict[str, str]:
    """Each code's label. Codes that share a label stay apart, as "Other (2)" and "Other (3)"."""
    labels = {cell_text(code): tidy(label) for code, label in table.value_labels.get(name, {}).items()}
    uses = Counter(label.casefold() for label in labels.values())
    return {
        code: f"{label} ({code})" if uses[label.casefold()] > 1 else label
        for code, label in labels.items()
        if label
    }


def missing_marks(table: Table, name: str) -> tuple[str, ...]:
    """The marks of --missing, and this column's codes whose labels are among them."""
    marks = table.marks(name)
    if not marks:
        return ()
    wanted = {tidy(mark).casefold() for mark in marks}
    labels = [(cell_text(code), tidy(label)) for code, label in table.value_labels.get(name, {}).items()]
    labels += level_names(table, name).items()
    return (*marks, *(code for code, label in labels if label.casefold() in wanted))
