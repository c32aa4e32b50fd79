"""Numbers that may not be quantities."""

import pyreadstat
import pytest

import modelsearch
from tests.refusals import refused
from tests.samples import noise


@pytest.fixture
def survey(tmp_path):
    frame = noise(60, 1).assign(mood=[3, 5, 1, 2, 4] * 12)
    frame.loc[:2, "x1"] = 999
    moods = dict(enumerate(["awful", "bad", "fair", "good", "great"], 1))
    pyreadstat.write_sav(
        frame, tmp_path / "s.sav", variable_value_labels={"x1": {999: "No answer"}, "mood": moods}
    )
    return tmp_path / "s.sav"


def test_a_labelled_code_far_from_the_data_must_be_settled(survey):
    with refused("3 of the rows hold 999, which is labelled 'No answer'"):
        modelsearch.fit(survey, "y", "x1")
    assert modelsearch.fit(survey, "y", "x1", missing=999).best.rows == 57
    assert modelsearch.fit(survey, "y", "x1", numeric="x1").best.rows == 60


def test_levels_are_shown_in_the_order_of_their_codes_and_dummies_by_first_appearance(survey):
    result = modelsearch.fit(survey, "y", "mood")
    assert [level for level, *_ in result.study.description.levels["mood"]] == [
        "awful",
        "bad",
        "fair",
        "good",
        "great",
    ]
    assert result.best.terms == ["mood[great]", "mood[awful]", "mood[bad]", "mood[good]"]


def test_small_codes_are_pointed_out():
    frame = noise(60, 1).assign(q7=[1, 2, 3] * 20)
    (note,) = modelsearch.fit(frame, "y", "x1, q7").study.notes
    assert "'q7'" in note
    assert not modelsearch.fit(frame, "x1", "q7", numeric="q7").study.notes
