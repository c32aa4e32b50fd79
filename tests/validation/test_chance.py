"""The chance test."""

import numpy as np
import pandas as pd
import pytest
from scipy.signal import lfilter
from scipy.stats import gmean

import modelsearch
from modelsearch.resampling.groups import resampling_for
from modelsearch.resampling.rows import Serial
from tests.samples import noise, signal


def wandering(seed, rows=104, columns=3):
    values = lfilter([1], [1, -0.8], np.random.default_rng(seed).normal(size=(rows + 100, columns)), axis=0)
    return pd.DataFrame(10 + values[100:], columns=["y", "a", "b"][:columns])


def relative_criteria(frame, **options):
    best = modelsearch.search(frame, "y", validate=False, **options).best
    if best is None:
        return np.inf
    n, s = len(frame), frame.y.var(ddof=0)
    alone = [
        np.exp(2 / n),
        (n + 1) / (n - 1),
        (1 - 1 / n) ** -2,
        np.log(n) ** (2 / n),
        1 / (1 - 2 / n),
        n ** (1 / n),
        1 / (1 - 1 / n),
        (n + 2) / n,
    ]
    return gmean(list(best.criteria.values())) / (s * gmean(alone))


@pytest.mark.parametrize("options", [{}, {"method": "forward"}, {"exact": True, "degree": 1}])
def test_each_shuffle_is_a_whole_search(options):
    frame = noise(40, 3).assign(y=lambda rows: rows.y + 0.5 * rows.x1)
    validation = modelsearch.search(frame, "y", shuffles=19, seed=4, **options).validation
    chance, shuffle = (
        validation.chance,
        resampling_for(validation.scores.dependence, 4).shuffler(
            validation.scores.rows, frame.y.to_numpy(), None
        ),
    )
    shuffled = [frame.assign(y=shuffle(draw)) for draw in range(19)]
    expected = np.array([relative_criteria(rows, **options) for rows in shuffled])
    assert np.isfinite(expected).any()
    assert chance.score == pytest.approx(relative_criteria(frame, **options))
    assert chance.p == (1 + np.sum(expected <= relative_criteria(frame, **options))) / 20


def test_a_winner_of_noise_is_called_chance_in_the_first_line():
    results = [modelsearch.search(noise(seed=seed), "y") for seed in range(30)]
    found = [result for result in results if result.best]
    fooled = [result for result in found if result.validation.chance_p <= 0.05]
    assert len(found) >= 10
    assert len(fooled) <= 4
    assert sum(bool(result.recommended and result.recommended.terms) for result in results) <= 3
    plainly = max(found, key=lambda result: result.validation.chance_p)
    assert plainly.validation.chance.shuffles < 199
    assert plainly.summary().splitlines()[0] == "No model found for y"
    assert "does not beat chance" in plainly.summary(999)
    assert plainly.best.verdict.poor


@pytest.mark.parametrize(
    ("rows", "predictors", "shuffles"), [(40, 4, 199), (1_000, 8, 199), (2_000, 16, 199), (40, 8, 19)]
)
def test_a_clear_signal_gets_every_shuffle_unless_no_bound_can_help(rows, predictors, shuffles):
    validation = modelsearch.search(signal(rows, predictors), "y", jobs=1).validation
    assert (validation.chance.shuffles, validation.chance_p) == (shuffles, 1 / (shuffles + 1))


def test_unrelated_series_do_not_beat_shuffles_that_keep_their_dependence():
    found = [r.validation for r in (modelsearch.search(wandering(seed), "y") for seed in range(30)) if r.best]
    assert len(found) >= 15
    assert all(validation.scores.dependence.kind == "serial" for validation in found)
    assert sum(validation.chance_p <= 0.05 for validation in found) <= 3


def test_a_serial_shuffle_keeps_the_values_and_their_autocorrelation():
    series = np.exp(wandering(0, rows=2_000).y / 4)
    drawn = pd.Series(Serial(seed=1).shuffler(None, series.to_numpy(), None)(0))
    np.testing.assert_allclose(np.sort(drawn), np.sort(series))
    assert drawn.autocorr() == pytest.approx(series.autocorr(), abs=0.05)
    assert abs(drawn.corr(series)) < 0.15


def test_a_file_sorted_by_the_response_is_not_a_series():
    frame = noise(200).assign(y=lambda rows: rows.y + rows.x1).sort_values("y")
    result = modelsearch.search(frame, "y")
    assert result.diagnostics["durbin_watson"].statistic < 1.5
    assert result.diagnostics["durbin_watson"].passed is None
    assert result.validation.scores.dependence.kind == "independent"
    assert (
        modelsearch.search(frame.assign(t=range(len(frame))), "y", time="t").validation.scores.dependence.kind
        == "serial"
    )


def test_the_first_screen_says_when_rows_are_taken_as_a_series_and_how_to_overrule_it():
    frame = signal().assign(y=lambda rows: rows.y + np.repeat([0, 5, -5, 2], 50))
    assert "series=False" in modelsearch.search(frame, "y").summary(999)
    assert modelsearch.search(frame, "y", series=False).validation.scores.dependence.kind == "independent"
