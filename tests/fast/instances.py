"""Relations for the tests, and the definitions that the answers are held against."""

from fractions import Fraction
from itertools import combinations, permutations
from math import lcm
from unittest import mock

import numpy as np
from hypothesis import strategies as st

from exactrank import Relation, kemeny_search
from exactrank.fast.kemeny import search

VOTERS = 15

# The least total Kendall distance of `random_profile(m, seed)`, for the seeds 0, 1 and 2.
LEAST_COSTS = {
    20: (1148, 1106, 1145),
    30: (2722, 2614, 2539),
    40: (4813, 4755, 4705),
    50: (7149, 7549, 7305),
    60: (11051, 10917, 10996),
}


def random_profile(m, seed):
    """The position of each label for each voter."""
    rng = np.random.default_rng(seed)
    return np.array([rng.permutation(m) for _ in range(VOTERS)])


def random_relation(m, seed):
    positions = random_profile(m, seed)
    wins = (positions[:, :, None] < positions[:, None, :]).sum(axis=0)
    return Relation(range(m), [[Fraction(w, VOTERS) for w in row] for row in wins.tolist()])


def from_upper(m, entry):
    """The relation on 0..m-1 with R(a, b) = entry(a, b) for a < b."""
    matrix = [[0] * m for _ in range(m)]
    for a, b in combinations(range(m), 2):
        matrix[a][b] = entry(a, b)
        matrix[b][a] = 1 - matrix[a][b]
    return Relation(range(m), matrix)


def from_wins(m, wins, share=1):
    """Each (a, b) of `wins` has R(a, b) = share, and every other duel is drawn."""
    half = Fraction(1, 2)
    return from_upper(
        m, lambda a, b: share if (a, b) in wins else 1 - share if (b, a) in wins else half
    )


def cycle(m):
    """Each label is sure to beat the next, and the last the first."""
    return from_wins(m, {(a, (a + 1) % m) for a in range(m)})


# A Möbius ladder. No one of its nine wins lies on all its cycles, so an order contradicts at least
# two; yet half of each of three will do for the relaxation.
LADDER = {(0, 3), (1, 4), (2, 5), (3, 1), (3, 2), (4, 0), (4, 2), (5, 0), (5, 1)}

TINY = Fraction(1, 10**40)
ENTRIES = [
    st.sampled_from([Fraction(0), Fraction(1, 2), Fraction(1)]),
    st.sampled_from([Fraction(k, 4) for k in range(5)]),
    st.fractions(0, 1, max_denominator=1000),
    st.builds(
        lambda k, fine, finer: Fraction(k, 4) + fine * TINY + finer * TINY**2,
        st.integers(1, 3),
        st.integers(-1, 1),
        st.integers(-1, 1),
    ),
]


@st.composite
def relations(draw, least=1, most=6):
    """Relations that are rich in ties, certainties, and differences that no float can hold."""
    entries = draw(st.sampled_from(ENTRIES))
    return from_upper(draw(st.integers(least, most)), lambda a, b: draw(entries))


def ladders(n):
    return from_wins(6 * n, {(a + 6 * i, b + 6 * i) for a, b in LADDER for i in range(n)})


@st.composite
def needs_branching(draw):
    """A ladder with a few duels moved a little: too little to close the relaxation's gap, but
    enough that the bound can no longer be rounded up to a whole win. Many optima still tie."""
    ladder = from_wins(6, LADDER, Fraction(3, 4))
    unit = draw(st.sampled_from([Fraction(1, 100), Fraction(1, 10**9), TINY]))
    pairs = st.sampled_from(list(combinations(range(6), 2)))
    moves = draw(st.dictionaries(pairs, st.sampled_from([-unit, unit]), min_size=1, max_size=4))
    moved = from_upper(6, lambda a, b: ladder[a, b] + moves.get((a, b), 0))
    return Relation(range(6), moved.restricted_to(draw(st.permutations(range(6)))).matrix)


def search_by_solver(relation):
    """The search with no part left to the dynamic programme."""
    with mock.patch.multiple(search, SMALL_PART=0, MAX_COMPONENT=0):
        return kemeny_search(relation)


def brute_force(relation):
    """The least Kendall risk, and the orders that have it in lexicographic order."""
    scale = lcm(*(r.denominator for row in relation.matrix for r in row))
    votes = [[int(r * scale) for r in row] for row in relation.matrix]
    costs = {
        order: sum(votes[b][a] for a, b in combinations(order, 2))
        for order in permutations(range(len(votes)))
    }
    least = min(costs.values())
    return Fraction(least, scale), [order for order, cost in costs.items() if cost == least]
