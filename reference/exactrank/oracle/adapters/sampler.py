"""Checking a sampler of rankings against its exact law."""

import math
import random
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence, Set
from itertools import combinations, permutations
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, TypeAlias

from exactrank import Distribution, InvalidInputError, Mallows, PlackettLuce, Ranking, marginals
from exactrank.errors import require_within
from exactrank.oracle.adapters.check import require_one_of
from exactrank.oracle.json_values import abridged
from exactrank.oracle.kinds.answer import INVERSE, REVERSED
from exactrank.oracle.kinds.calling import in_sequence, inverse, plain
from exactrank.oracle.report import CheckFailedError, Counterexample, Report, concluded
from exactrank.ranking import L, natural_order
from exactrank.scalar import whole

if TYPE_CHECKING:
    from exactrank.oracle.adapters.laws import Law

MAX_SAMPLED_LABELS = 200
MAX_DRAWN_LABELS = 10_000_000

Order: TypeAlias = tuple[int, ...]
"""The labels by their index in sorted order, best first."""


class _Event(NamedTuple):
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


def check_sampler(
    sample: Callable[[int], object],
    law: Distribution[Ranking[L]] | Mallows[L] | PlackettLuce[L],
    *,
    rankings: Literal["order", "positions"] = "order",
    base: Literal[0, 1] | None = None,
    samples: int = 20_000,
    false_alarm: float = 1e-6,
) -> Report:
    """Check that `sample(n)` returns n independent rankings that follow the law. Return the report
    if it passes, and otherwise raise `CheckFailedError` with the event that is furthest off.

    A right sampler fails with a probability of at most `false_alarm`. Each ranking is a `Ranking`,
    the labels best first, or with `rankings="positions"` the place of each label in sorted order.
    `base` is the first place, 1 by default; in an order of the labels 0..m-1 it is the first label.
    """
    __tracebackhide__ = True
    require_one_of(rankings, "rankings", "order", "positions")
    require_one_of(base, "base", 0, 1, None)
    if not callable(sample):
        raise InvalidInputError(f"the first argument must be a function, not {sample!r}")
    if not isinstance(law, Distribution | Mallows | PlackettLuce):
        raise InvalidInputError(
            "the law must be a Distribution of rankings, Mallows or PlackettLuce"
        )
    if whole(samples, "samples") < 100 or not 0 < false_alarm < 1:
        raise InvalidInputError("samples must be 100 or more, and false_alarm between 0 and 1")
    known = marginals(law).labels if isinstance(law, Distribution) else law.labels
    labels, m = natural_order(known), len(known)
    require_within(m, MAX_SAMPLED_LABELS, "labels of a sampler")
    require_within(m * samples, MAX_DRAWN_LABELS, "labels in all the samples")
    from exactrank.oracle.adapters.laws import law_of  # which loads numpy

    chances = law_of(law, labels)
    names: Sequence[Hashable] = labels
    if rankings == "positions" or (base and list(labels) == list(range(m))):
        names = range(m) if base == 0 else range(1, m + 1)
    drawn = _orders(sample(samples), samples, labels, names, rankings == "positions")

    def verdict(orders: Sequence[Order]) -> tuple[_Event, float, int]:
        """The union bound over all the events gives the surprise that none may pass."""
        events = list(_events(chances, labels, orders))
        return (
            max(events, key=lambda e: e.surprise),
            math.log(2 * len(events) / false_alarm),
            len(events),
        )

    worst, most, events = verdict(drawn)
    notes = (f"a right sampler fails with a probability of at most {false_alarm:g}",)
    if worst.surprise <= most:
        # By Pinsker's and Hoeffding's inequalities.
        caught = (math.sqrt(most) + math.sqrt(math.log(100))) / math.sqrt(2 * samples)
        covered = f"{events:,} events: pairs, positions, first labels and repeated draws"
        lacked = [
            f"errors under {caught:.2g} in a probability; a larger one is caught 99 times in 100"
        ]
        lacked += [] if chances.listed else ["the frequency of each whole ranking"]
        report = Report(
            "sampler",
            "passed",
            samples,
            m,
            notes=notes,
            covered=(covered,),
            not_covered=tuple(lacked),
        )
        return concluded(report)
    misread = {INVERSE: [tuple(inverse(o)) for o in drawn], REVERSED: [o[::-1] for o in drawn]}
    causes = [
        f"{name}: read so, the rankings pass"
        for name, o in misread.items()
        if verdict(o)[0].surprise <= most
    ]
    problem = (
        f"{worst.words} in {worst.times:,} of {worst.trials:,} draws, but the probability of that "
        f"is {worst.probability:.4g}"
    )
    found = Counterexample(
        m,
        {"samples": samples},
        float(worst.probability),
        float(worst.times / worst.trials),
        problem,
        f"print(sample({samples}))",
    )
    raise CheckFailedError(
        Report("sampler", "failed", samples, m, found, "; or ".join(causes) or None, notes)
    )


