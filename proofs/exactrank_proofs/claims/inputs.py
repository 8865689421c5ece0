"""Seeded arguments on which caps, rounding and mishandled draws show. Simple ones come first."""

import math
from collections.abc import Iterator
from fractions import Fraction
from functools import partial
from itertools import combinations, cycle, islice, permutations, product
from random import Random
from typing import NamedTuple, TypeAlias

from exactrank import Distribution, Ranking, Relation, all_rankings
from exactrank.relation import relation_of
from exactrank.scalar import HALF
from exactrank_proofs.families import TINY

Inputs: TypeAlias = Iterator[tuple[object, ...]]

# One input takes all its numbers from one palette, so that sums tie exactly or very nearly.
PALETTES = (
    [Fraction(0), HALF, Fraction(1)],
    *([Fraction(k, n) for k in range(n + 1)] for n in (3, 7, 10)),
    [HALF + k * TINY for k in range(-2, 3)],
    [Fraction(0), TINY, HALF - TINY, HALF, HALF + TINY, 1 - TINY, Fraction(1)],
    [Fraction(1, 3), Fraction(1, 3) + TINY, Fraction(2, 3), Fraction(997, 1009)],
)


class Keyword(NamedTuple):
    name: str
    value: object


def labels(m: int) -> range:
    """0, ..., m - 1 if m is even. Otherwise they have gaps and either sign."""
    return range(-10, 10 * m - 10, 10) if m % 2 else range(m)


def numbers(rng: Random, m: int, count: int) -> Iterator[list[Fraction]]:
    """Lists of `count` numbers within [0, 1], not all 0. There are fewer for many labels."""
    for palette in PALETTES if m <= 12 else PALETTES[-2:-1]:
        for _ in range(2 if m == 3 else 1):
            chosen = rng.choices(palette, k=count)
            yield chosen if any(chosen) else [HALF] * count


def shuffled(rng: Random, m: int) -> Ranking[int]:
    return Ranking.from_order(rng.sample(labels(m), m))


