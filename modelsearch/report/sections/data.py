"""Which rows and columns were used, and what they look like."""

from modelsearch.design.encoding import Encoding
from modelsearch.design.predictors import Categorical, Numeric
from modelsearch.design.shapes import Composite
from modelsearch.fitted.model import Model
from modelsearch.names import listed
from modelsearch.options import opt
from modelsearch.report.document import Block, Bullets, Figure, Heading, Paragraph, TableBlock
from modelsearch.report.families import words
from modelsearch.report.notation import Legend, labelled, matrix_table
from modelsearch.report.numbers import (
    count,
    fixed,
    join_words,
    observed,
    p_value,
    percent,
    plural,
    significant,
)
from modelsearch.report.sections.dependence import group_notes
from modelsearch.report.sections.gaps import gap_counts, gaps_section
from modelsearch.study.description import MOST_POINTS
from modelsearch.study.normality import SHAPIRO_ROWS
from modelsearch.study.study import Study

_WIDEST_MATRIX = 13
_MOST_LISTED = 6


def rows_sentence(study: Study) -> str:
    if (imputation := study.imputation) is None:
        return _rows_used(study)
    costs = listed((f"{name}: {count(n)}" for name, n in gap_counts(study).items()), 5)
    return f"{_rows_used(study)} In {count(len(imputation.numbers))} of them a gap is imputed ({costs})."


def rows_lost(study: Study) -> list[Block]:
    return [Paragraph(rows_sentence(study))] if study.imputation or study.dataset.rows_missing else []


def _rows_used(study: Study) -> str:
    dataset, options, unit = study.dataset, study.options, "case" if study.dataset.frequency else "row"
    if len(study.rows) == dataset.rows_read:
        return f"All {plural(dataset.rows_read, unit)} are used."
    causes = []
    if dataset.rows_filtered:
        flags = [
            *(str(opt.where(test)) for test in options.where),
            *(str(opt.drop_rows(rows)) for rows in options.drop_rows),
        ]
        causes.append(f"{count(dataset.rows_filtered)} left out by {join_words(flags)}")
    if dataset.rows_missing:
        costs = ", ".join(f"{name}: {count(n)}" for name, n in list(dataset.missing_by_column.items())[:5])
        causes.append(f"{count(dataset.rows_missing)} dropped for missing values ({costs})")
    return f"{count(len(study.rows))} of {plural(dataset.rows_read, unit)} are used; {'; '.join(causes)}."


def study_notes(study: Study) -> list[str]:
    return [*study.notes, *group_notes(study.dependence)]


def column_sentences(study: Study, *, levels: bool = True) -> list[str]:
    """How each column was treated, in a sentence for each kind. Any `levels` are counted, not listed."""
    by_role: dict[str, list[str]] = {}
    categories = {p.name: p for p in study.design.encoding.predictors if isinstance(p, Categorical)}
    for name, role, detail in _treatments(study):
        brief = _levels_in_brief(categories[name]) * levels if name in categories else detail
        if role != "response" or study.dataset.classes:
            by_role.setdefault(role, []).append(f"{name} ({brief})" if brief else name)
    return [f"{role.capitalize()}: {listed(names, _MOST_LISTED)}." for role, names in by_role.items()]


def _levels_in_brief(category: Categorical) -> str:
    levels = len(category.all_levels)
    if category.reference is None:
        return plural(levels, "level")
    return f"{f'{count(levels)} levels, ' if levels > 2 else ''}reference {category.reference}"


def _variables_by_column(encoding: Encoding) -> dict[str, list[Numeric | Categorical]]:
    made: dict[str, list[Numeric | Categorical]] = {}
    for variable in (encoding.response, *encoding.predictors):
        for column in variable.columns:
            made.setdefault(column, []).append(variable)
    return made


def _treatments(study: Study) -> list[tuple[str, str, str]]:
    encoding = study.design.encoding
    made = _variables_by_column(encoding)
    dropped = {column: source.name for source in study.recipe.predictors for column in source.columns}
    rows = []
    for treatment in study.dataset.treatments:
        name, variables = treatment.column, made.get(treatment.column, [])
        variable = variables[0] if variables else None
        role: str = treatment.role
        details = [treatment.detail] * bool(treatment.detail)
        if dropped.get(name) in study.design.left_out:
            role, details = "left out", [study.design.left_out[dropped[name]]]
        elif isinstance(variable, Categorical):
            details += [f"reference {variable.reference}"] * (variable.reference is not None)
        elif variable:
            if role == "left out":  # Named beside its adstock.
                role, details = "numeric", []
            if (forms := [one.name for one in variables]) != [name]:
                details.append(f"used as {join_words(forms)}")
            if centers := [observed(v.center, 6) for v in variables if isinstance(v, Numeric) and v.center]:
                details.append(f"centred at {join_words(centers)}")
        elif role in ("numeric", "categorical") or (
            role == "left out" and study.command in ("fit", "compare")
        ):
            continue
        rows.append((name, role, "; ".join(details)))
    return rows


