"""Clustered errors against statsmodels'."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf

import modelsearch
from modelsearch.report.reproduction import refit
from tests.groups.tables import repeated_measures, store_weeks

ORANGE_JUICE = Path(__file__).parents[3] / "shared/data/marketing/oj_trop.csv"


def clustered(model, groups):
    return model.fit(cov_type="cluster", cov_kwds={"groups": np.asarray(groups)}, use_t=True)


@pytest.mark.parametrize("options", [{}, {"group": "subject_id"}, {"weights": "w"}])
def test_one_way(options):
    frame = repeated_measures(groups=60)[:450].assign(w=np.arange(450) % 3 + 1.0)
    weights = frame["w"] if "weights" in options else 1.0
    expected = clustered(smf.wls("y ~ x + trait", frame, weights=weights), frame["subject_id"])
    result = modelsearch.fit(frame, "y", terms="x, trait", **options)
    found = result.term_table[["std_error", "p", "ci_low", "ci_high"]]
    np.testing.assert_allclose(found, np.column_stack([expected.bse, expected.pvalues, expected.conf_int()]))
    assert result.model.global_test.f == pytest.approx(expected.fvalue)
    assert "clustered by subject_id (60 groups)" in " ".join(result.summary().split())


@pytest.mark.parametrize("options", [{}, {"group": "store"}])
def test_also_by_date_where_dates_repeat(options):
    frame = store_weeks()
    expected = clustered(smf.ols("y ~ price + spend", frame), frame[["store", "week"]])
    table = modelsearch.fit(frame, "y", terms="price, spend", time="week", **options).term_table
    np.testing.assert_allclose(table[["std_error", "p"]], np.column_stack([expected.bse, expected.pvalues]))


@pytest.mark.parametrize(
    ("frame", "options"), [(repeated_measures(), {"group": False}), (repeated_measures(level_spread=0), {})]
)
def test_independent_rows_keep_their_classical_errors(frame, options):
    table = modelsearch.fit(frame, "y", terms="x, trait", **options).term_table
    np.testing.assert_allclose(table["std_error"], smf.ols("y ~ x + trait", frame).fit().bse)


def test_nested_models_are_compared_by_a_clustered_test():
    frame = repeated_measures(groups=60)
    expected = clustered(smf.ols("y ~ x + z + trait", frame), frame["subject_id"]).f_test("z = 0, trait = 0")
    (nesting,) = modelsearch.compare(frame, "y", models=["x", "x, z, trait"]).nestings
    assert (nesting.test.f, nesting.test.p) == pytest.approx((expected.fvalue, expected.pvalue))


def test_a_slope_that_varies_shows_beside_absorbed_intercepts():
    frame = repeated_measures(groups=60, slope_spread=1.0)
    expected = clustered(smf.ols("y ~ x + C(subject_id)", frame), frame["subject_id"])
    slope = modelsearch.fit(frame, "y", terms="x", absorb="subject_id").model.coefficients[1]
    assert slope.std_error == pytest.approx(expected.bse["x"])


@pytest.mark.skipif(not ORANGE_JUICE.exists(), reason="needs the shared data")
def test_orange_juice():
    frame, prices = pd.read_csv(ORANGE_JUICE), ["price", "p_tropicana", "p_minutemaid", "p_dominicks"]
    terms = " + ".join([*(f"log({name})" for name in prices), "deal", "feat"])
    model = smf.ols(f"log(units) ~ {terms} + C(store)".replace("log", "np.log"), frame)
    expected = clustered(model, np.column_stack([frame["store"], frame["date"].factorize()[0]]))
    price = modelsearch.fit(
        ORANGE_JUICE, "log(units)", terms=f"{terms} + store", time="date", reference="store=2"
    ).model.coefficients[1]
    at = model.exog_names.index("np.log(price)")
    values, vectors = np.linalg.eigh(expected.cov_params())
    assert price.std_error == pytest.approx(np.sqrt(vectors[at] ** 2 @ np.maximum(values, 0)))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"group": "subject"}, "Did you mean 'subject_id'"),
        ({"group": "y"}, "named by both"),
        ({"group": "one"}, "two groups or more"),
        ({"group": "subject_id", "errors": "hc3"}, "Use one"),
        ({"absorb": "z"}, "groups of several rows"),
        ({"absorb": "subject_id", "intercept": False}, "Use one"),
        ({"absorb": "subject_id", "terms": "x, trait"}, "trait is constant within each subject_id"),
    ],
)
def test_refusals(options, message):
    with pytest.raises(modelsearch.ModelSearchError, match=message):
        modelsearch.fit(repeated_measures().assign(one=1), "y", **{"terms": "x"} | options)


@pytest.mark.parametrize(
    ("options", "named"),
    [({}, "clustered"), ({"group": False}, "classical"), ({"group": False, "errors": "hc3"}, "HC3")],
)
def test_the_refit_line_names_the_errors_that_the_refit_has(options, named, tmp_path):
    result = modelsearch.search(repeated_measures(), "y", degree=1, validate=False, jobs=1, **options)
    assert f"To refit it, with {named} intervals" in (result.save(tmp_path) / "report.md").read_text(
        encoding="utf-8"
    )
    again = modelsearch.fit(repeated_measures(), **refit(result.study, result.model).keywords)
    assert again.model.errors == named.lower()
