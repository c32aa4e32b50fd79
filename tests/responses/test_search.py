"""What users get from a search on a yes/no or count response."""

import json

import numpy as np
import pytest
from sklearn.metrics import log_loss, roc_auc_score
from sklearn.utils.estimator_checks import check_estimator

import modelsearch
from modelsearch.report.reproduction import refit
from tests.responses.tables import customers
from tests.samples import NOT_REPEATS

SMALL = {"degree": 1, "predictors": ["age", "plan"], "jobs": 1}


def test_a_yes_no_search_reports_in_its_own_terms(tmp_path):
    result = modelsearch.search(customers(), "left", **SMALL)
    assert sorted(result.model.terms) == ["age", "plan[plus]"]
    folder = result.save(tmp_path / "report")
    record, text = json.loads((folder / "result.json").read_text()), (folder / "report.md").read_text()
    assert (record["distribution"], record["event"]) == ("binomial", "Yes")
    events, held_out = (
        result.validation.scores.observed,
        result.validation.scores.predictions["the model to use"],
    )
    assert record["validation"]["cv_log_loss"] == pytest.approx(log_loss(events, held_out))
    folds = [result.validation.fold_numbers == number for number in range(5)]
    areas = [roc_auc_score(events[fold], held_out[fold]) for fold in folds]
    pairs = [events[fold].sum() * (1 - events[fold]).sum() for fold in folds]
    assert record["validation"]["cv_auc"] == pytest.approx(np.average(areas, weights=pairs))
    for expected in (
        "Odds ratio",
        "Critical χ²",
        "Usual BIC",
        "Quantile",
        "its error (log loss)",
        "Analysis of deviance",
    ):
        assert expected.lower() in text.lower()
    for foreign in ("(Shapiro", "Breusch", "Adjusted R²", "RMSE", "least squares", "sum of squares"):
        assert foreign not in text
    found = modelsearch.load(folder).predict(customers(50, seed=1).assign(age=np.linspace(-200, 300, 50)))
    assert found.drop(columns="note").stack().between(0, 1).all()


def test_negative_binomial_models_are_listed_at_the_theta_that_ranked_them():
    options = {"exposure": "years", "distribution": "negative-binomial", "validate": False}
    result = modelsearch.search(customers(), "calls", **SMALL, **options)
    ranking = result.selection.ranking
    ranked = ranking.models.sse[ranking.order] * ranking.task.total_squares
    assert len(ranked) > 1
    assert [model.goodness.compared_deviance for model in result.models] == pytest.approx(ranked)


def test_a_count_model_leads_a_least_squares_winner_and_can_be_fitted_again():
    random = np.random.default_rng(2)
    frame = customers().assign(calls=lambda frame: random.poisson(np.exp((frame.age - 45) / 10)))
    result = modelsearch.search(frame, "calls", **SMALL | {"degree": 2})
    assert (result.best.distribution.name, result.model.distribution.name) == ("normal", "poisson")
    again = modelsearch.fit(frame, **refit(result.study, result.model).keywords).model
    assert again.term_table.estimate.tolist() == pytest.approx(result.term_table.estimate.tolist())
    for model in (result.best, result.model):
        ends = model.predict(frame)[["pi_low", "pi_high"]]
        assert ends.min(axis=None) == 0
        assert (ends % 1 == 0).all(axis=None)


def test_a_separating_predictor_is_named_and_not_called_useless():
    frame = customers().assign(refund=lambda frame: (frame.left == "Yes") * frame.years)
    result = modelsearch.search(frame, "left", **SMALL | {"predictors": ["age", "refund"]})
    assert "refund" not in result.validation.chosen
    text = result.summary(width=500)
    assert "Separation: refund" in text
    assert not any(
        "refund" in line for line in text.splitlines() if "No detectable" in line or "Small" in line
    )


def test_the_classifier_gives_the_logistic_fit_and_the_regressor_a_line():
    frame = customers()
    X, options = frame[["age", "plan"]], {"degree": 1, "validate": False}
    classifier = modelsearch.ModelSearchClassifier(**options).fit(X, frame.left)
    chances = modelsearch.fit(frame, "left", classifier.model_.terms).model.predict(frame).prediction
    assert classifier.classes_.tolist() == ["No", "Yes"]
    assert classifier.predict_proba(X)[:, 1] == pytest.approx(chances)
    assert classifier.predict(X).tolist() == np.where(chances > 0.5, "Yes", "No").tolist()

    y = np.where(frame.left == "Yes", 5.0, 3.0)
    regressor = modelsearch.ModelSearchRegressor(**options).fit(X[["age"]], y)
    assert regressor.predict(X[["age"]]) == pytest.approx(np.polyval(np.polyfit(frame.age, y, 1), frame.age))


@pytest.mark.parametrize("validate", [True, False])
def test_the_classifier_classifies_separable_rows_and_warns(validate):
    X = customers(100)[["age", "years"]]
    with pytest.warns(modelsearch.ModelSearchWarning, match="separated by age"):
        classifier = modelsearch.ModelSearchClassifier(degree=1, validate=validate).fit(X, X.age > 42)
    assert classifier.score(X, X.age > 42) == 1


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning", "ignore:The classes are separated")
def test_scikit_learns_own_checks():
    outcomes = check_estimator(
        modelsearch.ModelSearchClassifier(degree=1, max_predictors=2), expected_failed_checks=NOT_REPEATS
    )
    assert sum(outcome["status"] == "passed" for outcome in outcomes) > 40
