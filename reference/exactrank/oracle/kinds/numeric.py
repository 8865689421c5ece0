"""Answers that are numbers: one, a number for each label, or a matrix."""

import math
from abc import abstractmethod
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from decimal import Context
from fractions import Fraction
from functools import partial
from itertools import chain, product
from typing import TypeAlias, TypeVar

from exactrank.numerals import format_number
from exactrank.oracle import json_values as js
from exactrank.oracle.kinds.answer import (
    ANOTHER,
    NORMALISED,
    OVERFLOW,
    TRANSPOSED,
    Answer,
    KnownBug,
    Question,
    Result,
    Solution,
    Tolerance,
    shown,
)
from exactrank.oracle.kinds.calling import (
    CallingConvention,
    Returns,
    list_of,
    nearest_float,
    real_number,
)
from exactrank.oracle.kinds.field import Input
from exactrank.oracle.kinds.relations import MATRIX

Entry = TypeVar("Entry")
Bounds: TypeAlias = Sequence[tuple[Fraction, Fraction]]
Narrowing: TypeAlias = Callable[[int], int]
"""What becomes of a whole number in a variable that is too small for it."""

_DIVISORS: dict[str, Callable[[Question], Fraction | int]] = {
    "m": lambda q: q.m,
    "m - 1": lambda q: q.m - 1,
    "m(m - 1)/2": lambda q: q.m * (q.m - 1) // 2,
    "m(m - 1)": lambda q: q.m * (q.m - 1),
    "m²": lambda q: q.m**2,
    "m²/2": lambda q: Fraction(q.m**2, 2),
    "its largest possible value": lambda q: q.scale if q.m > 1 else 0,
}
_UNDER_A_HALF = Fraction(49, 100)
_LEAST_LOG = -5000
"""Below the logarithm of every positive probability that is asked."""
WIDEST_BOUNDS = Fraction(1, 10**30)

_BOUNDS = js.object_of({"lower": js.NUMBER, "upper": js.NUMBER}, "lower", "upper")


class Numeric(Result):
    """Numbers that are each compared with the right one."""

    @abstractmethod
    def entry(self, i: int, m: int) -> str:
        """What the i-th number is called."""

    def bounds(self, question: Question, tolerance: Tolerance) -> Bounds:
        """The least and the most that each number may be, before its own rounding."""
        upper = question.solution.upper
        return [(x, x if upper is None else upper) for x in question.solution.numbers]

    def allowed(self, question: Question, answer: Answer, tolerance: Tolerance) -> Fraction:
        """How far outside its bounds a number may be."""
        allowed = (tolerance.value + question.m * tolerance.epsilon) * question.scale
        return min(allowed, _UNDER_A_HALF) if self._is_whole(question, tolerance) else allowed

    def judge(self, question: Question, answer: Answer, tolerance: Tolerance) -> str | None:
        numbers, right = answer.numbers, question.solution.numbers
        if numbers is None or numbers == right:
            return None
        if len(numbers) != len(right):
            return f"the answer has {len(numbers)} numbers, not {len(right)}"
        allowed = self.allowed(question, answer, tolerance)
        for i, (low, high) in enumerate(self.bounds(question, tolerance)):
            got = numbers[i]
            if floats := tolerance.rounded_to:
                got, low, high = (nearest_float(x, floats) for x in (got, low, high))
                allowed = Fraction(0)
            if got != low and not low - allowed <= got <= high + allowed:
                how = (
                    f" (within {float(allowed):.2g})"
                    if allowed and not self._is_whole(question, tolerance)
                    else ""
                )
                how = f" (rounded to the nearest {floats})" if floats else how
                what, wanted = self.entry(i, question.m), _wanted(question.solution, i)
                return f"{what} is {shown(numbers[i])}, but should be {wanted}{how}"
        if among := question.solution.among:
            slack, stated = self.allowed(question, answer, tolerance), question.solution.stated
            if all(abs(numbers[0] - x) > slack for x in among):
                why = f"but should be {stated}" if stated else "which no order of the ties gives"
                return f"the answer is {shown(numbers[0])}, {why}"
        return None

    def _is_whole(self, question: Question, tolerance: Tolerance) -> bool:
        return self.counted and question.scale < tolerance.counts_exact_below

    def known_bugs(self) -> Iterator[KnownBug]:
        def undo(divisor: str, power: int, question: Question, answer: Answer) -> Answer:
            factor = (1 / Fraction(_DIVISORS[divisor](question))) ** power
            return answer.each_number(lambda x: x / factor)

        for divisor, (power, how) in product(_DIVISORS, ((1, "divided"), (-1, "multiplied"))):
            meaning = f"the answer is {how} by {divisor}"
            yield KnownBug(NORMALISED, meaning, corrected=partial(undo, divisor, power))


