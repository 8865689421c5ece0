"""The source of the random cases of one size."""

import random
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction

from exactrank import Ranking
from exactrank.oracle.kinds.field import Choice, SomeField
from exactrank.oracle.kinds.spelling import Arithmetic


@dataclass(frozen=True)
class Sampler:
    """Draws values on m labels for an operation with these `fields`.

    `choices` has the values to ask of each `Choice`. `long_cycles` allows the majority cycles
    that take a search to solve, whose optima may be too many to count.
    """

    m: int
    rng: random.Random
    fields: Sequence[SomeField]
    choices: Mapping[Choice, Sequence[str]]
    arithmetic: Arithmetic
    thorough: bool
    long_cycles: bool

    @property
    def dyadic(self) -> bool:
        """Whether floats must hold every number exactly."""
        return self.arithmetic != "exact"

    def order(self) -> list[int]:
        order = list(range(self.m))
        self.rng.shuffle(order)
        return order

    def ranking(self) -> Ranking[int]:
        return Ranking.from_order(self.order())

    def denominator(self) -> int:
        """Long numbers only among few labels, where exact arithmetic on them is quick."""
        choices = (16, 256, 2**24) if self.dyadic else (21, 100, 10**9 + 7)
        return self.rng.choice(choices if self.m <= 12 else choices[:2])

    def gap(self) -> Fraction:
        """The width of a near-tie, down to what the arithmetic can just tell apart."""
        gaps = (2**8, 2**12, 2**16, 2**24) if self.dyadic else (10**3, 10**6, 10**10, 10**20)
        return Fraction(1, self.rng.choice(gaps if self.m <= 12 else gaps[:2]))

    def amounts(self) -> tuple[Fraction, ...]:
        """m numbers of 0 or more, some of them equal."""
        denominator = 8 if self.dyadic else 6
        return tuple(Fraction(self.rng.randrange(4 * self.m), denominator) for _ in range(self.m))
