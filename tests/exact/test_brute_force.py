"""The search against trying every subset."""

from unittest.mock import patch

import numpy as np
import pandas as pd
import pytest

from modelsearch.engine.workers import Workers
from modelsearch.method import ranking
from modelsearch.method.criteria import mean_multiplier
from modelsearch.method.rules import Rules
from modelsearch.method.steering import Steering
from modelsearch.options import SearchOptions
from modelsearch.procedures.exact import proofs, rounds
from modelsearch.terms import Factor, parse_terms
from tests.exact.brute_force import admissible_subsets, best_of_each_size
from tests.exact.problems import curved, table, task_for, weak_signals

with_and_without_rules = pytest.mark.parametrize("rules", [True, False], ids=["rules", "no-rules"])
seeds = pytest.mark.parametrize("seed", range(4))


def ranked(rows, found, top):
    """The top models with their wins, and the first winner of each criterion."""
    subsets, sse = list(found), np.array(list(found.values()))
    sizes = np.array([len(subset) for subset in subsets], int)
    order, wins = ranking.rank(rows, sizes, sse)
    contenders, won = ranking.criteria_won(rows, sizes, sse)
    winners = [subsets[model] for model in contenders[won.argmax(axis=0)]] if found else []
    return [(subsets[model], wins[model]) for model in order[:top]], winners


def check(frame, degree=1, interactions=0, *, steering=None, settings=None, seeded=False, **options):
    task, options = task_for(frame, degree, interactions, steering, settings), SearchOptions(**options)
    expected = admissible_subsets(
        frame,
        task.pool.products,
        rules=options.rules,
        steering=steering,
        max_terms=options.max_terms,
        settings=settings,
    )
    with patch.object(proofs, "CHEAP_WORK", np.inf if seeded else -np.inf):
        outcome = proofs.search_subsets(task, options, Workers())
    assert (outcome.ordinary is not None) == bool(seeded)
    assert (outcome.proved, outcome.sizes_proved, outcome.gap, outcome.stopped) == (True, True, 0.0, None)

    models = outcome.models
    found = {models.terms_of(model): models.sse[model] for model in range(len(models))}
    assert len(found) == len(models)
    assert list(found) == sorted(found, key=lambda subset: (len(subset), subset))
    assert found == pytest.approx({subset: expected[subset] for subset in found}, rel=1e-7, abs=0)
    top, winners = ranked(len(frame), expected, options.top)
    assert ranked(len(frame), found, options.top) == (top, winners)

    largest = len(top[0][0]) if options.rules and top else len(frame)
    best = [subset for size, subset in best_of_each_size(expected).items() if size <= largest]
    listed = [models.terms_of(model) for model in outcome.best_by_size]
    assert [len(subset) for subset in listed] == [len(subset) for subset in best]
    for ours, theirs in zip(listed, best, strict=True):
        assert ours == theirs or expected[ours] == expected[theirs] == 0
    check_winner(task, options, expected, top[0][0] if top else None)
    return expected


def check_winner(task, options, expected, winner):
    """A rerun finds the winner unless the bar is below its score."""
    if winner is None:
        assert proofs.search_winner(task, options)[0] is None
        return
    alone, with_terms = mean_multiplier(task.problem.rows, [1, len(winner) + 1])
    score = expected[winner] * with_terms / alone
    for bar in (np.inf, score * (1 + 1e-6)):
        assert proofs.search_winner(task, options, bar)[0].products == task.products(winner)
    assert not score or proofs.search_winner(task, options, 0.999 * score)[0] is None


@with_and_without_rules
def test_sixteen_terms(rules):
    assert len(check(weak_signals(1, 120, 16, slope=0.25, shared=0.5), rules=rules)) > 100


@with_and_without_rules
@seeds
@pytest.mark.parametrize(("rows", "shared"), [(400, 0.0), (60, 0.3), (60, 4.5)])
def test_plain_predictors(rules, seed, rows, shared):
    assert check(weak_signals(seed, rows, 12, slope=0.2, shared=shared), rules=rules, top=1 + 7 * seed)


@with_and_without_rules
@seeds
@pytest.mark.parametrize(("count", "degree", "mean"), [(2, 3, 2.0), (3, 2, 1.0), (4, 1, 2.0), (2, 3, 40.0)])
def test_powers_and_products(rules, seed, count, degree, mean):
    assert check(curved(seed, 80, count, mean), degree, 2, rules=rules, seeded=seed % 2)


@seeds
def test_other_thresholds(seed):
    settings = Rules(threshold=0.5, alpha=0.3, rows_per_term=14)
    assert check(weak_signals(seed, 60, 12, slope=0.3, shared=0.9), settings=settings)


@with_and_without_rules
@seeds
def test_dependent_duplicate_and_constant_columns(rules, seed):
    frame = weak_signals(seed, 70, 8, slope=0.4)
    frame = frame.assign(
        a=frame.x1 - frame.x2, b=-3 * frame.x3, c=7.0, d=frame.x4 + frame.x5 + frame.x1, e=frame.x8
    )
    assert check(frame, rules=rules, top=5 * seed + 1, seeded=True)


