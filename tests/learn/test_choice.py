"""Float coupling, RIC-P and ties, against the exact layer."""

from collections import Counter
from fractions import Fraction
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import exactrank
from exactrank.learn import arrays
from exactrank.learn.rankers.orders import (
    couple,
    coupling_choice,
    iterated_search,
    ric_p_orders,
)
from exactrank.learn.ties import TieBreaker, labels_ahead, sorted_search


@st.composite
def matrices(draw):
    m, steps = draw(st.integers(1, 6)), draw(st.sampled_from([1, 2, 3, 10]))
    matrix = [[Fraction(0)] * m for _ in range(m)]
    for i, j in combinations(range(m), 2):
        matrix[i][j] = Fraction(draw(st.integers(0, steps)), steps)
        matrix[j][i] = 1 - matrix[i][j]
    return matrix


def exact(matrix):
    return exactrank.Relation(range(len(matrix)), matrix)


def stack(matrix, rows=1):
    return np.tile(np.array(matrix, dtype=float), (rows, 1, 1))


def coins(rows, seed=0):
    return TieBreaker.for_rows(seed, np.arange(rows))


def exact_positions(relation, target):
    """The distribution of the target's position under fair coins, by the definition."""
    p = dict(exactrank.couple(relation).items())
    tied = [label for label in p if p[label] == max(p.values())]
    total = np.full(len(relation.labels), Fraction(0))
    for label in tied:
        if label == target:
            total[0] += 1
        else:
            rest = relation.restricted_to([other for other in relation.labels if other != label])
            total[1:] += exact_positions(rest, target)
    return total / len(tied)


@given(matrices())
def test_coupling_is_the_exact_solution(matrix):
    p = dict(exactrank.couple(exact(matrix)).items())
    expected = [float(p.get(label, 0)) for label in range(len(matrix))]
    assert couple(stack(matrix))[0] == pytest.approx(expected, abs=1e-13)


@given(matrices())
def test_every_order_is_an_exact_optimum(matrix):
    optima = exactrank.ric_p(exact(matrix))
    for order in ric_p_orders(stack(matrix, 8), coins(8)).tolist():
        assert exactrank.Ranking.from_order(order) in optima


@given(matrices())
def test_following_ties_gives_the_exact_distribution(matrix):
    m, relation = len(matrix), exact(matrix)
    choice, seen = coupling_choice(stack(matrix, m)), np.ones((m, m), dtype=bool)
    positions, _, sampled = iterated_search(choice, seen, np.arange(m), coins(m), budget=100)
    expected = np.array([exact_positions(relation, target) for target in range(m)], dtype=float)
    assert positions == pytest.approx(expected)
    assert not sampled.any()


def test_ric_p_is_not_one_sort():
    relations = stack([[0, 0.9, 0.6], [0.1, 0, 0.6], [0.4, 0.4, 0]])
    assert couple(relations)[0] == pytest.approx([33 / 56, 9 / 56, 1 / 4])
    assert ric_p_orders(relations, coins(1)).tolist() == [[0, 1, 2]]


def test_small_blocks_change_nothing(monkeypatch):
    upper = np.triu(np.random.default_rng(0).random((9, 5, 5)), 1)
    relations = upper + np.tril(1 - upper.transpose(0, 2, 1), -1)
    whole = ric_p_orders(relations, coins(9))
    monkeypatch.setattr(arrays, "CELLS_PER_BLOCK", 50)
    assert np.array_equal(ric_p_orders(relations, coins(9)), whole)


@pytest.mark.parametrize("budget", [0, 2])
def test_sampling_past_the_budget_keeps_the_expectation(budget):
    def choice(rows, subsets):
        # 1, 2 and 3 tie. The target 0 comes second after 1; otherwise it ties with the others.
        p = subsets * 1.0
        p[:, 0] = np.where(subsets.all(axis=1), 0, np.where(subsets[:, 1], 1, 2))
        return p

    n = 3000
    seen, targets = np.ones((n, 4), dtype=bool), np.zeros(n, dtype=int)
    positions, _, sampled = iterated_search(choice, seen, targets, coins(n), budget)
    assert positions.sum(axis=1) == pytest.approx(1)
    assert positions.mean(axis=0) == pytest.approx([0, 5 / 9, 1 / 3, 1 / 9], abs=0.02)
    assert sampled.all()
    assert not iterated_search(choice, seen[:1], targets[:1], coins(1), budget=4).sampled.any()


def test_forty_tied_labels_take_few_subsets():
    asked = []

    def choice(rows, subsets):
        asked.append(len(rows))
        return subsets * 1.0

    seen = np.ones((1, 40), dtype=bool)
    positions, _, sampled = iterated_search(choice, seen, np.array([7]), coins(1), budget=32)
    assert positions[0] == pytest.approx(np.full(40, 1 / 40))
    assert sampled[0]
    assert sum(asked) <= 40 + 32


def test_a_tie_for_first_place_gives_the_mid_rank():
    ahead = labels_ahead(np.array([[0.4, 0.4, 0.2]]), relative=True)
    assert sorted_search(ahead, np.array([0]), coins(1)).positions.tolist() == [[0.5, 0.5, 0]]


def test_probabilities_tie_relatively_and_votes_absolutely():
    scores = np.array([[1e-200, 0.1 + 0.2, 0.3, 1e-100, 0, 0]])
    assert labels_ahead(scores, relative=True).tolist() == [[3, 0, 0, 2, 4, 4]]
    assert labels_ahead(scores, relative=False).tolist() == [[2, 0, 0, 2, 2, 2]]


def test_frequency_prefers_more_rows_then_the_earlier_label():
    ties = coins(1).with_rule("frequency", np.array([1, 0.3, 5, 0.1 + 0.2, 9]))
    assert ties.sort(np.array([[0, 0, 0, 0, 4]])).tolist() == [[2, 0, 1, 3, 4]]


def test_coins_are_fair_and_follow_the_seed():
    level = np.full((3000, 3, 3), 0.5)
    orders = ric_p_orders(level, coins(3000))
    counts = Counter(map(tuple, orders.tolist()))
    assert len(counts) == 6
    assert all(430 < count < 570 for count in counts.values())
    assert not np.array_equal(orders, ric_p_orders(level, coins(3000, seed=1)))
