"""Lists of ids as input, and their fusion as an answer."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from itertools import chain
from typing import TypeAlias

from exactrank import InvalidInputError
from exactrank.oracle import json_values as js
from exactrank.oracle.kinds.answer import REVERSED, Answer, KnownBug
from exactrank.oracle.kinds.calling import Argument, ByLabel, CallingConvention, Notation
from exactrank.oracle.kinds.field import Coverage, Field, Input, Renaming, shorter
from exactrank.oracle.kinds.models import NumberField
from exactrank.oracle.kinds.orders import Orders
from exactrank.oracle.kinds.targets import CutoffField, Labels, LabelsField

Lists: TypeAlias = tuple[Labels, ...]

USUAL_K = 60
_NOT_ASKED = "ids that are not integers; an id twice in a list"


class IdsField(LabelsField):
    """Some of the labels, best first."""

    def read(self, value: object) -> Labels:
        if min(ids := super().read(value), default=0) < 0:
            raise js.refusal(f"each id in {self.what}", "0 or more", min(ids))
        return ids

    def size(self, value: Labels) -> int:
        return max(value, default=-1) + 1

    def coverage(self, values: Sequence[Labels]) -> Coverage:
        return Coverage(f"up to {max(map(len, values)):,} ids in {self.name}", _NOT_ASKED)

    def traits(self, given: Input) -> Iterator[str]:
        if len(given[FIRST]) != len(given[SECOND]):
            yield "lists of different lengths"
        if set(given[FIRST]) != set(given[SECOND]):
            yield "an id that one list lacks"


class ListsField(Field[Lists]):
    """Several such lists, of which some may be empty."""

    schema = js.array_of({"type": "array", "items": js.LABEL})

    def read(self, value: object) -> Lists:
        return tuple(map(IdsField(self.name).read, js.read_list(value, self.what)))

    def to_json(self, value: Lists, notation: Notation) -> object:
        return [[label + notation.base for label in ids] for ids in value]

    def argument(self, name: str, given: Input, calling: CallingConvention) -> Argument:
        return Argument([list(map(calling.label, ids)) for ids in given[self]], None)

    def size(self, value: Lists) -> int:
        return max(chain(*value), default=-1) + 1

    def restricted(self, value: Lists, kept: Renaming, given: Input) -> Lists:
        return tuple(tuple(kept[a] for a in ids if a in kept) for ids in value)

    def coverage(self, values: Sequence[Lists]) -> Coverage:
        return Coverage(f"up to {max(map(len, values))} lists", _NOT_ASKED)

    def plainer(self, value: Lists, m: int) -> Iterator[Lists]:
        yield from shorter(value)
        for i, ids in enumerate(value):
            yield from ((*value[:i], fewer, *value[i + 1 :]) for fewer in shorter(ids))

    def traits(self, given: Input) -> Iterator[str]:
        lengths = set(map(len, given[self]))
        if lengths != {given.m}:
            yield "an id that a list lacks"
        if len(lengths) > 1:
            yield "lists of different lengths" if min(lengths) else "an empty list"

    def known_bugs(self, failed: Sequence[Lists]) -> Iterator[KnownBug]:
        def backwards(x: Input) -> Input:
            return x | self(tuple(ids[::-1] for ids in x[self]))

        yield KnownBug(REVERSED, "the worst is first in", backwards, place=self.name)


class OffsetField(CutoffField):
    """What is added to each position. A function that does not take it is held to the paper's."""

    schema = js.LABEL
    optional = True

    def fitted(self, given: Input, calling: CallingConvention) -> int:
        return given[self] if calling.takes(self.name) else USUAL_K

    def restricted(self, value: int, kept: Renaming, given: Input) -> int:
        return value

    def plainer(self, value: int, m: int) -> Iterable[int]:
        return range(1, min(value, 3))


class PersistenceField(NumberField):
    """A number between 0 and 1."""

    def plainer(self, value: Fraction, m: int) -> Iterable[Fraction]:
        return Fraction(1, 2), Fraction(3, 4)


class Fused(Orders):
    """A function may also give the scores as a dict by id, or as pairs (id, score), best first."""

    def take(self, result: object, m: int, calling: CallingConvention) -> Answer:
        assert self.numbers is not None
        if isinstance(result, Mapping) or (isinstance(result, ByLabel) and len(result) != m):
            raise InvalidInputError(
                "a dict must have a score for each id of the lists, and no other"
            )
        rows = result if isinstance(result, list) else []
        pairs = [x for x in rows if isinstance(x, list) and len(x) == 2 and type(x[1]) is not int]
        if pairs and pairs == rows and calling.returns == "ranking":
            (order,) = super().take([label for label, _ in pairs], m, calling).orders
            by_id = [score for _, score in sorted(pairs)]
            return Answer(self.numbers.take(by_id, m, calling).numbers, (order,))
        if isinstance(result, ByLabel) and calling.returns == "ranking":
            return self.numbers.take(result, m, calling)
        return super().take(result, m, calling)


FIRST, SECOND, PERSISTENCE = IdsField("first"), IdsField("second"), PersistenceField("p")
LISTS, OFFSET = ListsField("lists"), OffsetField("k")
