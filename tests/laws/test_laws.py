"""Laws that join the commands, in every mix of the features."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import assume, example, given, settings
from hypothesis import strategies as st

import modelsearch
from modelsearch.decisions.profiler import Profiler
from modelsearch.fitted.prediction import read_rows
from modelsearch.storage import files as storage
from modelsearch.validation.folds import predictions_of
from tests.laws.studies import COUNTS, MEASURES, MIXES, Mix, options, study, table

law = settings(max_examples=60, deadline=None, derandomize=True)
ENDS = ["prediction", "ci_low", "ci_high"]


def known(model, frame):
    """The rows that have a prediction: a lag leaves the first of a series without."""
    return model.predict(frame).prediction.notna()


def inside(estimate, low, high):
    return np.all((low < estimate) & (estimate < high))


@law
@given(MIXES, st.sampled_from([0.5, 1.1, 4.0]), st.sampled_from([-9.0, 0.3]))
def test_a_what_if_is_the_difference_of_two_predictions(mix, factor, step):
    result, frame = study(mix)
    assume(not mix.gaps)  # A change in one column would move the guesses at another.
    factor = 1.0 if "x" in result.model.inputs.carried else factor  # Else the effect outlasts the rows.
    model, changed = result.model, frame.assign(x=frame.x * factor, z=frame.z + step, kind="b")
    found = modelsearch.whatif(model, {"x": f"{100 * factor - 100:+.12f}%", "z": f"{step:+}", "kind": "b"})
    before, after = (model.predict(rows).prediction[result.row_table.index - 1] for rows in (frame, changed))
    surveyed = mix.weights == "sampling_weights" or (
        mix.weights == "weights" and mix.response not in MEASURES
    )
    sizes = frame.tries if mix.response == "trials" else frame.w if surveyed else 0 * frame.w + 1
    change, mean = (np.average(one, weights=sizes[before.index]) for one in (after - before, before))
    assert (found.at_once or found.effect).estimate == pytest.approx(change, rel=1e-8)
    assert found.before.estimate == pytest.approx(mean, rel=1e-10)


@law
@given(MIXES, st.sampled_from(["s3", "new"]))
def test_one_row_has_one_interval_in_every_command(mix, store):
    assume(not mix.time)
    result, frame = study(mix)
    row = frame.head(1).assign(store=store, x=10.0)
    predicted = result.model.predict(row)[ENDS].iloc[0].tolist()
    before = modelsearch.whatif(result.model, data=row).before
    assert [before.estimate, before.low, before.high] == pytest.approx(predicted, rel=1e-6)
    total = modelsearch.predict(result.model, row, total="all")
    assert total[ENDS].iloc[0].tolist() == pytest.approx(predicted, rel=1e-6)


@law
@given(MIXES)
def test_a_total_is_the_sum_of_its_rows(mix):
    result, frame = study(mix)
    rows = frame.assign(x=2 * frame.x)
    each, total = (
        result.model.predict(rows),
        modelsearch.predict(result.model, rows, total="row 2..30").iloc[0],
    )
    assert total.prediction == pytest.approx(each.prediction[1:30].sum(), rel=1e-10)
    assert inside(total.prediction, total.ci_low, total.ci_high)


@law
@given(MIXES.map(lambda mix: mix._replace(exposure=True)).filter(lambda mix: mix.is_offered))
@example(Mix(COUNTS[0], exposure=True, searched=True))
def test_a_mean_is_proportional_to_the_exposure(mix):
    result, frame = study(mix)
    one, hundred = (result.model.predict(frame.assign(x=1.5 * frame.x, years=n))[ENDS] for n in (1.0, 100.0))
    np.testing.assert_allclose(hundred, 100 * one, rtol=1e-9)


@law
@given(MIXES, st.sampled_from([0.2, 10.0, 80.0]))
@example(Mix(searched=True), 10.0)
def test_an_additive_model_stays_additive_beyond_its_range(mix, x):
    result, frame = study(mix)
    equation = result.model.equation
    means = [
        [result.model.predict(frame.assign(x=value, kind=kind)).prediction.iloc[5] for value in (5.0, x)]
        for kind in "ab"
    ]
    assume(inside(np.array(means), *equation.link.limits))
    steps = np.diff(equation.link.linear_for(np.array(means)))
    assert steps[0] == pytest.approx(steps[1], rel=1e-6)


@law
@given(MIXES)
def test_an_estimate_lies_strictly_inside_its_interval(mix):
    result, frame = study(mix)
    for model in filter(None, [result.model, result.best]):
        terms, rows = model.term_table, model.predict(frame.assign(x=1.2 * frame.x)).dropna()
        rows = rows[rows.prediction > 0]
        assert inside(terms.estimate, terms.ci_low, terms.ci_high)
        assert inside(rows.prediction, rows.ci_low, rows.ci_high)
        assert (rows[["ci_low", "pi_low"]] >= 0).all(axis=None)
        asked = modelsearch.whatif(model, "x=+20%", spend="tv" if mix.time else ())
        parts = modelsearch.dueto(model, frame, "row 2..10", "row 11..30").intervals.values()
        outcomes = (one for curve in asked.curves for one in curve.outcomes)
        for one in (asked.effect, asked.before, *(row.effect for row in asked.marginals), *parts, *outcomes):
            assert inside(one.estimate, one.low, one.high)


@law
@given(MIXES, st.sampled_from([0.8, 0.95, 1 - 1e-9]))
def test_a_coefficient_its_effect_and_a_what_if_are_one_statement(mix, level):
    result, frame = study(mix)
    terms = "log(x), z, kind, junk" + ", tv" * bool(mix.time)
    named = modelsearch.fit(frame, terms=terms, level=level, **options(mix)).model
    for model in (named, result.model):
        table = model.term_table.set_index("term")
        for name in {"z", "junk"} & {term for term in model.terms if " ".join(model.terms).count(term) == 1}:
            row, asked = table.loc[name], modelsearch.whatif(model, {name: "+0.001"})
            (marginal,) = (one for one in asked.marginals if one.column == name)
            at_once = (marginal.at_once or marginal.effect, (asked.at_once or asked.effect).times(1000))
            explosive = (
                mix.time == "feedback" and mix.response in COUNTS
            )  # Its long run has no usable bounds.
            for effect in at_once if explosive else (marginal.effect, asked.effect, *at_once):
                assert effect.is_clear == (row.ci_low * row.ci_high > 0)
            # The long run's interval allows for a lag that the model leaves out.
            alike = model.equation.link.is_identity and (marginal.at_once or mix.time != "feedback")
            for effect in at_once if alike else ():
                found = [effect.estimate, effect.low, effect.high]
                assert found == pytest.approx(row[["estimate", "ci_low", "ci_high"]].tolist(), rel=1e-6)


@law
@given(MIXES)
def test_a_saved_model_is_the_live_one(tmp_path_factory, mix):
    (result, frame), folder = study(mix), tmp_path_factory.mktemp("saved")
    (folder / "model.json").write_text(storage.model_json(result.model), encoding="utf-8")
    live, saved, rows = result.model, modelsearch.load(folder), frame.assign(x=1.3 * frame.x)
    assert saved == live
    pd.testing.assert_frame_equal(saved.predict(rows), live.predict(rows))
    one, other = (modelsearch.whatif(model, "x=+1", data=frame).to_json() for model in (saved, live))
    assert one == other


@law
@given(MIXES)
def test_validation_scores_what_predict_gives(mix):
    result, frame = study(mix)
    model, rows = result.model, frame.assign(x=1.3 * frame.x)
    scored, has = predictions_of(model.equation, read_rows(model, model.read(rows))), known(model, rows)
    np.testing.assert_allclose(scored[has], model.predict(rows).prediction[has], rtol=1e-12)


@pytest.mark.parametrize("mix", [Mix(response) for response in ("y", "sqrt(y)", "binomial", "poisson")])
def test_a_held_out_row_is_predicted_by_a_search_of_the_others(mix):
    frame, keywords = study(mix)[1], {"predictors": "x, z, kind", "degree": 2, "jobs": 1, **options(mix)}
    validation = modelsearch.search(frame, holdout=0.3, **keywords).validation
    held = frame.index[validation.scores.rows.numbers - 1]
    winner = modelsearch.search(frame.drop(held), validate=False, **keywords).best
    errors = winner.predict(frame.loc[held]).prediction - frame.y[held]
    assert validation.best_cv_rmse == pytest.approx(np.sqrt(np.mean(errors**2)), rel=1e-8)


@settings(max_examples=25, deadline=None, derandomize=True)
@given(MIXES)
def test_no_setting_beats_the_best_one_and_a_budget_is_spent_whole(mix):
    result, frame = study(mix)
    best = modelsearch.optimize(result.model, vary="x")
    other = modelsearch.optimize(result.model, vary="x", bounds="x=4..4")
    assert best.predicted.estimate >= other.predicted.estimate
    assert inside(best.predicted.estimate, best.predicted.low, best.predicted.high)
    if mix.time and mix.time != "feedback":
        plan = modelsearch.optimize(result.model, spend="x, tv")
        assert sum(plan.settings.values()) == pytest.approx(frame.x.sum() + frame.tv.sum())
        assert plan.gain.estimate >= -1e-6


@law
@given(MIXES)
def test_the_profiler_shows_what_predict_gives_once_the_values_have_settled(mix):
    model = study(mix)[0].model
    profiler, given = Profiler(model), {"x": 3.0, "z": 0.5, "kind": "b", "tv": 2.0, "junk": 0.1, "years": 1.5}
    profile = profiler.at(given)
    assert set(profile.curves) == {control.name for control in profiler.controls} >= {"x"}
    assume(set(profile.setting) <= set(given) and not (mix.time and mix.groups))
    weeks = pd.DataFrame(dict(profile.setting), index=range(200)).assign(week=range(300, 500))
    expected = model.predict(weeks if mix.time else weeks.drop(columns="week")).iloc[-1]
    shown = ["prediction"] if mix.time else [*ENDS, "pi_low", "pi_high"]
    np.testing.assert_allclose(profile.case[shown].astype(float), expected[shown].astype(float), rtol=1e-6)
    at_the_end = profiler.at(given | {"x": profile.curves["x"].index[-1]}).case
    assert profile.curves["x"].iloc[-1][ENDS].tolist() == pytest.approx(at_the_end[ENDS].tolist())


@pytest.mark.parametrize("groups", [None, "group"])
@pytest.mark.parametrize(
    "mix",
    [
        *(Mix("binomial", weights) for weights in (None, "weights", "sampling_weights", "frequency")),
        Mix("binomial", time="carry-over"),
        Mix("binomial", gaps=True),
    ],
)
def test_with_few_events_plain_regression_is_firth_s_fit_of_every_predictor(
    mix, groups, tmp_path, monkeypatch
):
    monkeypatch.setattr("modelsearch.validation.lead._WORSE", 0.99)  # No search then displaces it.
    mix = mix._replace(groups=groups)
    frame, names = table(mix), ["x", "z", "junk", "kind", "tv", "w", "years"][: 7 - 2 * bool(mix.weights)]
    risk = 0.5 * frame.x - 1.5 * frame.z.fillna(0) + np.random.default_rng(1).logistic(size=len(frame))
    frame["y"] = 1.0 * (risk > risk.quantile(0.87))
    result = modelsearch.search(frame, predictors=names, shuffles=19, folds=2, jobs=1, **options(mix))
    assert (result.model.id, result.model.goodness.estimator) == ("plain-regression", "firth")
    used = (
        frame[[*names, "y", *["store"] * bool(groups)]] if mix.gaps else frame
    )  # All others would help to impute.
    again = modelsearch.fit(used, terms=result.model.terms, firth=True, **options(mix))
    predicted = modelsearch.load(result.save(tmp_path, report="short")).predict(frame).prediction
    np.testing.assert_allclose(predicted, again.model.predict(frame).prediction, rtol=1e-6)
