"""The tables that only least squares has: its figures of fit, the analysis of variance, and partial F tests."""

from modelsearch.model.anova import anova_by_source
from modelsearch.model.fitted import Model
from modelsearch.report.document import Block, Paragraph, TableBlock
from modelsearch.report.numbers import DASH, count, fixed, p_value, plural, significant
from modelsearch.report.vocabulary import words
from modelsearch.results.study import Examined

_MOST_OMITTED = 30


def fit_table(examined: Examined) -> list[Block]:
    model, statistics = examined.model, examined.statistics
    if model.exact:
        return []
    rows = [
        ["Rows", count(model.rows)],
        ["R²", fixed(model.r2, 4)],
        ["Adjusted R²", fixed(model.adj_r2, 4)],
        ["Predicted R², from PRESS", fixed(statistics.predicted_r2, 4)],
        ["Residual SE", significant(model.residual_se)],
        ["SSE", significant(model.sse, 5)],
        ["PRESS", significant(statistics.press, 5)],
        ["Log-likelihood", fixed(statistics.log_likelihood, 2)],
        ["AIC", fixed(statistics.aic, 2)],
        ["AICc", fixed(statistics.aicc, 2)],
        ["BIC", fixed(statistics.bic, 2)],
    ]
    if statistics.mallows_cp is not None:
        rows.append(["Mallows' Cp, against adding every omitted predictor", fixed(statistics.mallows_cp, 2)])
    caveat = (
        " These figures take the terms as given, and do not allow for the search." if model.searched else ""
    )
    return [TableBlock(f"Fit of {model.response}.{caveat}", ["Statistic", "Value"], rows)]


def anova_tables(examined: Examined) -> list[Block]:
    model = examined.model
    if not examined.anova:
        return []
    rows = [
        [
            test.term,
            significant(test.sum_of_squares, 5),
            count(test.df),
            fixed(test.f, 2),
            p_value(test.p),
            fixed(test.partial_eta_squared, 3),
            fixed(test.partial_omega_squared, 3),
        ]
        for test in examined.anova
    ]
    header = ["Term", "Sum of squares", "df", "F", "p", "Partial η²", "Partial ω²"]
    caveat = " F and p are classical" + (", and do not allow for the search." if model.searched else ".")
    caveat += " They treat the rows as independent, which they are not." if model.clusters else ""
    caption = f"Analysis of variance by term (type II: each after all terms that do not contain it).{caveat}"
    return [TableBlock(caption, header, rows), _overall_anova(model)]


def _overall_anova(model: Model) -> TableBlock:
    test = model.global_test
    tested = [[fixed(test.f, 2), p_value(test.p)] if test else [DASH, DASH], ["", ""], ["", ""]]
    rows = [
        [
            source,
            significant(squares, 5),
            count(freedom),
            "" if mean is None else significant(mean, 5),
            *cells,
        ]
        for (source, squares, freedom, mean), cells in zip(anova_by_source(model), tested, strict=True)
    ]
    header = ["Source", "Sum of squares", "df", "Mean square", "F", "p"]
    clustered = ", with a clustered Wald test" if model.clusters else ""
    return TableBlock(f"Analysis of variance of the whole model{clustered}", header, rows)


def omitted_table(examined: Examined) -> list[Block]:
    omitted = examined.omitted
    if not omitted:
        return []
    by_score, named = examined.model.likelihood is not None, words(examined.model.distribution)
    rows = [
        [
            one.predictor,
            count(one.df),
            fixed(one.r2_gain, 4),
            fixed(one.f and one.f * (one.df if by_score else 1), 2),
            p_value(one.p),
        ]
        for one in omitted[:_MOST_OMITTED]
    ]
    caption = "Predictors left out, and what each would add as a straight term or a whole category"
    caption += ", by the score test" if by_score else ""
    header = [
        "Predictor",
        "df",
        f"Gain in {'deviance explained' if by_score else 'R²'}",
        named.joint,
        "Classical p",
    ]
    text = "A predictor can be significant here and still be left out, if it adds little or is one of many tried."
    if len(omitted) > _MOST_OMITTED:
        text += f" result.json lists {plural(len(omitted) - _MOST_OMITTED, 'weaker one')} too."
    return [TableBlock(caption, header, rows), Paragraph(text)]
