"""The record of an operation, the source of its random cases, and one case of it."""

import random
from collections.abc import Callable, Iterable, Mapping, Sequence, Set
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Any, TypeAlias

from exactrank import InvalidInputError, Ranking
from exactrank.oracle.json_values import JsonObject, refusal
from exactrank.oracle.kinds.answer import Answer, Solution, Tolerance, Value, solution_of
from exactrank.oracle.kinds.bugs import KnownBug
from exactrank.oracle.kinds.calling import Arithmetic, CallingConvention
from exactrank.oracle.kinds.field import Choice, Input, SomeField
from exactrank.oracle.kinds.numeric import Result
from exactrank.scalar import Exact


@dataclass(frozen=True)
class Sampler:
    """Draws values on m labels for an operation with these `fields`.

    `choices` has the values to ask of each `Choice`. `long_cycles` allows the majority cycles
    that take a search to solve, whose optima may be too many to count.
    """

    m: int
    rng: random.Random
    fields: Sequence[SomeField]
    choices: Mapping[Choice[Any], Sequence[str]]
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


@dataclass(frozen=True)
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


@dataclass(frozen=True)
class Edge:
    """Inputs that only a function is asked. It may raise on them, but a wrong answer fails."""

    name: str
    generate: Callable[[Input, random.Random, CallingConvention], Iterable[Input]]
    """Some such inputs, from an ordinary one."""
    holds: Callable[[Input], bool]
    undefined: tuple[int, ...] = ()
    """If the result is undefined there, the numbers that pass beside NaN and None."""
    solve: Callable[["Operation", Input], Solution] | None = None
    """What passes, if there are several readings."""
    in_batches: bool = False
    """Whether such an input may be a row beside ordinary ones."""


@dataclass(frozen=True)
class Cases:
    """Where the inputs come from. They may have more fields than the operation takes.

    One that leaves out a convention is asked with one of them, or if it is `fixed` with each.
    """

    drawn: Callable[[Sampler], Iterable[Flagged]]
    """One random input of each kind that is wanted at the sampler's size."""
    exhaustive: Callable[[Sampler], Iterable[Input]]
    """All the inputs of some family, if the sampler's size is small enough."""
    example: Input
    invalid: Sequence[FlaggedJson]
    """Changes to the example's JSON that must be refused, with flags. Numbers are dyadic."""
    fixed: Sequence[tuple[str, Input]] = ()
    """Inputs of kinds on which ranking libraries have gone wrong."""
    protocol_only: Sequence[FlaggedJson] = ()
    """Valid changes to the example's JSON that only the protocol can express."""
    rounds: Callable[[int, bool], int] = usual_rounds
    """How often `drawn` is used at a size, in a quick or a thorough check."""
    precondition: Callable[[Input], bool] = lambda given: True
    """Whether an input is one to ask, as one on which the operation is undefined is not."""
    edges: Sequence[Edge] = ()


@dataclass(frozen=True, eq=False)
class Operation:
    """All that the oracle knows about one operation."""

    name: str
    fields: tuple[SomeField, ...]
    result: Result
    solve: Callable[[Input], Value]
    sizes: Sizes
    cases: Cases
    known_bugs: Sequence[KnownBug] = ()
    """Its usual mistakes, beyond those that its kinds of input and answer know."""
    scale: Callable[[Input], Exact] = lambda given: 1
    """The most that a number in the answer can be, which is what rounding is in proportion to."""
    normalises: str = ""
    """The operation of which this one is a rescaling."""
    caveat: str = ""
    """What a pass does not show, though users tend to think so."""
    variant: tuple[str, Callable[["Operation", Set[str]], "Operation"]] | None = None
    """An argument that needs other cases, and the operation to check, given all the arguments."""
    on_arrays: Callable[..., object] | None = None
    """The exact answer for the choices and a numpy array for each other field, however long."""

    @cached_property
    def choices(self) -> list[Choice[Any]]:
        return [field for field in self.fields if isinstance(field, Choice)]

    def taking(self, names: Set[str]) -> "Operation":
        """The operation as it is checked of a function with these arguments."""
        return self.variant[1](self, names) if self.variant and self.variant[0] in names else self

    def read(self, given: object) -> Input:
        """The arguments, from the `input` of a request. Other fields are passed over."""
        if not isinstance(given, dict):
            names = ", ".join(field.name for field in self.fields)
            raise refusal('"input"', f"an object with {names}", given)
        for field in self.fields:
            if field.name not in given and not field.implied:
                raise InvalidInputError(f"{self.name} needs {field.what} in its input")
        return Input({x: x.from_json(given.get(x.name, x.implied)) for x in self.fields})


@dataclass(frozen=True, eq=False)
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
        return self.certified or solution_of(self.operation.solve(self.input))

    @cached_property
    def scale(self) -> Fraction:
        return Fraction(self.operation.scale(self.input))

    @cached_property
    def conventions(self) -> str:
        """Its choices, in words."""
        return ", ".join(f"{field.name} {self.input[field]}" for field in self.operation.choices)

    def judge(self, answer: Answer, tolerance: Tolerance) -> str | None:
        """What is wrong with the answer, or None if it is right."""
        return self.operation.result.judge(self, answer, tolerance)
