"""Effects and what-ifs, against statsmodels' predictions averaged by hand."""

from math import isnan
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import modelsearch
from modelsearch import ModelSearchError
from modelsearch.decisions import scenarios
from tests.decisions.by_hand import averaged, numbers
from tests.samples import shop

TERMS = "price, ads, ads^2, price:ads, region, price:ads:region"
FORMULA = " ~ price * ads + I(ads**2) + region + price:ads:region"
JUICE = Path("../shared/data/marketing/oj_trop.csv")
FRAME = shop()


@pytest.fixture(scope="module", params=["sales", "log(sales)"])
def fitted(request):
    return modelsearch.fit(FRAME, request.param, TERMS), request.param.replace("log", "np.log") + FORMULA


@pytest.fixture(scope="module")
def searched():
    return modelsearch.search(FRAME.assign(junk=np.random.default_rng(1).normal(size=120)), "sales", jobs=1)


def test_changes_are_averaged_over_the_rows(fitted):
    fit, formula = fitted
    before = FRAME.assign(ads=4.0)
    after = before.assign(price=0.95 * FRAME.price, ads=5.0, region="West")
    result = modelsearch.whatif(fit.best, ["price=-5%", "ads=+1", "region=west"], at={"ads": 4})
    expected = averaged(formula, FRAME, before, after)
    assert numbers(result.effect) == pytest.approx(expected)
    assert numbers(result.total) == pytest.approx(120 * expected)
    assert numbers(result.changes[1].alone) == pytest.approx(
        averaged(formula, FRAME, before, before.assign(ads=5))
    )
    assert result.outside_shares == {"price": np.mean(after.price < FRAME.price.min())}


def test_the_reports_effects_are_mean_slopes_and_contrasts(fitted):
    fit, formula = fitted
    found = {(row["predictor"], row["level"]): row for row in fit.to_dict()["effects"]}
    assert list(found) == [
        ("price", None),
        ("ads", None),
        *(("region", row) for row in FRAME.region.unique() if row != "North"),
    ]
    nudged = (FRAME.assign(ads=FRAME.ads + side) for side in (-1e-3, 1e-3))
    expected = {
        ("ads", None): averaged(formula, FRAME, *nudged) / 2e-3,
        ("region", "West"): averaged(
            formula, FRAME, FRAME.assign(region="North"), FRAME.assign(region="West")
        ),
    }
    for key, values in expected.items():
        assert [found[key][end] for end in ("estimate", "ci_low", "ci_high")] == pytest.approx(
            values, rel=1e-5
        )


def test_pairs_of_levels_and_slices_of_an_interaction(fitted):
    fit, formula = fitted
    effects = fit.examined.effects
    assert len(effects.pairs) == 3
    for row in effects.pairs:
        ends = FRAME.assign(region=row.reference), FRAME.assign(region=row.level)
        assert numbers(row.effect) == pytest.approx(averaged(formula, FRAME, *ends))
    (found,) = (one for one in effects.interactions if (one.column, one.other) == ("price", "region"))
    for part in found.slices:
        there = FRAME.assign(region=part.value)
        nudged = (there.assign(price=FRAME.price + side) for side in (-1e-3, 1e-3))
        assert numbers(part.marginals[0].effect) == pytest.approx(
            averaged(formula, FRAME, *nudged) / 2e-3, rel=1e-5
        )
        at_low = fit.best.predict(there.assign(price=FRAME.price.min())).prediction.mean()
        assert part.curve.outcomes[0].estimate == pytest.approx(at_low)


def test_a_typical_row(fitted):
    fit, formula = fitted
    before = pd.DataFrame({"price": [FRAME.price.mean()], "ads": 4.0, "region": "North"})
    result = modelsearch.whatif(fit.best, "price=+1", at="ads=4", typical=True)
    assert numbers(result.effect) == pytest.approx(
        averaged(formula, FRAME, before, before.assign(price=before.price + 1))
    )
    assert result.total is None


def test_a_predictor_that_acts_only_through_an_interaction_has_an_effect():
    frame = FRAME.assign(sex=np.where(FRAME.region == "West", "f", "m"), ads=FRAME.ads - FRAME.ads.mean())
    fit = modelsearch.fit(frame.assign(sales=frame.sales + 5), "log(sales)", "price, ads, ads:sex")
    (row,) = (row for row in modelsearch.whatif(fit.best).marginals if row.column == "sex")
    formula = "np.log(sales + 5) ~ price + ads + ads:C(sex, Treatment('m'))"
    assert numbers(row.effect) == pytest.approx(
        averaged(formula, frame, frame.assign(sex="m"), frame.assign(sex="f"), coefficient=3)
    )
    assert row.effect.low < row.effect.high


