"""The wording for a measure fitted by MM estimation, which has no sums of squares."""

from modelsearch.fitted.model import Model
from modelsearch.report.families.measure import Wording
from modelsearch.report.numbers import count, fixed, significant
from modelsearch.results.examined import Examined
from modelsearch.study.study import Study


class RobustWording(Wording):
    regression = "robust regression"
    residuals_note = "Each residual is weighted as the fit weights its row, so an outlier lies near 0."

    def fitted_by(self, study: Study) -> str:
        weights = f", weighted by {study.dataset.weights}" * bool(study.dataset.weights)
        return f"MM estimation (Yohai, 1987), with the bisquare loss and 95% efficiency{weights}"

    def fit_sentence(self, model: Model) -> str:
        if not model.terms:
            return f"This is a robust mean, with a robust SD of {significant(model.residual_se)}."
        scale = "" if model.response == model.target else f" of {model.response}"
        return (
            f"Robust regression{scale}, by MM estimation: robust R² = {fixed(model.r2, 4)}; robust residual SE "
            f"{significant(model.residual_se)} on {count(model.df_residual)} df."
        )

    def fit_rows(self, examined: Examined) -> list[list[str]]:
        model = examined.model
        return [["Robust R²", fixed(model.r2, 4)], ["Robust residual SE", significant(model.residual_se)]]
