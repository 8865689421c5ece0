"""The toy example of Clémençon and Vogel: one-vs-one stumps rank 8 labels on [0, 1]."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import count, product
from math import comb

import numpy as np

from exactrank.data import Attribute, Floats
from exactrank.errors import require_within
from exactrank.learn.arrays import TrainingSet
from exactrank.learn.learners.stump import Stump
from exactrank.learn.rankers.orders import hard_votes
from exactrank.learn.rankers.pair_models import PairModels
from exactrank.learn.scoring import rank_correlations
from exactrank.learn.ties import labels_ahead

SETTINGS = {"noisy": 0.2, "separated": 0.8}
"""The noise exponent α of each setting."""
DEPTH = 3
LABELS = 2**DEPTH
GRID = (np.arange(1024) + 0.5) / 1024
"""The points over which the error is averaged. None lies on a gate."""

MAX_TOY_ROWS = 10_000_000
MAX_TOY_WORK = 1_000_000_000
FIXED_COST = 10_000
"""What a simulation costs beyond its rows, in rows."""


@dataclass(frozen=True)
class ToyPoint:
    """The mean Kendall distance to the Bayes ranking after n rows, over the simulations."""

    n: int
    kendall_distance: float
    standard_error: float


def posterior(x: Floats, alpha: float) -> Floats:
    """η(x): the probability of each leaf of a tree of soft gates, at 1/2; 1/4, 3/4; 1/8, ..."""
    eta = np.ones((1, len(x)))
    for level in range(DEPTH):
        s = (np.arange(2**level)[:, None] + 0.5) / 2**level
        u = (x - s) / np.where(x >= s, 1 - s, s)
        right = (1 + np.sign(u) * np.abs(u) ** ((1 - alpha) / alpha)) / 2
        eta = np.stack([eta * (1 - right), eta * right], axis=1).reshape(-1, len(x))
    return eta.T


def theoretical_slope(alpha: float) -> float:
    """The exponent of n in the estimation term of CV's Theorem 6."""
    return -alpha / (2 - alpha)


def sample(alpha: float, n: int, rng: np.random.Generator) -> TrainingSet:
    """n rows with a uniform x, and a label drawn from η(x)."""
    x = rng.random(n)
    passed = posterior(x, alpha)[:, :-1].cumsum(axis=1) <= rng.random((n, 1))
    return TrainingSet((Attribute("x"),), x[:, None], passed.sum(axis=1), LABELS, np.ones(n))


def kendall_distance(votes: Floats, eta: Floats) -> float:
    """The mean number of pairs that the votes order unlike η. Tied votes count 1/2."""
    before = eta[:, :, None] > eta[:, None, :]
    tau = rank_correlations(labels_ahead(votes, relative=False), before)[:, 0]
    return comb(eta.shape[1], 2) * float(1 - tau.mean()) / 2


def simulate(
    sizes: Sequence[int], simulations: int, seed: int, report: Callable[[int, int], None]
) -> dict[str, list[ToyPoint]]:
    """For each setting, a point for each size, from two or more simulations.

    Each point has its own stream of random numbers, so it does not depend on the other sizes.
    """
    require_within(max(sizes), MAX_TOY_ROWS, "rows in one simulation")
    work = len(SETTINGS) * simulations * sum(n + FIXED_COST for n in sizes)
    require_within(work, MAX_TOY_WORK, f"rows of all simulations, plus {FIXED_COST:,} for each")
    curves: dict[str, list[ToyPoint]] = {setting: [] for setting in SETTINGS}
    finished = count(1)
    for (k, (setting, alpha)), n in product(enumerate(SETTINGS.items()), sizes):
        rng, eta = np.random.default_rng([seed, k, n]), posterior(GRID, alpha)
        errors = np.empty(simulations)
        for run in range(simulations):
            duels = PairModels.train(Stump(criterion="error"), sample(alpha, n, rng))
            errors[run] = kendall_distance(hard_votes(duels.relations(GRID[:, None])), eta)
            report(next(finished), len(SETTINGS) * len(sizes) * simulations)
        error = errors.std(ddof=1) / np.sqrt(simulations)
        curves[setting].append(ToyPoint(n, float(errors.mean()), float(error)))
    return curves
