"""Which columns are taken for groups, and what a search then claims."""

import numpy as np
import pandas as pd
import pytest

import modelsearch
from modelsearch.data.rows import Rows
from modelsearch.options import SearchOptions
from modelsearch.report.reproduction import refit
from modelsearch.resampling.groups import Grouped
from modelsearch.study.dependence import Dependence
from modelsearch.study.preparation import study_for_search
from tests.groups.tables import repeated_measures, store_weeks

FRAME = repeated_measures().drop(columns="trait")
NUMBERS = FRAME["subject_id"] - 99
TEXTS = "S" + NUMBERS.astype(str)


def study_of(frame, **options):
    return study_for_search("search", frame, SearchOptions.of({"target": "y", **options}))


def with_column(name, values):
    return FRAME.drop(columns="subject_id").assign(**{name: values})


@pytest.mark.parametrize("listed", [False, True])
@pytest.mark.parametrize(
    ("name", "values"), [("Subject", NUMBERS * 37), ("StoreID", NUMBERS), ("who", TEXTS), ("hive", NUMBERS)]
)
def test_a_code_is_a_group_and_never_a_quantity(name, values, listed):
    study = study_of(with_column(name, values), predictors=["x", "z", name] if listed else ())
    assert (study.predictors, study.dependence.unit, study.dependence.absorbed) == (["x", "z"], name, name)


@pytest.mark.parametrize(
    ("name", "values", "options"),
    [
        ("treatment", TEXTS, {}),
        ("species", NUMBERS.map(lambda number: chr(96 + number) * 3), {}),
        ("year", NUMBERS + 1990, {}),
        ("site", NUMBERS % 4, {}),
        ("region", NUMBERS, {}),
        ("Subject", NUMBERS, {"numeric": "Subject"}),
        ("Subject", NUMBERS, {"categorical": "Subject"}),
    ],
)
def test_what_stays_a_predictor(name, values, options):
    study = study_of(with_column(name, values), **options)
    assert (study.predictors, study.dependence.unit) == (["x", "z", name], None)


@pytest.mark.parametrize(
    ("name", "values", "levels"),
    [
        ("Treatment", NUMBERS % 4 + 1, 4),
        ("treatment", NUMBERS % 4 * 10, 0),
        ("years in industry", NUMBERS % 4, 0),
        ("cylinders", NUMBERS % 4 + 3, 0),
    ],
)
def test_a_few_numbers_under_a_name_with_no_order_are_a_category(name, values, levels):
    model = modelsearch.fit(with_column(name, values), "y", [name]).model
    assert len(model.inputs.column(name).levels) == levels


@pytest.mark.parametrize(
    "effect", [np.zeros_like, np.sqrt, lambda v: 3 * np.sin(v / 4), lambda v: 3.0 * (v > 12)]
)
def test_whole_numbers_with_a_smooth_effect_stay_numbers(effect):
    frame = repeated_measures(level_spread=0).drop(columns=["trait", "subject_id"])
    study = study_of(frame.assign(nitrogen=NUMBERS, y=frame["y"] + effect(NUMBERS)))
    assert study.dataset.frame["nitrogen"].dtype == np.float64


@pytest.mark.parametrize("name", ["trees", "tree", "batch"])
def test_a_straight_effect_is_fitted_whatever_its_column_is_called(name):
    frame = repeated_measures(level_spread=0).drop(columns=["trait", "subject_id"])
    study = study_of(frame.assign(**{name: NUMBERS}, y=frame["y"] + 0.3 * NUMBERS))
    assert (study.predictors, study.dependence.unit) == (["x", "z", name], None)


def test_codes_that_were_handed_out_by_treatment_stay_codes():
    frame, treated = (
        repeated_measures(level_spread=0).drop(columns=["trait", "subject_id"]),
        NUMBERS.median() < NUMBERS,
    )
    study = study_of(frame.assign(subject=NUMBERS, treated=treated, y=frame["y"] + treated))
    assert study.predictors == ["x", "z", "treated"]


def test_counts_with_an_exposure_are_shuffled_a_group_at_a_time():
    """The predictors belong to the clinics, whose own rates differ by chance."""
    passed = 0
    for seed in range(20):
        random, clinic = np.random.default_rng(seed), np.repeat(np.arange(20), 12)
        frame = pd.DataFrame(random.normal(size=(20, 3))[clinic], columns=list("abc"))
        frame = frame.assign(clinic=clinic, days=random.uniform(1, 5, len(clinic)))
        frame["y"] = random.poisson(frame["days"] * random.lognormal(1, 0.6, 20)[clinic])
        passed += modelsearch.search(frame, "y", exposure="days", group="clinic", degree=1).validation.signal
    assert passed <= 4


def test_a_predictor_of_whole_groups_is_not_lost_to_their_intercepts():
    study = study_of(repeated_measures())
    assert ("trait" in study.predictors, study.dependence.unit, study.dependence.absorbed) == (
        True,
        "subject_id",
        None,
    )


def test_a_gap_in_an_identifier_that_was_only_found_costs_no_row():
    assert len(study_of(FRAME.assign(subject_id=NUMBERS.mask(FRAME.index < 9))).rows) == len(FRAME)


def test_folds_and_draws_keep_groups_whole():
    rows, grouped = Rows.from_frame(FRAME), Grouped(0, Dependence(whole="subject_id"))
    signs = np.resize([1.0, -1.0], len(FRAME))
    flips = np.sign(grouped.shuffler(rows, signs, None)(0)) * signs
    copies = np.bincount(grouped.bootstrap(rows, 0), minlength=len(FRAME))
    for values in (
        grouped.folds(rows, 5, None),
        grouped.folds(rows, 5, 0.2),
        *grouped.partitions(rows, 5, 2),
        flips,
        copies,
    ):
        assert len(set(values)) > 1
        assert (pd.Series(values).groupby(NUMBERS).nunique() == 1).all()


def test_noise_in_subjects_is_not_called_real():
    found = [modelsearch.search(repeated_measures(seed, slope=0), "y", degree=1, jobs=1) for seed in range(8)]
    assert sum(result.validation.signal for result in found) <= 1
    assert "--no-group" in found[0].summary(flags=True)


def test_a_panel_is_searched_within_stores_and_fits_back():
    frame = store_weeks()
    result = modelsearch.search(frame, "y", time="week", jobs=1)
    effects = {one["predictor"]: one for one in result.to_dict()["effects"]}
    assert effects["price"]["ci_low"] < -1 < effects["price"]["ci_high"] < -0.5
    assert effects["spend"]["ci_low"] < 0 < effects["spend"]["ci_high"]
    assert result.model.clusters.columns == ("store", "week")
    again = modelsearch.fit(frame, **refit(result.study, result.model).keywords)
    columns = ["estimate", "std_error"]
    np.testing.assert_allclose(again.term_table[columns], result.term_table[columns])


def test_a_slope_does_not_stand_in_for_an_intercept():
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"x": random.uniform(10, 11, 90), "kind": ["a", "b", "c"] * 30})
    frame["y"] = frame["x"] * frame["kind"].map({"a": 1, "b": 2, "c": 3}) + random.normal(size=90) / 10
    assert "kind[b]" in modelsearch.search(frame, "y", degree=1, jobs=1).model.terms


def test_the_estimator_predicts_with_each_group_s_intercept():
    X = FRAME.drop(columns="y")
    estimator = modelsearch.ModelSearchRegressor(degree=1).fit(X, FRAME["y"])
    assert np.std(FRAME["y"] - estimator.predict(X)) < 1.05
