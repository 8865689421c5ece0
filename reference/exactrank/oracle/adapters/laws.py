"""The events that `check_sampler` counts, and their probabilities, in floats, at any size."""

import math
import random
from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import partial, reduce
from itertools import combinations, permutations
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from exactrank import Distribution, Mallows, PlackettLuce, Ranking, marginals
from exactrank.oracle.kinds.field import Labels
from exactrank.ranking import L

Floats = NDArray[np.float64]
Orders = NDArray[np.int64]
"""A row for each ranking: the labels by their index, best first."""

ENUMERATED_LABELS = 7
_QUADRATURE_ERROR = 1e-9


@dataclass(frozen=True)
class Law:
    """[a, b] is P(a before b) in `before`, P(a at position b) in `positions`, and P(a first and b
    second) in `starts`. `chance` gives the probability of each order.

    If they are known, `distances` are the probabilities of each Kendall distance from `likeliest`,
    and `listed` those of all the orders.
    """

    before: Floats
    positions: Floats
    starts: Floats
    chance: Callable[[Orders], Floats]
    likeliest: Sequence[int] = ()
    distances: Floats | None = None
    listed: Mapping[tuple[int, ...], float] = field(default_factory=dict)


def law_of(
    law: Distribution[Ranking[L]] | Mallows[L] | PlackettLuce[L], labels: Sequence[L]
) -> Law:
    """The probabilities of a law, with its labels numbered in the order given."""
    relation = marginals(law) if isinstance(law, Distribution) else law.marginals()
    before = np.array([[float(relation[a, b]) if a != b else 0 for b in labels] for a in labels])
    if isinstance(law, Distribution) or len(labels) <= ENUMERATED_LABELS:
        outcomes = (law if isinstance(law, Distribution) else law.distribution()).items()
        listed = {tuple(map(labels.index, y.order)): float(p) for y, p in outcomes if p}
        return _listed(before, listed)
    if isinstance(law, Mallows):
        a, b = law.labels[:2]
        center = list(map(labels.index, law.labels))
        return _mallows(before, center, float(relation[b, a] / relation[a, b]))
    odds = [relation[a, labels[0]] / relation[labels[0], a] for a in labels[1:]]
    logs = [math.log(x.numerator) - math.log(x.denominator) for x in (Fraction(1), *odds)]
    return _plackett_luce(before, np.array(logs))


def _kendall(center: Sequence[int], orders: Orders) -> Orders:
    places = np.argsort(orders, axis=1).T[list(center)]
    return np.sum([(places[:i] > place).sum(axis=0) for i, place in enumerate(places)], axis=0)  # type: ignore[no-any-return]


def _listed(before: Floats, listed: Mapping[tuple[int, ...], float]) -> Law:
    orders, chances = np.array(list(listed)), np.array(list(listed.values()))
    positions, starts, m = np.zeros_like(before), np.zeros_like(before), len(before)
    np.add.at(positions, (orders, np.arange(m)), chances[:, None])
    np.add.at(starts, (orders[:, 0], orders[:, 1 % m]), chances)
    likeliest = orders[chances.argmax()].tolist()
    distances = np.bincount(_kendall(likeliest, orders), chances, math.comb(m, 2) + 1)

    def chance(some: Orders) -> Floats:
        return np.array([listed.get(tuple(order), 0) for order in some.tolist()])

    return Law(before, positions, starts, chance, likeliest, distances.astype(float), listed)


def _mallows(before: Floats, center: Sequence[int], phi: float) -> Law:
    """The center's labels are inserted in turn, and each passes k others with odds of φ^k."""
    m = len(center)
    passes = [phi ** np.arange(n) / (phi ** np.arange(n)).sum() for n in range(1, m + 1)]
    positions = np.zeros((m, m))
    for n, passed in enumerate(passes):
        pushed = positions[:n, :n] * passed[::-1].cumsum()[:n]
        positions[:n, :n] *= passed.cumsum()[::-1][1:]
        positions[:n, 1 : n + 1] += pushed
        positions[n, : n + 1] = passed[::-1]
    # Likewise the first label passes k of the m, and the second k of the rest.
    starts = np.array([p * np.insert(passes[-2], i, 0) for i, p in enumerate(passes[-1])])
    distances, places = reduce(np.convolve, passes), np.argsort(center)

    def chance(orders: Orders) -> Floats:
        return distances[0] * phi ** _kendall(center, orders)  # type: ignore[no-any-return]

    return Law(before, positions[places], starts[places][:, places], chance, center, distances)


def _chance(logs: Floats, orders: Orders) -> Floats:
    own = logs[orders]
    rest = np.logaddexp.accumulate(own[:, ::-1], axis=1)[:, ::-1]
    return np.exp((own - rest).sum(axis=1))  # type: ignore[no-any-return]


