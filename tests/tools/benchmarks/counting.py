"""`tally`, `borda_scores` and `marginals` beside plain numpy.

python -m tests.tools.benchmarks.counting

The ballots are distinct random orders. Each side starts from its own form of them: a `Profile`, a
`Distribution`, or an array of positions. A time is the least CPU time of 5 runs in turn, and
memory is the peak that `tracemalloc` sees during one more.
"""

import time
import tracemalloc
from fractions import Fraction
from functools import partial
from timeit import timeit

import numpy as np

from exactrank import Ballot, Distribution, Profile, Ranking, borda_scores, marginals, tally
from exactrank.cli.output import print_table


def plain_tally(positions):
    return (positions[:, :, None] < positions[:, None, :]).sum(axis=0)


def peak(call):
    tracemalloc.start()
    call()
    megabytes = tracemalloc.get_traced_memory()[1] / 1e6
    tracemalloc.stop()
    return megabytes


def races(m, n):
    orders = np.unique(np.random.default_rng(0).random((n + n // 4, m)).argsort(axis=1), axis=0)
    orders = np.random.default_rng(1).permutation(orders)[:n]
    assert len(orders) == n
    positions, alone = orders.argsort(axis=1), [(a,) for a in range(m)]
    ballots = tuple(Ballot(tuple(map(alone.__getitem__, x)), 1) for x in orders.tolist())
    profile, wins = Profile(tuple(map(str, range(m))), ballots), plain_tally(positions)
    assert tally(profile) == wins.tolist()
    yield "tally", partial(tally, profile), partial(plain_tally, positions)
    assert list(borda_scores(profile).values()) == wins.sum(axis=1).tolist()
    yield "borda_scores", partial(borda_scores, profile), lambda: plain_tally(positions).sum(axis=1)
    yield (
        "the same, beside a sum of positions",
        partial(borda_scores, profile),
        lambda: (m - 1 - positions).sum(axis=0),
    )
    distribution = Distribution.uniform(map(Ranking.from_order, orders.tolist()))
    shares = tuple(tuple(Fraction(count, n) for count in row) for row in wins.tolist())
    assert marginals(distribution).matrix == shares
    yield "marginals", partial(marginals, distribution), lambda: plain_tally(positions) / n


def main():
    rows = []
    for m, n in (10, 10**5), (10, 10**6), (30, 10**5):
        for name, *calls in races(m, n):
            runs = [[timeit(x, timer=time.process_time, number=1) for x in calls] for _ in range(5)]
            ours, theirs = np.min(runs, axis=0)
            cells = f"{ours:.3f}", f"{theirs:.3f}", f"{ours / theirs:.1f}"
            rows.append([name, m, n, *cells, *(f"{peak(call):.0f}" for call in calls)])
    print_table(["work", "m", "ballots", "ours", "numpy", "ratio", "our MB", "numpy's MB"], rows)


if __name__ == "__main__":
    main()