@with_and_without_rules
@seeds
def test_nearly_dependent_columns(rules, seed):
    frame = weak_signals(seed, 70, 9, slope=0.4)
    hidden = frame.pop("x1")
    assert check(frame.assign(a=frame.x2 + frame.x3 + 1e-5 * hidden, b=frame.x6 - 1e-3 * hidden), rules=rules)


@with_and_without_rules
@seeds
@pytest.mark.parametrize("rows", [7, 12, 15])
def test_more_terms_than_rows(rules, seed, rows):
    assert check(
        weak_signals(seed, rows, 15, slope=2.0, shared=1.0), rules=rules, settings=Rules(rows_per_term=2)
    )


@with_and_without_rules
@seeds
@pytest.mark.parametrize("top", [1, 20])
def test_exact_fits(rules, seed, top):
    frame = weak_signals(seed, 40, 10)
    frame = frame.assign(a=frame.x2 + frame.x7, y=3 + frame.x2 - 2 * frame.x7 + frame.x9)
    assert min(check(frame, rules=rules, top=top).values()) == 0


@with_and_without_rules
def test_a_nearly_exact_fit(rules):
    frame = weak_signals(0, 60, 11)
    expected = check(frame.assign(y=frame.x2 - frame.x7 + 1e-7 * frame.y), rules=rules)
    assert 0 < min(expected.values()) < 1e-13


@with_and_without_rules
@pytest.mark.parametrize("top", [1, 3, 40])
def test_ties_in_an_orthogonal_design(rules, top):
    runs = 1.0 - 2 * (np.bitwise_count(np.arange(64)[:, None] & np.arange(1, 13)) % 2)
    assert check(
        table(runs[:, :11], runs @ [1, 1, 1, 0.3, 0.3, 0.3, 0.3, 0.2, 0.2, 0.2, 0.2, 1]), rules=rules, top=top
    )


@with_and_without_rules
@seeds
@pytest.mark.parametrize("steering", [None, Steering(hierarchy=True)], ids=["free", "hierarchy"])
def test_subtrees_handed_back_after_a_few_nodes(rules, seed, steering, monkeypatch):
    monkeypatch.setattr(rounds, "proof_round", lambda *_: (3, 20))
    monkeypatch.setattr(rounds, "PATIENCE", 10)
    assert check(curved(seed, 100, 3, mean=0.5), 2, 2, steering=steering, rules=rules)


def test_no_admissible_subset():
    assert not check(weak_signals(3, 200, 8, slope=0.0), settings=Rules(alpha=1e-4))


STEERINGS = {
    "keep": Steering(keep=parse_terms("x1, x2:x3")),
    "keep-collinear": Steering(keep=parse_terms("x1, x1^2")),
    "hierarchy": Steering(hierarchy=True),
    "sign": Steering(signs=((Factor("x1"), -1), (Factor("x2"), -1))),
    "vif": Steering(vif=4.0),
    "all": Steering(parse_terms("x1^2"), hierarchy=True, signs=((Factor("x3"), -1),), vif=60.0),
}


@with_and_without_rules
@seeds
@pytest.mark.parametrize("steering", STEERINGS.values(), ids=STEERINGS)
def test_constraints(rules, seed, steering):
    frame = curved(seed, 90, 3, mean=1.0 + seed)
    assert check(frame, 2, 2, steering=steering, rules=rules, seeded=seed % 2)


@with_and_without_rules
@pytest.mark.parametrize("max_terms", [1, 2, 4])
@pytest.mark.parametrize("steering", [None, Steering(keep=parse_terms("x2, x3"))], ids=["free", "keep"])
def test_max_terms(rules, max_terms, steering):
    frame = weak_signals(0, 90, 14, slope=0.5)
    expected = check(frame, steering=steering, rules=rules, max_terms=max_terms, seeded=True)
    assert max(map(len, expected), default=0) == (0 if steering and max_terms == 1 else max_terms)


@with_and_without_rules
def test_an_exact_fit_under_hierarchy(rules):
    frame = curved(0, 60, 3)
    expected = check(
        frame.assign(y=frame.x1 * frame.x3), 2, 2, steering=Steering(hierarchy=True), rules=rules
    )
    assert min(expected.values()) == 0


@with_and_without_rules
@seeds
@pytest.mark.parametrize("hierarchy", [False, True])
@pytest.mark.parametrize("whole_factors", [False, True])
def test_factors_with_an_empty_cell(rules, seed, hierarchy, whole_factors):
    random = np.random.default_rng(seed)
    frame = weak_signals(seed, 100, 1, slope=0.0)
    first = random.choice(3, 100, p=[0.5, 0.25, 0.25])
    second = random.choice(3, 100, p=[0.5, 0.25, 0.25])
    second[(first == 1) & (second == 1)] = 0
    frame = frame.assign(
        f=pd.Categorical(np.array(["a", "b", "c"])[first]),
        g=pd.Categorical(np.array(["u", "v", "w"])[second]),
        y=frame.y + 0.8 * (first == 1) + frame.x1 * (second == 2) + 1.5 * (first == 2) * (second == 2),
    )
    steering = Steering(hierarchy=hierarchy, whole_factors=whole_factors)
    assert check(frame, 1, 1, steering=steering, rules=rules)
