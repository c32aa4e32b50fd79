"""Bad input gets a message that names the cause and the remedy."""

import numpy as np
import pytest

import modelsearch
from modelsearch import ModelSearchError
from tests.samples import noise, shop


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"target": None}, "target=.*price, ads, region"),
        ({"target": "sale"}, "Did you mean 'sales'"),
        ({"degre": 2}, "Did you mean 'degree'"),
        ({"degree": 4}, "degree= takes a whole number that is at least 1 and at most 3"),
        ({"alpha": float("nan")}, "alpha= takes a number"),
        ({"interactions": -1}, "interactions= is 0, 1, 2"),
        ({"jobs": 0}, "jobs= is 1 or more"),
        ({"method": "lasso"}, "one of forward, backward, stepwise"),
        ({"rules": False}, "rules=False.*Add exact=True"),
        ({"exact": True, "method": "forward"}, "Use one"),
        ({"holdout": 0.99}, "leaves 1 of the 120 rows"),
        ({"resume": True}, "resume=True needs checkpoint="),
        ({"keep": "prise"}, "Did you mean 'price'"),
        ({"keep": "price^"}, "Cannot read the terms"),
        ({"keep": "region^2"}, "by itself"),
        ({"keep": "region[North]"}, "reference level"),
        ({"keep": "price[2]"}, "categorical='price'"),
        ({"sign": "price=up"}, "PREDICTOR=\\+"),
        ({"sign": "region=+"}, "needs a level"),
        ({"reference": "region=East"}, "no level 'East'"),
        ({"reference": "price=2"}, "needs a category"),
        ({"transform": "price=cube"}, "log, log1p"),
        ({"transform": "region=log"}, "is a category"),
        ({"composite": "score=price+ads"}, "NAME=mean"),
        ({"composite": "w=mean(price,ads)"}, "Two variables would be called 'w'"),
        ({"lag": "price=1"}, "needs time="),
        ({"where": "price > 5.9"}, "Too few rows: . of 120.*where="),
        ({"example": "fresh"}, "either a data file or example='fresh'"),
    ],
)
def test_bad_options(options, message):
    with pytest.raises(ModelSearchError, match=message):
        modelsearch.search(shop(), **{"target": "sales"} | options)


@pytest.mark.parametrize(
    ("frame", "message"),
    [
        (noise().assign(y=0.1), "response 'y' is constant"),
        (noise(4), "Too few rows: 4 of 4"),
        (noise().assign(y=[1.0, 2] + [np.nan] * 58), "58 miss a value \\(y: 58\\)"),
        (noise(predictors=1).assign(x1=5), "No column can be a predictor.*constant"),
        (noise().assign(y=lambda rows: rows.y * 1e200), "Change its units"),
    ],
)
def test_bad_data(frame, message):
    with pytest.raises(ModelSearchError, match=message):
        modelsearch.search(frame, "y")


def test_bad_requests_for_named_models():
    with pytest.raises(ModelSearchError, match="terms="):
        modelsearch.fit(shop(), "sales")
    with pytest.raises(ModelSearchError, match="needs at least 6 rows"):
        modelsearch.fit(noise(5), "y", "x1, x2, x3, x4")
    with pytest.raises(ModelSearchError, match="Name 2 to 26 models"):
        modelsearch.compare(shop(), "sales", ["price"])
    with pytest.raises(ModelSearchError, match="from 1 to 12"):
        modelsearch.explain(example="fresh", parent=13)
    with pytest.raises(ModelSearchError, match="Separate terms with commas"):
        modelsearch.fit(shop(), "sales", "sales ~ price")
    with pytest.raises(ModelSearchError, match="is the response"):
        modelsearch.fit(shop(), "sales", "sales")
