"""HF section 4: from a model for each pair to a ranking."""

from fractions import Fraction as F

from exactrank import spec
from tests.exact.examples import orders, relation

CYCLE = relation(ab="3/5", ac="2/5", bc="9/10")


def test_eq_11_one_direction_of_each_pair_gives_the_relation():
    assert (CYCLE["b", "c"], CYCLE["c", "b"]) == (F(9, 10), F(1, 10))


def test_eq_12_a_label_s_votes_are_the_sum_of_its_row():
    assert spec.weighted_votes(CYCLE) == {"a": 1, "b": F(13, 10), "c": F(7, 10)}


def test_eq_13_voting_sorts_by_the_votes():
    assert orders(spec.weighted_voting(CYCLE)) == ["bac"]


def test_footnote_1_equal_votes_are_a_tie():
    assert orders(spec.weighted_voting(relation(ab="1/2", ac="1", bc="1"))) == ["abc", "bac"]
