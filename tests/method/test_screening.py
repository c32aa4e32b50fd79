"""Wide tables with a known truth."""

import numpy as np
import pandas as pd
import pytest

import modelsearch
from modelsearch.engine.screening import screen
from modelsearch.validation.scores import METHOD


def wide(predictors, rows=300, seed=0):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(random.normal(size=(rows, predictors))).add_prefix("x")
    return frame.assign(y=random.normal(size=rows))


def search(frame, **options):
    return modelsearch.search(frame, "y", **{"validate": False, "jobs": 1} | options)


def survivors(frame, count, **options):
    design = search(frame, degree=1, interactions=0, max_predictors=1, **options).study.design
    return [design.encoding.predictors[position].name for position in screen(design, count)]


@pytest.mark.parametrize("predictors", [40, 200, 2_000])
def test_the_winner_holds_all_ten_true_predictors(predictors):
    frame = wide(predictors)
    true = list(frame.columns[1 : predictors : predictors // 10])
    result = search(frame.assign(y=frame.y + frame[true].sum(axis=1)))
    assert set(true) <= set(result.best.terms)


@pytest.mark.parametrize(
    ("effect", "true"),
    [
        ("x7 ** 2", {"x7"}),
        ("x7 * x150", {"x7", "x150"}),
        ("x7 * (g == 'a') - x7 * (g == 'b')", {"x7", "g"}),
        ("1.0 * (g == 'c')", {"g"}),
        ("5 * (x7 - twin)", {"x7", "twin"}),
        ("0.5 * x7 * x150 + 4 * (x1 + x2 + x3)", {"x7", "x150", "x1", "x2", "x3"}),
    ],
)
def test_effects_without_a_correlation_survive(effect, true):
    frame, random = wide(200), np.random.default_rng(1)
    frame = frame.assign(
        g=random.choice(list("abc"), 300), twin=0.8 * frame.x7 + 0.3 * random.normal(size=300)
    )
    assert set(survivors(frame.assign(y=frame.y + frame.eval(effect, engine="python")), len(true))) == true


def test_units_origins_and_reference_levels_do_not_matter():
    frame = wide(30).assign(g=np.random.default_rng(1).choice(list("abcd"), 300))
    frame["y"] += 0.3 * frame.x3 * (frame.g == "a")
    changed = frame.assign(x3=2_000 + frame.x3, x4=-1e6 * frame.x4, y=frame.y / 1e9)
    assert survivors(frame, 12, reference={"g": "a"}) == survivors(changed, 12, reference={"g": "c"})


@pytest.mark.parametrize("rows", [5, 12, 300])
def test_the_count_is_filled_however_little_there_is_to_find(rows):
    frame = wide(70, rows)
    assert len(set(survivors(frame, 60))) == len(set(survivors(frame.assign(y=frame.x1), 60))) == 60


def test_weights_count():
    frame = wide(30).assign(w=np.resize([1, 1e-6], 300))
    frame["y"] += np.where(frame.w == 1, frame.x5, 50 * frame.x9)
    assert survivors(frame, 1, weights="w") == ["x5"]


def test_the_report_and_explain_agree_on_what_was_searched():
    frame = wide(30, 100).eval("y = y + x29 + x20 * x25")
    result = search(frame, keep="x0:x1")
    searched = set(", ".join(result.parent_table.predictors).split(", "))
    assert {"x20", "x25", "x29"} <= searched
    assert result.to_dict()["screened_out"] == [n for n in frame if n not in {*searched, "x0", "x1", "y"}]
    assert all("x0:x1" in terms for terms in result.model_table.terms)
    assert f"possible models left out {result.screened_out[0]}, " in result.summary(999)
    explained = modelsearch.explain(frame, "y", parent=result.best.id, keep="x0:x1")
    assert list(map(str, explained.trace.remaining)) == result.best.terms
    row = result.parent_table.set_index("name").loc[result.best.id]
    assert ", ".join(explained.trace.predictors) == row.predictors
    assert search(frame, max_predictors=2).screened_out == []


def test_screening_is_repeated_in_folds_and_shuffles():
    """Chosen once from all rows, the best of 100 noise predictors would beat every shuffle and predict well."""
    results = [search(wide(100, 30, seed), validate=True, degree=1) for seed in range(4)]
    assert sum(result.validation.chance.as_good == 0 for result in results) <= 1
    assert all(result.validation.scores.r2(METHOD) < 0.1 for result in results)