def pairs_of_rankings(rng: Random, m: int) -> Inputs:
    if m <= 4:
        yield from product(all_rankings(labels(m)), repeat=2)
        return
    half, e = m // 2, list(range(m))
    regular = [e, e[::-1], e[1:] + e[:1], e[half:] + e[:half], [*e[:-2], m - 1, m - 2]]
    others = permutations(e) if m == 5 else (rng.sample(e, m) for _ in range(1 + 200 // m))
    for places in (*regular, *others):
        true = shuffled(rng, m)
        yield Ranking.from_order([true.order[i] for i in places]), true


def places(rng: Random, m: int) -> Iterator[tuple[Ranking[int], int]]:
    """A ranking and a target, which is in every place if there are few, and always at both ends."""
    for i in sorted({0, m - 1, *rng.sample(range(m), min(m, 9 if m <= 12 else 2))}):
        predicted = shuffled(rng, m)
        yield predicted, predicted.order[i]


def cutoffs(rng: Random, m: int) -> Inputs:
    for predicted, target in places(rng, m):
        at = predicted.position(target)
        yield from ((predicted, target, k) for k in {1, max(at - 1, 1), at, min(at + 1, m), m})


def weights(rng: Random, m: int) -> Inputs:
    for place, w in zip(cycle(places(rng, m)), numbers(rng, m, m), strict=False):
        yield *place, sorted(w)
        yield *place, sorted(10**20 * (x - HALF) for x in w)


def costs(rng: Random, m: int) -> Inputs:
    for place, (c, unit) in zip(
        cycle(places(rng, m)), product(numbers(rng, m, m), (1, 10**20)), strict=False
    ):
        yield *place, {a: x * unit for a, x in zip(shuffled(rng, m).order, c, strict=True)}


def sets_of_targets(rng: Random, m: int) -> Inputs:
    for predicted, target in places(rng, m):
        at = predicted.position(target)
        above, below = predicted.order[:at], predicted.order[at:]
        for others in ((), above, below, *(rng.sample(labels(m), k) for k in (1, m // 2, m - 1))):
            yield predicted, frozenset([target, *others])


def profiles(rng: Random, m: int) -> Iterator[tuple[Distribution[Ranking[int]]]]:
    """Voters are a size too. Some rankings have probability 0."""
    for voters in (1, 2, 3, 12) if m <= 3 else (2, 12) if m == 4 else (3,):
        for w in numbers(rng, m, voters):
            yield (Distribution.from_weights((shuffled(rng, m), x) for x in w),)
    if m == 7:
        yield (Distribution.uniform(shuffled(rng, m) for _ in range(400)),)


def lopsided(predicted: Ranking[int], true: Ranking[int] | int) -> Fraction:
    """A loss that is not symmetric, not whole, of either sign, and full of near ties."""
    position = predicted.position(true if isinstance(true, int) else true.order[0])
    return Fraction(position - 2, 3) + TINY * (predicted.order[-1] % 2)


def risks(rng: Random, m: int) -> Inputs:
    for (p,) in (*profiles(rng, m), *probabilities(rng, m)):
        yield p, lopsided, shuffled(rng, m)


def losses(rng: Random, m: int) -> Inputs:
    """The work grows as m!, so from five labels on there are few inputs, with few outcomes."""
    for (p,) in islice(profiles(rng, m), 0, None, 1 if m < 4 else 5) if m <= 4 else ():
        yield p, lopsided
    for (q,) in probabilities(rng, m) if m <= 4 else ():
        yield q, lopsided, Keyword("labels", labels(m))
    if m == 4:  # the last voters decide
        voters = enumerate(all_rankings(labels(m)))
        yield Distribution.from_weights((tau, 2**k) for k, tau in voters), lopsided
    for w in (1, 1 + TINY) if m > 4 else ():
        yield Distribution.from_weights((shuffled(rng, m), x) for x in (1, w)), lopsided


def duels(rng: Random, m: int) -> Iterator[tuple[dict[tuple[int, int], Fraction]]]:
    """One direction of each pair: at random, transitive, and transitive but for one duel."""
    for r in numbers(rng, m, math.comb(m, 2)) if m > 1 else ():
        pairs = list(combinations(shuffled(rng, m).order, 2))
        yield (dict(zip(pairs, r, strict=True)),)
        won = {pair: max(x, 1 - x, HALF + TINY) for pair, x in zip(pairs, r, strict=True)}
        odd = rng.choice([pairs[-1], pairs[-min(2, len(pairs))], rng.choice(pairs)])
        yield (won | rng.choice([{}, {odd: HALF}, {odd: 1 - won[odd]}]) if m <= 12 else won,)


def relations(rng: Random, m: int) -> Iterator[tuple[Relation[int]]]:
    if m <= 7:  # all m! rankings tie
        yield (relation_of(labels(m), lambda a, b: HALF),)
    if 2 <= m <= 3:
        pairs = list(combinations(labels(m), 2))
        for r in product(PALETTES[0], repeat=len(pairs)):
            yield (Relation.from_pairs(dict(zip(pairs, r, strict=True))),)
    for (given,) in duels(rng, m):
        yield (Relation.from_pairs(given).restricted_to(shuffled(rng, m).order),)


def fewer_relations(rng: Random, m: int) -> Inputs:
    """For the costly functions: from six labels on, only some of them."""
    return islice(relations(rng, m), 0, None, 1 if m <= 5 else 3 if m <= 9 else 9)


def predictions(rng: Random, m: int) -> Inputs:
    return ((relation, shuffled(rng, m)) for (relation,) in relations(rng, m))


def probabilities(rng: Random, m: int) -> Iterator[tuple[Distribution[int]]]:
    for w in numbers(rng, m, m):
        yield (Distribution.from_weights(zip(shuffled(rng, m).order, w, strict=True)),)


def priced(rng: Random, m: int) -> Inputs:
    for (p,), c in zip(probabilities(rng, m), numbers(rng, m, m), strict=True):
        yield p, {a: x or 10**20 for a, x in zip(labels(m), c, strict=True)}
        yield p, {a: q / (x or 1) or 1 for (a, q), x in zip(p.items(), c, strict=True)}  # ties


def exclusions(rng: Random, m: int) -> Inputs:
    for (p,) in probabilities(rng, m):
        yield from ((p, Keyword("without", a)) for a in p.outcomes[:5] if p.probability(a) < 1)


def models(rng: Random, m: int) -> Inputs:
    for w in numbers(rng, m, m):
        yield ({a: x or Fraction(10**20) for a, x in zip(shuffled(rng, m).order, w, strict=True)},)


def choices(rng: Random, m: int) -> Inputs:
    if m <= 6:  # all m! rankings tie
        yield labels(m), list
    for seed in range(6 if m <= 12 else 1):
        yield shuffled(rng, m).order, partial(erratic, seed, m)


def erratic(seed: int, m: int, remaining: tuple[int, ...]) -> list[int]:
    """A choice that no one sort explains, with a few ties."""
    rng = Random(str((seed, sorted(remaining))))
    return rng.sample(sorted(remaining), 1 + (rng.random() < 3 / m))