def _orders(
    result: object,
    samples: int,
    labels: Sequence[Hashable],
    names: Sequence[Hashable],
    positions: bool,
) -> list[Order]:
    """Read what the sampler returned. Each entry of a row is one of the `names`."""
    if hasattr(result, "iterrows"):
        result = (row for _, row in result.iterrows())
    rows = in_sequence(plain(result, depth=0))
    rows = list(rows) if isinstance(rows, Iterator | tuple) else rows
    if not isinstance(rows, list) or len(rows) != samples:
        raise _malformed(f"sample({samples}) must return {samples:,} rankings")
    index, own, orders = _indices(names), _indices(labels), []
    row: Any
    for row in rows:
        if positions and hasattr(row, "keys") and set(row.keys()) == set(labels):
            row = [row[label] for label in labels]
        row = plain(row, depth=0) if positions else in_sequence(plain(row, depth=0))
        if isinstance(row, Mapping | Set):
            raise _malformed(f"{abridged(repr(row))} is not a list, so it has no order")
        try:
            order = (
                [own[x] for x in row.order] if isinstance(row, Ranking) else [index[x] for x in row]
            )
        except (KeyError, TypeError):
            order = []
        if sorted(order) != list(range(len(labels))):
            raise _malformed(
                f"{abridged(repr(row))} does not hold each of {abridged(repr(list(names)))}"
            )
        orders.append(
            tuple(inverse(order) if positions and not isinstance(row, Ranking) else order)
        )
    return orders


def _indices(names: Iterable[Hashable]) -> Mapping[Hashable, int]:
    return {name: i for i, name in enumerate(names)}


def _malformed(problem: str) -> CheckFailedError:
    return CheckFailedError(Report("sampler", "failed", notes=(problem,)))


def _events(law: "Law", labels: Sequence[Hashable], drawn: Sequence[Order]) -> Iterator[_Event]:
    """How many events there are depends on the law alone, as the union bound needs."""
    import numpy as np

    orders, n, m = np.array(drawn), len(drawn), len(labels)
    places = np.argsort(orders, axis=1).T.copy()
    for (i, a), (j, b) in combinations(enumerate(labels), 2):
        yield _Event(f"{a} is before {b}", law.before[i, j], int((places[i] < places[j]).sum()), n)
    for i, a in enumerate(labels):
        for at, times in enumerate(np.bincount(places[i], minlength=m).tolist()):
            yield _Event(f"{a} is at position {at + 1}", law.positions[i, at], times, n)
    starts = Counter(order[:2] for order in drawn)
    for (i, a), (j, b) in permutations(enumerate(labels), 2):
        yield _Event(f"the ranking starts {a}>{b}", law.starts[i, j], starts[i, j], n)
    if law.distances is not None:
        far = "Kendall's distance from the likeliest ranking is"
        seen = np.bincount(law.distance(orders), minlength=len(law.distances))
        for words, chances, counted in (
            ("", law.distances, seen),
            (" at most", law.distances.cumsum()[:-1], seen.cumsum()),
        ):
            yield from (
                _Event(f"{far}{words} {d}", p, counted[d], n) for d, p in enumerate(chances)
            )
        yield _Event(f"{far} odd", law.distances[1::2].sum(), seen[1::2].sum(), n)
    if law.listed:
        counts = Counter(drawn)
        for order, p in law.listed.items():
            ranking = ">".join(str(labels[i]) for i in order)
            yield _Event(f"the ranking is {ranking}", p, counts.pop(order, 0), n)
        yield _Event("a ranking that the law rules out comes", 0, counts.total(), n)
    yield from _dependence(law, drawn)


def _dependence(law: "Law", drawn: Sequence[Order]) -> Iterator[_Event]:
    """Events of two halves of the sample, with their probabilities given the first half.

    The trials are then independent, and Chernoff's bound holds for their mean probability.
    """
    import numpy as np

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
            yield _Event(f"a ranking {words} {which}", chances.mean(), same.all(axis=1).sum(), half)
    mixed = random.Random(0).sample(drawn, len(drawn))
    known = set(mixed[:half])
    yield _Event(
        "a ranking of one half of the sample is also in the other half",
        law.chance(np.array(list(known))).sum(),
        sum(order in known for order in mixed[half:]),
        len(drawn) - half,
    )
