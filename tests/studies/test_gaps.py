"""Gaps, codes and answers that are not quantities."""

import numpy as np
import pandas as pd
import pyreadstat
import pytest

import modelsearch
from modelsearch.report.reproduction import refit_command
from tests.predictive.test_models import real, search
from tests.predictive.test_textbook import screen
from tests.refusals import refused
from tests.samples import noise


def gappy(seed=0, rows=200):
    random = np.random.default_rng(seed)
    frame = (noise(rows, 3, seed) - 2).assign(kind=random.choice(list("abc"), rows))
    frame = frame.assign(x2=frame.x1 + frame.x2)
    frame = frame.assign(y=frame.y + 2 * frame.x1 + frame.x2 + 2 * (frame.kind == "b"))
    lost = {name: random.random(rows) < 0.1 + 0.3 * (frame.y > 0) for name in ("x1", "kind")}
    return frame.assign(**{name: frame[name].mask(gaps) for name, gaps in lost.items()})


@pytest.mark.parametrize(
    ("frame", "target", "terms", "estimates", "errors"),
    [
        (
            real("datasets", "airquality").iloc[:, :4],
            "Temp",
            "Ozone, Solar.R, Wind",
            [0.16534, 0.00917, -0.38504],
            [0.02502, 0.00739, 0.20165],
        ),
        (
            real("MASS", "Pima.tr2"),
            "type",
            "glu, bmi, skin, bp",
            [0.03874, 0.08122, 0.00137, 0.00208],
            [0.00576, 0.03429, 0.02145, 0.01335],
        ),
    ],
)
def test_pooled_estimates_are_those_of_mice(frame, target, terms, estimates, errors):
    table = modelsearch.fit(frame, target, terms, gaps="impute").term_table[1:]
    assert (abs(table.estimate - estimates) < 0.4 * np.array(errors)).all()
    np.testing.assert_allclose(table.std_error, errors, rtol=0.2)


def test_a_search_imputes_and_a_fit_drops(tmp_path):
    frame, complete = gappy(), len(gappy().dropna())
    result = search(frame, "y")
    assert (result.to_dict()["rows_used"], result.to_dict()["rows_imputed"]) == (200, 200 - complete)
    assert "gaps='impute'" in refit_command(result.study, result.model)
    assert "drop_rows" not in refit_command(result.study, result.model)
    truth = pd.Series({"x1": 2.0, "x2": 1.0})
    found = result.term_table.set_index("term").loc[truth.index]
    assert ((found.ci_low < truth) & (truth < found.ci_high)).all()
    report = (result.save(tmp_path / "out") / "report.md").read_text(encoding="utf-8")
    assert "a gap is imputed" in report.split("\n## ")[0]
    assert "Complete rows" in report
    assert (
        search(frame, "y", gaps="drop", predictors="x1, kind").model.rows
        == modelsearch.fit(frame, "y", "x1, kind").model.rows
        == complete
    )


def test_a_few_gaps_or_a_missing_response_are_dropped():
    frame = noise(100, 2).assign(y=lambda rows: (rows.y + rows.x1).mask(rows.index < 20))
    frame.loc[50:52, "x1"] = np.nan
    assert (search(frame, "y").model.rows, search(frame, "y", gaps="impute").model.rows) == (77, 80)


def test_a_row_with_a_gap_gets_a_note_and_a_wider_interval():
    model = search(gappy(), "y").model
    rows = pd.DataFrame({"x1": [1.0, np.nan], "x2": 2.0, "x3": 0.0, "kind": "a"})
    whole, lacking = model.predict(rows).itertuples()
    assert lacking.prediction == pytest.approx(whole.prediction, abs=0.5)  # Given x2, x1 is half of it.
    assert lacking.pi_high - lacking.pi_low > 1.2 * (whole.pi_high - whole.pi_low)
    assert (whole.note, lacking.note) == ("", "x1 is missing, and estimated from the other columns")


def test_a_saved_model_finds_its_imputed_rows_again(tmp_path):
    gappy().to_csv(tmp_path / "a.csv", index=False)
    result = search(tmp_path / "a.csv", "y")
    live, saved = (
        modelsearch.whatif(one, "x1=+10%") for one in (result.model, result.save(tmp_path / "out"))
    )
    assert saved.to_json() == live.to_json()


def test_imputation_ignores_the_order_of_the_rows():
    one, other = (
        search(rows, "y").term_table.estimate for rows in (gappy(), gappy().sample(frac=1, random_state=0))
    )
    assert one[1:3].tolist() == pytest.approx(other[1:3].tolist())


