"""Which distribution a response gets, which value is the event, and what is refused."""

import numpy as np
import pandas as pd
import pytest

import modelsearch
from tests.responses.tables import customers


@pytest.mark.parametrize(
    ("rare", "common", "event"),
    [
        ("No", "Yes", "Yes"),
        (False, True, "True"),
        (0, 1, "1"),
        (1, 2, "2"),
        ("died", "survived", "died"),
        ("not cured", "cured", "cured"),
    ],
)
def test_the_event_and_its_sign(rare, common, event):
    frame = customers().assign(y=lambda frame: frame.left.map({"Yes": rare, "No": common}))
    result = modelsearch.fit(frame, "y", "age")
    assert result.to_dict()["distribution"] == "binomial"
    assert f"the event is y = {event}," in result.summary(width=500)
    assert (result.term_table.estimate[1] > 0) == (event == rare)


def test_a_reference_chooses_the_other_event():
    frame = customers()
    usual, turned = (modelsearch.fit(frame, "left", "age", reference=given) for given in ((), "left=yes"))
    assert turned.model.classes == ("Yes", "No")
    assert turned.term_table.estimate.tolist() == pytest.approx((-usual.term_table.estimate).tolist())


def test_normal_gives_the_straight_line_in_the_response_s_own_numbers():
    frame = customers().assign(y=lambda frame: np.where(frame.left == "Yes", 7, 0))
    model = modelsearch.fit(frame, "y", "age", distribution="normal").model
    line = np.polyfit(frame.age, frame.y, 1)
    assert model.predict(pd.DataFrame({"age": [1]})).prediction[0] == pytest.approx(line.sum())
    assert line.sum() < 0


def test_missing_responses_are_dropped_and_not_a_third_value():
    frame = customers()
    frame.loc[:4, "left"] = None
    assert modelsearch.fit(frame, "left", "age").model.rows == 395


@pytest.mark.parametrize(
    ("target", "options", "message"),
    [
        ("calls", {"distribution": "binomial"}, "needs a response with two values"),
        ("years", {"distribution": "poisson"}, "Row 1.*whole numbers from 0 up"),
        ("calls", {"distribution": "normal", "exposure": "years"}, "belongs to counts"),
        ("calls", {"exposure": "gap"}, "holds the exposure 0"),
        ("calls", {"exposure": "calls"}, "named by both"),
        ("sqrt(left)", {}, "logit link takes the place"),
        ("left", {"absorb": "plan"}, "absorb.*only by least squares"),
        ("left", {"time": "week", "adstock": "age"}, "adstock.*only by least squares"),
        ("left", {"reference": "left=maybe"}, "maybe"),
    ],
)
def test_what_does_not_carry_over_is_refused(target, options, message):
    frame = customers().assign(gap=np.arange(400), week=np.arange(400))
    with pytest.raises(modelsearch.ModelSearchError, match=message):
        modelsearch.fit(frame, target, "age", **options)
