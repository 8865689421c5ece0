"""Scores with ties as input, with grades of relevance and the conventions about both."""

import random
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from typing import Literal, TypeAlias

from exactrank.checks import Divisor, Gain, PositionTies, Ties
from exactrank.oracle import json_values as js
from exactrank.oracle.kinds.bugs import Cause, KnownBug, worst_first
from exactrank.oracle.kinds.calling import Argument, CallingConvention, Notation, nearest_float
from exactrank.oracle.kinds.field import (
    EACH_ENTRY_UP_TO,
    Choice,
    Coverage,
    Field,
    Input,
    Labels,
    LabelsField,
    Numbers,
    NumbersField,
    Renaming,
    SomeField,
    WholeField,
    numbers,
    renamed,
    with_entry,
)

Grades: TypeAlias = tuple[int, ...]

INFINITY, NAN = Fraction(2**1024), Fraction(2**1025)
"""These stand for the scores that are no finite numbers, which only a function is asked."""
NAN_SCORES, INFINITE_SCORES, NO_RELEVANT = "NaN scores", "infinite scores", "no relevant label"

_NOT_FINITE = {INFINITY: "Infinity", -INFINITY: "-Infinity", NAN: "NaN", -NAN: "NaN"}
_PAST_FLOAT32 = Fraction(2**128)


def distinct(scores: Numbers) -> int:
    """How many different scores there are."""
    return len(set(map(Fraction.as_integer_ratio, scores)))  # these hash faster than fractions


def are_finite(scores: Iterable[Fraction]) -> bool:
    return all(abs(x.numerator) < INFINITY.numerator for x in scores)


def _need_int64(scores: Sequence[Fraction]) -> bool:
    """Whether int64 holds the scores, and one of them takes most of its bits."""
    whole = all(x.denominator == 1 and -(2**63) <= x.numerator < 2**63 for x in scores)
    return whole and any(abs(x.numerator) >= 2**62 for x in scores)


class ScoresField(NumbersField):
    """A number of any sign for each label. The greatest comes first, and equal ones tie."""

    def to_json(self, value: Numbers, notation: Notation) -> object:
        if are_finite(value):
            return notation.numbers(value)
        return [_NOT_FINITE.get(x) or notation.number(x) for x in value]

    def argument(self, name: str, given: Input, calling: CallingConvention) -> Argument:
        signed = [-x for x in given[self]] if calling.lower_is_better else given[self]
        if calling.arrays and _need_int64(signed):
            return Argument(list(map(int, signed)), "int64")
        if are_finite(signed):
            return calling.real(calling.numbers(signed))
        special = {x: float(text) for x, text in _NOT_FINITE.items()}
        return calling.real([special.get(x) or calling.numbers([x])[0] for x in signed])

    def adapted(self, given: Input, calling: CallingConvention) -> Numbers:
        scores = given[self]
        if not calling.untied or distinct(scores) == len(scores):
            return scores
        rng = random.Random(hash((*scores[:50], self.name == "y")))
        return numbers(*rng.sample(range(len(scores)), len(scores)))

    def shrink(self, value: Numbers, m: int) -> Iterator[Numbers]:
        if m > 1000:  # sorting so many takes too long
            return
        levels = sorted(set(value))
        for first in (0, 1, -sum(level < 0 for level in levels)):
            renumbered = {level: Fraction(i) for i, level in enumerate(levels, first)}
            yield tuple(renumbered[score] for score in value)
        yield from super().shrink(value, m)
        for i in range(m if m <= EACH_ENTRY_UP_TO else 0):
            yield from (with_entry(value, i, x) for x in numbers(0, 1, 2))

    def coverage(self, values: Sequence[Numbers]) -> Coverage:
        tied = [len(scores) for scores in values if distinct(scores) < len(scores)]
        had = f"ties in {self.name} in {len(tied):,} cases, up to m = {max(tied, default=0):,}"
        lacked = f"{NAN_SCORES}; {INFINITE_SCORES}"
        return Coverage(had, lacked) if tied else Coverage("", f"tied scores; {lacked}")

    def traits(self, given: Input) -> Iterator[str]:
        if distinct(given[self]) < given.m:
            yield f"ties in {self.name}"
        if any(x.numerator <= 0 for x in given[self]):
            yield f"a number of 0 or less in {self.name}"
        if not self.is_ordinary(given[self]):
            yield f"huge, tiny or very close numbers in {self.name}"

    def known_bugs(self) -> Iterator[KnownBug]:
        def narrowed(given: Input) -> Input:
            rounded = (nearest_float(score, "float32") for score in given[self])
            return self(tuple(max(-_PAST_FLOAT32, min(x, _PAST_FLOAT32)) for x in rounded))

        negated = worst_first(self, lambda scores: tuple(-score for score in scores))
        options = (("lower_is_better", True),) if self is SCORES else ()
        yield replace(negated, meaning="lower is better in", options=options)
        yield KnownBug(Cause.ROUNDING, "float32 is used for", narrowed, place=self.name)


