"""What a textbook analysis sees, a search sees too."""

import ast
import inspect
import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import modelsearch
from modelsearch.data.restating import banding_columns
from modelsearch.procedures.predictive import constants
from tests.predictive.test_models import real, search
from tests.samples import noise


def screen(result):
    return " ".join(result.summary().split())


def test_the_constants_are_few():
    assert (
        len([one for one in ast.parse(inspect.getsource(constants)).body if isinstance(one, ast.Assign)])
        <= 25
    )


@pytest.mark.parametrize("seed", range(3))
def test_a_part_of_a_total_is_found_from_the_other_parts(seed):
    random = np.random.default_rng(seed)
    parts = pd.DataFrame(random.normal(50, 10, (120, 12))).add_prefix("p")
    frame = parts.assign(total=parts.sum(axis=1), p0=parts.p0 + random.normal(size=120))
    result = modelsearch.search(frame, "p0")
    assert result.validation.signal
    assert result.model.residual_se < 1.3


def test_an_exact_sum_is_the_first_thing_said():
    text = screen(search(real("mosaicData", "SnowGR"), "Oct"))
    assert text.index("Oct follows exactly from") < text.index("beats chance")


def test_a_few_huge_values_do_not_hide_a_power_law():
    model = modelsearch.search(real("robustbase", "Animals2"), "body").model
    assert (model.response, model.terms) == ("log(body)", ["log(brain)"])


def test_plain_regression_leads_where_it_is_clearly_best():
    frame = noise(70, 24, seed=3)
    frame = frame.assign(**{f"x{n}": frame.x1 + 0.02 * frame[f"x{n}"] for n in range(2, 25)})
    frame["y"] = 0.3 * frame.y + 15 * frame.filter(like="x") @ np.resize([1, -1], 24)
    validation = modelsearch.search(frame, "y").validation
    assert validation.cv_rmse < 1.15 * validation.baseline_cv_rmse


def test_a_clear_term_is_kept_however_many_the_rows():
    random = np.random.default_rng(0)
    a, b, c = random.normal(size=(3, 50_000))
    y = random.random(50_000) < 1 / (1 + np.exp(-0.6 * a - 0.2 * b**2))
    assert {"a", "b^2"} <= set(search(pd.DataFrame({"a": a, "b": b, "c": c, "y": y}), "y").model.terms)


@settings(max_examples=8, deadline=None, derandomize=True)
@given(
    st.sampled_from([("mtcars", "mpg"), ("swiss", "Fertility"), ("attitude", "rating"), ("mtcars", "vs")]),
    st.integers(0, 99),
)
def test_neither_the_order_of_the_rows_nor_the_names_change_the_result(table, seed):
    frame, target = real("datasets", table[0]), table[1]
    names = {name: f"{'zyxwvutsrqp'[at]}_{name}" for at, name in enumerate(frame) if name != target}
    other = frame.sample(frac=1, random_state=seed).rename(columns=names)
    one, two = (search(rows, target, series=False) for rows in (frame, other))
    np.testing.assert_allclose(
        two.model.predict(other).prediction, one.model.predict(frame).prediction[other.index]
    )
    assert two.validation.cv_rmse == pytest.approx(one.validation.cv_rmse)
    assert two.validation.model_chance_p == one.validation.model_chance_p


def test_rows_sorted_by_their_residuals_are_no_series():
    validation = search(real("COUNT", "badhealth"), "numvisit", folds=5).validation
    assert validation.scores.dependence.kind == "independent"
    assert not validation.verdict.poor


def test_giant_stars_are_named_with_the_answer_without_them():
    frame = real("robustbase", "starsCYG")
    line = np.polyfit(*frame.drop([10, 19, 29, 33]).to_numpy().T, 1)
    for result in (search(frame, "log.light"), modelsearch.fit(frame, target="log.light", terms="log.Te")):
        assert "Rows 11, 20, 30, 34 lie far from the others" in screen(result)
        assert f"log.light = {line[1]:.4f} + {line[0]:.4f} log.Te" in screen(result)
        assert result.diagnostics["cooks_distance"].rows == (11, 20, 30, 34)
        assert result.model.rows == 47


def test_ten_outliers_that_mask_each_other_are_all_that_hbk_has():
    frame = real("robustbase", "hbk")
    assert search(frame, "Y").diagnostics["cooks_distance"].rows == tuple(range(1, 11))
    assert search(frame, "Y", robust=True).model.terms == []


