"""What every kind of answer provides, and those that are a number, a vector or a matrix."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from decimal import Context
from fractions import Fraction
from functools import partial
from itertools import chain, product
from typing import TypeAlias

from exactrank.numerals import format_number
from exactrank.oracle import json_values as js
from exactrank.oracle.json_values import JsonObject
from exactrank.oracle.kinds.answer import Answer, Question, Solution, Tolerance, shown
from exactrank.oracle.kinds.bugs import Cause, KnownBug, gives, overflows
from exactrank.oracle.kinds.calling import (
    CallingConvention,
    Returns,
    list_of,
    nearest_float,
    real_number,
)
from exactrank.oracle.kinds.field import Coverage, Numbers

Bounds: TypeAlias = Sequence[tuple[Fraction, Fraction]]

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


class Result(ABC):
    """A kind of answer."""

    schema: JsonObject
    returns: tuple[Returns, ...] = ("ranking",)
    """The values of the option `returns` of `check` that apply."""
    attribute = "statistic"
    """Where a result object of SciPy's holds it."""
    has_optima = False
    key = ""
    """What the numbers beside its optima are called."""
    counted = False
    """Whether its numbers are always whole."""

    @abstractmethod
    def to_json(self, solution: Solution, limit: int) -> object:
        """The `result` of a reply, which lists at most `limit` optima."""

    @abstractmethod
    def from_json(self, result: object, base: int, limit: int) -> Answer:
        """The answer in a program's `result`."""

    @abstractmethod
    def from_python(self, result: object, m: int, calling: CallingConvention) -> Answer:
        """The answer in what a function returned, after `to_builtins`."""

    @abstractmethod
    def judge(self, question: Question, answer: Answer, tolerance: Tolerance) -> str | None:
        """What is wrong with the answer, or None if it is right."""

    def excerpt(self, solution: Solution) -> object:
        """The result, for a report."""
        return solution.stated or self.to_json(solution, 0)

    def describe(self, solution: Solution, calling: CallingConvention) -> str:
        """What a function should return."""
        return str(self.excerpt(solution)).replace("'", "")

    def coverage(self, questions: Sequence[Question]) -> Coverage:
        """What a report says about the solutions of these cases."""
        return Coverage()

    def known_bugs(self) -> Iterable[KnownBug]:
        """The usual mistakes in an answer of this kind."""
        return ()

    def fallback_diagnoses(self, question: Question, answer: Answer) -> Iterable[KnownBug]:
        """Plain relations between a wrong answer and the right one, for when nothing usual fits."""
        return ()


@dataclass(frozen=True)
class Numeric(Result):
    """Numbers that are each compared with the right one, and what one of them is `called`."""

    called: str = "the answer"
    counted: bool = False

    def entry(self, i: int, m: int) -> str:
        """What the i-th number is called."""
        return self.called

    def bounds(self, question: Question, tolerance: Tolerance) -> Bounds:
        """The least and the most that each number may be, before its own rounding."""
        upper = question.solution.upper
        return [(x, x if upper is None else upper) for x in question.solution.numbers]

    def allowed(self, question: Question, answer: Answer, tolerance: Tolerance) -> Fraction:
        """How far outside its bounds a number may be."""
        allowed = (tolerance.value + question.m * tolerance.epsilon) * question.scale
        return min(allowed, _UNDER_A_HALF) if self._is_whole(question, tolerance) else allowed

    def _is_whole(self, question: Question, tolerance: Tolerance) -> bool:
        return self.counted and question.scale < tolerance.counts_exact_below

    def judge(self, question: Question, answer: Answer, tolerance: Tolerance) -> str | None:
        numbers, solution, floats = answer.numbers, question.solution, tolerance.rounded_to
        if numbers is None or numbers == solution.numbers:
            return None
        if len(numbers) != len(solution.numbers):
            return f"the answer has {len(numbers)} numbers, not {len(solution.numbers)}"
        allowed = self.allowed(question, answer, tolerance)
        for i, (low, high) in enumerate(self.bounds(question, tolerance)):
            got, slack = numbers[i], 0 if floats else allowed
            if floats:
                got, low, high = (nearest_float(x, floats) for x in (got, low, high))
            if got != low and not low - slack <= got <= high + slack:
                how = f" (rounded to the nearest {floats})" if floats else ""
                if slack and not self._is_whole(question, tolerance):
                    how = f" (within {float(slack):.2g})"
                what, wanted = self.entry(i, question.m), _wanted(solution, i)
                return f"{what} is {shown(numbers[i])}, but should be {wanted}{how}"
        if solution.among and all(abs(numbers[0] - x) > allowed for x in solution.among):
            why = solution.stated and f"but should be {solution.stated}"
            return f"the answer is {shown(numbers[0])}, {why or 'which no order of the ties gives'}"
        return None

    def known_bugs(self) -> Iterator[KnownBug]:
        def undo(divisor: str, power: int, question: Question, answer: Answer) -> Answer:
            factor = (1 / Fraction(_DIVISORS[divisor](question))) ** power
            return answer.each_number(lambda x: x / factor)

        for divisor, (power, how) in product(_DIVISORS, ((1, "divided"), (-1, "multiplied"))):
            meaning = f"the answer is {how} by {divisor}"
            yield KnownBug(Cause.NORMALISED, meaning, corrected=partial(undo, divisor, power))


