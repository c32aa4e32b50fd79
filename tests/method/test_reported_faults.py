"""DataSummary on which users of other regression tools have reported a crash or a wrong result."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm

import modelsearch
from modelsearch.errors import ModelSearchError
from tests.method import tables
from tests.method.agreement import assert_agrees, search


def test_one_unrelated_predictor_gives_no_model():
    result = search(tables.numeric(0, predictors=1).assign(y=tables.noise(0, 60)))
    assert result.best is None
    assert result.status_counts == {"global_test_failed": 3}
    assert result.ranking.empty


def test_five_rows_and_six_predictors():
    frame = tables.numeric(0, rows=5, predictors=6).eval("y = x0 + y / 100")
    runs = assert_agrees(frame, degree=1).runs
    fitted = [run for run in runs if run.status != "too_many_terms"]
    assert {len(run.terms) for run in fitted} == {1}
    assert search(frame, degree=1).status_counts["too_many_terms"] == len(runs) - len(fitted) > 0


def test_an_exact_sum_with_an_idle_predictor():
    best = search(tables.numeric(0, rows=30).eval("y = x0 + x1")).best
    assert (best.terms, best.exact, best.sse) == (["x0", "x1"], True, 0)
    assert list(best.term_table.estimate) == pytest.approx([0, 1, 1], abs=1e-12)
    assert best.term_table.t.isna().all()


def test_a_sum_of_predictors_that_no_pair_gives_away():
    frame = tables.numeric(0).eval("x2 = x0 + x1")
    assert np.triu(frame.corr().abs(), 1).max() < 0.95
    assert_agrees(frame, degree=2)
    trace = modelsearch.explain(frame, "y", 7).trace
    assert (trace.predictors, list(map(str, trace.dependent))) == (("x0", "x1", "x2"), ["x2"])
    assert trace.global_test.df1 == 2


def test_dollars_and_thousands_of_dollars():
    frame = tables.numeric(0, predictors=2).eval("x0 = 12345 * x0")
    result = search(frame.assign(thousands=frame.x0 / 1000))
    assert result.study.predictors == ["x0", "x1"]
    assert any("thousands" in note for note in result.study.notes)
    pd.testing.assert_frame_equal(result.model_table, search(frame).model_table)


@pytest.mark.parametrize(("origin", "unit"), [(2e14, 1.0), (0.0, 1e-12)])
def test_a_huge_origin_or_a_tiny_unit(origin, unit):
    steps = np.random.default_rng(0).permutation(60).astype(float)
    y = 3 + 2 * steps + tables.noise(0, 60)
    intercept, slope = sm.OLS(y, sm.add_constant(steps)).fit().params
    best = search(pd.DataFrame({"x": origin + unit * steps, "y": y})).best
    assert best.terms == ["x"]
    assert list(best.term_table.estimate) == pytest.approx(
        [intercept - slope * origin, slope / unit], rel=1e-9
    )


def test_the_cube_of_a_large_integer():
    x = np.random.default_rng(0).integers(1_000_000, 5_000_000, 60)
    frame = pd.DataFrame({"x": x, "y": (x / 1e6) ** 3 + tables.noise(0, 60)})
    assert assert_agrees(frame).ranking[0].terms == ["x^3"]
    assert search(frame).best.term_table.estimate[1] == pytest.approx(1e-18, rel=0.02, abs=0)


def test_a_blank_in_an_eliminated_predictor_costs_every_model_the_row():
    frame = tables.numeric(0).eval("y = x0 - x2") + tables.noise(0, (60, 4), 0.1)
    frame.loc[4, "x1"] = np.nan
    result = search(frame, degree=1)
    assert not any("x1" in term for term in result.best.terms)
    assert {model.rows for model in result.models} == {59}
    assert_agrees(frame, degree=1)


def test_renamed_levels_give_the_same_models():
    frame = tables.mixed(0, rows=69).assign(g=np.resize(["north", "south", "west"], 69))
    frame["y"] += 2 * (frame.g == "west")
    names = {"north": "zz", "south": "mm", "west": "aa"}
    before, after = search(frame).model_table, search(frame.assign(g=frame.g.map(names))).model_table
    assert before.terms.str.contains("west").any()
    pd.testing.assert_frame_equal(before.assign(terms=before.terms.replace(names, regex=True)), after)


def test_a_level_seen_once_is_pointed_out():
    frame = tables.mixed(0)
    frame.loc[16, ["g", "y"]] = "east", 40.0
    assert_agrees(frame, degree=1)
    assert any("east" in note and "17" in note for note in search(frame).study.notes)


def test_76_predictors():
    frame = tables.numeric(0, rows=200, predictors=76).eval("y = 3 * x1 - 3 * x70 + y / 10")
    result = modelsearch.search(frame, "y", validate=False)
    assert not result.family.complete
    assert all(name in " ".join(result.best.terms) for name in ("x1", "x70"))
    with pytest.raises(ModelSearchError, match=r"8\.6e24 parent models.*interactions=, max_predictors="):
        search(frame, interactions="all")
