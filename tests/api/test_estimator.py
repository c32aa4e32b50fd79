import numpy as np
import polars as pl
import pytest
import statsmodels.api as sm
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

import modelsearch
from tests.samples import NOT_REPEATS, shop, signal


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
def test_scikit_learns_own_checks():
    # A small family keeps the checks' ten-column problems quick.
    outcomes = check_estimator(
        modelsearch.ModelSearchRegressor(degree=2, max_predictors=2), expected_failed_checks=NOT_REPEATS
    )
    assert sum(outcome["status"] == "passed" for outcome in outcomes) > 40


def test_in_a_pipeline():
    frame = signal()
    pipeline = make_pipeline(StandardScaler(), modelsearch.ModelSearchRegressor())
    assert cross_val_score(pipeline, frame.drop(columns="y"), frame.y, cv=3).min() > 0.85


def test_a_frame_with_a_category_gives_the_searchs_own_model():
    frame = shop()
    estimator = modelsearch.ModelSearchRegressor(validate=False, options={"weights": "w"})
    predicted = estimator.fit(frame.drop(columns="sales"), frame.sales).predict(frame.drop(columns="sales"))
    best = modelsearch.search(frame, "sales", weights="w", validate=False).best
    assert "region" in str(best.terms)
    np.testing.assert_allclose(predicted, best.predict(frame).prediction)


@pytest.mark.parametrize(
    ("columns", "gap"), [("price ads", "ads"), ("price ads region", "ads"), ("price ads region", "region")]
)
def test_a_missing_value_is_refused_whatever_the_columns_hold(columns, gap):
    frame = shop()
    whole = frame[columns.split()]
    gappy = whole.assign(**{gap: whole[gap].mask(whole.index == 3)})
    estimator = modelsearch.ModelSearchRegressor(validate=False)
    with pytest.raises(ValueError, match="contains NaN"):
        estimator.fit(gappy, frame.sales)
    with pytest.raises(ValueError, match="contains NaN"):
        estimator.fit(whole, frame.sales).predict(gappy)


def test_a_row_that_cannot_be_predicted_is_an_error():
    frame = shop()
    X = frame[["price", "ads", "region"]]
    estimator = modelsearch.ModelSearchRegressor(validate=False).fit(X, frame.sales)
    with pytest.raises(ValueError, match=r"X.iloc\[3\] cannot be predicted: .*region"):
        estimator.predict(X.assign(region=X.region.mask(X.index == 3, "")))


def test_sample_weights_are_those_of_weighted_least_squares():
    frame = signal(80, 3)
    weights, X = np.random.default_rng(0).uniform(0.2, 5, 80) * (np.arange(80) >= 5), frame.drop(columns="y")
    fitted = modelsearch.ModelSearchRegressor(degree=1, interactions=0).fit(
        X, frame["y"], sample_weight=weights
    )
    columns = sm.add_constant(X[fitted.model_.terms])
    np.testing.assert_allclose(fitted.predict(X), sm.WLS(frame["y"], columns, weights).fit().predict(columns))


def test_a_polars_frame_is_as_good_as_a_pandas_one():
    frame = shop()
    other = pl.DataFrame(frame.to_dict("list")).with_columns(pl.col("region").cast(pl.Categorical))
    ours, theirs = (modelsearch.search(one, "sales") for one in (frame, other))
    assert ours.model.terms == theirs.model.terms
    np.testing.assert_allclose(
        *(modelsearch.predict(ours.model, one)["prediction"] for one in (frame, other))
    )
    estimators = (
        modelsearch.ModelSearchRegressor().fit(one[["price", "region"]], one["sales"])
        for one in (frame, other)
    )
    np.testing.assert_allclose(*(one.predict(other[["price", "region"]]) for one in estimators))
