from fractions import Fraction
from itertools import pairwise, permutations

from hypothesis import given

from exactrank.fast.duels import majority_cycles
from tests.fast.instances import cycle, from_wins, relations


@given(relations())
def test_the_groups_are_those_that_strict_cycles_join(relation):
    labels = relation.labels
    cycles = [
        list(path)
        for length in range(3, len(labels) + 1)
        for path in permutations(labels, length)
        if all(relation[pair] > Fraction(1, 2) for pair in pairwise((*path, path[0])))
    ]
    groups = []
    for joined in map(set, cycles):
        touching = [group for group in groups if group & joined]
        groups = [group for group in groups if not group & joined] + [joined.union(*touching)]
    found = majority_cycles(relation)
    assert [group for group, _ in found] == sorted(map(sorted, groups))
    for group, example in found:
        assert example == next(path for path in cycles if path[0] == group[0])


def test_a_long_cycle_and_two_that_a_win_does_not_join():
    assert majority_cycles(cycle(7)) == [(list(range(7)), list(range(7)))]
    wins = {(0, 1), (1, 2), (2, 0), (2, 3), (3, 5), (5, 4), (4, 3)}
    assert majority_cycles(from_wins(6, wins)) == [([0, 1, 2], [0, 1, 2]), ([3, 4, 5], [3, 5, 4])]