def test_a_steep_curve_has_no_outliers():
    random = np.random.default_rng(0)
    x = random.uniform(0, 10, 100)
    frame = pd.DataFrame({"x": x, "y": 5 * np.maximum(x - 7, 0) + random.normal(size=100)})
    assert "far from the others" not in screen(search(frame, "y"))


@pytest.mark.parametrize(
    ("table", "target", "terms", "estimates", "errors", "r2"),
    [
        (("robustbase", "starsCYG"), "log.light", "log.Te", [-4.96939, 2.25316], [3.41003, 0.76906], 0.37374),
        (
            ("datasets", "stackloss"),
            "stack.loss",
            "Air.Flow, Water.Temp, Acid.Conc.",
            [-41.52462, 0.93885, 0.57955, -0.11292],
            [5.29780, 0.11743, 0.26296, 0.06989],
            0.95928,
        ),
    ],
)
def test_a_robust_fit_is_that_of_lmrob(table, target, terms, estimates, errors, r2):
    model = modelsearch.fit(real(*table), target=target, terms=terms, robust=True).model
    np.testing.assert_allclose(model.term_table[["estimate", "std_error"]].T, [estimates, errors], rtol=1e-3)
    assert model.r2 == pytest.approx(r2, rel=1e-3)


def test_a_robust_search_gives_the_main_sequence(tmp_path):
    result = search(real("robustbase", "starsCYG"), "log.light", robust=True)
    assert result.term_table.estimate.tolist() == pytest.approx([-4.96939, 2.25316], rel=1e-4)
    assert "MM estimation" in (result.save(tmp_path / "report") / "report.md").read_text(encoding="utf-8")


def test_firth_s_fit_is_that_of_brglm2():
    table = modelsearch.fit(real("datasets", "mtcars"), target="am", terms="wt, hp", firth=True).term_table
    expected = [[13.432823, -5.704138, 0.024456], [4.809790, 1.916376, 0.011922]]
    np.testing.assert_allclose(table[["estimate", "std_error"]].T, expected, rtol=1e-4)


def test_one_small_site_does_not_bar_the_sites():
    frame = real("medicaldata", "indo_rct")
    result = search(frame, "outcome", predictors="site, risk, rx")
    again = modelsearch.fit(frame, target="outcome", terms=result.model.terms, firth=True)
    assert "site[1_UM]" in result.model.terms
    assert "Firth's method" in screen(result)
    np.testing.assert_allclose(again.term_table.estimate, result.term_table.estimate)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"target": "am", "robust": True}, "is for a measure"),
        ({"target": "mpg", "firth": True}, "two values"),
        ({"target": "mpg", "robust": True, "absorb": "cyl"}, "does not work with"),
        ({"target": "mpg", "robust": True, "validate": False}, "second search"),
    ],
)
def test_an_estimator_that_does_not_apply_is_refused(options, message):
    with pytest.raises(modelsearch.ModelSearchError, match=message):
        modelsearch.search(real("datasets", "mtcars"), **options)


@pytest.mark.parametrize(
    "scale", [np.log, np.sqrt, lambda y: 1.8 * y + 32, lambda y: 235 / y, pd.Series.rank]
)
def test_a_column_that_restates_the_response_is_left_out(scale):
    frame = real("datasets", "mtcars")[["mpg", "wt", "hp"]].assign(
        again=lambda rows: scale(rows.mpg).round(3)
    )
    assert "again (it restates the response" in screen(search(frame, "mpg"))
    assert "again" in search(frame, "mpg", predictors="again, wt").study.predictors


def test_a_close_predictor_is_not_taken_for_the_response():
    assert (
        search(real("datasets", "women").assign(z=np.arange(15) % 4), "weight").study.predictors[0]
        == "height"
    )


def test_a_demand_curve_seldom_turns_upward():
    def turns(seed):
        random = np.random.default_rng(seed)
        price = random.uniform(2, 10, 100)
        frame = pd.DataFrame({"price": price, "y": 300 * np.exp(-0.6 * price) + random.normal(0, 5, 100)})
        curve = search(frame, "y").model.predict(frame.sort_values("price")).prediction
        return (curve - curve.cummin()).max() > 1

    assert sum(map(turns, range(12))) <= 2


def test_a_bend_or_a_transform_can_be_kept():
    result = search(real("datasets", "mtcars"), "mpg", keep="above(qsec, 18), log(hp)")
    for model in (result.model, result.best):
        assert {"above(qsec, 18)", "log(hp)"} <= set(model.terms)


def test_what_regression_with_autoregressive_errors_shows_is_not_called_chance():
    """Hildreth and Lu's ice cream, on which statsmodels' GLSAR gives temp a p of 3e-7."""
    result = modelsearch.search(real("Ecdat", "Icecream"), "cons")
    assert result.validation.scores.dependence.serial
    assert "temp" in result.model.equation.encoding.columns


