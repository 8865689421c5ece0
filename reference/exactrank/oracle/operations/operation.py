"""The record of an operation, the source of its random cases, and one case of it."""

import dataclasses
import random
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import TypeAlias

from exactrank import InvalidInputError, Irrational, Ranking
from exactrank.oracle.json_values import JsonObject, refusal
from exactrank.oracle.kinds.answer import Answer, KnownBug, Result, Solution, Tolerance
from exactrank.oracle.kinds.calling import DIGITS, Arithmetic, CallingConvention
from exactrank.oracle.kinds.field import Choice, Input, SomeField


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


Flagged: TypeAlias = tuple[str, Input] | tuple[str, Input, Solution]
"""The mistakes that an input is meant to catch, with spaces between; it; any certified solution."""
FlaggedJson: TypeAlias = tuple[str, JsonObject]
"""A flag, and an input or a part of one as JSON."""

# Code that takes m! or 2^m steps must show that it is slow before a step makes it hang.
FIRST_SIZES = (*range(1, 13), 14, 16, 17, 20, 24)
WORD_SIZES = (31, 32, 33, 48, 63, 64, 65, 127, 128, 129, 255, 256, 257)
# Spearman's sum passes 2^31 at 1,861 and 2^32 at 2,345; m(m - 1) passes 2^31 at 46,342;
# Kendall's count passes 2^31 at 65,537 and 2^32 at 92,683.
LARGE_SIZES = (513, 1025, 1861, 2345, 4097, 8193, 16385, 32769, 46342, 65537, 92683, 131073)
MATRIX_SIZES = (*FIRST_SIZES, 31, 32, 33, 48, 64, 65, 129, 257, 513)


@dataclasses.dataclass(frozen=True)
class Sizes:
    """The numbers of labels: the `ladder`, up to the end of a `quick` or a `thorough` check."""

    quick: int
    thorough: int
    ladder: tuple[int, ...] = (*FIRST_SIZES, *WORD_SIZES, *LARGE_SIZES)
    least: int = 1
    in_vectors: int = 257
    overflow: int = 0
    """The first size at which a count in the answer passes 31 bits, if there is one."""
    drawn: bool = True
    """Whether the seed adds two sizes."""
    erratic: bool = False
    """Whether right code can take far longer on one input than on the next."""


def matrix_sizes(quick: int, thorough: int, erratic: bool = False) -> Sizes:
    """The sizes of an operation whose input or answer has m² numbers."""
    return Sizes(quick, thorough, MATRIX_SIZES, in_vectors=65, erratic=erratic)


def usual_rounds(m: int, thorough: bool) -> int:
    more = 10 if m <= 12 else 3 if m <= 65 else 1
    return (4 if m <= 6 else 1) * (more if thorough else 1)


@dataclasses.dataclass(frozen=True)
class Edge:
    """Inputs that only a function is asked. It may raise on them, but a wrong answer fails."""

    name: str
    made: Callable[[Input, random.Random, CallingConvention], Iterable[Input]]
    """Some such inputs, from an ordinary one."""
    holds: Callable[[Input], bool]
    solve: Callable[["Operation", Input], Solution] | None = None
    """What passes, where the operation itself has no answer."""
    in_batches: bool = False
    """Whether such an input may be a row beside ordinary ones."""

    @property
    def is_undefined(self) -> bool:
        return isinstance(self.solve, Undefined)


class Undefined:
    """The `solve` of an edge on which the result is undefined: NaN, None and these numbers pass."""

    def __init__(self, *values: int) -> None:
        self._among = tuple(map(Fraction, values))

    def __call__(self, operation: "Operation", given: Input) -> Solution:
        among = self._among
        stated = f"NaN, None or {' or '.join(map(str, among))}, as the result is undefined"
        return Solution(among[:1], upper=among[-1], among=among, stated=stated, undefined=True)


@dataclasses.dataclass(frozen=True)
class Cases:
    """Where the inputs come from. They may have more fields than the operation takes.

    One that leaves out a convention is asked with one of them, or if it is `known` with each.
    """

    known: Sequence[tuple[str, Input]]
    """Fixed inputs, of kinds on which ranking libraries have gone wrong."""
    drawn: Callable[[Sampler], Iterable[Flagged]]
    """One random input of each kind that is wanted at the sampler's size."""
    every: Callable[[Sampler], Iterable[Input]]
    """All the inputs of some family, if the sampler's size is small enough."""
    example: Input
    invalid: Sequence[FlaggedJson]
    """Changes to the example's JSON that must be refused, with flags. Numbers are dyadic."""
    fine_print: Sequence[FlaggedJson] = ()
    """Likewise, valid changes that only the protocol can express."""
    rounds: Callable[[int, bool], int] = usual_rounds
    """How often `drawn` is used at a size, in a quick or a thorough check."""
    wanted: Callable[[Input], bool] = lambda given: True
    """Whether an input is one to ask, as one on which the operation is undefined is not."""
    edges: Sequence[Edge] = ()


