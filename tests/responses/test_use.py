"""Predictions, effects and saved files of yes/no and count models."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf

import modelsearch
from tests.decisions.by_hand import on_power_scale
from tests.responses.tables import customers

ENDS = ["prediction", "ci_low", "ci_high", "pi_low", "pi_high"]


def test_probabilities_and_average_effects_agree_with_statsmodels():
    frame = customers()
    result = modelsearch.fit(frame, "left", "plan, age")
    other = smf.logit("left ~ plan + age", frame.assign(left=1 * (frame.left == "Yes"))).fit(
        disp=0, tol=1e-12
    )
    new = frame.head(20).assign(age=np.linspace(-100, 200, 20))
    found = result.model.predict(new)
    expected = other.get_prediction(new).summary_frame()[["predicted", "ci_lower", "ci_upper"]]
    assert found[ENDS[:3]].to_numpy() == pytest.approx(expected.to_numpy(), rel=1e-6)
    assert found[ENDS[3:]].iloc[[0, 9, 19]].to_numpy().tolist() == [[0, 0], [0, 1], [1, 1]]

    margins = other.get_margeff(dummy=True)
    effects = pd.DataFrame(result.to_dict()["effects"])
    assert effects.estimate.tolist() == pytest.approx(margins.margeff, rel=1e-6)
    parts = zip(margins.margeff, margins.margeff_se, abs(other.tvalues[1:]), strict=True)
    expected = [on_power_scale(*part, 1.959964)[1:] for part in parts]
    np.testing.assert_allclose(effects[["ci_low", "ci_high"]], expected, rtol=1e-5)
    assert "P(left = Yes) is" in result.summary(width=500)


def test_count_intervals_are_whole_and_cover():
    model = modelsearch.fit(
        customers(), "calls", "plan, age", exposure="years", distribution="negative-binomial"
    ).model
    new = customers(4000, seed=1)
    found = model.predict(new, level=0.9)
    assert (found[ENDS[3:]] % 1 == 0).all(axis=None)
    assert 0.9 <= new.calls.between(found.pi_low, found.pi_high).mean() < 0.98
    assert (new.calls >= found.pi_high).mean() > 0.04  # One less would be too short.
    assert model.predict(new.assign(years=2 * new.years)).prediction.tolist() == pytest.approx(
        2 * found.prediction
    )

    unknown = model.predict(new.head(2).assign(years=[0, 1]))
    assert unknown.prediction.isna().tolist() == [True, False]
    assert "years must be above 0" in unknown.note[0]


def test_least_squares_predicts_no_negative_count():
    frame = customers()
    found = modelsearch.fit(frame, "calls", "age").model.predict(pd.DataFrame({"age": [-50, 40]}))
    assert found[ENDS].min(axis=None) == 0
    assert "below 0" in found.note[0]
    assert found.prediction[1] == pytest.approx(np.polyval(np.polyfit(frame.age, frame.calls, 1), 40))


def test_a_total_of_rare_events_has_a_binomial_s_spread():
    frame = customers(4000)
    model = modelsearch.fit(frame, "left", "age").model
    young = frame.head(2000).assign(age=0.0)
    chance = model.predict(young.head(1)).prediction[0]
    total = modelsearch.predict(model, young, total="all").iloc[0]
    assert chance < 0.03
    assert total.pi_high - total.prediction > 1.96 * np.sqrt(2000 * chance * (1 - chance))
    assert 0 <= total.pi_low < total.ci_low


def test_saved_models_answer_what_if_and_due_to(tmp_path):
    frame = customers()
    frame.to_csv(tmp_path / "customers.csv", index=False)
    result = modelsearch.fit(tmp_path / "customers.csv", "left", "plan, age")
    folder = result.save(tmp_path / "report")
    assert {"calibration.png", "roc.png"} <= {path.name for path in folder.rglob("*.png")}
    model = modelsearch.load(folder)
    assert model == result.model
    chances = [model.predict(rows).prediction for rows in (frame, frame.assign(age=frame.age + 5))]
    assert modelsearch.whatif(model, "age=+5").effect.estimate == pytest.approx(
        (chances[1] - chances[0]).mean()
    )
    parts = modelsearch.dueto(model, frame, "1..100", "101..400")
    assert parts.start.actual == pytest.approx((frame.left[:100] == "Yes").mean())
    assert sum(parts.parts.values()) == pytest.approx(chances[0][100:].mean() - chances[0][:100].mean())


def test_an_exposure_has_a_part_in_a_change_but_no_effect_of_its_own():
    frame = customers()
    result = modelsearch.fit(frame, "calls", "age", exposure="years")
    other = smf.glm("calls ~ age", frame, family=sm.families.Poisson(), exposure=frame.years).fit()
    (effect,) = result.to_dict()["effects"]
    assert effect["estimate"] == pytest.approx(other.params.age * frame.calls.mean())
    assert modelsearch.whatif(result.model, "years=+10%").effect.estimate == pytest.approx(
        frame.calls.mean() / 10
    )
    two = frame.iloc[[0, 0]].assign(years=[1.0, 3.0])
    parts = modelsearch.dueto(result.model, two, 1, 2)
    assert parts.parts == pytest.approx({"age": 0, "years": 2 * parts.start.predicted})
