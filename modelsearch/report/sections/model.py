"""One model: its fit, its coefficients and what they mean."""

from collections.abc import Callable, Sequence
from math import expm1

from modelsearch.decisions.scenarios import predictor_levers
from modelsearch.design.predictors import Categorical, Numeric
from modelsearch.method.ftest import FTest
from modelsearch.model.fitted import Coefficient, Model
from modelsearch.model.residuals import newey_west_lags
from modelsearch.report.document import Block, Bullets, Heading, Paragraph, Table
from modelsearch.report.numbers import DASH, count, fixed, p_clause, p_value, significant

_MOST_SENTENCES = 15
_FIGURES: dict[str, Callable[[Model], str]] = {
    "Size": lambda model: str(len(model.terms)),
    "SSE": lambda model: significant(model.sse, 6),
    "R²": lambda model: fixed(model.r2, 4),
    "Adjusted R²": lambda model: fixed(model.adj_r2, 4),
    "Geometric mean of the criteria": lambda model: significant(model.mean_criterion, 5),
}


def level_text(level: float) -> str:
    return f"{100 * level:.10g}%"


def f_text(test: FTest) -> str:
    return f"F({test.df1}, {test.df2}) = {significant(test.f)}, {p_clause(test.p)}"


def fit_sentence(model: Model) -> str:
    if model.exact:
        return (
            f"The fit is exact: in these {count(model.rows)} rows {model.response} is an exact function of these "
            "terms, so there is nothing to test. A predictor may be derived from the response."
        )
    about = " (about 0, as there is no intercept)" * (model.equation.intercept is None)
    return (
        f"R² = {fixed(model.r2, 4)}{about}, adjusted R² = {fixed(model.adj_r2, 4)}, residual SE = "
        f"{significant(model.residual_se)} on {count(model.df_residual)} df, SSE = {significant(model.sse, 5)}"
        + (f"; {f_text(model.global_test)}." if model.global_test else ".")
        + {"hc3": " Standard errors are HC3.", "newey-west": " Standard errors are Newey-West."}.get(
            model.errors, ""
        )
    )


def coefficient_table(model: Model, *, selected: bool, caption: str = "Coefficients") -> Table:
    """`selected` says that a search chose the terms from these same rows."""
    notes = {
        "hc3": ["HC3 standard errors"],
        "newey-west": [f"Newey-West standard errors, {newey_west_lags(model.rows)} lags"],
    }.get(model.errors, [])
    notes += [
        "p-values and intervals are computed after selection, so they overstate the evidence"
    ] * selected
    if model.exact:
        return Table(
            caption,
            ["Term", "Estimate"],
            [[row.term, significant(row.estimate, model.digits)] for row in model.coefficients],
        )
    level = level_text(model.confidence)
    header = [
        "Term",
        "Estimate",
        "SE",
        "t",
        "p (after selection)" if selected else "p",
        f"{level} low",
        f"{level} high",
        "Beta",
    ]
    rows = [
        [
            row.term,
            significant(row.estimate, model.digits),
            significant(row.std_error),
            fixed(row.t, 3),
            p_value(row.p),
            significant(row.ci_low, model.digits),
            significant(row.ci_high, model.digits),
            fixed(row.standardised, 3),
        ]
        for row in model.coefficients
    ]
    return Table(
        caption and "; ".join([f"{caption} (Beta is the standardised coefficient)", *notes]), header, rows
    )


def models_table(
    caption: str, models: Sequence[Model], header: Sequence[str], spell: Callable[[Model], str]
) -> Table:
    """A line for each model, with the columns that `header` names. `spell` gives a model's terms."""
    columns = {"Model": lambda model: model.id, "Terms": spell, **_FIGURES}
    rows = [[columns[name](model) for name in header] for model in models]
    return Table(caption, header, rows, "".join("r" if name in _FIGURES else "l" for name in header))


