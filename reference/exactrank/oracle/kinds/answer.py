"""The right answer, the one that was given, and how far apart they may be."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Protocol, TypeAlias

from exactrank import InvalidInputError, Irrational, Optima
from exactrank.numerals import format_number
from exactrank.oracle.json_values import abridged
from exactrank.oracle.kinds.calling import DIGITS, Arithmetic, real_number
from exactrank.oracle.kinds.field import Input
from exactrank.scalar import Exact


@dataclass(frozen=True)
class Solution:
    """The right answer: its numbers (a value, scores, or a matrix row by row), and any optima."""

    numbers: tuple[Fraction, ...] = ()
    optima: Optima[int] | None = None
    complete: bool = True
    """False if the least risk is proved, but `optima` holds only one of too many to count."""
    upper: Fraction | None = None
    """Set if the one number is only a lower bound: the answer is irrational, or has a range."""
    among: tuple[Fraction, ...] = ()
    """The only right values within that range, if they are known."""
    stated: str = ""
    """What is right in words, on an input that has no one answer."""
    undefined: bool = False
    """Whether NaN and None are right too."""


Value: TypeAlias = Solution | Exact | float | Irrational | Optima[int] | Iterable[Fraction | int]
"""A result as the library gives it. A mapping holds scores, and stands also for their orders."""


def solution_of(value: Value) -> Solution:
    match value:
        case int() | float() | Fraction():
            return Solution((Fraction(value),))
        case Solution():
            return value
        case Irrational():
            lower, upper = value.bounds(DIGITS)
            return Solution((lower,), upper=upper)
        case Optima():
            return Solution((), value)
        case Mapping():
            return Solution(tuple(value.values()), Optima.from_scores(value))
    return Solution(tuple(x if isinstance(x, Fraction) else Fraction(x) for x in value))


def any_of(solutions: Sequence[Solution], stated: str = "") -> Solution:
    """The solution under which each of these numbers is right."""
    among = tuple(solution.numbers[0] for solution in solutions)
    least, most = min(among), max(x.upper or x.numbers[0] for x in solutions)
    return Solution((least,), upper=most if most > least else None, among=among, stated=stated)


@dataclass(frozen=True)
class Answer:
    """What an implementation said, read into the terms of a `Solution` but not yet judged.

    `count` is the number of optima that it claims. `limit` is set if `orders` must be the
    lexicographically first so many. If `tied`, the orders are those that an answer with ties
    stands for. `spread` is set if bounds were given: the number is midway, and each is so far off.
    If `logarithm`, the number was given as one, and so could not underflow.
    """

    numbers: tuple[Fraction, ...] | None = None
    orders: tuple[tuple[int, ...], ...] = ()
    count: int | None = None
    limit: int | None = None
    tied: bool = False
    spread: Fraction | None = None
    logarithm: bool = False

    def each_number(self, change: Callable[[Fraction], Fraction]) -> "Answer":
        return replace(self, numbers=self.numbers and tuple(map(change, self.numbers)))


class Question(Protocol):
    """An input on m labels, its solution, and the scale that rounding is in proportion to."""

    @property
    def input(self) -> Input: ...
    @property
    def m(self) -> int: ...
    @property
    def solution(self) -> Solution: ...
    @property
    def scale(self) -> Fraction: ...


@dataclass(frozen=True)
class Tolerance:
    """A number may be off by (`value` + m · `epsilon`) · scale, and a regret likewise by `regret`.

    m · epsilon bounds the rounding in a sum of m terms. While the scale of a count is below
    `counts_exact_below`, the answer must also round to the right count. With `rounded_to`, a
    number must be the nearest float instead. A probability may be off by `underflow` in any case.
    A `heuristic` may have any regret.
    """

    value: Fraction = Fraction(0)
    regret: Fraction = Fraction(0)
    epsilon: Fraction = Fraction(0)
    counts_exact_below: int = 0
    underflow: Fraction = Fraction(0)
    rounded_to: Arithmetic | None = None
    heuristic: bool = False

    @property
    def exact(self) -> bool:
        return self.epsilon == 0


TOLERANCES: Mapping[Arithmetic, Tolerance] = {
    "exact": Tolerance(),
    "float32": Tolerance(
        Fraction("1e-5"), Fraction("1e-5"), Fraction(1, 2**23), 2**23, Fraction("1e-33")
    ),
    # Solvers and tie rules in double precision commonly take 1e-6 or less for nothing.
    "float64": Tolerance(
        Fraction("1e-9"), Fraction("1e-6"), Fraction(1, 2**52), 2**40, Fraction("1e-300")
    ),
}


def tolerance_for(
    arithmetic: Arithmetic,
    share: float | None = None,
    correctly_rounded: bool = False,
    heuristic: bool = False,
) -> Tolerance:
    """The arithmetic's own tolerance, or the one that the user gives."""
    usual = replace(TOLERANCES[arithmetic], heuristic=heuristic)
    if correctly_rounded and share is not None:
        raise InvalidInputError("correct rounding allows no error, so it takes no tolerance")
    if correctly_rounded and not usual.exact:
        return replace(usual, rounded_to=arithmetic)
    if share is None:
        return usual
    if usual.exact:
        raise InvalidInputError('arithmetic="exact" allows no error, so it takes no tolerance')
    if not 0 <= (allowed := real_number(share)) <= Fraction(1, 10):
        raise InvalidInputError(f"tolerance must be between 0 and 0.1, not {share!r}")
    return replace(usual, value=allowed, regret=allowed, counts_exact_below=0)


def shown(number: Fraction | int) -> str:
    """The number, exactly if that is short or it is whole."""
    text = format_number(number)
    if len(text) <= 16 or number.denominator == 1 or not 1e-300 < abs(Fraction(number)) < 1e300:
        return abridged(text)
    return repr(float(number))
