"""Scores with ties as input, with grades of relevance and the conventions about both."""

import math
import random
from collections.abc import Hashable, Iterable, Iterator, Sequence
from fractions import Fraction
from functools import partial
from typing import TypeAlias, get_args

from exactrank.checks import Divisor, Gain, PositionTies
from exactrank.errors import require_within
from exactrank.oracle import json_values as js
from exactrank.oracle.kinds.answer import CUTOFF, REVERSED, ROUNDING, KnownBug
from exactrank.oracle.kinds.calling import Argument, CallingConvention, Notation, nearest_float
from exactrank.oracle.kinds.field import (
    EACH_ENTRY_UP_TO,
    Choice,
    Coverage,
    Field,
    Input,
    Renaming,
)
from exactrank.oracle.kinds.targets import ByLabelField, CutoffField, Labels, LabelsField, Numbers

Grades: TypeAlias = tuple[int, ...]

INFINITY = Fraction(2**1024)
"""Stands for an infinite score, which only a function is asked."""
NAN_SCORES, INFINITE_SCORES, NO_RELEVANT = "NaN scores", "infinite scores", "no relevant label"

_PAST_FLOAT32 = Fraction(2**128)


def distinct(scores: Numbers) -> int:
    """How many different scores there are."""
    return len(set(map(Fraction.as_integer_ratio, scores)))  # these hash faster than fractions


def has_infinity(scores: Iterable[Fraction]) -> bool:
    return any(abs(x.numerator) == INFINITY.numerator for x in scores)


def need_int64(scores: Sequence[Fraction]) -> bool:
    """Whether int64 holds the scores, and one of them takes most of its bits."""
    whole = all(x.denominator == 1 and -(2**63) <= x.numerator < 2**63 for x in scores)
    return whole and any(abs(x.numerator) >= 2**62 for x in scores)


class ScoresField(ByLabelField):
    """A number of any sign for each label. The greatest comes first, and equal ones tie."""

    shared = False

    def argument(self, name: str, given: Input, calling: CallingConvention) -> Argument:
        signed = [-x for x in given[self]] if calling.lower_is_better else given[self]
        if calling.arrays and need_int64(signed):
            return Argument(list(map(int, signed)), "int64")
        if has_infinity(signed):
            ends = {INFINITY: math.inf, -INFINITY: -math.inf}
            scores = [ends.get(x) or calling.numbers([x])[0] for x in signed]
        else:
            scores = calling.numbers(signed)
        for label in (label for where, label in calling.missing if where == name):
            scores[label] = math.nan
        return calling.real(scores)

    def size(self, value: Numbers) -> int:
        return len(value)

    def to_json(self, value: Numbers, notation: Notation) -> object:
        if has_infinity(value):
            ends = {INFINITY: "Infinity", -INFINITY: "-Infinity"}
            return [ends.get(x) or notation.number(x) for x in value]
        return super().to_json(value, notation)

    def fitted(self, given: Input, calling: CallingConvention) -> Numbers:
        scores = given[self]
        if not calling.untied or distinct(scores) == len(scores):
            return scores
        rng = random.Random(hash((*scores[:50], self.name == "y")))
        return tuple(map(Fraction, rng.sample(range(len(scores)), len(scores))))

    def traits(self, given: Input) -> Iterator[str]:
        if distinct(given[self]) < given.m:
            yield f"ties in {self.name}"
        if any(x.numerator <= 0 for x in given[self]):
            yield f"a number of 0 or less in {self.name}"
        if not self.is_ordinary(given[self]):
            yield f"huge, tiny or very close numbers in {self.name}"

    def coverage(self, values: Sequence[Numbers]) -> Coverage:
        tied = [len(scores) for scores in values if distinct(scores) < len(scores)]
        had = f"ties in {self.name} in {len(tied):,} cases, up to m = {max(tied, default=0):,}"
        lacked = f"{NAN_SCORES}; {INFINITE_SCORES}"
        return Coverage(had, lacked) if tied else Coverage("", f"tied scores; {lacked}")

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

        options = (("lower_is_better", True),) if self is SCORES else ()
        yield KnownBug(REVERSED, "lower is better in", negated, place=self.name, options=options)
        yield KnownBug(ROUNDING, "float32 is used for", narrowed, place=self.name)


