"""Predictions, and the model file that they come from."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf

import modelsearch
from modelsearch import ModelSearchError
from modelsearch.storage import files as storage
from tests.samples import shop

COLUMNS = ["prediction", "ci_low", "ci_high", "pi_low", "pi_high"]
THEIRS = ["mean", "mean_ci_lower", "mean_ci_upper", "obs_ci_lower", "obs_ci_upper"]
STORED = Path(__file__).with_name("stored")


@pytest.fixture
def saved(tmp_path):
    model = modelsearch.fit(shop(), "sales", "price, ads^2, region").best
    (tmp_path / "model.json").write_text(storage.model_json(model))
    return tmp_path / "model.json"


@pytest.mark.parametrize("center", [False, True])
def test_intervals_equal_statsmodels(center):
    frame, new = shop(), shop(9, seed=1)
    model = modelsearch.fit(
        frame, "sales", "price, ads, ads^2, region, price:region", weights="w", center=center
    ).best
    expected = smf.wls("sales ~ price * region + ads + I(ads**2)", frame, weights=frame.w).fit()
    theirs = expected.get_prediction(new, weights=new.w).summary_frame(alpha=0.2)
    np.testing.assert_allclose(model.predict(new, level=0.8)[COLUMNS], theirs[THEIRS])


def test_every_row_and_column_is_kept(saved):
    new = pd.DataFrame(
        {"id": ["a", "b", "c"], "PRICE": [3, None, 99], "ads": 2, "region": [" west", "North", "North"]}
    )
    table = modelsearch.predict(saved, new)
    assert list(table) == [*new, *COLUMNS, "note"]
    assert table.note.tolist() == ["", "price is missing", "price is outside the fitted range"]
    assert table.prediction.notna().tolist() == [True, False, True]


def test_a_frames_index_is_kept_even_for_an_empty_row(saved):
    new = pd.DataFrame(
        {"price": [3, None, 4], "ads": [2, None, 2], "region": ["West", None, "West"]}, index=[7, 7, 1]
    )
    predictions = modelsearch.load(saved).predict(new)
    assert predictions.index.tolist() == [7, 7, 1]
    assert predictions.prediction.notna().tolist() == [True, False, True]


def test_an_empty_row_of_a_file_keeps_its_place(saved, tmp_path):
    (tmp_path / "new.csv").write_text("price,ads,region\n3,2,West\n,,\n4,2,West\n")
    assert modelsearch.predict(saved, tmp_path / "new.csv").note.tolist() == ["", "the row is empty", ""]


def test_the_fits_missing_marks_and_filter_apply_to_new_rows():
    frame = shop().assign(region=["West", "North"] * 60)
    frame.loc[0, "ads"] = -99
    model = modelsearch.fit(frame, "sales", "ads", missing=-99, where="region = West").best
    assert model.predict(frame).note[:2].tolist() == [
        "ads is missing",
        "the model was fitted only where region = West",
    ]
    change = modelsearch.dueto(model, frame, "3..10", "11..20").change
    assert change == pytest.approx(frame.sales[10:20:2].mean() - frame.sales[2:10:2].mean())


@pytest.mark.parametrize(
    ("where", "regions", "outside"),
    [
        ("region != North", ["West", "East"], [False, False]),
        ("region = West, East", ["West", "North"], [False, True]),
        ("region = West", ["North", "East"], [True, True]),
        ("region != North", [None, None], [True, True]),
        ("region != North", [7, 8], [False, False]),
    ],
)
def test_the_fits_filter_holds_on_rows_that_lack_one_of_its_levels(where, regions, outside):
    frame = shop().assign(region=["West", "North", "East"] * 40)
    model = modelsearch.fit(frame, "sales", "ads", where=where).best
    notes = model.predict(frame[:2].assign(region=regions)).note
    assert notes.str.contains("fitted only where").tolist() == outside


def test_dueto_keeps_to_the_fits_levels_when_one_is_absent():
    frame = shop().assign(region=["West", "North", "East"] * 40)
    model = modelsearch.fit(frame, "sales", "ads", where="region = West, East").best
    change = modelsearch.dueto(model, frame.assign(region=["West", "North"] * 60), "1..10", "11..20").change
    assert change == pytest.approx(frame.sales[10:20:2].mean() - frame.sales[0:10:2].mean())


def test_a_stray_word_in_the_filters_column_is_named():
    frame = shop().assign(year=[2020, 2021] * 60)
    model = modelsearch.fit(frame, "sales", "ads", where="year > 2020").best
    new = frame[:3].assign(year=["2021", "soon", "2020"])
    with pytest.raises(ModelSearchError, match="Row 2, column 'year' holds 'soon'"):
        model.predict(new)
    assert model.predict(new, missing="soon").note.str.contains("only where").tolist() == [False, True, True]


def test_a_missing_column_and_an_unseen_level_are_named(saved):
    with pytest.raises(ModelSearchError, match="needs the column 'ads'"):
        modelsearch.predict(saved, shop().drop(columns="ads"))
    with pytest.raises(
        ModelSearchError, match="Row 2 has region = 'East', a level that the model has not seen"
    ):
        modelsearch.predict(saved, shop(2).assign(region=["West", "East"]))


def test_a_saved_model_opens_whole(tmp_path):
    result = modelsearch.search(
        shop(), "sales", weights="w", transform="sales=sqrt", center=True, hierarchy=True
    )
    model = modelsearch.load(result.save(tmp_path))
    assert model == result.best
    assert (model.options["hierarchy"], model.verdict) == (True, result.validation.verdict)


def test_a_model_stored_in_format_1_predicts_as_it_did():
    table = modelsearch.predict(STORED / "format-1.json", STORED / "format-1-rows.csv")
    np.testing.assert_allclose(
        table[COLUMNS], table[[f"{name} (input)" for name in COLUMNS]].astype(float), rtol=1e-10
    )


def resealed(content, **changes):
    content = {name: value for name, value in content.items() if name != "sha256"}
    content["model"] |= changes
    return json.dumps(content | {"sha256": storage._digest(content)})


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda text: text[:300], "not JSON"),
        (lambda text: "[]", "not a saved model"),
        (lambda text: text.replace('"format": 4', '"format": 5'), "newer modelsearch"),
        (lambda text: text.replace('"rows": 120', '"rows": 121'), "changed since it was saved"),
        (lambda text: resealed(json.loads(text), unknown=1), "do not fit together"),
        (lambda text: resealed(json.loads(text.replace('"origin":', '"start":'))), "do not fit together"),
        (lambda text: resealed(json.loads(text.replace('"wins": null,', ""))), "do not fit together"),
        (lambda text: resealed(json.loads(text) | {"format": 0}), "do not fit together"),
        (lambda text: resealed(json.loads(text), standardised=[1]), "do not fit together"),
        (lambda text: resealed(json.loads(text), equation="__import__('os')"), "do not fit together"),
    ],
)
def test_a_damaged_or_newer_model_is_refused(saved, damage, message):
    saved.write_text(damage(saved.read_text()))
    with pytest.raises(ModelSearchError, match=message):
        modelsearch.load(saved)
