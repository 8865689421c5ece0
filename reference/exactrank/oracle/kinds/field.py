"""What every kind of input provides, and the typed input of a request."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from typing import TYPE_CHECKING, Any, Generic, NamedTuple, TypeAlias, TypeVar, cast

from exactrank.numerals import format_number
from exactrank.oracle.json_values import JsonObject, refusal
from exactrank.oracle.kinds.calling import Argument, CallingConvention, Notation

if TYPE_CHECKING:
    from exactrank.oracle.kinds.answer import KnownBug

T = TypeVar("T", bound=Hashable)
SomeField: TypeAlias = "Field[Any]"
Renaming: TypeAlias = Mapping[int, int]
"""The new name of each label that is kept, in the order of the new names 0, 1, ..."""

EACH_ENTRY_UP_TO = 12
"""Among more labels than this, shrinking does not try the entries of a value one by one."""


class Coverage(NamedTuple):
    """In words, what the cases of a check had and what they lacked."""

    had: str = ""
    lacked: str = ""


class Field(ABC, Generic[T]):
    """A named input. Each subclass is a kind of input, whose values have the type T."""

    schema: JsonObject
    shared = False
    """Whether all the inputs of a batch have one value, which is passed once."""
    optional = False
    """Whether a function may do without it."""
    implied = ""
    """Its value in a request that leaves it out, if one may."""
    other_names: tuple[str, ...] = ()
    """The other forms in which a function can ask for it."""

    def __init__(self, name: str) -> None:
        self.name, self.what = name, f'"{name}"'
        self.names: tuple[str, ...] = (name,)
        """The arguments that stand for it, unless the function asks for others."""

    def __call__(self, value: T) -> "Input":
        """The input in which this field has that value. Join several with `|`."""
        return Input({self: value})

    @abstractmethod
    def read(self, value: object) -> T:
        """The value, from the protocol's JSON."""

    @abstractmethod
    def to_json(self, value: T, notation: Notation) -> object:
        """The value as the protocol's JSON."""

    @abstractmethod
    def argument(self, name: str, given: "Input", calling: CallingConvention) -> Argument:
        """The value as the argument of a Python function, in the form that has this name."""

    @abstractmethod
    def restricted(self, value: T, kept: Renaming, given: "Input") -> T:
        """The value on some of the labels. Raises `InvalidInputError` if there is none."""

    def size(self, value: T) -> int | None:
        """The number of labels, if the value tells it."""
        return None

    def shape(self, given: "Input", calling: CallingConvention) -> Hashable:
        """What inputs of one size must have in common to be in one batch."""
        return given[self] if self.shared else None

    def fitted(self, given: "Input", calling: CallingConvention) -> T:
        """The value, changed if need be to one that a function that is called so can take."""
        return given[self]

    def is_ordinary(self, value: T) -> bool:
        """Whether no implementation can find its numbers too long."""
        most = max(1000, self.size(value) or 0)
        return all(x.denominator <= 256 and abs(x) <= most for x in self(value).numbers)

    def coverage(self, values: Sequence[T]) -> Coverage:
        """What a report says about these being the values that were asked."""
        return Coverage()

    def plainer(self, value: T, m: int) -> Iterable[T]:
        """Values that may be simpler. Dyadic numbers must stay dyadic."""
        return ()

    def sorted_labels(self, value: T) -> Sequence[int] | None:
        """The labels in an order such that naming them 0, 1, ... makes the value plain."""
        return None

    def traits(self, given: "Input") -> Iterable[str]:
        """What is special about the value. A report names a trait that all its failures have."""
        return ()

    def known_bugs(self, failed: Sequence[T]) -> Iterable["KnownBug"]:
        """The usual ways to misread this field, given its values in the cases that failed."""
        return ()