class RelevanceField(Field[Grades]):
    """A whole number from 0 for each label. Above 0 is relevant.

    A function may ask for booleans (`relevant`), the relevant labels (`targets`, `target_set`),
    the one relevant label (`target`), or a dict of grades that lacks some of the zeros (`qrels`).
    """

    schema = js.array_of({"type": "integer", "minimum": 0})
    other_names = ("relevant", "targets", "target_set", "target", "qrels")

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
        if name == "qrels":
            judged = {calling.label(a): r for a, r in enumerate(grades) if r or a % 2 == 0}
            return Argument(judged, None)
        targets = [label for label, grade in enumerate(grades) if grade]
        if name == "target":
            return calling.whole(calling.label(targets[0]))
        if name == "target_set":
            return Argument(set(map(calling.label, targets)), None)
        return calling.ragged(targets)

    def size(self, value: Grades) -> int:
        return len(value)

    def shape(self, given: Input, calling: CallingConvention) -> Hashable:
        stacked = calling.arrays and calling.batched == "row" and calling.takes("targets")
        return stacked and given[self].count(0)

    def traits(self, given: Input) -> Iterator[str]:
        if max(given[self]) > 1:
            yield "a grade above 1"
        if given.m - given[self].count(0) > 1:
            yield "several relevant labels"

    def fitted(self, given: Input, calling: CallingConvention) -> Grades:
        grades = given[self]
        if calling.takes("target") and any(grades):
            first = grades.index(max(grades))
            return tuple(int(label == first) for label in range(len(grades)))
        highest = calling.max_grade if calling.takes("relevance", "qrels") else 1
        return grades if highest is None else tuple(min(grade, highest) for grade in grades)

    def restricted(self, value: Grades, kept: Renaming, given: Input) -> Grades:
        return tuple(value[label] for label in kept)

    def is_ordinary(self, value: Grades) -> bool:
        return max(value) <= 16

    def coverage(self, values: Sequence[Grades]) -> Coverage:
        most = max(len(grades) - grades.count(0) for grades in values)
        had = f"grades up to {max(map(max, values)):,}, and up to {most:,} relevant labels"
        return Coverage(had, f"higher grades; {NO_RELEVANT}")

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

    def traits(self, given: Input) -> Iterator[str]:
        if given.m - given[RELEVANCE].count(0) > given[self]:
            yield f"more than {self.name} relevant labels"

    def known_bugs(self, failed: Sequence[int]) -> Iterator[KnownBug]:
        for step, words in ((1, "one place too many"), (-1, "one place too few")):
            yield KnownBug(CUTOFF, f"it takes {words}", partial(self._moved, step))
        yield KnownBug(CUTOFF, f"{self.name} is ignored", self._ignored)

    def _moved(self, step: int, given: Input) -> Input:
        return given | self(given[self] + step)

    def _ignored(self, given: Input) -> Input:
        return given | self(len(given[RETRIEVED]) if RETRIEVED in given else given.m)


class ListDepthField(DepthField):
    """The same for a retrieved list, which may be shorter."""

    def restricted(self, value: int, kept: Renaming, given: Input) -> int:
        return value

    def coverage(self, values: Sequence[int]) -> Coverage:
        return Coverage()

    def traits(self, given: Input) -> Iterator[str]:
        yield from super().traits(given)
        if (length := len(given[RETRIEVED])) != given[self]:
            yield f"a list that is {'shorter' if length < given[self] else 'longer'} than k"


class RetrievedField(LabelsField):
    """Some of the labels, best first. Shrinking does not empty it, as code may raise on that."""

    def argument(self, name: str, given: Input, calling: CallingConvention) -> Argument:
        return calling.ragged(given[self])

    def restricted(self, value: Labels, kept: Renaming, given: Input) -> Labels:
        return super().restricted(value, kept, given) or (0,) * bool(value)

    def plainer(self, value: Labels, m: int) -> Iterator[Labels]:
        return filter(None, super().plainer(value, m))

    def shape(self, given: Input, calling: CallingConvention) -> Hashable:
        return calling.arrays and calling.batched == "row" and len(given[self])

    def coverage(self, values: Sequence[Labels]) -> Coverage:
        return Coverage(
            f"lists of up to {max(map(len, values)):,} ids", "ids that are not integers"
        )

    def traits(self, given: Input) -> Iterator[str]:
        relevant = {label for label, grade in enumerate(given[RELEVANCE]) if grade}
        if relevant.isdisjoint(given[self]):
            yield "a list with no relevant id"
        if not relevant.issubset(given[self]):
            yield "a relevant id that is not retrieved"

    def known_bugs(self, failed: Sequence[Labels]) -> Iterator[KnownBug]:
        yield KnownBug(
            REVERSED, "the worst is first in", lambda x: x | self(x[self][::-1]), place=self.name
        )
        yield KnownBug(
            "order lost",
            "the ids are sorted, or put in a set",
            lambda x: x | self(tuple(sorted(x[self]))),
        )


SCORES, X, Y = ScoresField("scores"), ScoresField("x"), ScoresField("y")
RELEVANCE, DEPTH = RelevanceField("relevance"), DepthField("k")
RETRIEVED, LIST_DEPTH = RetrievedField("retrieved"), ListDepthField("k")
POSITION_TIES = Choice(
    "ties",
    get_args(PositionTies),
    usual="average",
    effects={
        "average": "tied labels share the mean of their positions",
        "min": "tied labels all get the first of their positions",
        "max": "tied labels all get the last of their positions",
        "dense": "a tie takes up one position, so the last is less than m",
    },
)
TIES = Choice(
    "ties",
    ("average", "best", "worst", "index"),
    usual="average",
    extra=("reverse_index", "group", "mean_rank", "any"),
    effects={
        "average": "a tie counts as the mean over its orders",
        "best": "a tied target gets the best place, so a constant scorer would be perfect",
        "worst": "a tied target gets the worst place, so ties make a result worse than chance",
        "index": "the lower label wins a tie, so a result depends on the order of the labels",
        "reverse_index": "the higher label wins a tie, so a result depends on their order",
        "group": "tied labels all stand at the last of their positions",
        "mean_rank": "tied labels all stand at their mean position, so a result is not the mean "
        "over their orders",
        "any": "ties fall in some order, so equal scores can give different results",
    },
    unsound=("best",),
)
GAIN = Choice(
    "gain",
    get_args(Gain),
    usual="linear",
    effects={
        "linear": "a grade r gains r, so high grades weigh less than under 2^r - 1",
        "exponential": "a grade r gains 2^r - 1, so high grades weigh more",
    },
)
DIVISOR = Choice(
    "divisor",
    get_args(Divisor),
    usual="relevant",
    effects={
        "relevant": "it divides by all the relevant labels, so a result is under 1 if k is fewer",
        "capped": "it divides by at most k, so a result is higher where more are relevant",
        "retrieved": "it divides by the relevant labels found, so a missed one costs nothing",
    },
)
