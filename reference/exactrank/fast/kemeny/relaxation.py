"""The linear relaxation of Kemeny's problem, solved roughly and in floating point.

Let z_ab = -z_ba be 1/2 if a precedes b. The relaxation minimises the cost over -1/2 ≤ z ≤ 1/2 with
z_ab + z_bc + z_ca ≥ -1/2 for each cycle (a, b, c). The exact bound needs good multipliers of those
rows and no vertex, so a first-order method will do: the primal-dual hybrid gradient with Halpern's
anchoring, reflected and restarted.

Nothing that comes from here is trusted: it only suggests multipliers, orders and pairs to branch
on. This is the one module of the exact layer that computes in floats. Only a search loads it.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from exactrank.fast.kemeny.bounds import Cycle, Pair

Floats: TypeAlias = NDArray[np.float64]
Indices: TypeAlias = NDArray[np.intp]

# These bear on speed, and never on what is proved. Costs are at most 1.
STEPS_A_ROUND = 40  # each round restarts the method, with the cycles that are violated by then
VIOLATION = 1e-4
SMOOTHING = 0.15  # how far a round moves the weight towards the ratio of dual to primal movement
HORIZON = 3  # a bound has stalled if this many times its latest rise would not reach the goal
ROOT_ROUNDS = 8  # that rise is over one round in a branch, and over this many at the root,
HOPEFUL_ROUNDS = 40  # or this many while the solution suggests that the goal can be reached
EARLY_ROUNDS = (2, 5)  # after these the root suggests an order, if it sees a better one
NUDGE = 2.0**-28  # the best order's pairs are made dearer by this, so that its proof has a margin
CANDIDATES = 64  # pairs that are weighed for a branch
WORK_A_SUGGESTION = 1_000_000  # rows and pairs, summed over rounds
TRIPLES_AT_ONCE = 2**17


@dataclass(frozen=True)
class Suggestion:
    """A solution so far: z, and a dual for each cycle, which is a column (a, b, c) of `cycles`.

    `weight` balances the steps of the duals against those of z, and is 0 until it is known.
    """

    z: Floats
    cycles: Indices
    duals: Floats
    weight: float = 0.0

    def order(self) -> list[int]:
        """Take next the label that is least sure to follow one of those that are left."""
        sure = (0.5 - self.z) ** 6  # a mixture of tied optima must not outweigh one certainty
        against, order = sure.sum(axis=1), []
        for _ in self.z:
            order.append(first := int(against.argmin()))
            against -= sure[:, first]
            against[first] = np.inf
        return order

    def multipliers(self, unit: float) -> Iterable[tuple[Cycle, float]]:
        """Each cycle, with its dual rounded to a number of units."""
        cycles = zip(*self.cycles.tolist(), strict=True)
        return zip(cycles, np.rint(self.duals / unit).tolist(), strict=True)

    def without_duals(self) -> "Suggestion":
        """A start for quite other costs."""
        return Suggestion(self.z, self.cycles, 0 * self.duals)


class Relaxation:
    """The relaxation in which putting b before a costs `swaps[a][b]` more than a before b."""

    def __init__(self, swaps: Sequence[Sequence[float]], best: Sequence[int]) -> None:
        place = np.argsort(best)
        z = np.sign(place - place[:, None]) / 2
        self._swaps = np.array(swaps) - 2 * NUDGE * z
        self._least_known = self._cost(z)
        self._usual_weight = float(abs(self._swaps).mean()) / 2
        self._random = np.random.default_rng(0)

    def _cost(self, z: Floats) -> float:
        return -float((self._swaps * z).sum()) / 2

    def start(self) -> Suggestion:
        """Each pair in its cheaper direction."""
        return Suggestion(np.sign(self._swaps) / 2, np.zeros((3, 0), np.intp), np.zeros(0))

    def solve(self, fixed: Sequence[Pair], now: Suggestion, enough: float) -> Iterator[Suggestion]:
        """Raise the bound, with a before b for each fixed (a, b), to its goal or until it stalls.

        The goal is `enough` below the cost of the best order. A suggestion comes now and then on
        the way, and at the end.
        """
        m, goal = len(self._swaps), self._least_known - enough
        upper = np.full((m, m), 0.5)
        for a, b in fixed:
            upper[b, a] = -0.5
        lower = -upper.T.copy()
        bounds: list[float] = []
        stalled, work = False, 0
        while not stalled:
            now = self._round(self._with_violated(now), lower, upper)
            load = _load(_pairs(now.cycles, m), now.duals, m)
            residual = self._swaps + (load - load.T)
            bound = -(np.maximum(residual * lower, residual * upper).sum() + now.duals.sum()) / 2
            bounds.append(max([bound, *bounds[-1:]]))
            hopeful = self._cost(now.z) > goal
            rounds = HOPEFUL_ROUNDS if hopeful else 1 if fixed else ROOT_ROUNDS
            rise = bounds[-1] - bounds[-1 - rounds] if len(bounds) > rounds else np.inf
            stalled = bound > goal - NUDGE / 16 or rise * HORIZON <= max(goal - bounds[-1], NUDGE)
            work += len(now.duals) + m * m
            early = not hopeful and not fixed and len(bounds) in EARLY_ROUNDS
            if stalled or early or work > WORK_A_SUGGESTION:
                work = 0
                yield now

    def _round(self, start: Suggestion, lower: Floats, upper: Floats) -> Suggestion:
        """Steps of the method from one anchor. Cycles that end without a dual are dropped."""
        m, weight = len(self._swaps), start.weight or self._usual_weight
        pairs = _pairs(start.cycles, m)
        rows = _load(pairs, np.ones(len(start.duals)), m)
        rows = np.maximum(1, rows + rows.T)
        z_step, y_step = 1 / (rows * weight), weight / 3  # Pock and Chambolle's diagonal steps
        z_from, y_from = start.z, start.duals
        for t in range(STEPS_A_ROUND):
            load = _load(pairs, y_from, m)
            z = z_from + z_step * (self._swaps + (load - load.T))
            z = np.minimum(np.maximum(z, lower), upper)
            reflected = 2 * z - z_from
            y = np.maximum(0, y_from - y_step * (reflected.take(pairs).sum(axis=0) + 0.5))
            share = (t + 1) / (t + 2)
            z_from = start.z + share * (reflected - start.z)
            y_from = start.duals + share * (2 * y - y_from - start.duals)
        z_moved, y_moved = (rows * (z - start.z) ** 2).sum() / 2, 3 * ((y - start.duals) ** 2).sum()
        if min(z_moved, y_moved) > NUDGE**2:
            weight *= (np.sqrt(y_moved / z_moved) / weight) ** SMOOTHING
            weight = min(max(weight, self._usual_weight / 1000), self._usual_weight * 10)
        return Suggestion(z, start.cycles[:, y > 0], y[y > 0], weight)

    def _with_violated(self, now: Suggestion) -> Suggestion:
        """Add the most violated cycles, up to one for each pair. Each starts at its least label."""
        z, m = now.z.astype(np.float32), len(now.z)
        found, sums, a = [], [], 0
        while a < m - 2:
            block = slice(a, a + max(1, TRIPLES_AT_ONCE // (m - a) ** 2))
            held = z[block, a:, None] + z[a:, a:]
            held += z.T[block, None, a:]
            flat = np.flatnonzero(held < -0.5 - VIOLATION)
            cycles = np.array(np.unravel_index(flat, held.shape)) + a
            least_first = (cycles[0] < cycles[1]) & (cycles[0] < cycles[2])
            found.append(cycles[:, least_first])
            sums.append(held.take(flat[least_first]))
            a = block.stop
        cycles, held, key = np.hstack(found), np.hstack(sums), np.array([m * m, m, 1])
        new = np.flatnonzero(~np.isin(key @ cycles, key @ now.cycles, assume_unique=True))
        if len(new) > (most := m * m // 2):
            jittered = held[new] + VIOLATION * self._random.random(len(new))
            new = new[np.argpartition(jittered, most)[:most]]
        duals = np.hstack([now.duals, np.zeros(len(new))])
        return replace(now, cycles=np.hstack([now.cycles, cycles[:, new]]), duals=duals)

    def pairs_to_branch_on(self, now: Suggestion) -> Iterator[Pair]:
        """Every pair, led by those that would cost most in both of their directions."""
        z, m = now.z, len(now.z)
        load = _load(_pairs(now.cycles, m), now.duals, m)
        price = load + load.T + abs(self._swaps + load - load.T)
        doubt = 0.25 - z * z
        spread = doubt.sum(axis=1)
        first, second = np.triu_indices(m, 1)
        rough = doubt * price * (spread[:, None] + spread)
        ranked = np.argsort(-rough[first, second], kind="stable")
        a, b = first[ranked[:CANDIDATES]], second[ranked[:CANDIDATES]]
        # With a before b, a must precede each other label at least as much as b does.
        shift = (z[b] - z[a]) * np.minimum(price[a], price[b])
        forth = np.maximum(0, shift).sum(axis=1) + price[a, b] * (0.5 - z[a, b])
        back = np.maximum(0, -shift).sum(axis=1) + price[a, b] * (0.5 + z[a, b])
        ranked[:CANDIDATES] = ranked[np.argsort(-doubt[a, b] * forth * back, kind="stable")]
        return ((int(first[i]), int(second[i])) for i in ranked)


def _pairs(cycles: Indices, m: int) -> Indices:
    """The places of ab, bc and ca in a flat matrix."""
    return np.ascontiguousarray(cycles * m + cycles[[1, 2, 0]])


def _load(pairs: Indices, duals: Floats, m: int) -> Floats:
    """For each ordered pair, the sum of the duals of the cycles through it."""
    sums = np.bincount(pairs.ravel(), np.concatenate([duals] * 3), m * m)
    return np.asarray(sums, np.float64).reshape(m, m)
