"""Treatments, designed experiments and few groups."""

from itertools import product

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from statsmodels.stats.anova import anova_lm

import modelsearch
from tests.predictive.test_models import real, search
from tests.predictive.test_textbook import screen
from tests.refusals import refused
from tests.samples import noise


def factorial(seed, count=4):
    frame = pd.DataFrame(product([-1, 1], repeat=count), columns=list("abcde"[:count]))
    return frame.assign(y=np.random.default_rng(seed).normal(size=len(frame)))


def composite(seed):
    points = [*product([-1, 1], repeat=2), *1.414 * np.eye(2), *-1.414 * np.eye(2), *[(0, 0)] * 5]
    frame = pd.DataFrame(np.array(points, float), columns=["a", "b"])
    return frame.assign(y=np.random.default_rng(seed).normal(size=len(frame)))


def test_a_treatment_s_effect_is_the_title_and_is_that_of_its_terms(tmp_path):
    frame = real("MatchIt", "lalonde")
    result = search(frame, "re78", treatment="treat")
    (effect,), text = result.to_dict()["treatment_effects"], screen(result)
    again = (
        modelsearch.fit(frame, "re78", result.model.terms, errors="hc3")
        .term_table.set_index("term")
        .loc["treat"]
    )
    assert [effect[key] for key in ("estimate", "ci_low", "ci_high")] == pytest.approx(
        again[["estimate", "ci_low", "ci_high"]].tolist()
    )
    assert effect["ci_low"] < 1548 < effect["ci_high"]
    assert effect["unadjusted"]["estimate"] == pytest.approx(frame.groupby("treat").re78.mean().diff()[1])
    assert text.startswith("Effect of treat on re78: +")
    assert "race" in text.split("what predicts the treatment")[1]
    assert "hardly overlap" in text
    assert (result.save(tmp_path / "out") / "overlap-1.png").exists()


def test_a_small_trial_with_no_effect_is_reported_as_such():
    frame = noise(30, 2).assign(arm=["drug", "placebo"] * 15, y=lambda rows: rows.y > 2)
    text = screen(search(frame, "y", treatment="arm"))
    assert "percentage points" in text.split("=")[0]
    assert "odds ratio" in text
    assert "chance" not in text


def test_a_weak_confounder_that_decides_the_treatment_is_adjusted_for():
    frame = noise(150, 30, seed=1)
    frame = frame.assign(dose=frame.x30 + 0.5 * frame.pop("x29"), y=frame.y + 0.15 * frame.x30)
    assert "x30" in search(frame, "y", treatment="dose").model.terms


def test_a_treatment_must_be_a_predictor():
    with refused("--treatment c is not a predictor: it is constant"):
        search(noise().assign(c=1), "y", treatment="c")


def test_an_unreplicated_factorial_is_analysed_by_lenth_s_method(tmp_path):
    frame = factorial(0).assign(y=lambda rows: rows.y + 3 * rows.a + 2 * rows.c - 2 * rows.a * rows.c)
    result = search(frame, "y")
    assert result.model.terms == ["a", "c", "a:c"]
    assert (result.save(tmp_path / "out") / "half-normal.png").exists()


def test_npk_has_the_tests_of_aov():
    result = search(real("datasets", "npk"), "yield")
    found = {one.name: one for one in result.validation.experiment.effects}
    assert [found[name].p for name in "NK"] == pytest.approx([0.00437, 0.02880], abs=1e-5)
    assert found["block"].aliases == ("N:P:K",)
    assert {"N", "K"} <= set(result.model.terms)


def test_the_aliases_of_a_fraction_are_named():
    frame = factorial(1, 3).assign(d=lambda rows: rows.a * rows.b * rows.c)
    frame = pd.concat([frame, frame.assign(y=factorial(2, 3).y)]).assign(
        y=lambda rows: rows.y + 3 * rows.a * rows.b
    )
    assert "a:b = c:d" in screen(search(frame, "y"))


@pytest.mark.parametrize("order", range(3))
def test_a_response_surface_has_its_peak_in_any_order(order, tmp_path):
    frame = composite(0).assign(
        y=lambda rows: 0.1 * rows.y - (rows.a - 0.5) ** 2 - 2 * rows.b**2 + rows.a * rows.b
    )
    result, other = (
        search(frame.sample(frac=1, random_state=order), "y"),
        smf.ols("y ~ a * b + I(a**2) + I(b**2)", frame).fit(),
    )
    _, a, b, ab, aa, bb = other.params
    peak = np.linalg.solve([[2 * aa, ab], [ab, 2 * bb]], [-a, -b])
    assert f"maximum at a {peak[0]:.4f} and b {peak[1]:.4f}" in screen(result)
    cells = smf.ols("y ~ C(a.astype(str) + b.astype(str))", frame).fit()
    assert result.validation.experiment.lack_of_fit.p == pytest.approx(anova_lm(other, cells)["Pr(>F)"][1])
    assert (result.save(tmp_path / "out") / "contours.png").exists()