def data_section(study: Study, legend: Legend, model: Model | None = None) -> list[Block]:
    encoding = study.design.encoding
    made = _variables_by_column(encoding)
    symbols = {
        column: ", ".join(legend.short[v.name] for v in variables) for column, variables in made.items()
    }
    rows = [
        [symbols.get(name, ""), labelled(study, name), role, detail]
        for name, role, detail in _treatments(study)
    ]
    header, first = ["Symbol", "Column", "Treated as", "Detail"], int(not legend.used)
    last = 4 if any(row[3] for row in rows) else 3
    blocks: list[Block] = [
        Heading("Data"),
        Paragraph(rows_sentence(study)),
        TableBlock("Variables", header[first:last], [row[first:last] for row in rows], "l" * (last - first)),
    ]
    if notes := study_notes(study):
        blocks.append(Bullets(notes))
    for predictor in encoding.predictors:
        if isinstance(predictor, Numeric) and isinstance(composite := predictor.shape, Composite):
            kind = "first principal component" if composite.kind == "pca" else "mean score"
            caption = (
                f"{predictor.name}, the {kind}; it carries {percent(composite.explained)} of its columns' "
                "variance"
            )
            cells = zip(predictor.columns, composite.loadings, composite.weights, strict=True)
            table = [
                [labelled(study, name), fixed(loading, 3), significant(weight)]
                for name, loading, weight in cells
            ]
            blocks.append(TableBlock(caption, ["Column", "Loading", "Weight"], table))
    return [*blocks, *gaps_section(study, model)]


def description_section(study: Study, legend: Legend) -> list[Block]:
    from modelsearch.report.figures.data import scatter_plots

    description = study.description
    rows = [
        [
            v.name,
            *map(observed, (v.mean, v.sd, v.minimum, v.median, v.maximum)),
            fixed(v.skewness, 4),
            fixed(v.kurtosis, 4),
            p_value(v.normality_p),
        ]
        for v in description.variables
    ]
    test = "Shapiro-Wilk" if len(study.rows) <= SHAPIRO_ROWS else "Jarque-Bera"
    header = ["Variable", "Mean", "SD", "Min", "Median", "Max", "Skewness", "Kurtosis", "Normality p"]
    blocks: list[Block] = [
        Heading("Descriptive statistics", 2),
        TableBlock("Descriptive statistics" + " (unweighted)" * bool(study.dataset.weights), header, rows),
        Paragraph(
            f"The kurtosis is the excess over a normal distribution's. A small p, by the {test} test, "
            "says that a variable is not normal. Regression does not need normal variables"
            f"{words(study.design.distribution).normal_residuals}."
        ),
    ]
    if description.levels:
        levels = [
            [name, level, count(n), significant(mean)]
            for name, found in description.levels.items()
            for level, n, mean in found
        ]
        header = ["Predictor", "Level", "Rows", f"Mean {study.response}"]
        blocks.append(TableBlock("Levels of the categorical predictors", header, levels, "llrr"))
    if not description.scatters:
        return blocks
    names = [legend.short[variable.name] for variable in description.variables]
    if len(names) <= _WIDEST_MATRIX:
        matrix = [
            [fixed(r, 3) if j <= i else "" for j, r in enumerate(row)]
            for i, row in enumerate(description.correlations)
        ]
        blocks.append(matrix_table("Correlations", names, matrix))
    else:
        pairs = zip(description.variables[1:], description.correlations[0, 1:], strict=True)
        blocks.append(
            TableBlock(
                f"Correlations with {study.response}",
                ["Predictor", "r"],
                [[v.name, fixed(r, 3)] for v, r in pairs],
            )
        )
    caption = f"{study.response} against each numeric predictor, with polynomial trends"
    caption += f"; the {len(description.scatters)} most correlated" * (
        len(description.scatters) < len(names) - 1
    )
    caption += f"; {count(MOST_POINTS)} of the rows are drawn" * (len(study.rows) > MOST_POINTS)
    axes = [study.dataset.labels.get(scatter.name, scatter.name) for scatter in description.scatters]
    png = scatter_plots(description.scatters, axes, study.dataset.labels.get(study.response, study.response))
    return [*blocks, Figure("scatter.png", caption, png)]


def data_digest(study: Study, *, notes: bool) -> list[Block]:
    """How the data was treated, for a summary."""
    treated = Paragraph(" ".join([rows_sentence(study), *column_sentences(study, levels=False)]))
    return [treated, Bullets(study_notes(study))] if notes and study_notes(study) else [treated]
