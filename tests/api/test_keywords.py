"""Python callers read keywords where the command line and the report's files name flags."""

import ast
import pickle
import re
from dataclasses import fields, is_dataclass
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import modelsearch
from modelsearch import options
from modelsearch.messages import pieces
from modelsearch.options import opt
from tests.samples import shop


@pytest.mark.parametrize(
    ("option", "flag", "keyword"),
    [
        (opt.max_predictors, "--max-predictors", "max_predictors="),
        (opt.validate(False), "--no-validate", "validate=False"),
        (opt.exact, "--exact", "exact=True"),
        (opt.vif(10), "--vif 10", "vif=10"),
        (
            opt.categorical("unit price, net"),
            "--categorical unit price, net",
            "categorical='unit price, net'",
        ),
        (opt.drop_rows("7,10-12"), "--drop-rows 7,10-12", "drop_rows='7,10-12'"),
        (opt.start, "--from", "start="),
        (opt.models(["a", "a, b"], quoted=True), "--model 'a' --model 'a, b'", "models=['a', 'a, b']"),
        (opt.where("x = --degree", quoted=True), "--where 'x = --degree'", "where='x = --degree'"),
    ],
)
def test_an_option_is_worded_for_each_interface_and_can_be_had_back(option, flag, keyword):
    error = modelsearch.ModelSearchError(f"Try {option} or --degree.")
    assert (error.with_flags, str(error)) == (f"Try {flag} or --degree.", f"Try {keyword} or --degree.")
    assert pieces(error.message) == ["Try ", option, " or --degree."]


@settings(derandomize=True, deadline=None)
@given(
    st.lists(st.sampled_from(["--degree", " ", "'", '"', "\\", "[", "2", *"\ufdd0\ufdd1\ufdd2"])).map("".join)
)
def test_a_users_text_stays_text(text):
    found = pieces(f"The run's {text} needs {opt.missing(text)}.")
    assert [one for one in found if not isinstance(one, str)] == [opt.missing(text)]


def test_messages_name_only_options_that_exist_and_never_as_plain_flags():
    known = {item.name for kind in vars(options).values() if is_dataclass(kind) for item in fields(kind)}
    for path in Path(modelsearch.__file__).parent.rglob("*.py"):
        tree = ast.parse(path.read_bytes())
        docstrings = {id(node.value) for node in ast.walk(tree) if isinstance(node, ast.Expr)}
        for node in ast.walk(tree):
            if isinstance(node, ast.Attribute) and getattr(node.value, "id", "") == "opt":
                assert node.attr in {*known, "out", "format", "report", "port", "__getattr__"}
            elif (
                isinstance(node, ast.Constant)
                and id(node) not in docstrings
                and path.parent.name != "cli"
                and path.name != "messages.py"
            ):
                assert not re.search(r"--[a-z]", str(node.value).split("modelsearch search")[0]), path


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
