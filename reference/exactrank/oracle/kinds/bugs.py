"""A known bug, and the ways to make one."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum
from fractions import Fraction
from functools import partial
from itertools import product
from typing import TypeAlias

from exactrank.oracle.kinds.answer import TOLERANCES, Answer, Question, Tolerance, Value
from exactrank.oracle.kinds.calling import inverse
from exactrank.oracle.kinds.field import Field, Input, T
from exactrank.scalar import Exact

Permute: TypeAlias = Callable[[Sequence[int]], Sequence[int]]
Narrowing: TypeAlias = Callable[[int], int]
"""What becomes of a whole number in a variable that is too small for it."""


class Cause(StrEnum):
    """The names that known bugs of several operations share."""

    INVERSE, REVERSED, BASE = "inverse permutation", "reversed order", "0 against 1 base"
    TRANSPOSED, NORMALISED = "transposed relation", "normalised against raw"
    ANOTHER, CONVENTION, OPTIMISTIC = "another loss", "another convention", "optimistic ties"
    OVERFLOW, ROUNDING = "overflow", "rounding"


PERMUTATIONS: tuple[tuple[str, str, Permute], ...] = (
    (Cause.INVERSE, "order and positions are swapped in", inverse),
    (Cause.REVERSED, "the worst is first in", lambda order: order[::-1]),
)
"""The two ways to misread a ranking. Each is its own inverse."""


@dataclass(frozen=True)
class KnownBug:
    """A mistake in the input, in the computation or in the answer.

    If it is the only one, the `corrected` answer is what `solve` (by default, the operation) gives
    once the fields that `misread` returns have taken those values. A bug that can be made in
    several places names its `place`, which completes its `meaning`. If it is no mistake under other
    options of the check, `options` has them.
    """

    name: str
    meaning: str
    misread: Callable[[Input], Input] = lambda given: Input({})
    solve: Callable[[Input], Value] | None = None
    corrected: Callable[[Question, Answer], Answer] = lambda question, answer: answer
    place: str = ""
    tolerance: Tolerance = TOLERANCES["float32"]
    options: tuple[tuple[str, object], ...] = ()


def computes(meaning: str, solve: Callable[[Input], Value], name: str = Cause.ANOTHER) -> KnownBug:
    """The bug of computing something else."""
    return KnownBug(name, meaning, solve=solve)


def gives(name: str, meaning: str, formula: Callable[[Fraction, Question], Exact]) -> KnownBug:
    """The bug under which the answer is `formula(the right number, the question)`."""

    def corrected(question: Question, answer: Answer) -> Answer:
        right = question.solution.numbers[0]
        error = formula(right, question) - right
        return answer.each_number(lambda x: x - error)

    return KnownBug(name, meaning, corrected=corrected)


def undone_by(name: str, meaning: str, undo: Callable[[Fraction], Fraction]) -> KnownBug:
    """The bug that is mended by changing each number of the answer so."""
    return KnownBug(name, meaning, corrected=lambda question, answer: answer.each_number(undo))


def worst_first(field: Field[T], reverse: Callable[[T], T]) -> KnownBug:
    """The bug of reading a field backwards."""
    meaning = "the worst is first in"
    return KnownBug(Cause.REVERSED, meaning, lambda x: field(reverse(x[field])), place=field.name)


def summing_to_one(question: Question, answer: Answer) -> Answer:
    """The correction of numbers that are only in the right ratio."""
    mass = sum(answer.numbers or ())
    return answer.each_number(lambda x: x / mass) if mass else answer


def overflows(*formulas: Callable[[Narrowing, Fraction, Question], Exact]) -> Iterator[KnownBug]:
    """The bugs under which the answer is one of the formulas, with too small a variable."""

    def wraps(bits: int, low: int) -> Narrowing:
        return lambda count: int((count - low) % 2**bits + low)

    narrowings: dict[str, Narrowing] = {}
    for bits in (32, 16, 8):
        narrowings[f"a signed {bits}-bit integer wraps round"] = wraps(bits, -(2 ** (bits - 1)))
        narrowings[f"an unsigned {bits}-bit integer wraps round"] = wraps(bits, 0)
    narrowings["the count stops at 2^31 - 1"] = partial(min, 2**31 - 1)
    narrowings["a float32 counter stops at 2^24"] = partial(min, 2**24)
    for (meaning, narrow), formula in product(narrowings.items(), formulas):
        yield gives(Cause.OVERFLOW, meaning, partial(formula, narrow))
