"""What a position loss takes beside the prediction: targets, a cutoff, weights or costs."""

from collections.abc import Hashable, Iterable, Iterator
from fractions import Fraction
from typing import TypeAlias

from exactrank import InvalidInputError
from exactrank.errors import require_within
from exactrank.oracle import json_values as js
from exactrank.oracle.kinds.calling import Argument, CallingConvention, Notation
from exactrank.oracle.kinds.field import EACH_ENTRY_UP_TO, Field, Input, Renaming, rounded
from exactrank.oracle.kinds.rankings import PREDICTED

Labels: TypeAlias = tuple[int, ...]
Numbers: TypeAlias = tuple[Fraction, ...]


class LabelField(Field[int]):
    """One label."""

    schema = js.LABEL

    def read(self, value: object) -> int:
        return js.read_label(value, self.what)

    def to_json(self, value: int, notation: Notation) -> object:
        return value + notation.base

    def argument(self, name: str, given: Input, calling: CallingConvention) -> Argument:
        return calling.whole(calling.label(given[self]))

    def restricted(self, value: int, kept: Renaming, given: Input) -> int:
        if value not in kept:
            raise InvalidInputError(f"{self.what} is not among the labels")
        return kept[value]

    def plainer(self, value: int, m: int) -> Iterable[int]:
        return range(min(value, EACH_ENTRY_UP_TO))


class LabelsField(Field[Labels]):
    """Some of the labels."""

    schema = js.array_of(js.LABEL)

    def read(self, value: object) -> Labels:
        return tuple(js.read_labels(value, self.what))

    def to_json(self, value: Labels, notation: Notation) -> object:
        return [label + notation.base for label in value]

    def argument(self, name: str, given: Input, calling: CallingConvention) -> Argument:
        return calling.whole(list(map(calling.label, given[self])))

    def shape(self, given: Input, calling: CallingConvention) -> Hashable:
        return len(given[self])

    def restricted(self, value: Labels, kept: Renaming, given: Input) -> Labels:
        return tuple(kept[label] for label in value if label in kept)

    def plainer(self, value: Labels, m: int) -> Iterator[Labels]:
        yield from (value[:1], value[-1:], tuple(sorted(value)))
        yield from (value[:i] + value[i + 1 :] for i in range(len(value)) if m <= EACH_ENTRY_UP_TO)


class CutoffField(Field[int]):
    """How many of the first labels count."""

    schema = js.FROM_ONE
    shared = True

    def read(self, value: object) -> int:
        return js.read_whole(value, self.what)

    def to_json(self, value: int, notation: Notation) -> object:
        return value

    def argument(self, name: str, given: Input, calling: CallingConvention) -> Argument:
        return calling.whole(given[self])

    def restricted(self, value: int, kept: Renaming, given: Input) -> int:
        return max(1, sum(label in kept for label in given[PREDICTED].order[:value]))

    def plainer(self, value: int, m: int) -> Iterable[int]:
        return range(min(value, EACH_ENTRY_UP_TO))


class ByLabelField(Field[Numbers]):
    """A number for each label."""

    schema = js.NUMBERS
    shared = True

    def read(self, value: object) -> Numbers:
        listed = js.read_list(value, self.what)
        require_within(len(listed), js.MAX_LABELS, f"numbers in {self.what}")
        return js.read_numbers(listed, f"an entry of {self.what}")

    def to_json(self, value: Numbers, notation: Notation) -> object:
        return list(map(notation.number, value))

    def argument(self, name: str, given: Input, calling: CallingConvention) -> Argument:
        return calling.real(calling.numbers(given[self]))

    def restricted(self, value: Numbers, kept: Renaming, given: Input) -> Numbers:
        return tuple(value[label] for label in kept)

    def plainer(self, value: Numbers, m: int) -> Iterable[Numbers]:
        return rounded(value, each=m <= EACH_ENTRY_UP_TO)


class ByPositionField(ByLabelField):
    """A number for each position of the prediction."""

    def restricted(self, value: Numbers, kept: Renaming, given: Input) -> Numbers:
        places = zip(value, given[PREDICTED].order, strict=True)
        return tuple(number for number, label in places if label in kept)


TARGET, TARGETS, K = LabelField("target"), LabelsField("targets"), CutoffField("k")
WEIGHTS, COSTS = ByPositionField("weights"), ByLabelField("costs")
