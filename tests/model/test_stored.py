"""Files that earlier releases wrote give the numbers that those got from them. Never write these files again."""

import json
from pathlib import Path

import pandas as pd
import pytest

import modelsearch
from modelsearch.model import storage

STORED = Path(__file__).with_name("stored") / "format-1"
EXPECTED = json.loads((STORED / "expected.json").read_text(encoding="utf-8"))
LATER = [
    pytest.param(file.with_name(f"{name}.json"), expected, id=f"{file.parent.name}-{name}")
    for file in sorted(STORED.parent.glob("format-[2-9]/expected.json"))
    for name, expected in json.loads(file.read_text(encoding="utf-8")).items()
]


def assert_columns(table, expected, rel=1e-9):
    for name, values in expected.items():
        found = [None if pd.isna(value) else value for value in table[name]]
        close = [pytest.approx(value, rel=rel) if isinstance(value, float) else value for value in values]
        assert found == close, name


@pytest.mark.parametrize("name", EXPECTED)
def test_a_stored_model_gives_the_numbers_that_it_gave(name):
    model, expected = modelsearch.load(STORED / f"{name}.json"), EXPECTED[name]
    assert_columns(model.term_table, expected["terms"])
    assert model.r2 == pytest.approx(expected["r2"])
    assert model.criteria == pytest.approx(expected["criteria"])
    assert_columns(model.predict(STORED / "rows.csv"), expected["predictions"])
    effects = modelsearch.whatif(model, expected["changes"], typical=True)
    effect = effects.effect and [effects.effect.estimate, effects.effect.low, effects.effect.high]
    marginals, kept = expected["marginals"], 3
    if model.response != model.target:  # These intervals took the typical row's own prediction as known.
        assert effect == pytest.approx(expected["effect"], rel=0.06)
        marginals, kept = {name: marginals[name] for name in marginals if not name.startswith("ci_")}, 1
    assert (effect and effect[:kept]) == (
        expected["effect"] and pytest.approx(expected["effect"][:kept], rel=1e-9)
    )
    assert_columns(effects.marginal_table, marginals, rel=1e-6)


@pytest.mark.parametrize("name", EXPECTED)
def test_a_stored_model_keeps_its_record_and_can_be_saved_again(name, tmp_path):
    stored = json.loads((STORED / f"{name}.json").read_text(encoding="utf-8"))["model"]
    model = modelsearch.load(STORED / f"{name}.json")
    (tmp_path / "model.json").write_text(storage.model_json(model), encoding="utf-8")
    saved = json.loads((tmp_path / "model.json").read_text(encoding="utf-8"))["model"]
    for key in ("id", "rows", "confidence", "errors", "wins", "wald", "verdict", "options"):
        assert saved[key] == stored[key]
    assert modelsearch.load(tmp_path) == model


@pytest.mark.parametrize(("file", "expected"), LATER)
def test_a_model_of_a_later_format_predicts_as_it_did_inside_and_outside_its_range(file, expected, tmp_path):
    model = modelsearch.load(file)
    assert_columns(model.term_table, expected["terms"])
    assert_columns(model.predict(file.with_name("rows.csv")), expected["predictions"])
    (tmp_path / "model.json").write_text(storage.model_json(model), encoding="utf-8")
    assert modelsearch.load(tmp_path) == model