def test_a_file_sorted_by_a_missing_group_is_not_scored_as_a_forecast():
    """Its first half has almost no events, so a forecast of the second half has a log loss above 4."""
    result = modelsearch.search(real("AER", "HousePrices"), "prefer")
    assert result.validation.cv_log_loss < 1
    assert "later rows" not in result.summary(999)


def test_no_season_or_turn_is_claimed_where_there_are_no_rows():
    """The hawks were caught from August to November, and longer wings go with longer tails."""
    text = modelsearch.search(real("Stat2Data", "Hawks"), "Weight").summary(999)
    assert re.search(r"seasonal low in (Aug|Sep|Oct|Nov) to its peak in (Aug|Sep|Oct|Nov)", text)
    assert "falls until" not in text


def test_a_predictor_that_the_report_s_own_table_finds_significant_is_not_called_weak():
    """With imputed gaps, the classical test and the pooled one disagree about cyp_11b2."""
    result = modelsearch.search(real("modeldata", "steroidogenic_toxicity"), "class", firth=True)
    assert result.omitted_table.set_index("predictor").p["cyp_11b2"] < 0.01
    assert "Left out: cyp_11b2." in screen(result)


def test_with_few_events_every_predictor_stays_and_gets_firth_s_fit():
    frame = real("MASS", "birthwt").drop(columns="bwt")
    result = modelsearch.search(frame, "low")
    again = modelsearch.fit(frame, target="low", terms=", ".join(frame.columns[1:]), firth=True)
    np.testing.assert_allclose(result.term_table.estimate, again.term_table.estimate)
    assert "With smoke 1 in place of 0, P(low = 1) is 16.9 percentage points higher" in screen(result)


def test_plain_regression_can_lead_without_a_column_that_others_determine():
    frame = real("MASS", "birthwt").drop(columns="bwt")
    result = modelsearch.search(frame.assign(both=frame.ht + 2 * frame.ui).iloc[:, ::-1], "low")
    assert result.model.id == "plain-regression"
    assert len(result.model.terms) == 9


def test_no_curve_leads_that_predicts_far_worse_than_a_line():
    validation = modelsearch.search(real("AER", "FrozenJuice"), "price").validation
    assert validation.cv_rmse <= 1.1 * validation.baseline_cv_rmse


def test_a_power_law_stays_though_its_largest_values_favour_a_line():
    frame = real("DAAG", "rainforest")[["wood", "dbh", "species"]].dropna()
    result = modelsearch.search(frame, "wood")
    assert result.validation.cv_rmse > 1.15 * result.validation.baseline_cv_rmse
    assert "Plain regression has the lower RMSE, but this model is nearer on" in screen(result)


def test_a_sharp_curve_in_the_sorting_column_is_no_series():
    result = modelsearch.search(real("MASS", "mcycle"), "accel")
    assert result.validation.cv_r2 > 0.6


def test_bands_of_the_response_are_left_out_and_their_order_is_no_series():
    result = search(real("MASS", "birthwt"), "bwt")
    assert "low (it restates the response in bands)" in screen(result)
    assert "Neighbouring rows" not in screen(result)


@settings(max_examples=25, deadline=None, derandomize=True)
@given(st.integers(0, 10_000), st.floats(3, 12), st.integers(20, 400))
def test_groups_that_lie_far_apart_are_not_taken_for_bands(seed, distance, rows):
    random = np.random.default_rng(seed)
    group = random.integers(2, size=rows)
    y = distance * group + random.normal(size=rows)
    assert not list(banding_columns(y, {"group": group}))


def test_the_area_under_the_curve_is_not_lowered_by_runs_that_differ():
    assert modelsearch.search(real("DAAG", "frogs"), "pres.abs").validation.cv_auc > 0.65


def test_a_turn_near_the_end_of_a_range_is_not_rounded_out_of_it():
    frame = real("stevedata", "usa_tradegdp")
    place = re.search(
        r"As gdpb grows, pop rises until about ([\d,.]+\d|\d)", screen(modelsearch.search(frame, "pop"))
    )
    assert float(place[1].replace(",", "")) > frame.gdpb.min()


def test_a_line_does_not_lead_where_the_winner_s_curve_predicts_far_better():
    result = modelsearch.search(real("vcdExtra", "Depends"), "Freq")
    assert result.validation.best_cv_rmse < 0.9 * result.validation.baseline_cv_rmse
    assert result.model.id != "plain-regression"
