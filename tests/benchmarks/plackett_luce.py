"""The Plackett-Luce fit beside choix's two fastest, on 100,000 duels among 100 labels.

Run as `python -m tests.benchmarks.plackett_luce`, with choix installed. Each method starts from the
same list of (winner, loser). Each of choix's gets the loosest tolerance at which its gradient is
below 1e-8 times the number of duels. Times are CPU seconds, the least of 30 runs in turn.
"""

import time
from collections import Counter
from functools import partial
from timeit import timeit

import choix
import numpy as np

from exactrank.cli.output import print_table
from exactrank.learn import fit_plackett_luce

LABELS, DUELS = 100, 100_000
ACCURACY = 1e-8


def simulated():
    rng = np.random.default_rng(0)
    strengths, first = rng.normal(size=LABELS), rng.integers(LABELS, size=DUELS)
    second = (first + rng.integers(1, LABELS, size=DUELS)) % LABELS
    wins = rng.logistic(size=DUELS) < strengths[first] - strengths[second]
    return list(map(tuple, np.where(wins, [first, second], [second, first]).T.tolist()))


def largest_slope(logs, duels):
    """Of the log-likelihood, for each duel."""
    winners, losers = np.array(duels).T
    upset = 1 / (1 + np.exp(logs[winners] - logs[losers]))
    return (
        np.abs(np.bincount(winners, upset, LABELS) - np.bincount(losers, upset, LABELS)).max()
        / DUELS
    )


def counts(duels):
    """The matrix that choix's dense method takes. Counting is nine tenths of that method's time."""
    matrix, counted = np.zeros((LABELS, LABELS)), Counter(duels)
    matrix[tuple(zip(*counted, strict=True))] = list(counted.values())
    return matrix


METHODS = {
    "exactrank": lambda duels, _: np.array([*fit_plackett_luce(duels=duels).log_weights.values()]),
    "choix, ilsr_pairwise_dense": lambda duels, tol: choix.ilsr_pairwise_dense(
        counts(duels), tol=tol
    ),
    "choix, ilsr_pairwise": lambda duels, tol: choix.ilsr_pairwise(LABELS, duels, tol=tol),
}


def main():
    duels, calls, slopes = simulated(), {}, {}
    for name, method in METHODS.items():
        for tolerance in 0.1 ** np.arange(1, 12):
            calls[name] = partial(method, duels, tolerance)
            slopes[name] = largest_slope(calls[name](), duels)
            if slopes[name] < ACCURACY:
                break
    runs = [
        [timeit(call, timer=time.process_time, number=1) for call in calls.values()]
        for _ in range(30)
    ]
    rows = [
        [name, f"{least:.4f}", f"{slopes[name]:.0e}"]
        for name, least in zip(calls, np.min(runs, axis=0), strict=True)
    ]
    print_table(["method", "seconds", "gradient / duels"], rows)


if __name__ == "__main__":
    main()
