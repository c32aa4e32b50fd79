"""One model: its fit, its coefficients and what they mean."""

from collections import Counter
from collections.abc import Callable, Sequence

from modelsearch.fitted.coefficients import Coefficient
from modelsearch.fitted.model import Model
from modelsearch.inference.covariance import newey_west_lags
from modelsearch.method.ftest import FTest
from modelsearch.names import listed
from modelsearch.report.document import Block, Paragraph, TableBlock
from modelsearch.report.families import words, words_for
from modelsearch.report.numbers import DASH, alike, count, fixed, p_value, significant
from modelsearch.report.precision import needed_digits
from modelsearch.report.sections.dependence import clustered_by
from modelsearch.terms import Term

MOST_TERMS = 12  # On the first screen.
FIGURES: dict[str, Callable[[Model], str]] = {
    "Size": lambda model: str(len(model.terms)),
    "SSE": lambda model: significant(model.sse, 6),
    "Deviance": lambda model: fixed(model.sse, 2),
    "Usual AIC": lambda model: fixed(model.information.aic, 2),
    "Usual BIC": lambda model: fixed(model.information.bic, 2),
    "R²": lambda model: fixed(model.r2, 4),
    "Deviance explained": lambda model: fixed(model.r2, 4),
    "Adjusted R²": lambda model: fixed(model.adj_r2, 4),
    "Geometric mean of the criteria": lambda model: significant(model.mean_criterion, 5),
}


def level_text(level: float) -> str:
    return f"{100 * level:.10g}%"


def df_text(test: FTest) -> str:
    return str(test.df1) if test.df2 is None else f"{test.df1}, {test.df2}"


def fit_sentence(model: Model) -> str:
    return words_for(model).fit_sentence(model)


def errors_sentence(model: Model) -> str:
    pooled = (
        f"Estimates and intervals are pooled over {model.pooling.imputations} imputations."
        if model.pooling
        else ""
    )
    return " ".join(filter(None, [_kind_of_errors(model), pooled]))


def _kind_of_errors(model: Model) -> str:
    if model.clusters and (dfs := model.clusters.dfs):
        known = sorted(
            fixed(df, 1) for df in (min(filter(None, dfs[1:]), default=0), max(dfs[1:], default=0)) if df
        )
        text = f"Standard errors are {clustered_by(model.clusters)} by CR2"
        text += f", on {' to '.join(sorted(set(known), key=float))} df." if known else "."
        if lacking := [term for term, df in zip(model.terms, dfs[1:], strict=True) if not df]:
            text += (
                f" No clustered error exists for {listed(lacking, 3)}: one group alone cannot show an effect."
            )
        return text
    if model.clusters:
        return f"Standard errors are {clustered_by(model.clusters)}, on {count(model.df)} df."
    return {
        "hc1": "Standard errors allow for the sampling weights.",
        "hc3": "Standard errors are HC3.",
        "newey-west": f"Standard errors are Newey-West, with {newey_west_lags(model.rows)} lags.",
    }.get(model.errors, "")


def brief_coefficients(model: Model, most: int) -> list[Block]:
    """For a named model's first screen. Of too many coefficients it keeps single terms before a category's levels."""
    if model.exact:
        return []
    encoding, rows = model.equation.encoding, list(model.coefficients)
    groups: list[Term | None] = [
        encoding.term(product).without_levels() for product in model.equation.products
    ]
    groups = groups if model.equation.intercept is None else [None, *groups]
    sizes = Counter(groups)
    ranked = sorted(range(len(rows)), key=lambda at: (sizes[groups[at]], -abs(rows[at].t or 0.0)))
    shown = [rows[at] for at in sorted(ranked[:most])]
    interval = f"{level_text(model.confidence)} interval"
    if columns := words_for(model).ratio_columns(model):
        ratio, ratios = columns
        header = ["Term", "Estimate", "SE", _statistic(model), "p", ratio, interval]
        cells = [
            [row.term, _estimate_cells(model, row)[0], *_test_cells(row), *ratios[row.term]] for row in shown
        ]
    else:
        header = ["Term", "Estimate", interval, "SE", "t", "p"]
        cells = [[row.term, *_estimate_cells(model, row), *_test_cells(row)] for row in shown]
    notes = [errors_sentence(model)]
    if len(shown) < len(rows):
        notes.append(f"The report and term_table have all {count(len(rows))} coefficients.")
    note = " ".join(filter(None, notes))
    return [TableBlock("", header, cells), *([Paragraph(note)] if note else [])]


def coefficient_table(model: Model, caption: str = "Coefficients", *, ratios: bool = False) -> TableBlock:
    """With `ratios`, a model that has odds or rate ratios shows them in place of the standardised coefficients."""
    if model.exact:
        exact = [[row.term, significant(row.estimate, needed_digits(model))] for row in model.coefficients]
        return TableBlock(caption, ["Term", "Estimate"], exact)
    t = _statistic(model)
    header = ["Term", "Estimate", f"{level_text(model.confidence)} interval", "SE", t, "p", "Beta"]
    rows = [
        [row.term, *_estimate_cells(model, row), *_test_cells(row), fixed(row.standardised, 3)]
        for row in model.coefficients
    ]
    notes = [f"Beta is {words_for(model).beta}.", errors_sentence(model)]
    if ratios and (columns := words_for(model).ratio_columns(model)):
        header[-1:] = [columns[0], header[2]]
        rows = [[*cells[:-1], *columns[1][cells[0]]] for cells in rows]
        del notes[0]
    if model.searched:
        header[5:6] = ["Classical p"]
        header.insert(3, "Adjusted p")
        for cells, row in zip(rows, model.coefficients, strict=True):
            cells.insert(3, p_value(row.p_adjusted))
        notes.insert(
            0, f"The interval and the adjusted p allow for the search; SE, {t} and the classical p do not."
        )
    return TableBlock(" ".join(filter(None, [f"{caption}.", *notes])), header, rows)


def _estimate_cells(model: Model, row: Coefficient) -> list[str]:
    if row.term in model.goodness.unbounded:
        return ["unbounded", DASH]
    if row.ci_low is None or row.ci_high is None:
        return [significant(row.estimate), DASH]
    estimate, low, high = alike(row.estimate, row.ci_low, row.ci_high)
    return [estimate, f"{low} to {high}"]


def _statistic(model: Model) -> str:
    return "z" if model.df is None else "t"


def _test_cells(row: Coefficient) -> list[str]:
    return [significant(row.std_error), fixed(row.t, 3), p_value(row.p)]


def models_table(
    caption: str, models: Sequence[Model], header: Sequence[str], spell: Callable[[Model], str]
) -> TableBlock:
    """A line for each model, with the columns that `header` names. `spell` gives a model's terms."""
    header = [words(models[0].distribution).in_place_of.get(name, name) for name in header]
    columns = {"Model": lambda model: model.id, "Terms": spell, **FIGURES}
    rows = [[columns[name](model) for name in header] for model in models]
    return TableBlock(caption, header, rows, "".join("r" if name in FIGURES else "l" for name in header))
