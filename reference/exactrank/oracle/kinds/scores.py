"""Scores with ties as input, with grades of relevance and the conventions about both."""

import math
from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import TypeAlias, get_args

from exactrank.checks import Divisor, Gain, PositionTies
from exactrank.errors import require_within
from exactrank.oracle import json_values as js
from exactrank.oracle.kinds.answer import REVERSED, ROUNDING, KnownBug
from exactrank.oracle.kinds.calling import Argument, CallingConvention, Notation, nearest_float
from exactrank.oracle.kinds.field import (
    EACH_ENTRY_UP_TO,
    Choice,
    Coverage,
    Field,
    Input,
    Renaming,
)
from exactrank.oracle.kinds.targets import ByLabelField, CutoffField, Numbers

Grades: TypeAlias = tuple[int, ...]

NOT_FINITE = "NaN or infinite scores"

_PAST_FLOAT32 = Fraction(2**128)


def distinct(scores: Numbers) -> int:
    """How many different scores there are."""
    return len(set(map(Fraction.as_integer_ratio, scores)))  # these hash faster than fractions


class ScoresField(ByLabelField):
    """A number of any sign for each label. The greatest comes first, and equal ones tie."""

    shared = False

    def argument(self, name: str, given: Input, calling: CallingConvention) -> Argument:
        scores = calling.numbers(given[self])
        scores = [0 - x for x in scores] if calling.lower_is_better else scores
        for label in (label for where, label in calling.missing if where == name):
            scores[label] = math.nan
        return calling.real(scores)

    def size(self, value: Numbers) -> int:
        return len(value)

    def coverage(self, values: Sequence[Numbers]) -> Coverage:
        tied = [len(scores) for scores in values if distinct(scores) < len(scores)]
        had = f"ties in {self.name} in {len(tied):,} cases, up to m = {max(tied, default=0):,}"
        return Coverage(had if tied else "", NOT_FINITE)

    def plainer(self, value: Numbers, m: int) -> Iterator[Numbers]:
        if m > 1000:  # sorting so many takes too long
            return
        levels = sorted(set(value))
        below_zero = sum(level < 0 for level in levels)
        for first in (0, 1, -below_zero):
            renumbered = {level: Fraction(i) for i, level in enumerate(levels, first)}
            yield tuple(renumbered[score] for score in value)
        yield from super().plainer(value, m)
        for i in range(m if m <= EACH_ENTRY_UP_TO else 0):
            yield from ((*value[:i], Fraction(x), *value[i + 1 :]) for x in (0, 1, 2))

    def known_bugs(self, failed: Sequence[Numbers]) -> Iterator[KnownBug]:
        def negated(given: Input) -> Input:
            return given | self(tuple(-score for score in given[self]))

        def narrowed(given: Input) -> Input:
            rounded = (nearest_float(score, "float32") for score in given[self])
            return given | self(tuple(max(-_PAST_FLOAT32, min(x, _PAST_FLOAT32)) for x in rounded))

        yield KnownBug(REVERSED, "lower is better in", negated, place=self.name)
        yield KnownBug(ROUNDING, "float32 is used for", narrowed, place=self.name)


class RelevanceField(Field[Grades]):
    """A whole number from 0 for each label. Above 0 is relevant.

    A function may ask for booleans (`relevant`), the relevant labels (`targets`), or the one
    relevant label (`target`).
    """

    schema = js.array_of({"type": "integer", "minimum": 0})
    other_names = ("relevant", "targets", "target")

    def read(self, value: object) -> Grades:
        listed = js.read_list(value, self.what)
        require_within(len(listed), js.MAX_LABELS, f"numbers in {self.what}")
        numbers = js.read_numbers(listed, f"an entry of {self.what}")
        for number, entry in zip(numbers, listed, strict=True):
            if number.denominator > 1:
                raise js.refusal(f"an entry of {self.what}", "a whole number", entry)
        return tuple(number.numerator for number in numbers)

    def to_json(self, value: Grades, notation: Notation) -> object:
        return list(value)

    def argument(self, name: str, given: Input, calling: CallingConvention) -> Argument:
        grades = given[self]
        if name == "relevance":
            return calling.whole(list(grades))
        if name == "relevant":
            return Argument(list(map(bool, grades)), "bool")
        targets = [calling.label(label) for label, grade in enumerate(grades) if grade]
        if name == "target":
            return calling.whole(targets[0])
        return Argument(targets, None) if calling.batched is True else calling.whole(targets)

    def fitted(self, given: Input, calling: CallingConvention) -> Grades:
        grades = given[self]
        if calling.takes("target") and any(grades):
            first = grades.index(max(grades))
            return tuple(int(label == first) for label in range(len(grades)))
        highest = calling.max_grade if calling.takes("relevance") else 1
        return grades if highest is None else tuple(min(grade, highest) for grade in grades)

    def restricted(self, value: Grades, kept: Renaming, given: Input) -> Grades:
        return tuple(value[label] for label in kept)

    def is_ordinary(self, value: Grades) -> bool:
        return max(value) <= 16

    def coverage(self, values: Sequence[Grades]) -> Coverage:
        most = max(len(grades) - grades.count(0) for grades in values)
        had = f"grades up to {max(map(max, values)):,}, and up to {most:,} relevant labels"
        return Coverage(had, "higher grades; no relevant label")

    def plainer(self, value: Grades, m: int) -> Iterator[Grades]:
        yield tuple(min(grade, 1) for grade in value)
        for i, grade in enumerate(value if m <= EACH_ENTRY_UP_TO else ()):
            for lower in {0, 1, grade // 2, grade - 1} & set(range(min(grade, 1000))):
                yield (*value[:i], lower, *value[i + 1 :])


class DepthField(CutoffField):
    """How many of the first places count. A function that does not take it counts them all."""

    optional = True

    def fitted(self, given: Input, calling: CallingConvention) -> int:
        return given[self] if calling.takes(self.name) else given.m

    def restricted(self, value: int, kept: Renaming, given: Input) -> int:
        return min(value, len(kept))

    def coverage(self, values: Sequence[int]) -> Coverage:
        return Coverage(lacked=f"{self.name} above m")


SCORES, X, Y = ScoresField("scores"), ScoresField("x"), ScoresField("y")
RELEVANCE, DEPTH = RelevanceField("relevance"), DepthField("k")
POSITION_TIES = Choice("ties", get_args(PositionTies), usual="average")
TIES = Choice(
    "ties",
    ("average", "best", "worst", "index"),
    usual="average",
    extra={
        "reverse_index": "the higher label first",
        "any": "whichever order of the ties",
    },
)
GAIN = Choice("gain", get_args(Gain), usual="linear")
DIVISOR = Choice("divisor", get_args(Divisor), usual="relevant")
