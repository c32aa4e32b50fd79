"""One model: its fit, its coefficients and what they mean."""

from collections import Counter
from collections.abc import Callable, Sequence

from modelsearch.method.ftest import FTest
from modelsearch.model.coefficients import Coefficient
from modelsearch.model.fitted import Model
from modelsearch.model.precision import needed_digits
from modelsearch.model.residuals import newey_west_lags
from modelsearch.report.document import Block, Paragraph, TableBlock
from modelsearch.report.numbers import DASH, alike, count, fixed, p_clause, p_value, significant
from modelsearch.report.sections import likelihood
from modelsearch.report.vocabulary import ratio_name
from modelsearch.terms import Term

MOST_TERMS = 12  # On the first screen.
_FIGURES: dict[str, Callable[[Model], str]] = {
    "Size": lambda model: str(len(model.terms)),
    "SSE": lambda model: significant(model.sse, 6),
    "Deviance": lambda model: fixed(model.sse, 2),
    "Usual AIC": lambda model: fixed(model.information.aic, 2),
    "Usual BIC": lambda model: fixed(model.information.bic, 2),
    "R²": lambda model: fixed(model.r2, 4),
    "Adjusted R²": lambda model: fixed(model.adj_r2, 4),
    "Geometric mean of the criteria": lambda model: significant(model.mean_criterion, 5),
}

_BY_LIKELIHOOD = {"SSE": "Deviance", "R²": "Usual AIC", "Adjusted R²": "Usual BIC"}


def level_text(level: float) -> str:
    return f"{100 * level:.10g}%"


def df_text(test: FTest) -> str:
    return str(test.df1) if test.df2 is None else f"{test.df1}, {test.df2}"


def f_text(test: FTest) -> str:
    return f"F({test.df1}, {test.df2}) = {significant(test.f)}, {p_clause(test.p)}"


def fit_sentence(model: Model) -> str:
    if model.likelihood:
        return likelihood.fit_sentence(model)
    if model.exact:
        return (
            f"The fit is exact: in these {count(model.rows)} rows {model.response} is an exact function of these "
            "terms, so there is nothing to test. A predictor may be derived from the response."
        )
    if not model.terms:
        return f"The SD about this mean is {significant(model.residual_se)}."
    scale = "" if model.response == model.target else f"For {model.response}, "
    about = " about 0, as there is no intercept" if model.equation.intercept is None else ""
    about = f" within each {name}" if (name := model.equation.encoding.absorbed) else about
    text = (
        f"{scale}R² = {fixed(model.r2, 4)}{about} (adjusted {fixed(model.adj_r2, 4)}); residual SE "
        f"{significant(model.residual_se)} on {count(model.df_residual)} df"
    )
    # After a search the F test would overstate the evidence.
    return f"{text}; {f_text(model.global_test)}." if model.global_test and not model.searched else f"{text}."


def errors_sentence(model: Model) -> str:
    if model.clusters:
        return f"Standard errors are {model.clusters.phrase}, on {count(model.freedom)} df."
    return {
        "hc3": "Standard errors are HC3.",
        "newey-west": f"Standard errors are Newey-West, with {newey_west_lags(model.rows)} lags.",
    }.get(model.errors, "")


def brief_coefficients(model: Model, most: int) -> list[Block]:
    """For the first screen. Of too many coefficients it keeps single terms before a category's many levels."""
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
    if model.likelihood:
        ratios = likelihood.ratio_cells(model)
        tests = ["p"] if model.searched else ["SE", _statistic(model), "p"]
        header = ["Term", "Estimate", *tests, ratio_name(model), interval]
        cells = [
            [
                row.term,
                _estimate_cells(model, row)[0],
                *([p_value(row.p_adjusted)] if model.searched else _test_cells(row)),
                *ratios[row.term],
            ]
            for row in shown
        ]
    elif model.searched:
        header = ["Term", "Estimate", interval, "p"]
        cells = [[row.term, *_estimate_cells(model, row), p_value(row.p_adjusted)] for row in shown]
    else:
        header = ["Term", "Estimate", interval, "SE", "t", "p"]
        cells = [[row.term, *_estimate_cells(model, row), *_test_cells(row)] for row in shown]
    notes = [errors_sentence(model)]
    if len(shown) < len(rows):
        notes.append(f"The report and term_table have all {count(len(rows))} coefficients.")
    note = " ".join(filter(None, notes))
    return [TableBlock("", header, cells), *([Paragraph(note)] if note else [])]


def coefficient_table(model: Model, caption: str = "Coefficients") -> TableBlock:
    if model.exact:
        exact = [[row.term, significant(row.estimate, needed_digits(model))] for row in model.coefficients]
        return TableBlock(caption, ["Term", "Estimate"], exact)
    t = _statistic(model)
    header = ["Term", "Estimate", f"{level_text(model.confidence)} interval", "SE", t, "p", "Beta"]
    rows = [
        [row.term, *_estimate_cells(model, row), *_test_cells(row), fixed(row.standardised, 3)]
        for row in model.coefficients
    ]
    beta = "the coefficient per SD of its term" if model.likelihood else "the standardised coefficient"
    notes = [f"Beta is {beta}.", errors_sentence(model)]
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
    if model.likelihood and row.term in model.likelihood.unbounded:
        return ["unbounded", DASH]
    if row.ci_low is None or row.ci_high is None:
        return [significant(row.estimate), DASH]
    estimate, low, high = alike(row.estimate, row.ci_low, row.ci_high)
    return [estimate, f"{low} to {high}"]


def _statistic(model: Model) -> str:
    return "z" if model.freedom is None else "t"


def _test_cells(row: Coefficient) -> list[str]:
    return [significant(row.std_error), fixed(row.t, 3), p_value(row.p)]


def models_table(
    caption: str, models: Sequence[Model], header: Sequence[str], spell: Callable[[Model], str]
) -> TableBlock:
    """A line for each model, with the columns that `header` names. `spell` gives a model's terms."""
    if any(model.likelihood for model in models):
        header = [_BY_LIKELIHOOD.get(name, name) for name in header]
    columns = {"Model": lambda model: model.id, "Terms": spell, **_FIGURES}
    rows = [[columns[name](model) for name in header] for model in models]
    return TableBlock(caption, header, rows, "".join("r" if name in _FIGURES else "l" for name in header))
