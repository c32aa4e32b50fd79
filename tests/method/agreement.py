"""Running the product and the oracle on one table, and comparing them."""

import pytest

import modelsearch
from tests.oracle.searching import Search


def search(frame, target="y", **options):
    """Every other column is a predictor, and numbers stay numbers."""
    predictors = [name for name in frame if name not in (target, options.get("weights"))]
    numeric = [name for name in frame.select_dtypes("number") if name in predictors]
    defaults = {"predictors": predictors, "numeric": numeric, "jobs": 1, "validate": False}
    return modelsearch.search(frame, target, **defaults | options)


def assert_agrees(frame, target="y", **options):
    """Parent by parent, then model by model. Gives the oracle's search, for a test to see what it met."""
    expected = Search(frame, target, **options)
    result = search(frame, target, **{"interactions": "all"} | options)
    parents, models = result.parent_table, result.model_table
    definitions = [
        (degree, order, ", ".join(expected.design.names[position] for position in subset))
        for degree, order, subset in expected.parents
    ]
    assert (
        list(zip(parents.degree, parents.interaction_order, parents.predictors, strict=True)) == definitions
    )
    assert list(zip(parents.parent, parents.status, parents.removed, parents.eliminated, strict=True)) == [
        (f"M{number}", run.status, len(run.removed), len(run.eliminated))
        for number, run in enumerate(expected.runs, 1)
    ]
    assert list(parents.name) == expected.names
    terms = dict(zip(models.id, models.terms, strict=True))
    assert [terms[name] for name in parents.model if name] == [
        ", ".join(expected.spell(run.terms)) for run in expected.runs if run.status == "selected"
    ]
    assert list(zip(models.id, models.wins, strict=True)) == [(m.name, m.wins) for m in expected.ranking]
    sse = [model.sse for model in expected.ranking]
    assert list(models.sse) == pytest.approx(sse, rel=1e-8, abs=0)
    assert list(result.ranking.id) == list(models.id[:20])
    assert list(result.ranking.sse) == pytest.approx(sse[:20], rel=1e-8, abs=0)
    return expected