@dataclasses.dataclass(frozen=True, eq=False)
class Operation:
    """All that the oracle knows about one operation."""

    name: str
    fields: tuple[SomeField, ...]
    result: Result
    solve: Callable[[Input], Solution]
    scale: Callable[[Input], Fraction | int]
    """The most that a number in the answer can be, which is what rounding is in proportion to."""
    sizes: Sizes
    cases: Cases
    known_bugs: Sequence[KnownBug] = ()
    """Its usual mistakes, beyond those that its kinds of input and answer know."""
    rivals: Sequence[tuple[str, "Operation"]] = ()
    """What is computed in its place, in words and as an operation that the protocol lacks."""
    normalises: str = ""
    """The operation of which this one is a rescaling."""
    caveat: str = ""
    """What a pass does not show, though users tend to think so."""
    variants: Mapping[str, Callable[["Operation", Set[str]], "Operation"]] = dataclasses.field(
        default_factory=dict
    )
    """For an argument that needs other cases: the operation to check, given all the arguments."""
    on_arrays: Callable[..., object] | None = None
    """The exact answer for the choices and a numpy array for each other field, however long."""

    def taking(self, names: Set[str]) -> "Operation":
        """The operation as it is checked of a function with these arguments."""
        return next(
            (make(self, names) for name, make in self.variants.items() if name in names), self
        )

    def read(self, given: object) -> Input:
        """The arguments, from the `input` of a request. Other fields are passed over."""
        if not isinstance(given, dict):
            names = ", ".join(field.name for field in self.fields)
            raise refusal('"input"', f"an object with {names}", given)
        given = {field.name: field.implied for field in self.fields if field.implied} | given
        for field in self.fields:
            if field.name not in given:
                raise InvalidInputError(f"{self.name} needs {field.what} in its input")
        return Input({field: field.read(given[field.name]) for field in self.fields})

    def invalid(
        self, choices: Input, number: Callable[[Fraction], object]
    ) -> Iterator[FlaggedJson]:
        """Inputs with these conventions to which the answer is the error `invalid_input`."""
        example = (self.cases.example | choices).only(self.fields)
        yield from self._variants(example.to_json(number), self.cases.invalid, number)
        if self.sizes.least > 1:
            yield "one-label", example.restricted([0]).to_json(number)

    def fine_print(
        self, choices: Input, number: Callable[[Fraction], object]
    ) -> Iterator[FlaggedJson]:
        """Valid inputs that only the protocol can express."""
        example = (self.cases.example | choices).only(self.fields).to_json(number)
        return self._variants(example, [*self.cases.fine_print, ("limit", {"limit": 2})], number)

    def _variants(
        self,
        example: JsonObject,
        changes: Iterable[FlaggedJson],
        number: Callable[[Fraction], object],
    ) -> Iterator[FlaggedJson]:
        """The example with each of the changes that applies to this operation."""

        def written(value: object) -> object:
            if isinstance(value, dict):
                return {key: written(entry) for key, entry in value.items()}
            if isinstance(value, list):
                return list(map(written, value))
            return number(value) if isinstance(value, Fraction) else value

        for flag, change in changes:
            if change.keys() <= {*example, *self.result.options}:
                yield flag, example | {key: written(value) for key, value in change.items()}


@dataclasses.dataclass(frozen=True, eq=False)
class Case:
    """One input to an operation."""

    operation: Operation
    input: Input
    flags: tuple[str, ...] = ()
    certified: Solution | None = None

    @cached_property
    def m(self) -> int:
        return self.input.m

    @cached_property
    def solution(self) -> Solution:
        return self.certified or self.operation.solve(self.input)

    @cached_property
    def scale(self) -> Fraction:
        return Fraction(self.operation.scale(self.input))

    @cached_property
    def conventions(self) -> str:
        """Its choices, in words."""
        return ", ".join(f"{field.name} {value}" for field, value in self.input.choices.items())

    def with_input(self, given: Input) -> "Case":
        return self if given is self.input else Case(self.operation, given, self.flags)

    def judge(self, answer: Answer, tolerance: Tolerance) -> str | None:
        """What is wrong with the answer, or None if it is right."""
        return self.operation.result.judge(self, answer, tolerance)


def number(value: Fraction | int | Irrational) -> Solution:
    """The solution that is one number."""
    if isinstance(value, Irrational):
        lower, upper = value.bounds(DIGITS)
        return Solution((lower,), upper=upper)
    return Solution((Fraction(value),))
