"""Checking a sampler of rankings against its exact law."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence, Set
from fractions import Fraction
from itertools import combinations
from operator import eq
from typing import Literal, NamedTuple, TypeAlias

from exactrank import Distribution, InvalidInputError, Mallows, PlackettLuce, Ranking, marginals
from exactrank.errors import require_within
from exactrank.oracle.adapters.check import require_one_of
from exactrank.oracle.json_values import abridged
from exactrank.oracle.kinds.answer import INVERSE, REVERSED, shown
from exactrank.oracle.kinds.spelling import inverse, plain
from exactrank.oracle.report import CheckFailedError, Counterexample, Report
from exactrank.ranking import L, natural_order
from exactrank.scalar import whole

ENUMERATED_LABELS = 7
MAX_SAMPLED_LABELS = 200
MAX_DRAWN_LABELS = 10_000_000

Order: TypeAlias = tuple[int, ...]
"""The labels by their index in sorted order, best first."""


class _Event(NamedTuple):
    words: str
    probability: Fraction
    times: int
    trials: int

    @property
    def surprise(self) -> float:
        """n · KL(frequency ‖ probability). By Chernoff's bound, P(surprise > t) ≤ 2 exp(-t)."""
        sides = ((self.times, self.probability), (self.trials - self.times, 1 - self.probability))
        return sum(
            n * (math.log(n * p.denominator) - math.log(self.trials * p.numerator))
            if p
            else math.inf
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
    if not isinstance(law, Distribution) and m <= ENUMERATED_LABELS:
        law = law.distribution()
    names: Sequence[Hashable] = labels
    if rankings == "positions" or (base and list(labels) == list(range(m))):
        names = range(m) if base == 0 else range(1, m + 1)
    drawn = _orders(sample(samples), samples, labels, names, rankings == "positions")

    def verdict(orders: Sequence[Order]) -> tuple[_Event, float, int]:
        """The union bound over all the events gives the surprise that none may pass."""
        events = list(_events(law, labels, orders))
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
        every = isinstance(law, Distribution)
        covered = f"{events:,} events" if every else "the order of each pair of labels"
        lacked = [
            f"errors under {caught:.2g} in a probability; a larger one is caught 99 times in 100"
        ]
        lacked += [] if every else ["events of more than two labels"]
        return Report(
            "sampler",
            "passed",
            samples,
            m,
            notes=notes,
            covered=(covered,),
            not_covered=tuple(lacked),
        )
    misread = {INVERSE: [tuple(inverse(o)) for o in drawn], REVERSED: [o[::-1] for o in drawn]}
    causes = [
        f"{name}: read so, the rankings pass"
        for name, o in misread.items()
        if verdict(o)[0].surprise <= most
    ]
    problem = (
        f"{worst.words} in {worst.times:,} of {worst.trials:,} draws, but the probability of that "
        f"is {shown(worst.probability)}"
    )
    found = Counterexample(
        m,
        {"samples": samples},
        float(worst.probability),
        worst.times / worst.trials,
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
    rows = plain(list(result) if isinstance(result, Iterator) else result, depth=1)
    if not isinstance(rows, list) or len(rows) != samples:
        raise _malformed(f"sample({samples}) must return {samples:,} rankings")
    index, own, orders = _indices(names), _indices(labels), []
    for row in rows:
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


def _events(
    law: Distribution[Ranking[L]] | Mallows[L] | PlackettLuce[L],
    labels: Sequence[L],
    drawn: Sequence[Order],
) -> Iterator[_Event]:
    """The events depend on the law alone, as the union bound needs."""
    import numpy as np

    n, places = len(drawn), np.argsort(np.array(drawn), axis=1).T.copy()
    relation = marginals(law) if isinstance(law, Distribution) else law.marginals()
    for (i, a), (j, b) in combinations(enumerate(labels), 2):
        yield _Event(f"{a} is before {b}", relation[a, b], int((places[i] < places[j]).sum()), n)
    if not isinstance(law, Distribution):
        return
    index = _indices(labels)
    exact = {tuple(index[label] for label in y.order): p for y, p in law.items() if p}
    likeliest = inverse(max(exact, key=exact.__getitem__))

    def traits(order: Order) -> Iterator[str]:
        yield f"the ranking is {'>'.join(str(labels[i]) for i in order)}"
        yield from (f"{labels[i]} is at position {at}" for at, i in enumerate(order, 1))
        yield f"the ranking starts {'>'.join(str(labels[i]) for i in order[:2])}"
        swaps = sum(likeliest[a] > likeliest[b] for a, b in combinations(order, 2))
        yield f"Kendall's distance from the likeliest ranking is {swaps}"

    chances: dict[str, Fraction] = defaultdict(Fraction)
    counts, times = Counter(drawn), Counter[str]()
    for order, p in exact.items():
        for trait in traits(order):
            chances[trait] += p
            times[trait] += counts[order]
    yield from (_Event(trait, p, times[trait], n) for trait, p in chances.items())
    impossible = sum(count for order, count in counts.items() if order not in exact)
    yield _Event("a ranking that the law rules out comes", Fraction(0), impossible, n)
    again = sum((p * p for p in exact.values()), Fraction(0))
    for words, first, second in (
        ("the next", drawn[::2], drawn[1::2]),
        ("the one half the sample later", drawn[: n // 2], drawn[n // 2 :]),
    ):
        yield _Event(f"a ranking equals {words}", again, sum(map(eq, first, second)), n // 2)