def score_fields(fields: Iterable[SomeField]) -> list[ScoresField]:
    return [field for field in fields if isinstance(field, ScoresField)]


class RelevanceField(Field[Grades]):
    """A whole number from 0 for each label. Above 0 is relevant.

    A function may ask for booleans (`relevant`), the relevant labels (`targets`, `target_set`),
    the one relevant label (`target`), or a dict of grades that lacks some of the zeros (`qrels`).
    """

    schema = js.array_of({"type": "integer", "minimum": 0})
    other_forms = ("relevant", "targets", "target_set", "target", "qrels")

    def from_json(self, value: object) -> Grades:
        return js.read_wholes(js.read_by_label(value, self.what), f"an entry of {self.what}")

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
        targets = relevant_labels(given)
        if name == "target":
            return calling.whole(calling.label(targets[0]))
        if name == "target_set":
            return Argument(set(calling.labels(targets)), None)
        return calling.ragged(targets)

    def adapted(self, given: Input, calling: CallingConvention) -> Grades:
        grades = given[self]
        if calling.takes("target") and any(grades):
            return with_entry((0,) * len(grades), grades.index(max(grades)), 1)
        highest = calling.max_grade if calling.takes("relevance", "qrels") else 1
        return grades if highest is None else tuple(min(grade, highest) for grade in grades)

    def batch_key(self, given: Input, calling: CallingConvention) -> Hashable:
        stacked = calling.arrays and calling.batched == "row" and calling.takes("targets")
        return stacked and given[self].count(0)

    def size(self, value: Grades) -> int:
        return len(value)

    def is_ordinary(self, value: Grades) -> bool:
        return max(value) <= 16

    def restricted(self, value: Grades, kept: Renaming, given: Input) -> Grades:
        return tuple(value[label] for label in kept)

    def shrink(self, value: Grades, m: int) -> Iterator[Grades]:
        yield tuple(min(grade, 1) for grade in value)
        for i, grade in enumerate(value if m <= EACH_ENTRY_UP_TO else ()):
            for lower in {0, 1, grade // 2, grade - 1} & set(range(min(grade, 1000))):
                yield with_entry(value, i, lower)

    def coverage(self, values: Sequence[Grades]) -> Coverage:
        most = max(len(grades) - grades.count(0) for grades in values)
        had = f"grades up to {max(map(max, values)):,}, and up to {most:,} relevant labels"
        return Coverage(had, f"higher grades; {NO_RELEVANT}")

    def traits(self, given: Input) -> Iterator[str]:
        if max(given[self]) > 1:
            yield "a grade above 1"
        if len(relevant_labels(given)) > 1:
            yield "several relevant labels"


def relevant_labels(given: Input) -> list[int]:
    return [label for label, grade in enumerate(given[RELEVANCE]) if grade]


class DepthField(WholeField):
    """How many of the first places count. A function that does not take it counts them all.

    It is at most m, unless it is the depth of a retrieved list.
    """

    optional = True

    def adapted(self, given: Input, calling: CallingConvention) -> int:
        return given[self] if calling.takes(self.name) else given.m

    def restricted(self, value: int, kept: Renaming, given: Input) -> int:
        return value if self is LIST_DEPTH else min(value, len(kept))

    def coverage(self, values: Sequence[int]) -> Coverage:
        return Coverage(lacked="" if self is LIST_DEPTH else "k above m")

    def traits(self, given: Input) -> Iterator[str]:
        if len(relevant_labels(given)) > given[self]:
            yield "more than k relevant labels"
        if self is LIST_DEPTH and (length := len(given[RETRIEVED])) != given[self]:
            yield f"a list that is {'shorter' if length < given[self] else 'longer'} than k"

    def known_bugs(self) -> Iterator[KnownBug]:
        def whole_list(x: Input) -> Input:
            return self(len(x[RETRIEVED]) if self is LIST_DEPTH else x.m)

        yield KnownBug("wrong cutoff", "it takes one place too many", lambda x: self(x[self] + 1))
        yield KnownBug("wrong cutoff", "it takes one place too few", lambda x: self(x[self] - 1))
        yield KnownBug("wrong cutoff", "k is ignored", whole_list)


class RetrievedField(LabelsField):
    """Some of the labels, best first. Shrinking does not empty it, as code may raise on that."""

    def argument(self, name: str, given: Input, calling: CallingConvention) -> Argument:
        return calling.ragged(given[self])

    def batch_key(self, given: Input, calling: CallingConvention) -> Hashable:
        return calling.arrays and calling.batched == "row" and len(given[self])

    def restricted(self, value: Labels, kept: Renaming, given: Input) -> Labels:
        return renamed(value, kept) or (0,) * bool(value)

    def shrink(self, value: Labels, m: int) -> Iterator[Labels]:
        return filter(None, super().shrink(value, m))

    def coverage(self, values: Sequence[Labels]) -> Coverage:
        longest = max(map(len, values))
        return Coverage(f"lists of up to {longest:,} ids", "ids that are not integers")

    def traits(self, given: Input) -> Iterator[str]:
        relevant = set(relevant_labels(given))
        if relevant.isdisjoint(given[self]):
            yield "a list with no relevant id"
        if not relevant.issubset(given[self]):
            yield "a relevant id that is not retrieved"

    def known_bugs(self) -> Iterator[KnownBug]:
        yield worst_first(self, lambda ids: ids[::-1])
        meaning = "the ids are sorted, or put in a set"
        yield KnownBug("order lost", meaning, lambda x: self(tuple(sorted(x[self]))))


SCORES, X, Y = ScoresField("scores"), ScoresField("x"), ScoresField("y")
RELEVANCE, DEPTH = RelevanceField("relevance"), DepthField("k")
RETRIEVED, LIST_DEPTH = RetrievedField("retrieved"), DepthField("k")
POSITION_TIES = Choice[PositionTies](
    "ties",
    {
        "average": "tied labels share the mean of their positions",
        "min": "tied labels all get the first of their positions",
        "max": "tied labels all get the last of their positions",
        "dense": "a tie takes up one position, so the last is less than m",
    },
)
TIES = Choice[Literal[Ties, "reverse_index", "any"]](
    "ties",
    {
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
    extra=("reverse_index", "group", "mean_rank", "any"),
    unsound=("best",),
)
GAIN = Choice[Gain](
    "gain",
    {
        "linear": "a grade r gains r, so high grades weigh less than under 2^r - 1",
        "exponential": "a grade r gains 2^r - 1, so high grades weigh more",
    },
)
DIVISOR = Choice[Divisor](
    "divisor",
    {
        "relevant": "it divides by all the relevant labels, so a result is under 1 if k is fewer",
        "capped": "it divides by at most k, so a result is higher where more are relevant",
        "retrieved": "it divides by the relevant labels found, so a missed one costs nothing",
    },
)
