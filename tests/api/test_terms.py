from hypothesis import given, settings
from hypothesis import strategies as st

from modelsearch.terms import Factor, Term, parse_terms

texts = st.text("ab é:^,[]`|*$<=2", min_size=1, max_size=6).filter(lambda text: text == text.strip())
factors = st.builds(Factor, texts | st.just("Intercept"), st.integers(1, 12), st.none() | texts)
terms = st.builds(Term, st.lists(factors, min_size=1, max_size=3).map(tuple))


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(terms, min_size=1, max_size=3))
def test_any_names_survive_the_notation(model):
    assert parse_terms(", ".join(map(str, model))) == tuple(model)


def test_the_notation_of_the_method():
    (term,) = parse_terms(" unit price ^ 2 : region[West] ")
    assert str(term) == "unit price^2:region[West]"
