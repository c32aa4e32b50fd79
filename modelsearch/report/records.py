"""result.json: strict JSON at full precision, with no timings, dates or paths."""

import json
import math
from dataclasses import asdict
from typing import Any

from modelsearch.decisions.dueto import Decomposition
from modelsearch.decisions.whatif import Effects
from modelsearch.model.checks import Check
from modelsearch.model.fitted import Model
from modelsearch.model.study import Study
from modelsearch.report.notation import equation_text
from modelsearch.report.sections.procedures import account_of
from modelsearch.results.searches import ModelSearch
from modelsearch.results.study import Comparison, Explanation, Fit
from modelsearch.terms import Term
from modelsearch.validation.verdict import Validation

FORMAT = 1
Record = dict[str, Any]


def result_json(result: object) -> str:
    return (
        json.dumps(
            _plain({"format": FORMAT, **_record(result)}), indent=1, ensure_ascii=False, allow_nan=False
        )
        + "\n"
    )


def _record(result: object) -> Record:
    if isinstance(result, Effects | Decomposition):
        record = {
            "target": result.model.target,
            **vars(result),
            "model": result.model.id,
            "verdict": result.model.verdict,
        }
        return record | (
            {"change": result.change, "unexplained": result.unexplained}
            if isinstance(result, Decomposition)
            else {}
        )
    assert isinstance(result, ModelSearch | Fit | Comparison | Explanation)
    record = _study(result.study)
    if isinstance(result, Explanation):
        return record | {"trace": result.trace, "model": result.model}
    record |= {"family": None, "status_counts": {}, "best": result.best, "recommended": None}
    if isinstance(result, Comparison):
        return record | {
            "ranking": [result.models[number] for number in result.order],
            "nested": result.nestings,
        }
    record |= {"ranking": [result.best], "diagnostics": _checks(result.diagnostics), "validation": None}
    return record | (_search(result) if isinstance(result, ModelSearch) else {})


def _study(study: Study) -> Record:
    dataset = study.dataset
    return {
        "target": dataset.target,
        "response": study.response,
        "predictors": study.predictors,
        "rows_used": len(study.rows),
        "rows_dropped": dataset.rows_missing + dataset.rows_filtered,
        "rows_filtered": dataset.rows_filtered,
        "missing_by_column": dict(dataset.missing_by_column),
        "left_out": {t.column: t.detail for t in dataset.treatments if t.role == "left out"}
        | dict(study.design.left_out),
        "notes": study.notes,
        "options": study.options.given(),
    }


def _search(result: ModelSearch) -> Record:
    family = result.family
    record: Record = {
        "family": {
            "degree": family.degree,
            "interactions": family.interactions,
            "max_predictors": family.max_predictors,
            "parents": family.parents,
        },
        "status_counts": result.status_counts,
        "distinct_models": len(result.selection.ordinary.models),
        "recommended": result.recommended,
        "ranking": result.models,
        "akaike_weights": dict(
            zip((model.id for model in result.models), result.akaike_weights, strict=True)
        ),
        "validation": result.validation and _validation(result.validation),
        "validation_skipped": result.skipped,
        "stability": result.stability
        and {
            "resamples": result.stability.resamples,
            "serial": result.stability.resampling.name == "serial",
            "winner": result.stability.winner,
            "no_model": result.stability.no_model,
            "terms": result.stability.terms,
            "predictors": result.stability.predictors,
        },
    }
    return record | account_of(result).record()


def _validation(validation: Validation) -> Record:
    scores = validation.scores
    names = (
        "chance_p",
        "cv_rmse",
        "baseline_cv_rmse",
        "mean_cv_rmse",
        "cv_r2",
        "rmse",
        "r2",
        "folds",
        "holdout",
    )
    return {name: getattr(validation, name) for name in names} | {
        "shuffles": validation.chance.shuffles if validation.chance else 0,
        "serial": validation.resampling.name == "serial",
        "choices": [{"choice": c, "cv_rmse": scores.rmse(c), "cv_r2": scores.r2(c)} for c in scores.losses],
        "recommendation": validation.recommendation and validation.recommendation.label,
        "blow_up": [{"row": row, "share": share} for row, share in validation.blow_up],
        "verdict": validation.verdict,
    }


def _checks(checks: dict[str, Check]) -> Record:
    untested = {key: {"statistic": None, "p": None} for key in ("shapiro_wilk", "randomness")}
    left_out = ("key", "symbol")
    return untested | {
        key: {k: v for k, v in asdict(check).items() if k not in left_out} for key, check in checks.items()
    }


def _model(model: Model) -> Record:
    names = (
        "id",
        "terms",
        "sse",
        "r2",
        "adj_r2",
        "wins",
        "criteria",
        "coefficients",
        "wald",
        "global_test",
        "residual_se",
        "df_residual",
        "exact",
        "errors",
        "confidence",
    )
    centers = {
        p.name: center for p in model.equation.encoding.predictors if (center := getattr(p, "center", 0))
    }
    return {name: getattr(model, name) for name in names} | {
        "centers": centers,
        "equation": equation_text(model),
    }


def _plain(value: Any) -> Any:
    if isinstance(value, Model):
        return _plain(_model(value))
    if isinstance(value, Term):
        return str(value)
    if hasattr(value, "__dataclass_fields__"):
        return {name: _plain(getattr(value, name)) for name in value.__dataclass_fields__}
    if isinstance(value, dict):
        return {str(key): _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if hasattr(value, "tolist"):
        return _plain(value.tolist())
    return None if isinstance(value, float) and not math.isfinite(value) else value