def anova_table(model: Model) -> Table:
    test = model.global_test
    tested = [[significant(test.f), p_value(test.p)] if test else [DASH, DASH], ["", ""], ["", ""]]
    rows = [
        [
            source,
            significant(squares, 6),
            count(freedom),
            "" if mean is None else significant(mean, 6),
            *cells,
        ]
        for (source, squares, freedom, mean), cells in zip(model.anova, tested, strict=True)
    ]
    return Table("Analysis of variance", ["Source", "Sum of squares", "df", "Mean square", "F", "p"], rows)


def coefficients_section(model: Model, *, selected: bool) -> list[Block]:
    meanings = _meanings(model)
    if len(meanings) > _MOST_SENTENCES:
        meanings[_MOST_SENTENCES:] = ["The other coefficients are read in the same way."]
    return [
        Heading("Coefficients"),
        coefficient_table(model, selected=selected),
        Paragraph("With the other predictors held fixed (these are associations, and need not be causes):"),
        Bullets(meanings),
        anova_table(model),
    ]


def _meanings(model: Model) -> list[str]:
    encoding = model.equation.encoding
    terms = [encoding.term(product) for product in model.equation.products]
    rows = model.coefficients[-len(terms) :]
    levers = predictor_levers(model)
    sentences = []
    for predictor, lever in zip(encoding.predictors, levers, strict=True):
        if levers.count(lever) > 1:
            sentences.append(
                f"{lever} enters in several forms or periods, whose effects add up: see the effects below."
            )
            continue
        own = [
            (term, row) for term, row in zip(terms, rows, strict=True) if predictor.name in term.predictors
        ]
        partners = [name for term, _ in own for name in term.predictors if name != predictor.name]
        curved = any(
            factor.power > 1 and factor.name == predictor.name for term, _ in own for factor in term.factors
        )
        if partners or curved:
            causes = ["its own value"] * curved + list(dict.fromkeys(partners))
            sentences.append(
                f"The effect of {predictor.name} depends on {' and on '.join(causes)}, so no single coefficient "
                "gives it: see the effects below."
            )
        elif isinstance(predictor, Categorical) and predictor.reference is None:
            sentences.append(f"Each level of {predictor.name} has an intercept of its own.")
        elif isinstance(predictor, Categorical):
            # A level whose dummy is not in the model is pooled with the reference.
            absent = [level for level in predictor.levels if all(t.factors[0].level != level for t, _ in own)]
            base = (
                " or ".join([predictor.all_levels[0], *absent])
                if len(absent) < 4
                else "the levels without a term"
            )
            sentences += [
                f"Where {predictor.name} is {term.factors[0].level}, {_difference(model, row)} than for {base}."
                for term, row in own
            ]
        else:
            sentences.append(_slope(model, predictor, own[0][1]))
    return list(dict.fromkeys(sentences))


def _slope(model: Model, predictor: Numeric, row: Coefficient) -> str:
    if not (predictor.transform and predictor.transform.proportional):
        return f"For each unit more of {predictor.name}, {_difference(model, row)}."
    column, direction = predictor.columns[0], "higher" if row.estimate > 0 else "lower"
    if _is_logged(model):
        return (
            f"The elasticity of {model.target} to {column} is {significant(row.estimate, 3)}: for 1% more "
            f"{column}, {model.target} is about {significant(abs(row.estimate), 3)}% {direction}."
        )
    return f"For 1% more {column}, {model.response} is about {significant(abs(row.estimate) / 100, 3)} {direction}."


def _difference(model: Model, row: Coefficient) -> str:
    direction = "higher" if row.estimate > 0 else "lower"
    if _is_logged(model) and abs(row.estimate) < 5:
        return f"{model.target} is {significant(100 * abs(expm1(row.estimate)), 3)}% {direction}"
    return f"{model.response} is {significant(abs(row.estimate))} {direction}"


def _is_logged(model: Model) -> bool:
    transform = model.equation.encoding.response.transform
    return transform is not None and transform.proportional
