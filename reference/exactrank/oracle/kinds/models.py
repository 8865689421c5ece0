"""The parameters of a model of rankings as input."""

import math
from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction

from exactrank import Ranking
from exactrank.oracle import json_values as js
from exactrank.oracle.kinds.answer import REVERSED, KnownBug
from exactrank.oracle.kinds.calling import Argument, CallingConvention, Notation
from exactrank.oracle.kinds.field import Coverage, Field, Input, Renaming
from exactrank.oracle.kinds.rankings import RankingField
from exactrank.oracle.kinds.targets import ByLabelField, Labels, LabelsField, Numbers


def overflows_as_a_float(weights: Numbers) -> bool:
    """Whether the weights, or their reciprocals, are past the range of float32."""
    return not Fraction(1, 2**128) < max(weights) < 2**128


class StrengthsField(ByLabelField):
    """A positive weight for each label. A function may ask for their logarithms."""

    shared = False
    other_names = ("log_weights",)

    def argument(self, name: str, given: Input, calling: CallingConvention) -> Argument:
        if name == "log_weights":
            return calling.real(
                [math.log(w.numerator) - math.log(w.denominator) for w in given[self]]
            )
        return super().argument(name, given, calling)

    def size(self, value: Numbers) -> int:
        return len(value)

    def coverage(self, values: Sequence[Numbers]) -> Coverage:
        ratio = float(max(max(weights) / min(weights) for weights in values))
        had, far = (
            f"weights up to {ratio:.2g} times apart",
            "log weights whose exponential overflows",
        )
        if any(map(overflows_as_a_float, values)):
            return Coverage(f"{had}; {far}", "weights further apart")
        return Coverage(had, f"weights further apart; {far}")

    def traits(self, given: Input) -> Iterator[str]:
        if overflows_as_a_float(given[self]):
            yield "log weights far from 0: subtract the greatest before taking exponentials"

    def plainer(self, value: Numbers, m: int) -> Iterator[Numbers]:
        yield (Fraction(1),) * m
        yield tuple(Fraction(sorted(value).index(weight) + 1) for weight in value)
        yield from super().plainer(value, m)


class TopField(LabelsField):
    """The first labels, best first. A function may ask for a whole `ranking` instead."""

    schema = js.array_of(js.LABEL) | {"minItems": 0, "uniqueItems": True}
    other_names = ("ranking",)

    def argument(self, name: str, given: Input, calling: CallingConvention) -> Argument:
        if name == "ranking":
            return calling.whole(calling.ranking(Ranking.from_order(given[self])))
        return super().argument(name, given, calling)

    def fitted(self, given: Input, calling: CallingConvention) -> Labels:
        rest = range(given.m) if calling.takes("ranking") else ()
        return tuple(dict.fromkeys([*given[self], *rest]))

    def known_bugs(self, failed: Sequence[Labels]) -> Iterator[KnownBug]:
        yield KnownBug(
            REVERSED, "the worst is first in", lambda x: x | self(x[self][::-1]), place=self.name
        )


class NumberField(Field[Fraction]):
    """One number."""

    schema = js.NUMBER
    shared = True

    def read(self, value: object) -> Fraction:
        return js.read_number(value, self.what)

    def to_json(self, value: Fraction, notation: Notation) -> object:
        return notation.number(value)

    def argument(self, name: str, given: Input, calling: CallingConvention) -> Argument:
        return calling.real(calling.numbers([given[self]])[0])

    def restricted(self, value: Fraction, kept: Renaming, given: Input) -> Fraction:
        return value

    def plainer(self, value: Fraction, m: int) -> Iterable[Fraction]:
        return Fraction(1), Fraction(1, 2)


STRENGTHS, TOP = StrengthsField("weights"), TopField("top")
CENTER, PHI, RANKING = RankingField("center"), NumberField("phi"), RankingField("ranking")
