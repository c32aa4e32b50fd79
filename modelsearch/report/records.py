"""result.json: strict JSON at full precision, with no timings, dates or paths."""

import json
import math
from collections.abc import Sequence
from typing import Any

from modelsearch.decisions import dueto, effects, marginals, returns, whatif
from modelsearch.diagnostics import Check
from modelsearch.engine.tracing import Elimination, Round, Trace
from modelsearch.fitted.coefficients import Coefficient
from modelsearch.fitted.comparison import Nesting
from modelsearch.fitted.estimates import Rate, Verdict
from modelsearch.fitted.model import Model
from modelsearch.inference.anova import TermTest
from modelsearch.inference.deviance import DevianceTest
from modelsearch.inference.fit_statistics import FitStatistics
from modelsearch.inference.omitted import Omitted
from modelsearch.inference.pooling import Pooling
from modelsearch.inference.uncertainty import Interval
from modelsearch.messages import worded
from modelsearch.method.family import Family
from modelsearch.method.ftest import FTest
from modelsearch.report.families import words_for
from modelsearch.report.notation import equation_text
from modelsearch.report.sections.data import study_notes
from modelsearch.report.sections.decisions import effects_record
from modelsearch.report.sections.dependence import cautions
from modelsearch.results.examined import Examined
from modelsearch.results.outliers import Deciding
from modelsearch.study.dependence import Clusters
from modelsearch.study.study import Study
from modelsearch.terms import Term
from modelsearch.validation.scores import METHOD
from modelsearch.validation.stability import Stability
from modelsearch.validation.verdict import Validation

FORMAT = 1
Record = dict[str, Any]

# The keys that scripts rely on. Nothing else of an object is written, and an attribute that is gone is an error.
_KEYS: dict[type, str] = {
    Check: "title passed verdict statistic p advice harmless rows details",
    FitStatistics: "log_likelihood aic aicc bic mallows_cp press predicted_r2 auc",
    DevianceTest: "term df deviance chi_squared p",
    TermTest: "term df sum_of_squares f p partial_eta_squared partial_omega_squared",
    Omitted: "predictor df r2_gain f p",
    Coefficient: "term estimate std_error t p ci_low ci_high standardised p_adjusted",
    Elimination: "name terms t p sse",
    Family: "degree interactions max_predictors parents",
    FTest: "f df1 df2 p critical statistic",
    Nesting: "smaller larger added r2_change test",
    Rate: "column estimate ci_low ci_high",
    Round: "name terms correlations pairs counts with_response case removed",
    Trace: "parent degree order predictors terms constant rounds dependent inflated unrestricted_name "
    "unrestricted_sse global_test eliminations not_needed restricted_sse wald status name remaining",
    Pooling: "imputations rows_imputed df",
    Verdict: "poor text",
    Deciding: "rows what without",
    dueto.Period: "label rows actual predicted",
    Interval: "estimate low high",
    whatif.Change: "column before after alone",
    effects.Curve: "column values outcomes",
    marginals.Marginal: "column level reference effect at_once elasticity",
    returns.Return: "column value amount rate at_once spend contribution average marginal",
}


def strict_json(record: Record) -> str:
    return (
        json.dumps(_plain({"format": FORMAT, **record}), indent=1, ensure_ascii=False, allow_nan=False) + "\n"
    )


def entries(value: object, keys: str) -> Record:
    """The attributes of these names."""
    return {key: getattr(value, key) for key in keys.split()}


def study_record(study: Study) -> Record:
    dataset = study.dataset
    return {
        "target": dataset.target,
        "response": study.response,
        "distribution": dataset.distribution.name,
        "event": dataset.classes[1] if dataset.classes else None,
        "exposure": dataset.exposure,
        "predictors": study.predictors,
        "absorbed": study.dependence.absorbed,
        "rows_used": len(study.rows),
        "rows_imputed": len(study.imputation.numbers) if study.imputation else 0,
        "rows_dropped": dataset.rows_missing + dataset.rows_filtered,
        "rows_filtered": dataset.rows_filtered,
        "missing_by_column": dict(dataset.missing_by_column),
        "left_out": {t.column: t.detail for t in dataset.treatments if t.role == "left out"}
        | dict(study.design.left_out),
        "notes": (*study_notes(study), *cautions(study.dependence)),
        "options": study.options.given(),
    }


def models_record(study: Study, best: Model | None, ranking: Sequence[Model]) -> Record:
    """The keys that fit and compare share with search, so that one script reads them all."""
    models: Record = {"best": best, "recommended": None, "model": best, "ranking": ranking}
    return study_record(study) | {"family": None, "status_counts": {}} | models


def examined_record(examined: Examined | None) -> Record:
    """Of the model to use."""
    return {
        "model": examined and examined.model,
        "effects": effects_record(examined) if examined and not examined.model.separated else [],
        "statistics": examined and examined.statistics,
        "anova": examined.term_tests if examined else [],
        "omitted": examined.omitted if examined else [],
        "diagnostics": checks_record(examined),
        "deciding": examined and examined.deciding,
        "validation": None,
    }


def checks_record(examined: Examined | None) -> Record:
    untested: Record = {key: {"statistic": None, "p": None} for key in ("shapiro_wilk", "randomness")}
    return untested | examined.checks if examined else untested


def _model(model: Model) -> Record:
    record = entries(model, "id terms sse r2 adj_r2 wins criteria coefficients wald global_test")
    record |= entries(model, "residual_se df_residual exact errors clusters confidence carry_over pooling")
    record |= {"distribution": model.distribution.name, "estimator": model.goodness.estimator or None}
    record |= words_for(model).record(model)
    centers = {
        p.name: center for p in model.equation.encoding.predictors if (center := getattr(p, "center", 0))
    }
    return record | {"centers": centers, "equation": equation_text(model)}


def _validation(validation: Validation) -> Record:
    scores, keys = (
        validation.scores,
        "chance_p model_chance_p cv_rmse best_cv_rmse baseline_cv_rmse mean_cv_rmse cv_r2 rmse r2 folds holdout",
    )
    return (
        entries(validation, keys)
        | entries(validation, "cv_log_loss cv_auc separating")
        | {
            "shuffles": validation.chance.shuffles if validation.chance else 0,
            "serial": validation.scores.dependence.kind == "serial",
            "choices": [
                {
                    "choice": c,
                    "cv_rmse": scores.rmse(c),
                    "cv_r2": scores.r2(c),
                    "cv_log_loss": validation.log_loss(c),
                    "cv_auc": validation.auc(c),
                }
                for c in scores.losses
            ],
            "recommendation": None if validation.lead == METHOD else validation.lead,
            "blow_up": [{"row": row, "share": share} for row, share in validation.blow_up],
            "verdict": validation.verdict,
        }
    )


def _stability(stability: Stability) -> Record:
    shares = entries(stability, "winner no_model terms predictors")
    return {"resamples": stability.resamples, "serial": stability.dependence.kind == "serial", **shares}


_WRITERS: dict[type, Any] = {
    Clusters: lambda one: entries(one, "columns counts") | {"freedom": one.df, "freedoms": one.dfs},
    Model: _model,
    Validation: _validation,
    Stability: _stability,
    Term: str,
}


def _plain(value: Any) -> Any:
    if type(value) in _KEYS:
        value = entries(value, _KEYS[type(value)])
    elif type(value) in _WRITERS:
        value = _WRITERS[type(value)](value)
    elif hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, dict):
        return {str(key): _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if isinstance(value, str):
        return worded(value)
    return None if isinstance(value, float) and not math.isfinite(value) else value
