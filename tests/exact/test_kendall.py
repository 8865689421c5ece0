import math
from fractions import Fraction as F
from itertools import combinations

import exactrank as er
from tests.exact.examples import order, orders, refused, relation, uniform


def ring(m):
    """Each label beats the next, the last beats the first, and all other duels are drawn."""
    pairs = dict.fromkeys(combinations(range(m), 2), F(1, 2))
    return er.Relation.from_pairs(pairs | {(i, i + 1): 1 for i in range(m - 1)} | {(0, m - 1): 0})


def test_a_condorcet_cycle_has_three_optima():
    r = er.marginals(uniform("abc", "bca", "cab"))
    assert orders(er.kemeny(r)) == ["abc", "bca", "cab"]
    assert 3 * er.kendall_risk(r, order("bca")) == 4


def test_a_ring_is_cut_at_any_one_arc():
    assert [ranking.order for ranking in er.kemeny(ring(11))] == [
        tuple((start + i) % 11 for i in range(11)) for start in range(11)
    ]


def test_only_the_largest_cycle_counts_towards_the_limit():
    pairs = list(combinations(range(40), 2))
    assert er.kemeny(er.Relation.from_pairs(dict.fromkeys(pairs, 1))).only() == order(range(40))
    drawn = er.Relation.from_pairs(dict.fromkeys(pairs, F(1, 2)))
    assert er.kemeny(drawn).count == math.factorial(40)
    with refused("21 … 20 … max_labels", er.LimitError):
        er.kemeny(ring(21))
    with refused("4 … 3", er.LimitError):
        er.kemeny(ring(4), max_labels=3)


def test_the_prediction_must_rank_the_relation_s_labels():
    with refused("relation … 'c'"):
        er.kendall_risk(relation(ab=1, ac=1, bc=1), order("ab"))
    with refused("prediction … Ranking"):
        er.kendall_risk(relation(ab=1), "ab")
