"""Changes to a table that must not change what is selected."""

from hypothesis import given, settings
from hypothesis import strategies as st

from tests.method import tables
from tests.method.agreement import search

quick = settings(max_examples=20, deadline=None, derandomize=True, database=None)
seeds = st.integers(0, 10_000)
frames = st.builds(tables.numeric, seeds, st.integers(15, 80))
factors = st.builds(lambda sign, power: sign * 10**power, st.sampled_from([-1, 1]), st.floats(-12, 12))


def selection(frame):
    result = search(frame)
    return list(result.parent_table.status), result.model_table[["id", "terms", "wins"]].to_numpy().tolist()


@quick
@given(frames, st.sampled_from(["x0", "x1", "x2", "y"]), factors)
def test_multiplying_a_column(frame, column, factor):
    assert selection(frame.assign(**{column: frame[column] * factor})) == selection(frame)


@quick
@given(frames, st.floats(-1e7, 1e7))
def test_shifting_the_response(frame, shift):
    assert selection(frame.assign(y=frame.y + shift)) == selection(frame)


@quick
@given(frames, seeds)
def test_shuffling_the_rows(frame, seed):
    assert selection(frame.sample(frac=1, random_state=seed)) == selection(frame)


@quick
@given(st.tuples(factors, factors, factors, factors), seeds)
def test_exact_ties_survive_new_units_and_a_new_order(units, seed):
    frame = tables.factorial([1, 2, 3], 3, 2)
    frame["y"] = frame.sum(axis=1) + frame.prod(axis=1) % 4
    assert selection((frame * list(units)).sample(frac=1, random_state=seed)) == selection(frame)
