"""Which rows a saved model averages over, and what it does without them."""

import json
import shutil

import numpy as np
import pandas as pd
import pytest

import modelsearch
from modelsearch import ModelSearchError
from tests.decisions.by_hand import numbers
from tests.samples import shop

CURVED = "log(ads), ads:region, lag1(price)"


@pytest.fixture
def project(tmp_path):
    frame = (
        shop().assign(week=pd.date_range("2023-01-02", periods=120, freq="7D")).sample(frac=1, random_state=0)
    )
    frame.loc[[5, 70], "ads"] = np.nan
    (tmp_path / "project").mkdir()
    frame.to_csv(tmp_path / "project" / "shop.csv", index=False, sep=";", decimal=",")
    return tmp_path / "project"


def saved(project, terms, **options):
    result = modelsearch.fit(project / "shop.csv", "sales", terms, time="week", **options)
    return result.best, result.save(project / "reports" / "one")


def test_the_rows_are_found_again_after_the_project_moves(project):
    model, folder = saved(project, CURVED, where="week >= 2023-03-01", weights="w")
    stored = (folder / "model.json").read_text("utf-8")
    assert json.loads(stored)["model"]["origin"]["file"] == "../../shop.csv"
    assert str(project) not in stored
    assert repr(float(model.origin.rows.columns["sales"][7])) not in stored
    moved = shutil.move(project, project.with_name("moved"))
    again, before = (
        modelsearch.whatif(one, ["ads=+1", "price=+5%"]) for one in (f"{moved}/reports/one", model)
    )
    assert (again.over, again.rows) == ("fitted rows", model.rows)
    assert numbers(again.effect) == pytest.approx(numbers(before.effect))


def test_a_searched_model_finds_the_rows_for_its_refit(project):
    result = modelsearch.search(project / "shop.csv", "sales", jobs=1)
    again, before = (modelsearch.whatif(one, "w=+1") for one in (result.save(project / "out"), result.model))
    assert numbers(again.effect) == pytest.approx(numbers(before.effect))
    fewer = modelsearch.whatif(result.model, "ads=+1", data=shop().drop(columns=["w", "sales"]))
    assert fewer.effect.low < fewer.effect.estimate < fewer.effect.high


def test_changed_or_missing_rows_are_asked_for(project):
    model, folder = saved(project, CURVED)
    file = project / "shop.csv"
    shutil.copy(file, project / "copy.csv")
    file.write_text(file.read_text().replace("West", "South", 1))
    with pytest.raises(
        ModelSearchError, match=r"ads depends on the rows.*has changed since.*data=.*typical=True"
    ):
        modelsearch.whatif(folder, "ads=+1")
    file.unlink()
    with pytest.raises(ModelSearchError, match="no longer there"):
        modelsearch.whatif(folder, "ads=+1")
    given = modelsearch.whatif(folder, "ads=+1", data=project / "copy.csv")
    assert numbers(given.effect) == pytest.approx(numbers(modelsearch.whatif(model, "ads=+1").effect))


@pytest.mark.parametrize(
    ("terms", "question"),
    [
        (CURVED, {"changes": "price=+5%", "spend": "price"}),
        (CURVED, {"changes": "ads=+1", "at": "ads=3,region=West"}),
        ("adstock(ads, 0.5), lag1(sales), region", {"changes": "ads=2"}),
    ],
)
def test_an_answer_that_is_the_same_for_any_rows_needs_none(project, terms, question):
    file = project / "shop.csv"
    pd.read_csv(file, sep=";", decimal=",").fillna(4.0).to_csv(file, index=False)
    model, folder = saved(project, terms)
    file.unlink()
    without, with_rows = (modelsearch.whatif(one, **question) for one in (folder, model))
    assert without.over == "any rows"
    assert numbers(without.total) == pytest.approx(numbers(with_rows.total))
    assert without.outside == with_rows.outside[: len(without.outside)]
    assert without.save(project / "answer").exists()
    with pytest.raises(ModelSearchError, match="region depends on the rows"):
        modelsearch.whatif(folder, "region=West")


def test_an_example_needs_no_file(tmp_path):
    folder = modelsearch.fit(example="andy", terms="advert, advert^2").save(tmp_path)
    assert modelsearch.whatif(folder, "advert=+1").over == "fitted rows"
