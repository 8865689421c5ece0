"""What every kind of input provides, the basic kinds, and the typed input of a request."""

from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from typing import TYPE_CHECKING, Any, Generic, NamedTuple, TypeAlias, TypeVar, cast

from exactrank.oracle import json_values as js
from exactrank.oracle.kinds.calling import FRACTIONS, Argument, CallingConvention, Notation

if TYPE_CHECKING:
    from exactrank.oracle.kinds.bugs import KnownBug

T = TypeVar("T", bound=Hashable)
Name = TypeVar("Name", bound=str)
Labels: TypeAlias = tuple[int, ...]
Numbers: TypeAlias = tuple[Fraction, ...]
SomeField: TypeAlias = "Field[Any]"
Renaming: TypeAlias = Mapping[int, int]
"""The new name of each label that is kept, in the order of the new names 0, 1, ..."""

EACH_ENTRY_UP_TO = 12
"""Among more labels than this, shrinking does not try the entries of a value one by one."""


class Coverage(NamedTuple):
    """In words, what the cases of a check had and what they lacked."""

    had: str = ""
    lacked: str = ""


class Field(Generic[T]):
    """A named input. Each subclass is a kind of input, whose values have the type T."""

    schema: js.JsonObject
    shared = False
    """Whether all the inputs of a batch have one value, which is passed once."""
    optional = False
    """Whether a function may do without it."""
    implied = ""
    """Its value in a request that leaves it out, if one may."""
    other_forms: tuple[str, ...] = ()
    """The other arguments that a function can take in its place."""

    def __init__(self, name: str, *arguments: str) -> None:
        self.name, self.what = name, f'"{name}"'
        self.arguments = arguments or (name,)
        """The arguments that stand for it, unless the function takes another form."""

    def __call__(self, value: T) -> "Input":
        """The input in which this field has that value. Join several with `|`."""
        return Input({self: value})

    def from_json(self, value: object) -> T:
        raise NotImplementedError

    def to_json(self, value: T, notation: Notation) -> object:
        return value

    def argument(self, name: str, given: "Input", calling: CallingConvention) -> Argument:
        """The value as the argument of a Python function, in the form that has this name."""
        return calling.whole(given[self])

    def adapted(self, given: "Input", calling: CallingConvention) -> T:
        """The value, changed if need be to one that a function that is called so can take."""
        return given[self]

    def batch_key(self, given: "Input", calling: CallingConvention) -> Hashable:
        """What inputs of one size must have in common to be in one batch."""
        return given[self] if self.shared else None

    def size(self, value: T) -> int:
        """The number of labels, or 0 if the value does not tell it."""
        return 0

    def is_ordinary(self, value: T) -> bool:
        """Whether no implementation can find its numbers too long."""
        most = max(1000, self.size(value))
        return all(x.denominator <= 256 and abs(x) <= most for x in self(value).numbers)

    def restricted(self, value: T, kept: Renaming, given: "Input") -> T:
        """The value on some of the labels. Raises `InvalidInputError` if there is none."""
        return value

    def shrink(self, value: T, m: int) -> Iterable[T]:
        """Values that may be simpler. Dyadic numbers must stay dyadic."""
        return ()

    def sorted_labels(self, value: T) -> Sequence[int]:
        """The labels in an order such that naming them 0, 1, ... makes the value simple, if any."""
        return ()

    def coverage(self, values: Sequence[T]) -> Coverage:
        """What a report says about these being the values that were asked."""
        return Coverage()

    def traits(self, given: "Input") -> Iterable[str]:
        """What is special about the value. A report names a trait that all its failures have."""
        return ()

    def known_bugs(self) -> Iterable["KnownBug"]:
        """The usual ways to misread this field."""
        return ()


class Input:
    """The arguments of an operation: `given[field]` has the type of that field's values."""

    def __init__(self, values: Mapping[Any, Hashable]) -> None:
        self._values: Mapping[SomeField, Hashable] = values

    def __getitem__(self, field: Field[T]) -> T:
        return cast(T, self._values[field])

    def __iter__(self) -> Iterator[SomeField]:
        return iter(self._values)

    def __or__(self, other: "Input") -> "Input":
        return Input({**self._values, **other._values})

    def only(self, fields: Iterable[SomeField]) -> "Input":
        return Input({field: self[field] for field in fields})

    @property
    def values(self) -> tuple[Any, ...]:
        return tuple(self._values.values())

    @property
    def m(self) -> int:
        """The number of labels."""
        return max(field.size(self[field]) for field in self)

    @property
    def is_ordinary(self) -> bool:
        """Whether it has no long number."""
        return all(field.is_ordinary(self[field]) for field in self)

    @property
    def numbers(self) -> list[Fraction]:
        """Every number that is not a label or a position."""
        found: list[Fraction] = []
        self.to_json(Notation(found.append))
        return found

    def to_json(self, notation: Notation = FRACTIONS) -> js.JsonObject:
        """The `input` of a request."""
        return {field.name: field.to_json(self[field], notation) for field in self}

    def restricted(self, labels: Sequence[int]) -> "Input":
        """The input on these labels alone, which are renamed 0, 1, ... in the order given."""
        kept = {label: i for i, label in enumerate(labels)}
        return Input({field: field.restricted(self[field], kept, self) for field in self})