@dataclass(frozen=True)
class Number(Numeric):
    """One number."""

    counted: bool = False
    called: str = "the answer"
    schema = js.NUMBER

    def entry(self, i: int, m: int) -> str:
        return self.called

    def to_json(self, solution: Solution, limit: int) -> object:
        number = format_number(solution.numbers[0])
        return (
            number
            if solution.upper is None
            else {"lower": number, "upper": format_number(solution.upper)}
        )

    def excerpt(self, solution: Solution) -> object:
        return solution.stated or self.to_json(solution, 0)

    def in_words(self, solution: Solution, calling: CallingConvention) -> str:
        return (
            super().in_words(solution, calling) if solution.upper is None else _wanted(solution, 0)
        )

    def read(self, result: object, base: int, limit: int) -> Answer:
        return Answer((js.read_number(result, "it"),))

    def take(self, result: object, m: int, calling: CallingConvention) -> Answer:
        return Answer((real_number(result),))

    def known_bugs(self) -> Iterator[KnownBug]:
        yield from super().known_bugs()
        if self.counted:
            yield from overflows(lambda narrow, x, q: narrow(int(x)))

    def fallback_diagnoses(self, question: Question, answer: Answer) -> Iterator[KnownBug]:
        yield gives("off by one", "every answer is 1 too high", lambda x, q: x + 1)
        yield gives("off by one", "every answer is 1 too low", lambda x, q: x - 1)
        yield gives(ANOTHER, "the answer is m less the loss", lambda x, q: q.m - x)
        yield gives(ANOTHER, "the answer counts agreement, not loss", lambda x, q: q.scale - x)
        (got,), (right,) = answer.numbers or (), question.solution.numbers
        if right and (factor := (got / right).limit_denominator(12)):
            meaning = f"every answer is {shown(factor)} times the right one"
            yield gives("a constant factor", meaning, lambda x, q: factor * x)


class Real(Number):
    """A number that may be irrational, and is then given as two bounds."""

    schema = js.Definition("real", {"anyOf": [js.NUMBER, _BOUNDS]})

    def read(self, result: object, base: int, limit: int) -> Answer:
        if not isinstance(result, dict):
            return super().read(result, base, limit)
        lower, upper = (js.read_number(result.get(end), f'"{end}"') for end in ("lower", "upper"))
        if not 0 <= upper - lower <= WIDEST_BOUNDS:
            raise js.refusal("it", "bounds that are in order and at most 1e-30 apart", result)
        return Answer(((lower + upper) / 2,), spread=(upper - lower) / 2)

    def allowed(self, question: Question, answer: Answer, tolerance: Tolerance) -> Fraction:
        """Bounds must enclose the number. One fraction in their place must be as near."""
        near = WIDEST_BOUNDS if answer.spread is None else answer.spread
        return max(near, super().allowed(question, answer, tolerance))


class Probability(Number):
    """A probability, which a function may return as its natural logarithm."""

    returns: tuple[Returns, ...] = ("ranking", "log")
    attribute = "pvalue"

    def take(self, result: object, m: int, calling: CallingConvention) -> Answer:
        if calling.returns != "log":
            return super().take(result, m, calling)
        if result == -math.inf or (log := min(real_number(result), Fraction(100))) < _LEAST_LOG:
            return Answer((Fraction(0),), logarithm=True)
        context = Context(prec=20)
        power = context.exp(context.divide(log.numerator, log.denominator))
        return Answer((Fraction(power),), logarithm=True)

    def allowed(self, question: Question, answer: Answer, tolerance: Tolerance) -> Fraction:
        """A logarithm of 0 may be clipped, and any other is judged however small it is."""
        judged = answer.logarithm and question.solution.numbers[0]
        lost = Fraction(0) if judged else tolerance.underflow
        return max(lost, super().allowed(question, answer, tolerance))

    def in_words(self, solution: Solution, calling: CallingConvention) -> str:
        return "the logarithm of " * (calling.returns == "log") + _wanted(solution, 0)


