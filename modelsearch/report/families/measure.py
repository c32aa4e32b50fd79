"""The wording for a measure, fitted by least squares. Other distributions override what differs."""

from functools import partial
from typing import Any, ClassVar

from modelsearch.fitted.model import Model
from modelsearch.inference.fit_statistics import FitStatistics
from modelsearch.report.document import Block, Figure, TableBlock
from modelsearch.report.numbers import DASH, count, fixed, p_clause, p_value, significant
from modelsearch.results.examined import Examined
from modelsearch.study.study import Study
from modelsearch.terms import quote_name
from modelsearch.validation.verdict import Validation


class Wording:
    regression, misfit, explained, joint, single = "regression", "SSE", "R²", "F", "t"
    restriction_test, penalised, error = "Wald test", "residual sum of squares", "RMSE"
    beta, nested = "the standardised coefficient", ("classical F", "Change in R²", "Partial F")
    normal_residuals, omitted_test, residuals_note, total_unit = ", only roughly normal residuals", "", "", ""
    # What stands in the place of these columns in a table of models, and which are added beside the criteria.
    in_place_of: ClassVar[dict[str, str]] = {}
    usual_criteria: tuple[str, ...] = ()
    ranked_by, share_of = "Adjusted R²", ""

    def fitted_by(self, study: Study) -> str:
        weights = study.dataset.weights
        return f"least squares weighted by {weights}" if weights else "ordinary least squares"

    def own_rules(self, tested_rows: int) -> tuple[list[str], list[str]]:
        """Of the search, and of the checks of a winner with these rows."""
        return [], ["Normality is tested by Shapiro-Wilk up to 5,000 rows, and by Jarque-Bera above."] * (
            tested_rows >= 50
        )

    def statistic(self, f: float | None, df: int) -> float | None:
        """The `joint` statistic."""
        return f

    def left_side(self, model: Model, outcome: str) -> str:
        return quote_name(model.response) if model.response != model.target else outcome

    def mean_name(self, outcome: str) -> str:
        return f"Mean {outcome}"

    def fit_sentence(self, model: Model) -> str:
        if model.exact:
            return (
                f"The fit is exact: in these {count(model.rows)} rows {model.response} is an exact function of these "
                "terms, so there is nothing to test."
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
        if (test := model.global_test) and not (
            model.searched or model.verdict
        ):  # After a search it would overstate the evidence.
            text += f"; F({test.df1}, {test.df2}) = {significant(test.f)}, {p_clause(test.p)}"
        return f"{text}."

    def ratio_columns(self, model: Model) -> tuple[str, dict[str, list[str]]] | None:
        """The name of a coefficient's exponential, and for each term that and its interval."""
        return None

    def fit_rows(self, examined: Examined) -> list[list[str]]:
        model, statistics = examined.model, examined.statistics
        rows = [
            ["R²", fixed(model.r2, 4)],
            ["Adjusted R²", fixed(model.adj_r2, 4)],
            ["Predicted R², from PRESS", fixed(statistics.predicted_r2, 4)],
            ["Residual SE", significant(model.residual_se)],
            ["SSE", significant(model.sse, 5)],
            ["PRESS", significant(statistics.press, 5)],
            *information_rows(statistics),
        ]
        rows = [row for row in rows if model.has_classical_tests or row[1] != DASH]
        if statistics.mallows_cp is not None:
            rows.append(
                ["Mallows' Cp, against adding every omitted predictor", fixed(statistics.mallows_cp, 2)]
            )
        return rows

    def term_tables(self, examined: Examined, interval: str) -> list[Block]:
        model = examined.model
        rows = [
            [
                *(
                    test.term,
                    significant(test.sum_of_squares, 5),
                    count(test.df),
                    fixed(test.f, 2),
                    p_value(test.p),
                ),
                *(fixed(test.partial_eta_squared, 3), fixed(test.partial_omega_squared, 3)),
            ]
            for test in examined.term_tests
        ]
        header = ["Term", "Sum of squares", "df", "F", "p", "Partial η²", "Partial ω²"]
        caveat = " F and p are classical" + (", and do not allow for the search." if model.searched else ".")
        caveat += " They treat the rows as independent, which they are not." if model.clusters else ""
        caption = (
            f"Analysis of variance by term (type II: each after all terms that do not contain it).{caveat}"
        )
        return [TableBlock(caption, header, rows), _overall_anova(model)] if rows else []

    def fitted_figures(self, examined: Examined, outcome: str, sample: str) -> list[Block]:
        from modelsearch.report.figures.fitted import observed_against_fitted

        response = examined.model.response
        draw = partial(observed_against_fitted, examined.picture, response)
        return [Figure("fitted.png", f"Observed against fitted {response}{sample}", draw)]

    def held_out_columns(self, validation: Validation, label: str) -> dict[str, str]:
        return {
            "RMSE": significant(validation.scores.rmse(label)),
            "R²": fixed(validation.scores.r2(label), 4),
        }

    def record(self, model: Model) -> dict[str, Any]:
        """Its own entries for a model in result.json."""
        return {}


def information_rows(statistics: FitStatistics) -> list[list[str]]:
    values = statistics.log_likelihood, statistics.aic, statistics.aicc, statistics.bic
    return [
        [name, fixed(one, 2)]
        for name, one in zip(("Log-likelihood", "AIC", "AICc", "BIC"), values, strict=True)
    ]


def _overall_anova(model: Model) -> TableBlock:
    test, total, k, df = model.global_test, model.goodness.null_deviance, len(model.terms), model.df_residual
    tested = [fixed(test.f, 2), p_value(test.p)] if test else [DASH, DASH]
    rows = [
        [
            "Regression",
            significant(total - model.sse, 5),
            count(k),
            significant((total - model.sse) / k, 5),
            *tested,
        ],
        ["Residual", significant(model.sse, 5), count(df), significant(model.sse / df, 5), "", ""],
        ["Total", significant(total, 5), count(k + df), "", "", ""],
    ]
    header = ["Source", "Sum of squares", "df", "Mean square", "F", "p"]
    clustered = ", with a clustered Wald test" if model.clusters else ""
    return TableBlock(f"Analysis of variance of the whole model{clustered}", header, rows)