class Choice(Field[Name]):
    """A convention: one of the names in `effects`, which says what each does to a result.

    A function that declares none is taken to follow the first, if that `is_usual`. The `extra`
    names are asked only of an implementation that declares them, and a report never advises one
    that is `unsound`. If the first is `implied`, a request may leave it out, or name an extra one.
    """

    shared = True

    def __init__(
        self,
        name: str,
        effects: Mapping[Name, str],
        *,
        is_usual: bool = True,
        extra: Sequence[Name] = (),
        unsound: Sequence[Name] = (),
        implied: bool = False,
    ) -> None:
        super().__init__(name)
        self.effects, self.extra, self.unsound = effects, extra, unsound
        self.values = [value for value in effects if value not in extra]
        self.usual = self.values[0] if is_usual else ""
        self.implied = self.usual if implied else ""
        self._served = list(effects) if implied else self.values
        self.schema = {"enum": self._served}

    def from_json(self, value: object) -> Name:
        if value not in self._served:
            raise js.refusal(self.what, f"one of {', '.join(self._served)}", value)
        return value

    def coverage(self, values: Sequence[Name]) -> Coverage:
        return Coverage(f"{self.name} {', '.join(x for x in self.effects if x in values)}")


class WholeField(Field[int]):
    """A whole number, which is a setting."""

    schema = js.FROM_ONE
    shared = True

    def from_json(self, value: object) -> int:
        return js.read_whole(value, self.what)

    def shrink(self, value: int, m: int) -> Iterable[int]:
        return range(min(value, EACH_ENTRY_UP_TO))


class NumberField(Field[Fraction]):
    """A number, which is a setting, and which shrinks to one of the `simplest`."""

    schema = js.NUMBER
    shared = True

    def __init__(self, name: str, simplest: Numbers) -> None:
        super().__init__(name)
        self._simplest = simplest

    def from_json(self, value: object) -> Fraction:
        return js.read_number(value, self.what)

    def to_json(self, value: Fraction, notation: Notation) -> object:
        return notation.number(value)

    def argument(self, name: str, given: Input, calling: CallingConvention) -> Argument:
        return calling.real(calling.numbers([given[self]])[0])

    def shrink(self, value: Fraction, m: int) -> Iterable[Fraction]:
        return self._simplest


class LabelsField(Field[Labels]):
    """Some of the labels."""

    schema = js.array_of(js.LABEL)

    def from_json(self, value: object) -> Labels:
        return tuple(js.read_labels(value, self.what))

    def to_json(self, value: Labels, notation: Notation) -> object:
        return notation.labels(value)

    def argument(self, name: str, given: Input, calling: CallingConvention) -> Argument:
        return calling.whole(calling.labels(given[self]))

    def batch_key(self, given: Input, calling: CallingConvention) -> Hashable:
        return len(given[self])

    def restricted(self, value: Labels, kept: Renaming, given: Input) -> Labels:
        return renamed(value, kept)

    def shrink(self, value: Labels, m: int) -> Iterator[Labels]:
        yield from (value[:1], value[-1:], tuple(sorted(value)))
        yield from (value[:i] + value[i + 1 :] for i in range(len(value)) if m <= EACH_ENTRY_UP_TO)


class NumbersField(Field[Numbers]):
    """A number for each label."""

    schema = js.NUMBERS

    def from_json(self, value: object) -> Numbers:
        return js.read_numbers(js.read_by_label(value, self.what), f"an entry of {self.what}")

    def to_json(self, value: Numbers, notation: Notation) -> object:
        return notation.numbers(value)

    def argument(self, name: str, given: Input, calling: CallingConvention) -> Argument:
        return calling.real(calling.numbers(given[self]))

    def size(self, value: Numbers) -> int:
        return len(value)

    def restricted(self, value: Numbers, kept: Renaming, given: Input) -> Numbers:
        return tuple(value[label] for label in kept)

    def shrink(self, value: Numbers, m: int) -> Iterable[Numbers]:
        return rounded(value, each=m <= EACH_ENTRY_UP_TO)


def numbers(*values: int | str) -> Numbers:
    return tuple(map(Fraction, values))


def renamed(labels: Iterable[int], kept: Renaming) -> Labels:
    """The new names of those of the labels that are kept."""
    return tuple(kept[label] for label in labels if label in kept)


def with_entry(entries: tuple[T, ...], i: int, entry: T) -> tuple[T, ...]:
    return (*entries[:i], entry, *entries[i + 1 :])


def rounded(values: Numbers, each: bool) -> Iterator[Numbers]:
    """The numbers on ever finer grids: all at once, then if `each` one at a time."""
    for steps in (1, 2, 4, 16, 256):
        yield (coarse := tuple(Fraction(round(x * steps), steps) for x in values))
        if each:
            yield from (with_entry(values, i, x) for i, x in enumerate(coarse) if x != values[i])


def shorter(entries: tuple[T, ...]) -> Iterator[tuple[T, ...]]:
    """The entries less a half, a quarter and so on at either end; if few, less each one."""
    for halvings in range(1, len(entries).bit_length()):
        cut = len(entries) >> halvings
        yield from (entries[:-cut], entries[cut:])
    for i in range(1, len(entries) - 1 if len(entries) <= 3 * EACH_ENTRY_UP_TO else 0):
        yield entries[:i] + entries[i + 1 :]