def test_imputing_with_the_response_makes_no_signal():
    frames = (gappy(seed, 80).assign(y=noise(80, 1, 100 + seed).y) for seed in range(25))
    assert sum(search(frame, "y").validation.signal for frame in frames) <= 3


def test_imputing_is_refused_by_name_where_it_does_not_work():
    with refused("--gaps impute does not work with --absorb"):
        modelsearch.fit(gappy(), "y", "x1", gaps="impute", absorb="kind")


def test_a_column_whose_gaps_give_away_the_response_is_left_out():
    frame = noise(150, 2).assign(bought=lambda rows: rows.pop("y") + rows.x1 > 4)
    result = search(frame.assign(basket=(50 + frame.x2**2).where(frame.bought)), "bought")
    assert result.to_dict()["left_out"] == {"basket": "its gaps give away the response"}
    assert result.model.rows == 150


@pytest.mark.parametrize("code", [999, -99, -200, -9999])
def test_a_code_is_asked_about(code):
    frame = noise(60, 2).assign(age=np.arange(60.0) + 20, count=np.arange(60.0) % 19 * 111 - 999)
    coded = frame.assign(age=frame.age.mask(frame.index < 3, code))
    with refused(f"'age' holds {code} in 3 rows.*--missing 'age={code}'.*--numeric"):
        modelsearch.fit(coded, "y", "age")
    assert modelsearch.fit(coded, "y", "age, count", missing=f"age={code}").model.rows == 57
    assert modelsearch.fit(coded, "y", "age", numeric="age").model.rows == 60


@pytest.mark.parametrize(
    "values", [[0, 0, 40, 45, 50], [99, 99, 80, 60, 95], [-1, -1, 0, 1, 2], [92, 95, 99, 99, 93]]
)
def test_a_real_value_is_no_code(values):
    assert modelsearch.fit(noise(20, 1).assign(x=values * 4), "y", "x").model.rows == 20


def test_limits_can_be_kept_as_numbers():
    frame = noise(8, 1).assign(x=["<0.05", "0.2", "3", "10+", "1.5", "> 10", "4", "0.7"])
    with refused("--numeric x: a value below a limit counts as half"):
        modelsearch.fit(frame, "y", "x")
    model = modelsearch.fit(frame, "y", "x", numeric="x").model
    line = np.polyfit(x := [0.025, 0.2, 3, 10, 1.5, 10, 4, 0.7], frame.y, 1)
    np.testing.assert_allclose(model.predict(frame).prediction, np.polyval(line, x))


def test_non_answers_are_set_aside(tmp_path):
    frame = noise(90, 1).assign(y=lambda rows: np.where(rows.index < 9, 8, 1 + (rows.y + rows.x1 > 4)))
    labels = {1: "No", 2: "Yes", 8: "Don't know"}
    pyreadstat.write_sav(frame, tmp_path / "a.sav", variable_value_labels={"y": labels})
    expected = modelsearch.fit(frame[9:], "y", "x1").term_table
    for source in (tmp_path / "a.sav", frame.assign(y=frame.y.map(labels))):
        result = modelsearch.fit(source, "y", "x1")
        pd.testing.assert_frame_equal(result.term_table, expected)
        assert "9 rows are set aside" in screen(result)


def test_three_classes_are_refused_as_such(tmp_path):
    frame = noise(30, 1).assign(y=[1, 2, 3] * 10)
    pyreadstat.write_sav(
        frame, tmp_path / "a.sav", variable_value_labels={"y": {1: "low", 2: "mid", 3: "high"}}
    )
    with refused("has 3 classes.*--numeric y"):
        modelsearch.fit(tmp_path / "a.sav", "y", "x1")
    assert modelsearch.fit(tmp_path / "a.sav", "y", "x1", numeric="y").model.distribution.name == "normal"


@pytest.mark.parametrize("target", ["sqrt(y)", "log(y)"])
def test_an_imputed_row_counts_once_in_the_smearing(target):
    """The rows with gaps lie far below the others, so counting each imputation would pull every mean down."""
    x, z, errors = np.random.default_rng(0).normal(size=(3, 200))
    frame = pd.DataFrame({"x": x, "z": np.where(errors < -1.3, np.nan, z), "y": (6 + x + errors) ** 2})
    model = modelsearch.fit(frame, target, "x, z", gaps="impute").model
    assert model.predict(frame).prediction.mean() == pytest.approx(frame.y.mean(), rel=0.02)
