"""The distances on random, large and bad input."""

from fractions import Fraction as F
from itertools import combinations

import pytest
from hypothesis import given

import exactrank as er
from exactrank.losses import RANKING_LOSSES
from tests.exact.examples import order, ranking_pairs, refused


@given(ranking_pairs())
def test_equations_4_to_7(pair):
    s, t = pair
    shift = {x: s.order.index(x) - t.order.index(x) for x in s.order}
    assert er.spearman(s, t) == sum(d * d for d in shift.values())
    assert er.footrule(s, t) == sum(abs(d) for d in shift.values())
    assert er.kendall(s, t) == sum(
        s.prefers(a, b) != t.prefers(a, b) for a, b in combinations(shift, 2)
    )
    assert er.hamming(s, t) == sum(d != 0 for d in shift.values())
    assert er.zero_one(s, t) == (s.order != t.order)
    assert {type(loss(s, t)) for loss in RANKING_LOSSES.values()} == {int}


@pytest.mark.parametrize("correlation", [er.spearman_rho, er.kendall_tau])
@pytest.mark.parametrize("m", [2, 3, 5, 8])
def test_correlations_reach_exactly_one_and_minus_one(correlation, m):
    ranking = order(range(m))
    assert correlation(ranking, ranking) == 1
    assert correlation(ranking, ranking.reversed()) == -1
    assert type(correlation(ranking, ranking)) is F


def test_orders_are_not_read_as_positions():
    assert er.kendall(order("adbc"), order("dabc")) == 1
    assert er.kendall_tau(order("adbc"), order("dabc")) == F(2, 3)
    assert er.spearman_rho(order("adbc"), order("dabc")) == F(4, 5)
    assert er.ulam(order("abdc"), order("adbc")) == 1


def test_sums_past_32_bits():
    m = 70_000
    ranking = order(range(m))
    reverse = ranking.reversed()
    assert er.kendall(ranking, reverse) == m * (m - 1) // 2
    assert er.spearman(ranking, reverse) == m * (m * m - 1) // 3
    assert er.ulam(ranking, reverse) == m - 1


def test_one_label():
    assert [loss(order("a"), order("a")) for loss in RANKING_LOSSES.values()] == [0] * len(
        RANKING_LOSSES
    )
    with refused("rho … one label"):
        er.spearman_rho(order("a"), order("a"))
    with refused("tau … one label"):
        er.kendall_tau(order("a"), order("a"))


@pytest.mark.parametrize("loss", [*RANKING_LOSSES.values(), er.spearman_rho, er.kendall_tau])
def test_rankings_of_different_labels_and_bare_sequences(loss):
    with refused("'c' … second"):
        loss(order("ab"), order("abc"))
    with refused("'c' … first"):
        loss(order("abc"), order("ab"))
    with refused("'b' … first"):
        loss(order("ab"), order("ac"))
    with refused("prediction … list … Ranking.from_order"):
        loss([0, 1], order([0, 1]))
    with refused("true … Ranking"):
        loss(order([0, 1]), [0, 1])
