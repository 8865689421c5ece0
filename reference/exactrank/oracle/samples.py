"""Seeded rankings, relations and distributions, of the kinds on which code goes wrong."""

import random
from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction
from functools import cache
from itertools import combinations, pairwise

from exactrank import Relation
from exactrank.fast.majority import majority_components
from exactrank.oracle.json_values import Outcome
from exactrank.ranking import Ranking
from exactrank.scalar import HALF


def relation_from(m: int, upper: Iterable[Fraction]) -> Relation[int]:
    """The relation with this upper triangle, row by row."""
    rows = [[Fraction(0)] * m for _ in range(m)]
    for (i, j), r in zip(combinations(range(m), 2), upper, strict=True):
        rows[i][j], rows[j][i] = r, 1 - r
    return Relation(range(m), rows)


def inverse(order: Sequence[int]) -> list[int]:
    """The inverse permutation: the positions, from 0, of an order, and the other way round."""
    return sorted(range(len(order)), key=order.__getitem__)


class Sampler:
    """Draws inputs on m labels. With `dyadic`, float32 holds every number exactly."""

    def __init__(self, m: int, seed: str, dyadic: bool) -> None:
        self.m, self.rng, self._dyadic = m, random.Random(seed), dyadic

    def order(self) -> list[int]:
        order = list(range(self.m))
        self.rng.shuffle(order)
        return order

    def ranking(self) -> Ranking[int]:
        return Ranking.from_order(self.order())

    def denominator(self) -> int:
        """Long numbers only among few labels, where exact arithmetic on them is quick."""
        choices = (16, 256, 2**24) if self._dyadic else (21, 100, 10**9 + 7)
        return self.rng.choice(choices if self.m <= 12 else choices[:2])

    def gap(self) -> Fraction:
        """The width of a near-tie, down to what the arithmetic can just tell apart."""
        gaps = (2**8, 2**12, 2**16, 2**24) if self._dyadic else (10**3, 10**6, 10**10, 10**20)
        return Fraction(1, self.rng.choice(gaps if self.m <= 12 else gaps[:2]))

    def amounts(self) -> tuple[Fraction, ...]:
        """m numbers of 0 or more, some of them equal."""
        denominator = 8 if self._dyadic else 6
        return tuple(Fraction(self.rng.randrange(4 * self.m), denominator) for _ in range(self.m))

    def _relation(self, entry: Callable[[int, int], Fraction]) -> Relation[int]:
        """`entry(a, b)` gives R for the places a < b of a hidden order of the labels."""
        pairs = combinations(self.order(), 2)
        return relation_from(self.m, (entry(a, b) if a < b else 1 - entry(b, a) for a, b in pairs))

    def grid(self, denominator: int) -> Relation[int]:
        """Independent multiples of 1 / denominator: a tournament for 1, many draws for 2."""
        pairs = range(self.m * (self.m - 1) // 2)
        share = cache(lambda k: Fraction(k, denominator))
        return relation_from(self.m, (share(self.rng.randrange(denominator + 1)) for _ in pairs))

    def all_drawn(self) -> Relation[int]:
        return self._relation(lambda a, b: HALF)

    def transitive(self) -> Relation[int]:
        """The majorities agree with one order, by margins that can make the votes disagree."""
        return self._relation(lambda a, b: Fraction(self.rng.randint(9, 16), 16))

    def circle(self) -> Relation[int]:
        """Each label beats the half of the circle that follows it, so that all scores tie."""
        win = self.rng.choice((Fraction(1), Fraction(3, 4)))
        return self._relation(
            lambda a, b: HALF if 2 * (b - a) == self.m else win if 2 * (b - a) < self.m else 1 - win
        )

    def twins(self) -> Relation[int]:
        """Two labels that nothing tells apart."""
        r = self.grid(self.denominator()).matrix
        return self._relation(lambda a, b: HALF if b == 1 else r[max(a, 1)][b])

    def near_tie(self) -> Relation[int]:
        """A relation full of ties, with each entry moved by a hair or not at all."""
        gap, spread = self.gap(), self.rng.randint(0, 1)
        return self._relation(
            lambda a, b: (
                Fraction(2 + self.rng.randint(-spread, spread), 4) + self.rng.randint(-1, 1) * gap
            )
        )

    def blocks(self) -> Relation[int]:
        """Groups of up to six labels with cycles inside, each of which beats the later ones."""
        return self._relation(
            lambda a, b: Fraction(self.rng.randint(0 if a // 6 == b // 6 else 9, 16), 16)
        )

    def voters(self) -> Relation[int]:
        """An election, preferably one whose labels all lie on one cycle of majorities."""
        elections = (self._election() for _ in range(10 if 12 < self.m <= 24 else 0))
        cyclic = (relation for relation in elections if len(majority_components(relation)) == 1)
        return next(cyclic, None) or self._election()

    def _election(self) -> Relation[int]:
        """The shares of 15 weighted voters, whose agreement grows with m to keep Kemeny quick."""
        agreement = max(0, self.m - 24) / 80
        weights = [2] * 14 + [4]
        marks = [
            [self.rng.random() + agreement * place / self.m for place in range(self.m)]
            for _ in weights
        ]
        return self._relation(
            lambda a, b: Fraction(
                sum(w for w, mark in zip(weights, marks, strict=True) if mark[a] < mark[b]), 32
            )
        )

    def mixture(self, rankings: Sequence[Ranking[int]]) -> tuple[Outcome, ...]:
        """The rankings with random probabilities, of which some may be 0."""
        denominator = self.denominator()
        cuts = sorted(self.rng.randint(0, denominator) for _ in rankings[1:])
        shares = (Fraction(b - a, denominator) for a, b in pairwise([0, *cuts, denominator]))
        return tuple(map(Outcome, rankings, shares))
