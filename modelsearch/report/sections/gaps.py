"""The pattern of the gaps that were imputed, and the estimates that the complete rows alone would give."""

from collections import Counter
from itertools import compress

import numpy as np
import pandas as pd

from modelsearch.fitted.coefficients import Coefficient
from modelsearch.fitted.model import Model
from modelsearch.report.document import Block, Heading, Paragraph, TableBlock
from modelsearch.report.numbers import DASH, count, plural, significant
from modelsearch.results.complete_rows import complete_rows_fit
from modelsearch.study.study import Study

_MOST_PATTERNS = 12
_ASSUMED = (
    "Imputation takes the gaps to be missing at random: given the other columns and the response, a gap says "
    "nothing more about its own value. The descriptive statistics, checks and residual plots are of the first "
    "completed table."
)


def gap_counts(study: Study) -> dict[str, int]:
    """The most first."""
    counts = study.dataset.frame[list(study.dataset.imputed)].isna().sum()
    return {
        str(name): int(n)
        for name, n in counts[counts > 0].sort_values(ascending=False, kind="stable").items()
    }


def gaps_section(study: Study, model: Model | None) -> list[Block]:
    if study.imputation is None:
        return []
    names = list(gap_counts(study))
    gaps = np.column_stack([pd.isna(study.imputation.gappy.columns[name]) for name in names])
    patterns = Counter(map(bytes, gaps)).most_common()
    rows = [
        [", ".join(compress(names, pattern)) or "nothing", count(n)]
        for pattern, n in patterns[:_MOST_PATTERNS]
    ]
    if rest := patterns[_MOST_PATTERNS:]:
        rows.append([plural(len(rest), "other pattern"), count(sum(n for _, n in rest))])
    blocks: list[Block] = [
        Heading("Gaps", 2),
        Paragraph(_ASSUMED),
        TableBlock("The pattern of gaps", ["Missing", "Rows"], rows),
    ]
    if model is None or not model.terms or (complete := complete_rows_fit(study, model)) is None:
        return blocks
    own = {row.term: row for row in complete.coefficients}
    cells = [[row.term, *_cells(row), *_cells(own.get(row.term))] for row in model.coefficients]
    caption = f"The pooled estimates, beside those from the {plural(complete.rows, 'row')} with no gap in these terms"
    return [*blocks, TableBlock(caption, ["Term", "Pooled", "SE", "Complete rows", "SE"], cells)]


def _cells(row: Coefficient | None) -> list[str]:
    return [significant(row.estimate), significant(row.std_error)] if row else [DASH, DASH]