class Input:
    """The arguments of an operation: `given[field]` has the type of that field's values."""

    def __init__(self, values: Mapping[SomeField, Hashable]) -> None:
        self._values = values

    def __getitem__(self, field: Field[T]) -> T:
        return cast(T, self._values[field])

    def __iter__(self) -> Iterator[SomeField]:
        return iter(self._values)

    def __or__(self, other: "Input") -> "Input":
        return Input({**self._values, **other._values})

    def only(self, fields: Iterable[SomeField]) -> "Input":
        return Input({field: self[field] for field in fields})

    @property
    def values(self) -> tuple[Hashable, ...]:
        return tuple(self._values.values())

    @property
    def m(self) -> int:
        """The number of labels."""
        return max(m for field in self if (m := field.size(self[field])) is not None)

    @property
    def choices(self) -> dict["Choice", str]:
        return {field: self[field] for field in self if isinstance(field, Choice)}

    @property
    def is_ordinary(self) -> bool:
        """Whether it has no long number."""
        return all(field.is_ordinary(self[field]) for field in self)

    @property
    def numbers(self) -> list[Fraction]:
        """Every number that is not a label or a position."""
        found: list[Fraction] = []
        self.to_json(found.append)
        return found

    def to_json(
        self, number: Callable[[Fraction], object] = format_number, base: int = 0
    ) -> JsonObject:
        """The `input` of a request."""
        return {field.name: field.to_json(self[field], Notation(number, base)) for field in self}

    def fitted(self, calling: CallingConvention) -> "Input":
        return Input({field: field.fitted(self, calling) for field in self})

    def restricted(self, labels: Sequence[int]) -> "Input":
        """The input on these labels alone, which are renamed 0, 1, ... in the order given."""
        kept = {label: i for i, label in enumerate(labels)}
        return Input({field: field.restricted(self[field], kept, self) for field in self})


class Choice(Field[str]):
    """One of some names: a convention. An implementation may be meant for only some of them.

    A function that declares none is taken to follow the `usual` one, if there is one. The
    `extra` names are asked only of an implementation that declares them. `effects` says what
    each does to a result, and a report never advises one that is `unsound`. If the usual one is
    `implied`, a request may leave it out, or name an extra one.
    """

    shared = True

    def __init__(
        self,
        name: str,
        values: Iterable[str],
        usual: str = "",
        extra: Iterable[str] = (),
        effects: Mapping[str, str] | None = None,
        unsound: Iterable[str] = (),
        implied: bool = False,
    ) -> None:
        super().__init__(name)
        self.values, self.usual, self.extra = tuple(values), usual, tuple(extra)
        self.effects, self.unsound = effects or {}, tuple(unsound)
        self.implied = usual if implied else ""
        self._served = self.values + self.extra * implied
        self.schema = {"enum": list(self._served)}

    def read(self, value: object) -> str:
        if not isinstance(value, str) or value not in self._served:
            raise refusal(self.what, f"one of {', '.join(self._served)}", value)
        return value

    def to_json(self, value: str, notation: Notation) -> object:
        return value

    def argument(self, name: str, given: Input, calling: CallingConvention) -> Argument:
        return Argument(given[self], None)

    def coverage(self, values: Sequence[str]) -> Coverage:
        asked = [value for value in (*self.values, *self.extra) if value in values]
        return Coverage(f"{self.name} {', '.join(asked)}")

    def restricted(self, value: str, kept: Renaming, given: Input) -> str:
        return value


def rounded(numbers: tuple[Fraction, ...], each: bool) -> Iterator[tuple[Fraction, ...]]:
    """The numbers on ever finer grids: all at once, then if `each` one at a time."""
    for steps in (1, 2, 4, 16, 256):
        coarse = tuple(Fraction(round(x * steps), steps) for x in numbers)
        yield coarse
        for i in range(len(numbers) if each else 0):
            if coarse[i] != numbers[i]:
                yield (*numbers[:i], coarse[i], *numbers[i + 1 :])


def shorter(entries: tuple[T, ...]) -> Iterator[tuple[T, ...]]:
    """The entries less a half, a quarter and so on at either end; if few, less each one."""
    for halvings in range(1, len(entries).bit_length()):
        cut = len(entries) >> halvings
        yield from (entries[:-cut], entries[cut:])
    for i in range(1, len(entries) - 1 if len(entries) <= 3 * EACH_ENTRY_UP_TO else 0):
        yield entries[:i] + entries[i + 1 :]
