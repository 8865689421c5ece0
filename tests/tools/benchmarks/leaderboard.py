"""Bradley-Terry and its stability.

python -m tests.tools.benchmarks.leaderboard [fits | resamples | arenas]

`fits` needs choix and evalica. Times are CPU seconds.
"""

import sys
import time
from collections import Counter
from functools import partial

import numpy as np

from exactrank import Ranking
from exactrank.cli.output import print_table
from exactrank.consensus import aggregate, stability
from exactrank.learn import fit_plackett_luce
from tests.consensus.arenas import duels, profile_of, skills


def timed(call):
    start = time.process_time()
    return call(), time.process_time() - start


def fits():
    """Each starts from lists of winners and losers. A time is the least of 5 runs in turn."""
    import choix
    import evalica

    def by_choix(m, pairs):
        matrix, times = np.zeros((m, m)), Counter(pairs)
        matrix[tuple(zip(*times, strict=True))] = list(times.values())
        return dict(enumerate(np.exp(choix.ilsr_pairwise_dense(matrix, tol=1e-6))))

    rows = []
    for m, n in (100, 10**5), (1000, 10**5), (1000, 10**6):
        winners, losers = duels(skills(m, 4 / m), n, seed=0).tolist()
        pairs = list(zip(winners, losers, strict=True))
        outcomes = [evalica.Winner.X] * n
        calls = [
            partial(fit_plackett_luce, duels=pairs),
            partial(evalica.bradley_terry, winners, losers, outcomes),
            partial(by_choix, m, pairs),
        ]
        runs = [list(map(timed, calls)) for _ in range(5)]
        seconds = [min(run[k][1] for run in runs) for k in range(3)]
        (ours, _), (first, _), (second, _) = runs[0]
        apart = [differences(ours.weights, peer) for peer in (first.scores.to_dict(), second)]
        assert max(apart) < 1e-6
        cells = [*(f"{s:.3f}" for s in seconds), f"{seconds[0] / seconds[1]:.2f}"]
        rows.append([m, n, *cells, *(f"{x:.0e}" for x in apart)])
    header = ["m", "duels", "ours", "evalica", "choix", "ours / evalica"]
    print_table([*header, "weights off evalica's", "off choix's"], rows)

    rng = np.random.default_rng(0)
    noisy = skills(30, 0.1) + rng.gumbel(size=(2000, 30))
    orders = [[a for a in order if rng.random() < 0.3] for order in np.argsort(-noisy).tolist()]
    orders = [order for order in orders if order]
    ours = fit_plackett_luce(map(Ranking.from_order, orders)).weights
    theirs = dict(enumerate(np.exp(choix.ilsr_rankings(30, orders, tol=1e-12))))
    print(f"partial rankings of 30: the weights are off choix's by {differences(ours, theirs):.0e}")


def differences(ours, theirs):
    """The greatest relative one."""
    total = sum(theirs.values())
    return max(abs(theirs[a] / total / weight - 1) for a, weight in ours.items())


def resamples():
    """1,000 resamples of a million duels among 100 alternatives, and of a hundred times fewer."""
    for n in 10**6, 10**4:
        profile = profile_of(100, *duels(skills(100, 0.04), n, seed=0))
        for method in "bradley-terry", "borda", "copeland":
            _, seconds = timed(partial(stability, profile, method, shares="compared"))
            print(f"{n:,} duels, {len(profile.ballots):,} distinct, {method}: {seconds:.1f}")


def arenas():
    """100 arenas of 30,000 duels among 30, in which each meets those within 3 places."""
    for spacing in 0.2, 0.1, 0.05:
        first, held, width = Counter(), [], []
        for seed in range(100):
            profile = profile_of(30, *duels(skills(30, spacing), 30_000, seed, reach=3))
            found = stability(profile, "bradley-terry", seed=seed)
            for method in "bradley-terry", "kemeny", "borda":
                orders = aggregate(profile, method, shares="compared").orders
                first[method] += all(ranking.order[0] == "m0" for ranking in orders)
            spans = list(enumerate(found.positions.values(), start=1))
            held += [least <= true <= greatest for true, (least, greatest) in spans]
            width += [greatest - least + 1 for _, (least, greatest) in spans]
        print(
            f"log weights {spacing} apart: the best alone is first in {dict(first)}; "
            f"the intervals hold {np.mean(held):.1%} of the true positions, "
            f"and span {np.mean(width):.1f}",
            flush=True,
        )


if __name__ == "__main__":
    for name in sys.argv[1:] or ["fits", "resamples", "arenas"]:
        {"fits": fits, "resamples": resamples, "arenas": arenas}[name]()