@pytest.mark.parametrize("design", [factorial, composite])
def test_noise_in_an_experiment_seldom_gets_a_model(design):
    assert sum(search(design(seed), "y").validation.signal for seed in range(30)) <= 4


def test_a_label_never_replaces_the_treatments():
    frame = real("ordinal", "wine").drop(columns="response")
    assert search(frame, "rating").model.terms == ["temp[warm]", "contact[yes]"]


def test_few_groups_get_the_errors_of_clubsandwich():
    frame = real("datasets", "mtcars")
    model = modelsearch.fit(frame, "mpg", "wt, hp", group="carb").model
    np.testing.assert_allclose(
        [model.term_table.std_error, model.clusters.dfs, model.term_table.p],
        [
            [2.807193, 1.025229, 0.00783257],
            [2.21267, 2.247588, 2.299126],
            [0.003757492, 0.05260596, 0.04387955],
        ],
        rtol=1e-4,
    )
    effect = modelsearch.whatif(model, "hp=+1").effect
    assert [effect.low, effect.high] == pytest.approx(
        model.term_table[["ci_low", "ci_high"]].iloc[2].tolist()
    )
    chicks = real("datasets", "ChickWeight").query("Chick <= 20")
    model = modelsearch.fit(chicks, "weight", "Time", group="Chick", absorb="Chick").model
    assert [model.term_table.std_error[1], model.clusters.dfs[1]] == pytest.approx(
        [0.7513249, 16.86653], rel=1e-5
    )


def test_no_error_is_printed_that_does_not_exist():
    frame = noise(120, 1).assign(state=np.arange(120) // 10, policy=[0] * 5 + [1] * 5 + [0] * 110)
    result = modelsearch.fit(frame, "y", "policy, x1", group="state", absorb="state")
    assert result.term_table.p.isna().tolist() == [False, True, False]
    assert "No clustered error exists for policy" in screen(result)
    two = modelsearch.fit(frame[:20], "y", "x1", group="state")
    assert two.term_table.p.tolist() == pytest.approx(smf.ols("y ~ x1", frame[:20]).fit().pvalues.tolist())
    assert "no clustered error exists" in screen(two)


def test_groups_of_one_row_do_not_count():
    frame = noise(200, 1).assign(firm=[*np.arange(80) // 4, *range(20, 140)])
    every, some = (
        modelsearch.fit(rows, "y", "x1", group="firm", absorb="firm").model for rows in (frame, frame[:80])
    )
    assert every.clusters.counts == (20,)
    assert every.term_table.std_error[1] == pytest.approx(some.term_table.std_error[1])


def test_numbers_that_restart_in_each_arm_are_different_subjects():
    person = np.arange(160) // 8
    frame = noise(160, 1).assign(arm=np.where(person < 10, "a", "b"), subject=person % 10 + 1)
    frame["y"] += frame.x1 + 3 * np.random.default_rng(0).normal(size=20)[person]
    assert search(frame, "y").model.clusters.counts == (20,)


def test_a_variety_is_tested_on_its_whole_plots():
    frame = real("MASS", "oats")
    small, large = modelsearch.compare(frame, "Y", ["B, N", "B, N, V"]).nestings[0], 0.2724
    assert small.test.p == pytest.approx(large, abs=0.1)


def test_dozens_of_retailers_are_a_group_but_an_only_predictor_is_not():
    frame = noise(400, 1).assign(retailer=[f"{a}{b} mart" for a, b in product("abcdefgh", "ijklm")] * 10)
    frame["y"] += frame.x1 + 2 * np.tile(np.random.default_rng(0).normal(size=40), 10)
    model = search(frame, "y").model
    assert (model.terms, model.equation.encoding.absorbed) == (["x1"], "retailer")
    assert len(search(real("lattice", "singer"), "height").model.terms) == 7


def test_one_odd_label_stops_nothing():
    frame = real("MASS", "Cars93")[["Price", "Cylinders", "Horsepower"]].assign(case_id=["136A", *range(92)])
    assert search(frame, "Price").study.predictors == ["Cylinders", "Horsepower"]
