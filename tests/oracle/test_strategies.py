"""The exported hypothesis strategies give valid values, reach the hard ones, and shrink."""

from fractions import Fraction

import numpy as np
import pytest
from hypothesis import find, given

from exactrank import InvalidInputError, Ranking, kemeny
from exactrank.oracle import distributions, ranking_pairs, rankings, relations


def held_by_float32(numbers):
    return all(Fraction(float(np.float32(x))) == x for x in numbers)


@given(ranking_pairs(min_labels=2, max_labels=5))
def test_a_pair_ranks_the_same_labels(pair):
    assert pair[0].labels == pair[1].labels == set(range(len(pair[0])))
    assert 2 <= len(pair[0]) <= 5


@given(distributions(max_outcomes=3, dyadic=True), relations(max_labels=4, dyadic=True))
def test_dyadic_numbers_are_exact_in_float32(distribution, relation):
    assert len(distribution.outcomes) <= 3
    assert held_by_float32(p for _, p in distribution.items())
    assert held_by_float32(r for row in relation.matrix for r in row)


def test_they_shrink_to_the_plainest_example():
    assert find(rankings(), lambda r: len(r) > 2) == Ranking.from_order([0, 1, 2])
    tied = find(relations(), lambda relation: kemeny(relation).count > 1)
    assert tied.matrix == ((0, Fraction(1, 2)), (Fraction(1, 2), 0))


@pytest.mark.parametrize("strategy", [rankings, ranking_pairs, distributions, relations])
def test_impossible_sizes_are_refused(strategy):
    with pytest.raises(InvalidInputError, match="min_labels"):
        strategy(min_labels=0)