def _plackett_luce(before: Floats, logs: Floats) -> Law:
    """The labels arrive at independent exponential times, whose rates are the weights.

    A label is at position k + 1 if k others have arrived before it. That count has the generating
    function Π (1 - p + p z), which is integrated over the logarithm of the time at roots of unity.
    """
    m = len(logs)
    step, n = 0.8 / math.sqrt(m + 8), m | 1  # -1 is no root of an odd degree, so no factor is 0
    roots, total = np.exp(2j * np.pi * np.arange(n) / n), np.zeros((m, n), dtype=complex)
    spans = [np.arange(int((-25 - log) / step), int((4 - log) / step)) for log in logs]
    for node in np.unique(np.concatenate(spans)):
        rate = np.exp(np.minimum(logs + node * step, 10))[:, None]
        factors = 1 + np.expm1(-rate) * (1 - roots)
        total += step * rate * np.exp(-rate) * factors.prod(axis=0) / factors
    positions = (np.fft.fft(total).real / n)[:, :m].clip(_QUADRATURE_ERROR, 1 - _QUADRATURE_ERROR)
    others = np.where(np.eye(m, dtype=bool), -np.inf, logs)
    second = others - np.logaddexp.reduce(others, axis=1, keepdims=True)
    starts = np.exp((logs - np.logaddexp.reduce(logs))[:, None] + second)
    return Law(before, positions, starts, partial(_chance, logs))


class Event(NamedTuple):
    words: str
    probability: float
    times: int
    trials: int

    @property
    def surprise(self) -> float:
        """n · KL(frequency ‖ probability). By Chernoff's bound, P(surprise > t) ≤ 2 exp(-t)."""
        sides = ((self.times, self.probability), (self.trials - self.times, 1 - self.probability))
        return sum(
            n * (math.log(n / self.trials) - math.log(p)) if p > 0 else math.inf
            for n, p in sides
            if n
        )


def events_of(law: Law, labels: Sequence[Hashable], drawn: Sequence[Labels]) -> Iterator[Event]:
    """How many events there are depends on the law alone, as the union bound needs."""
    orders, n, m = np.array(drawn), len(drawn), len(labels)
    places = np.argsort(orders, axis=1).T.copy()
    for (i, a), (j, b) in combinations(enumerate(labels), 2):
        yield Event(f"{a} is before {b}", law.before[i, j], int((places[i] < places[j]).sum()), n)
    for i, a in enumerate(labels):
        for at, times in enumerate(np.bincount(places[i], minlength=m).tolist()):
            yield Event(f"{a} is at position {at + 1}", law.positions[i, at], times, n)
    starts = Counter(order[:2] for order in drawn)
    for (i, a), (j, b) in permutations(enumerate(labels), 2):
        yield Event(f"the ranking starts {a}>{b}", law.starts[i, j], starts[i, j], n)
    if law.distances is not None:
        far = "Kendall's distance from the likeliest ranking is"
        seen = np.bincount(_kendall(law.likeliest, orders), minlength=len(law.distances))
        for words, chances, counted in (
            ("", law.distances, seen),
            (" at most", law.distances.cumsum()[:-1], seen.cumsum()),
        ):
            for d, p in enumerate(chances):
                yield Event(f"{far}{words} {d}", p, counted[d], n)
        yield Event(f"{far} odd", law.distances[1::2].sum(), seen[1::2].sum(), n)
    if law.listed:
        counts = Counter(drawn)
        for order, p in law.listed.items():
            ranking = ">".join(str(labels[i]) for i in order)
            yield Event(f"the ranking is {ranking}", p, counts.pop(order, 0), n)
        yield Event("a ranking that the law rules out comes", 0, counts.total(), n)
    yield from _dependence(law, drawn)


def _dependence(law: Law, drawn: Sequence[Labels]) -> Iterator[Event]:
    """Events of two halves of the sample, with their probabilities given the first half.

    The trials are then independent, and Chernoff's bound holds for their mean probability.
    """
    orders, half = np.array(drawn), len(drawn) // 2
    for which, first, second in (
        ("the next", orders[: 2 * half : 2], orders[1::2]),
        ("the one half the sample later", orders[:half], orders[half : 2 * half]),
    ):
        for words, chances, same in (
            ("equals", law.chance(first), first == second),
            ("reverses", law.chance(first[:, ::-1]), first[:, ::-1] == second),
            ("has the first label of", law.positions[first[:, 0], 0], (first == second)[:, :1]),
        ):
            yield Event(f"a ranking {words} {which}", chances.mean(), same.all(axis=1).sum(), half)
    mixed = random.Random(0).sample(drawn, len(drawn))
    known = set(mixed[:half])
    yield Event(
        "a ranking of one half of the sample is also in the other half",
        law.chance(np.array(list(known))).sum(),
        sum(order in known for order in mixed[half:]),
        len(drawn) - half,
    )
