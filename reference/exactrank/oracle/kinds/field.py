"""What every kind of input provides, and the typed input of a request."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from typing import TYPE_CHECKING, Any, Generic, TypeAlias, TypeVar, cast

from exactrank.numerals import spell_number
from exactrank.oracle.json_values import JsonObject, refusal
from exactrank.oracle.kinds.spelling import Argument, Notation, Spelling

if TYPE_CHECKING:
    from exactrank.oracle.kinds.answer import Confusion

T = TypeVar("T", bound=Hashable)
SomeField: TypeAlias = "Field[Any]"
Renaming: TypeAlias = Mapping[int, int]
"""The new name of each label that is kept, in the order of the new names 0, 1, ..."""

EACH_ENTRY_UP_TO = 12
"""Among more labels than this, shrinking does not try the entries of a value one by one."""


class Field(ABC, Generic[T]):
    """A named input. Each subclass is a kind of input, whose values have the type T."""

    schema: JsonObject
    shared = False
    """Whether all the inputs of a batch have one value, which is passed once."""

    def __init__(self, name: str) -> None:
        self.name, self.what = name, f'"{name}"'

    def __call__(self, value: T) -> "Input":
        """The input in which this field has that value. Join several with `|`."""
        return Input({self: value})

    @abstractmethod
    def read(self, value: object) -> T:
        """The value, from the protocol's JSON."""

    @abstractmethod
    def spell(self, value: T, notation: Notation) -> object:
        """The value as the protocol's JSON."""

    @abstractmethod
    def arguments(self, value: T, spelling: Spelling) -> list[Argument]:
        """The value as the arguments of a Python function."""

    @abstractmethod
    def restricted(self, value: T, kept: Renaming, given: "Input") -> T:
        """The value on some of the labels. Raises `InvalidInputError` if there is none."""

    def size(self, value: T) -> int | None:
        """The number of labels, if the value tells it."""
        return None

    def shape(self, value: T) -> Hashable:
        """What inputs of one size must have in common to be in one batch."""
        return value if self.shared else None

    def plainer(self, value: T, m: int) -> Iterable[T]:
        """Values that may be simpler. Dyadic numbers must stay dyadic."""
        return ()

    def sorted_labels(self, value: T) -> Sequence[int] | None:
        """The labels in an order such that naming them 0, 1, ... makes the value plain."""
        return None

    def confusions(self, failed: Sequence[T]) -> Iterable["Confusion"]:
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
        return next(m for field in self if (m := field.size(self[field])) is not None)

    @property
    def choices(self) -> dict["Choice", str]:
        return {field: self[field] for field in self if isinstance(field, Choice)}

    @property
    def numbers(self) -> list[Fraction]:
        """Every number that is not a label or a position."""
        found: list[Fraction] = []
        self.spelled(found.append)
        return found

    def spelled(
        self, number: Callable[[Fraction], object] = spell_number, base: int = 0
    ) -> JsonObject:
        """The `input` of a request."""
        return {field.name: field.spell(self[field], Notation(number, base)) for field in self}

    def restricted(self, labels: Sequence[int]) -> "Input":
        """The input on these labels alone, which are renamed 0, 1, ... in the order given."""
        kept = {label: i for i, label in enumerate(labels)}
        return Input({field: field.restricted(self[field], kept, self) for field in self})


class Choice(Field[str]):
    """One of some names. An implementation may be meant for only some of them."""

    shared = True

    def __init__(self, name: str, values: Iterable[str]) -> None:
        super().__init__(name)
        self.values = tuple(values)
        self.schema = {"enum": list(self.values)}

    def read(self, value: object) -> str:
        if not isinstance(value, str) or value not in self.values:
            raise refusal(self.what, f"one of {', '.join(self.values)}", value)
        return value

    def spell(self, value: str, notation: Notation) -> object:
        return value

    def arguments(self, value: str, spelling: Spelling) -> list[Argument]:
        return [Argument(value, "str")]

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
