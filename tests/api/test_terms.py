import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from modelsearch.errors import ModelSearchError
from modelsearch.expressions import Call, parse_expression
from modelsearch.terms import Factor, Term, parse_terms

pieces = st.sampled_from([*"ab é:^,[]`|*+-$<=2()", "log(", "above("])
texts = st.lists(pieces, min_size=1, max_size=6).map("".join).filter(lambda text: text == text.strip())
numbers = st.floats(-1e100, 1e100)
factors = st.builds(Factor, texts | st.just("Intercept"), st.integers(1, 12), st.none() | texts)
terms = st.builds(Term, st.lists(factors, min_size=1, max_size=3).map(tuple))


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(terms, min_size=1, max_size=3))
def test_any_names_survive_the_notation(model):
    assert parse_terms(", ".join(map(str, model))) == tuple(model)


def test_the_notation_of_the_method():
    (term,) = parse_terms(" unit price ^ 2 : region[West] ")
    assert str(term) == "unit price^2:region[West]"


@st.composite
def calls(draw):
    column = draw(texts)
    inner = draw(st.sampled_from([column, Call("lag", column, 2), Call("adstock", column, 0.3)]))
    bend = st.builds(Call, st.sampled_from(["above", "below"]), st.just(inner), numbers)
    return column, draw(
        bend | st.builds(Call, st.just("log"), st.just(inner), st.none() | numbers.filter(bool))
    )


@settings(derandomize=True, max_examples=500, deadline=None)
@given(calls())
def test_a_call_of_any_column_prints_bare_and_reads_back(drawn):
    column, call = drawn
    term = Term((Factor(str(call), 2), Factor(column)))
    assert str(term).startswith(f"{call.function}(")
    assert parse_terms(f"{term} + {term}, {term}", [column]) == (term,) * 3
    assert parse_expression(str(call), [column]) == call


# The first four are attr(terms(y ~ ...), "term.labels") in R.
@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a*b", "a, b, a:b"),
        ("a * b * c", "a, b, c, a:b, a:c, b:c, a:b:c"),
        ("c + a:b", "c, a:b"),
        ("c*a:b", "c, a:b, c:a:b"),
        ("a^2 + log(b + 1)*`c:d`", "a^2, log(b + 1), `c:d`, log(b + 1):`c:d`"),
        ("a + cost+tax + p*q*b", "a, cost+tax, p*q, b, p*q:b"),
    ],
)
def test_sums_and_crossings_except_within_a_name(text, expected):
    assert (
        ", ".join(map(str, parse_terms(text, ["a", "b", "c", "c:d", "cost", "cost+tax", "p*q"]))) == expected
    )


@pytest.mark.parametrize("text", ["", "a +", "a * ", "a ** 2", "a:", "a,,b", "*".join("abcdefghijk")])
def test_what_is_not_a_list_of_terms_is_refused(text):
    with pytest.raises(ModelSearchError):
        parse_terms(text, ["a", "b"])
