"""Where the search starts, which is the answer if it is stopped at once."""

from fractions import Fraction
from itertools import permutations
from random import Random

import pytest

from exactrank.fast.kemeny.bounds import cost_of, improved, swap_costs
from exactrank.fast.kemeny.branching import _common_denominator, _first_guess
from tests.fast.instances import from_upper


def swaps_of(margins, names):
    """The swap costs of labels that win these duels by these margins, and draw the others."""
    return [[margins.get(a + b, 0) - margins.get(b + a, 0) for b in names] for a in names]


@pytest.mark.parametrize(
    ("margins", "expected"),
    [
        ({"ab": 1, "bc": 9}, "abc"),  # b has the most votes, but its defeat lies on no cycle
        ({"ab": 1, "bc": 9, "ca": 3}, "bac"),  # on a cycle, the votes decide
        ({"ab": 2, "bc": 4, "ca": 1, "da": 1, "ce": 9}, "dcbae"),
        ({"ab": 5, "bc": 3, "ca": 2, "de": 9, "ef": 1}, "dacbef"),  # a to d reach three each
    ],
)
def test_the_first_guess_follows_majorities_and_then_votes(margins, expected):
    for names in permutations(expected):
        guess = "".join(names[i] for i in _first_guess(swaps_of(margins, names)))
        assert guess == expected


@pytest.mark.parametrize("seed", range(5))
def test_local_search_goes_on_until_no_move_helps(seed):
    rng, m = Random(seed), 14
    costs = [[rng.randrange(100) for _ in range(m)] for _ in range(m)]
    order = improved(swap_costs(costs), range(m))
    for label in order:
        rest = [other for other in order if other != label]
        moved = ([*rest[:i], label, *rest[i:]] for i in range(m))
        assert min(cost_of(costs, other) for other in moved) == cost_of(costs, order)


def test_the_common_denominator_is_the_least():
    relation = from_upper(3, lambda a, b: Fraction(1, 3 if a else 5))
    assert _common_denominator(relation.matrix) == 15
