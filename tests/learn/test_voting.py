"""Float votes, QWeighted, Kemeny's rule and the rank correlations, against the exact layer."""

from fractions import Fraction
from itertools import combinations, product
from statistics import mean

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import somersd

import exactrank
from exactrank import LimitError, Ranking, Relation
from exactrank.formats import Dataset, parse_preferences
from exactrank.learn import Stump, evaluate
from exactrank.learn.rankers import STRATEGIES
from exactrank.learn.rankers.orders import (
    hard_votes,
    kemeny_orders,
    outcomes,
    qweighted,
    soft_votes,
)
from exactrank.learn.scoring import rank_correlations
from exactrank.learn.ties import TieBreaker
from tests.learn.toy_learners import only_classes


@st.composite
def relations(draw):
    """In tenths, so that ties are common and floats do not hold them exactly."""
    m = draw(st.integers(2, 6))
    pairs = combinations(range(m), 2)
    return Relation.from_pairs({pair: Fraction(draw(st.integers(0, 10)), 10) for pair in pairs})


def floats(relation, copies=1):
    return np.array([relation.matrix] * copies, dtype=float)


def coins(rows):
    return TieBreaker.for_rows(0, np.arange(rows))


@given(relations())
def test_votes_are_the_exact_ones_whatever_the_diagonal(relation):
    stack = floats(relation) + np.eye(len(relation.labels)) * 0.7
    soft, hard = exactrank.weighted_votes(relation), exactrank.hard_votes(relation)
    assert soft_votes(stack)[0] == pytest.approx([float(soft[x]) for x in relation.labels])
    assert hard_votes(stack)[0].tolist() == [hard[x] for x in relation.labels]


def test_a_duel_within_rounding_of_one_half_is_drawn():
    assert outcomes(np.array([0.7 - 0.2, 0.500001, 0.499999])).tolist() == [0.5, 1, 0]


@given(relations(), st.booleans())
def test_qweighted_finds_the_top_of_full_voting_and_counts_what_it_asks(relation, hard):
    stack = outcomes(floats(relation, 8)) if hard else floats(relation, 8)
    asked = []

    def duel(i, j, rows):
        asked.extend((row, i, j) for row in rows)
        return stack[rows, i, j]

    winners, duels = qweighted(duel, len(relation.labels), coins(8))
    votes = (exactrank.hard_votes if hard else exactrank.weighted_votes)(relation)
    assert {votes[winner] for winner in winners.tolist()} == {max(votes.values())}
    assert (winners == coins(8).sort(STRATEGIES["rpc"].ahead(stack))[:, 0]).all()
    assert len(set(asked)) == len(asked)
    assert duels.tolist() == np.bincount([row for row, _, _ in asked]).tolist()


def test_qweighted_needs_under_2m_duels_when_one_label_beats_all():
    _, duels = qweighted(lambda i, j, rows: np.ones(len(rows)), 30, coins(20))
    assert ((duels >= 29) & (duels < 60)).all()


@given(relations())
def test_kemeny_orders_are_exact_optima(relation):
    optima = exactrank.kemeny(relation)
    for order in kemeny_orders(floats(relation, 2), coins(2)).tolist():
        assert Ranking.from_order(order) in optima


CYCLE = Relation.from_pairs({(0, 1): 1, (1, 2): 1, (2, 0): 1})


def test_coins_reach_each_of_the_tied_kemeny_optima():
    orders = kemeny_orders(floats(CYCLE, 30), coins(30)).tolist()
    assert set(map(tuple, orders)) == {(0, 1, 2), (1, 2, 0), (2, 0, 1)}


def test_an_order_that_is_not_proved_best_is_refused(monkeypatch):
    monkeypatch.setattr("exactrank.learn.rankers.orders.MAX_KEMENY_SECONDS", 0)
    with pytest.raises(LimitError, match="time limit"):
        kemeny_orders(floats(CYCLE), coins(1))


@given(st.data(), st.integers(2, 5))
def test_tied_predictions_score_the_mean_of_the_exact_measures(data, m):
    places = data.draw(st.lists(st.integers(0, 3), min_size=m, max_size=m))
    known = data.draw(st.permutations(range(m)))[: data.draw(st.integers(2, m))]
    before = np.zeros((1, m, m), dtype=bool)
    for i, j in combinations(known, 2):
        before[0, i, j] = True
    broken = [
        Ranking.from_order([x for x in ranking.order if x in known])
        for ranking in exactrank.all_rankings(range(m))
        if [places[x] for x in ranking.order] == sorted(places)
    ]
    expected = [
        float(mean(measure(ranking, Ranking.from_order(known)) for ranking in broken))
        for measure in (exactrank.kendall_tau, exactrank.spearman_rho)
    ]
    assert rank_correlations(np.array([places]), before)[0] == pytest.approx(expected)


def test_tau_against_a_truth_with_ties_is_somers_d():
    true = np.array([1, 1, 2, 3])
    for places in product(range(3), repeat=4):
        if len(set(places)) > 1:
            tau = rank_correlations(np.array([places]), (true[:, None] < true)[None])[0, 0]
            assert tau == pytest.approx(somersd(true, places).statistic)


@pytest.mark.parametrize(
    ("truth", "tau", "rho"),
    [
        ("a>b=c=d", 1, 1),
        ("c=d>a=b", -1, -1),
        ("b>a=c=d", 1 / 3, 1 / 3),
        ("a>b; d>c", 0, np.nan),
        ("a=b", np.nan, np.nan),
        ("", np.nan, np.nan),
    ],
)
def test_the_prediction_abcd_against_partial_truths(truth, tau, rho):
    before = parse_preferences([truth], labels="abcd").before
    found = rank_correlations(np.array([[0, 1, 2, 3]]), before)[0]
    assert found == pytest.approx([tau, rho], nan_ok=True)


@pytest.mark.parametrize(
    ("strategy", "pairs", "tau"),
    [
        ("rpc", (6, 4, 9), 1 / 3),  # b > a > c
        ("ovo", (6, 4, 9), 0),  # a cycle
        ("ric-p", (1, 9, 8), 1 / 3),
        ("ric-p", (9, 6, 6), 1),
        ("rpc", (9, 6, 6), 1 / 3),  # a > c > b
    ],
)
def test_each_strategy_against_abc(strategy, pairs, tau):
    orders = ["a>b", "b>a", "a>c", "c>a", "b>c", "c>b", "a>b>c"]
    weights = np.array([*(w for r in pairs for w in (r, 10 - r)), 1.0])
    data = Dataset(only_classes([0] * 7, 1).features, parse_preferences(orders), weights)
    assert evaluate(data, Stump(), strategy, protocol="split:6").kendall_tau == pytest.approx(tau)