class Number(Numeric):
    """One number."""

    schema = js.NUMBER

    def to_json(self, solution: Solution, limit: int) -> object:
        lower, upper = format_number(solution.numbers[0]), solution.upper
        return lower if upper is None else {"lower": lower, "upper": format_number(upper)}

    def describe(self, solution: Solution, calling: CallingConvention) -> str:
        is_one_number = solution.upper is None and not solution.stated
        return format_number(solution.numbers[0]) if is_one_number else _wanted(solution, 0)

    def from_json(self, result: object, base: int, limit: int) -> Answer:
        return Answer((js.read_number(result, "it"),))

    def from_python(self, result: object, m: int, calling: CallingConvention) -> Answer:
        return Answer((real_number(result),))

    def known_bugs(self) -> Iterator[KnownBug]:
        yield from super().known_bugs()
        if self.counted:
            yield from overflows(lambda narrow, x, q: narrow(int(x)))

    def fallback_diagnoses(self, question: Question, answer: Answer) -> Iterator[KnownBug]:
        yield gives("off by one", "every answer is 1 too high", lambda x, q: x + 1)
        yield gives("off by one", "every answer is 1 too low", lambda x, q: x - 1)
        yield gives(Cause.ANOTHER, "the answer is m less the loss", lambda x, q: q.m - x)
        agreement = "the answer counts agreement, not loss"
        yield gives(Cause.ANOTHER, agreement, lambda x, q: q.scale - x)
        (got,), (right,) = answer.numbers or (), question.solution.numbers
        if right and (factor := (got / right).limit_denominator(12)):
            meaning = f"every answer is {shown(factor)} times the right one"
            yield gives("a constant factor", meaning, lambda x, q: factor * x)


class Real(Number):
    """A number that may be irrational, and is then given as two bounds."""

    schema = js.Definition("real", {"anyOf": [js.NUMBER, _BOUNDS]})

    def from_json(self, result: object, base: int, limit: int) -> Answer:
        if not isinstance(result, dict):
            return super().from_json(result, base, limit)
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

    def from_python(self, result: object, m: int, calling: CallingConvention) -> Answer:
        if calling.returns != "log":
            return super().from_python(result, m, calling)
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

    def describe(self, solution: Solution, calling: CallingConvention) -> str:
        return ("the logarithm of " if calling.returns == "log" else "") + _wanted(solution, 0)


class Vector(Numeric):
    """A number for each label, such as its "score"."""

    schema = js.NUMBERS

    def entry(self, i: int, m: int) -> str:
        return f"the {self.called} of label {i}"

    def to_json(self, solution: Solution, limit: int) -> object:
        return list(map(format_number, solution.numbers))

    def from_json(self, result: object, base: int, limit: int) -> Answer:
        return Answer(js.read_numbers(js.read_list(result, "it"), "each entry"))

    def from_python(self, result: object, m: int, calling: CallingConvention) -> Answer:
        return Answer(tuple(map(real_number, list_of(m, result, "it"))))


class Matrix(Numeric):
    """A number for each ordered pair of labels, and 0 on the diagonal.

    `called` says what entry [i][j] is if the matrix is transposed.
    """

    schema = js.MATRIX

    def entry(self, i: int, m: int) -> str:
        return f"entry [{i // m}][{i % m}]"

    def to_json(self, solution: Solution, limit: int) -> object:
        return [list(map(format_number, row)) for row in rows_of(solution.numbers)]

    def from_json(self, result: object, base: int, limit: int) -> Answer:
        return Answer(js.read_numbers(chain(*js.read_square(result, "it")), "each entry"))

    def from_python(self, result: object, m: int, calling: CallingConvention) -> Answer:
        rows = [list_of(m, row, "each row") for row in list_of(m, result, "it")]
        return Answer(tuple(map(real_number, without_diagonal(rows))))

    def known_bugs(self) -> Iterator[KnownBug]:
        def transposed(question: Question, answer: Answer) -> Answer:
            return Answer(tuple(chain(*zip(*rows_of(answer.numbers or ()), strict=True))))

        yield KnownBug(Cause.TRANSPOSED, f"entry [i][j] is {self.called}", corrected=transposed)
        yield from super().known_bugs()


def without_diagonal(rows: Iterable[Iterable[object]]) -> Iterator[object]:
    """The entries of a matrix, row by row, with 0 for those of its diagonal."""
    return (0 if i == j else x for i, row in enumerate(rows) for j, x in enumerate(row))


def rows_of(entries: Numbers) -> list[Numbers]:
    m = math.isqrt(len(entries))
    return [entries[i * m : (i + 1) * m] for i in range(m)]


def _wanted(solution: Solution, i: int) -> str:
    low, high = solution.numbers[i], solution.upper
    if solution.stated:
        return solution.stated
    if high is not None and high - low > WIDEST_BOUNDS:
        return f"from {shown(low)} to {shown(high)}"
    return shown(low)