@dataclass(frozen=True)
class Vector(Numeric):
    """A number for each label, such as its "score"."""

    called: str
    schema = js.NUMBERS

    def entry(self, i: int, m: int) -> str:
        return f"the {self.called} of label {i}"

    def to_json(self, solution: Solution, limit: int) -> object:
        return list(map(format_number, solution.numbers))

    def read(self, result: object, base: int, limit: int) -> Answer:
        return Answer(js.read_numbers(js.read_list(result, "it"), "each entry"))

    def take(self, result: object, m: int, calling: CallingConvention) -> Answer:
        return Answer(tuple(map(real_number, list_of(m, result, "it"))))


@dataclass(frozen=True)
class Matrix(Numeric):
    """A number for each ordered pair of labels, and 0 on the diagonal.

    `transposed` says what entry [i][j] is if the two are confused.
    """

    transposed: str
    counted: bool = False
    schema = MATRIX

    def entry(self, i: int, m: int) -> str:
        return f"entry [{i // m}][{i % m}]"

    def to_json(self, solution: Solution, limit: int) -> object:
        return _rows(list(map(format_number, solution.numbers)))

    def read(self, result: object, base: int, limit: int) -> Answer:
        return Answer(js.read_numbers(chain(*js.read_square(result, "it")), "each entry"))

    def take(self, result: object, m: int, calling: CallingConvention) -> Answer:
        rows = [list_of(m, row, "each row") for row in list_of(m, result, "it")]
        flat = (0 if i == j else x for i, row in enumerate(rows) for j, x in enumerate(row))
        return Answer(tuple(map(real_number, flat)))

    def known_bugs(self) -> Iterator[KnownBug]:
        def transposed(question: Question, answer: Answer) -> Answer:
            return replace(
                answer, numbers=tuple(chain(*zip(*_rows(answer.numbers or ()), strict=True)))
            )

        yield KnownBug(TRANSPOSED, f"entry [i][j] is {self.transposed}", corrected=transposed)
        yield from super().known_bugs()


def _wanted(solution: Solution, i: int) -> str:
    low, high = solution.numbers[i], solution.upper
    if solution.stated:
        return solution.stated
    if high is not None and high - low > WIDEST_BOUNDS:
        return f"from {shown(low)} to {shown(high)}"
    return shown(low)


def _rows(entries: Sequence[Entry]) -> list[Sequence[Entry]]:
    m = math.isqrt(len(entries))
    return [entries[i * m : (i + 1) * m] for i in range(m)]


def gives(
    name: str, meaning: str, formula: Callable[[Fraction, Question], Fraction | float]
) -> KnownBug:
    """The bug under which the answer is `formula(the right number, the question)`."""

    def corrected(question: Question, answer: Answer) -> Answer:
        right = question.solution.numbers[0]
        error = Fraction(formula(right, question)) - right
        return answer.each_number(lambda x: x - error)

    return KnownBug(name, meaning, corrected=corrected)


def gives_each(name: str, meaning: str, formula: Callable[[Input], Sequence[Fraction]]) -> KnownBug:
    """The bug under which the answer is the formula's numbers."""

    def corrected(question: Question, answer: Answer) -> Answer:
        each = zip(
            answer.numbers or (), formula(question.input), question.solution.numbers, strict=False
        )
        return replace(answer, numbers=tuple(got - wrong + right for got, wrong, right in each))

    return KnownBug(name, meaning, corrected=corrected)


def overflows(
    *formulas: Callable[[Narrowing, Fraction, Question], Fraction | int],
) -> Iterator[KnownBug]:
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
        yield gives(OVERFLOW, meaning, partial(formula, narrow))