@pytest.mark.skipif(not JUICE.exists(), reason="The data may not be shipped.")
def test_a_feature_ad_has_the_effect_that_the_models_predictions_average():
    frame = pd.read_csv(JUICE)
    result = modelsearch.search(frame, "units", predictors="price, p_minutemaid, deal, feat", jobs=1)
    with_ad, without = (result.model.predict(frame.assign(feat=feat)).prediction.mean() for feat in (1, 0))
    effect = modelsearch.whatif(result.model, "feat=1", at="feat=0").effect
    assert effect.estimate == pytest.approx(with_ad - without)
    assert effect.low > 0


@settings(max_examples=20, deadline=None, derandomize=True)
@given(st.floats(-20, 20), st.floats(0.2, 3), st.sampled_from(["North", "West"]))
def test_an_effect_is_a_difference_of_guarded_predictions(searched, step, factor, region):
    model, frame = searched.model, searched.study.dataset.frame
    after = frame.assign(ads=frame.ads + step, price=frame.price * factor, region=region)
    effect = modelsearch.whatif(
        model, [f"ads={step:+.17f}", f"price={100 * factor - 100:+.17f}%", f"region={region}"]
    ).effect
    expected = model.predict(after).prediction.mean() - model.predict(frame).prediction.mean()
    assert effect.estimate == pytest.approx(expected, abs=1e-6)


def test_a_predictor_that_was_left_out_gets_an_interval(searched):
    assert "junk" not in searched.model.terms
    result = modelsearch.whatif(searched.model, "junk=+1", spend="junk")
    assert result.effect.low < result.effect.estimate == 0 < result.effect.high
    assert "has no detectable effect on sales" in result.summary(200)
    assert "No detectable effect: w, junk" in searched.summary(200)


def test_a_duplicate_that_was_never_searched_is_not_called_weak():
    frame = FRAME.assign(cents=100 * FRAME.price)
    result = modelsearch.search(frame, "sales", degree=1, interactions=0, validate=False)
    asked = modelsearch.whatif(result.model, "cents=+1")
    assert (asked.effect.estimate, isnan(asked.effect.low), isnan(asked.effect.high)) == (0, True, True)
    (row,) = (row for row in result.to_dict()["effects"] if row["predictor"] == "cents")
    assert (row["estimate"], row["ci_low"], row["ci_high"]) == (0, None, None)
    assert "Left out: cents." in result.summary(500)
    assert "no detectable" not in asked.summary(500)


def test_a_sample_of_the_rows_widens_the_interval_enough(monkeypatch):
    frame = shop(20_000)
    model = modelsearch.fit(frame, "sales", TERMS).best
    whole = modelsearch.whatif(model).marginals
    monkeypatch.setattr(scenarios, "_MOST_ROWS", 500)
    result = modelsearch.whatif(model)
    assert "a fixed sample of 500 of the 20,000 rows" in result.summary(200)
    for exact, sampled in zip(whole, result.marginals, strict=True):
        assert sampled.effect.low < exact.effect.estimate < sampled.effect.high
        assert sampled.effect.estimate != exact.effect.estimate


def test_the_sentences_say_what_turns_and_what_depends():
    summary = modelsearch.fit(
        FRAME.assign(sales=FRAME.sales - 3 * FRAME.ads - (FRAME.ads - 5) ** 2),
        "sales",
        "price*region, ads, ads^2",
    ).summary(200)
    assert "As ads grows, sales rises until about 4.8 and then falls." in summary  # The vertex is at 4.766.
    assert "; it depends on region." in summary


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"changes": "price=5%"}, "Write \\+5%"),
        ({"changes": "prise=+1"}, "Did you mean 'price'"),
        ({"changes": "region=East"}, "no level 'East'"),
        ({"changes": "price"}, "NAME=VALUE"),
        ({"changes": "price=-3"}, "A transform of price does not exist"),
        ({"at": "price=-3"}, "A transform of price does not exist"),
        ({"spend": "price,region"}, "no numeric model column 'region'"),
        ({"data": FRAME, "typical": True}, "Use one"),
        ({"data": FRAME.assign(price=np.nan)}, "no row with every value"),
    ],
)
def test_a_bad_question_is_explained(keywords, message):
    with pytest.raises(ModelSearchError, match=message):
        modelsearch.whatif(modelsearch.fit(FRAME, "sales", "log(price), region").best, **keywords)
