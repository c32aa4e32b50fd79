"""Cross-validation repeats the whole search, and learns nothing from the rows that it holds out."""

from functools import partial

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf

import modelsearch
from modelsearch.data.rows import Rows
from modelsearch.engine.workers import Workers
from modelsearch.procedures.dispatch import choose_procedure
from modelsearch.procedures.predictive.search import PredictiveSearch
from modelsearch.resampling.groups import resampling_for
from modelsearch.resampling.rows import Resampling, Serial
from modelsearch.validation.folds import CrossValidator
from modelsearch.validation.learners import mean_learner, method_learner, plain_learner, second_learner
from tests.samples import noise, shop, signal


def rmse(errors):
    return np.sqrt(np.mean(np.concatenate(errors) ** 2))


@pytest.mark.parametrize(
    ("frame", "holdout"), [(signal(60), None), (noise(40, 2, seed=3), None), (signal(60), 0.25)]
)
def test_errors_equal_those_of_searching_each_fold_anew(frame, holdout):
    result = modelsearch.search(frame, "y", holdout=holdout)
    fold, errors = (
        Resampling(seed=0).folds(result.study.rows, 5, holdout),
        {"search": [], "plain": [], "mean": []},
    )
    for number in range(fold.max() + 1):
        training, held_out = frame[fold != number], frame[fold == number]
        best = modelsearch.search(training, "y", validate=False).best
        plain = smf.ols(f"y ~ {' + '.join(frame.columns[1:])}", training).fit()
        errors["search"].append(
            held_out.y - (best.predict(held_out).prediction if best else training.y.mean())
        )
        errors["plain"].append(held_out.y - plain.predict(held_out))
        errors["mean"].append(held_out.y - training.y.mean())
    validation = result.validation
    assert (fold >= 0).sum() == len(frame) * (holdout or 1)
    assert [validation.best_cv_rmse, validation.baseline_cv_rmse, validation.mean_cv_rmse] == pytest.approx(
        [rmse(found) for found in errors.values()]
    )


@pytest.mark.parametrize("resampling", [Resampling(seed=0), Serial(seed=0)])
def test_nothing_is_learnt_from_held_out_rows(resampling):
    """Wreck every row that a fold may not learn from, but for one row's predictors: its predictions stand."""
    frame = shop().assign(
        a=lambda rows: rows.ads + rows.w,
        b=lambda rows: rows.ads - rows.price,
        twin=lambda rows: 2 * rows.price,
    )
    options = {
        "transform": "sales=boxcox,ads=boxcox",
        "composite": "score=pca(a,b)",
        "weights": "w",
        "sign": "price=-",
    }
    result = modelsearch.search(frame, "sales", validate=False, **options)
    procedure = choose_procedure(result.study, result.options)
    sample = procedure.sample(result.study.rows, Workers())
    search = PredictiveSearch.of(procedure.plan, result.study, result.options)
    learners = (
        partial(method_learner, procedure, None),
        partial(second_learner, search, "", None),
        partial(mean_learner, None),
        plain_learner,
    )
    validator = CrossValidator(procedure, resampling, learners)
    folds, typed = resampling.folds(sample.rows, 5, None), result.study.dataset.frame
    probe = np.flatnonzero(folds == 2)[0]
    unseen = ~resampling.training(folds, 2)
    others = unseen & (np.arange(len(frame)) != probe)
    wrecked = typed.copy()
    wrecked.loc[unseen, ["sales", "w"]] *= 50
    numeric = ["price", "ads", "a", "b", "twin"]
    wrecked.loc[others, numeric] = np.random.default_rng(0).lognormal(3, 1, (others.sum(), len(numeric)))
    wrecked.loc[others, "region"] = "West"
    clean, dirty = (
        np.array(list(validator.predictions(Rows.from_frame(rows), folds, Workers()).values()))
        for rows in (typed, wrecked)
    )
    assert np.isfinite(clean[:, probe]).all()
    np.testing.assert_array_equal(clean[:, probe], dirty[:, probe])
    assert (clean[:, folds == 4] != dirty[:, folds == 4]).all()


def test_forward_folds_learn_only_from_earlier_dates():
    frame = signal(63).assign(day=np.repeat(np.arange(9), 7)).sample(frac=1, random_state=0)
    result = modelsearch.search(frame, "y", time="day")
    resampling = resampling_for(result.study.dependence, 0)
    folds, days = resampling.folds(result.study.rows, 5, None), result.study.rows.columns["day"]
    assert result.validation.folds == folds.max() + 1 > 1
    for number in range(folds.max() + 1):
        assert days[resampling.training(folds, number)].max() < days[folds == number].min()


def test_a_rare_level_and_a_nearly_constant_column_do_not_break_a_fold():
    frame = signal(40, 3).assign(kind=["rare"] + ["a", "b", "c"] * 13, spike=[0.0] * 39 + [1.0])
    validation = modelsearch.search(frame, "y", keep="spike", bootstrap=10).validation
    assert validation.cv_rmse < validation.mean_cv_rmse


def test_five_rows_can_be_validated():
    frame = pd.DataFrame({"x": [1.0, 2, 4, 7, 8], "y": [1.1, 2.0, 4.2, 6.9, 8.1]})
    validation = modelsearch.search(frame, "y").validation
    assert validation.cv_rmse == validation.mean_cv_rmse  # Four rows are too few for any model.


def test_the_row_behind_a_blow_up_is_named():
    frame = noise(60, 2).assign(y=lambda rows: rows.y + rows.x1**3)
    frame.loc[17, ["x1", "y"]] = 60, 100
    result = modelsearch.search(frame, "y")
    assert result.validation.blow_up[0][0] == 18
    assert "comes from row 18" in result.summary(200)
