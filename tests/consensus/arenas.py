"""Simulated arenas, in which alternative 0 is the best, 1 the next, and so on."""

from collections import Counter

import numpy as np

from exactrank import Ballot, Profile
from exactrank.formats import ReadAs


def skills(m, spacing):
    return -spacing * np.arange(m)


def duels(skill, n, seed, reach=None):
    """Winners and losers. Each meets only those within `reach` places, if that is given."""
    rng, m = np.random.default_rng(seed), len(skill)
    first, second = np.triu_indices(m, 1)
    pairs = rng.choice(np.flatnonzero(second - first <= (reach or m)), n)
    a, b = first[pairs], second[pairs]
    return np.where(rng.logistic(size=n) < skill[a] - skill[b], [a, b], [b, a])


def profile_of(m, winners, losers):
    times = Counter(zip(winners.tolist(), losers.tolist(), strict=True))
    ballots = tuple(Ballot(((a,), (b,)), n) for (a, b), n in times.items())
    return Profile(tuple(f"m{a}" for a in range(m)), ballots, ReadAs("list", "duels"))
