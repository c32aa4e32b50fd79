"""Frequencies, sampling weights and trials."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf

import modelsearch
from tests.predictive.test_models import real, search
from tests.refusals import refused
from tests.samples import noise


def test_frequencies_give_the_result_of_the_rows_written_out(tmp_path):
    table = real("datasets", "UCBAdmissions")
    table.to_csv(tmp_path / "a.csv", index=False)
    short = search(tmp_path / "a.csv", "Admit", frequency="Freq")
    long = search(table.loc[table.index.repeat(table.Freq)].drop(columns="Freq"), "Admit", series=False)
    pd.testing.assert_frame_equal(short.term_table, long.term_table)
    assert (short.model.rows, short.validation.cv_log_loss) == (
        4526,
        pytest.approx(long.validation.cv_log_loss),
    )
    saved = modelsearch.whatif(short.save(tmp_path / "out"), "Dept=A")
    assert saved.effect == modelsearch.whatif(long.model, "Dept=A").effect


def test_whole_weights_of_a_yes_or_no_response_are_asked_about():
    with refused("--frequency Freq.*--sampling-weights Freq"):
        modelsearch.fit(real("datasets", "UCBAdmissions"), "Admit", "Dept", weights="Freq")


@pytest.mark.parametrize("scale", [1, 5000])
def test_sampling_weights_give_sandwich_errors_on_any_scale(scale):
    frame = noise(100, 2).assign(w=lambda rows: scale * np.exp(rows.x2))
    model, other = (
        modelsearch.fit(frame, "y", "x1", sampling_weights="w").model,
        smf.wls("y ~ x1", frame, weights=frame.w),
    )
    np.testing.assert_allclose(model.term_table.std_error, other.fit(cov_type="HC1").bse)
    light, heavy = model.predict(pd.DataFrame({"x1": 0.0, "w": [1, 100]})).pi_high
    assert light == heavy


def test_events_of_trials_are_fitted_as_by_quasibinomial():
    frame = real("aod", "orob2").rename(columns={"y": "events"})
    response = np.column_stack([frame.events, frame.n - frame.events])
    columns = sm.add_constant(1.0 * (frame.root == "CUCUMBER"))
    other = sm.GLM(response, columns, sm.families.Binomial()).fit(tol=1e-12)
    dispersion = other.pearson_chi2 / other.df_resid
    for given in (frame, frame.assign(events=frame.events / frame.n)):
        result = modelsearch.fit(given, "events", "root", trials="n", reference="root=BEAN")
        np.testing.assert_allclose(
            result.term_table[["estimate", "std_error"]].T, [other.params, other.bse * dispersion**0.5]
        )
        assert result.statistics.log_likelihood == pytest.approx(other.llf)
        assert result.diagnostics["overdispersion"].statistic == pytest.approx(dispersion)
        assert not result.diagnostics["overdispersion"].passed


def test_overdispersed_shares_without_a_signal_seldom_get_a_model():
    def signal(seed):
        random = np.random.default_rng(seed)
        frame = noise(40, 3, seed).assign(n=random.integers(5, 500, 40))
        return search(
            frame.assign(y=random.binomial(frame.n, random.beta(2, 4, 40))), "y", trials="n"
        ).validation.signal

    assert sum(map(signal, range(25))) <= 3


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"trials": "cyl"}, "neither a number of events"),
        ({"frequency": "wt"}, "whole numbers"),
        ({"frequency": "cyl", "weights": "wt"}, "two kinds of weight"),
    ],
)
def test_wrong_weights_are_refused(options, message):
    with refused(message):
        modelsearch.fit(real("datasets", "mtcars"), "hp", "disp", **options)
