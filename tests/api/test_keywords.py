"""Python callers read keywords where the command line and the report's files name flags."""

import pickle

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import modelsearch
from modelsearch.keywords import with_keywords
from modelsearch.names import quoted
from tests.samples import shop


@pytest.mark.parametrize(
    ("written", "read"),
    [
        ("Lower --max-predictors or --degree.", "Lower max_predictors= or degree=."),
        ("Not validated (--no-validate).", "Not validated (validate=False)."),
        ("Add --exact 2 times, or --vif 10.", "Add exact=True 2 times, or vif=10."),
        ("Add --errors hc3, or try --transform y=log.", "Add errors='hc3', or try transform='y=log'."),
        ("Add --time week --season month.", "Add time='week' season='month'."),
        ("Add --categorical unit price.", "Add categorical='unit price'."),
        ("Add --date-order dmy or --date-order mdy.", "Add date_order='dmy' or date_order='mdy'."),
        ("Name it in --predictors too.", "Name it in predictors= too."),
        ("Use --drop-rows 7,10-12.", "Use drop_rows='7,10-12'."),
        ("The run's --from isn't the model's --to.", "The run's start= isn't the model's end=."),
        ("Such as --model 'a' --model 'a, b'.", "Such as models=['a', 'a, b']."),
        ("No row meets --where 'x = --degree'.", "No row meets where='x = --degree'."),
    ],
)
def test_flags_become_keywords(written, read):
    assert with_keywords(written) == read


@pytest.mark.parametrize(
    "text", ["a--degree.csv", "--unknown", "` --degree`", "modelsearch search a.csv --target y", "-- or ---"]
)
def test_what_is_no_flag_of_a_sentence_stays(text):
    assert with_keywords(text) == text


@settings(derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(["--degree", " --exact", " ", "'", '"', "\\", "`", "a", "2"])).map("".join))
def test_quoted_text_is_never_rewritten(text):
    assert (
        with_keywords(f"The run's {quoted(text)} needs --exact.")
        == f"The run's {quoted(text)} needs exact=True."
    )


def test_a_summary_names_keywords_and_its_files_name_flags(tmp_path):
    result = modelsearch.search(example="andy", validate=False)
    for shown in result.summary(999), result._repr_html_():
        assert "(validate=False)" in shown
    assert "(--no-validate)" in result.summary(999, flags=True)
    assert "(--no-validate)" in (result.save(tmp_path) / "report.md").read_text()


def test_every_way_in_raises_with_keywords_and_keeps_the_flags():
    result = modelsearch.fit(shop(), "sales", "price")
    calls = {
        "format": lambda: result.save(format="pdf"),
        "level": lambda: result.best.predict(shop(), level=2),
        "spend": lambda: modelsearch.whatif(result.best, spend="tv"),
    }
    for name, call in calls.items():
        with pytest.raises(modelsearch.ModelSearchError, match=f"^{name}=") as raised:
            call()
        assert pickle.loads(pickle.dumps(raised.value)).with_flags.startswith(f"--{name}")
