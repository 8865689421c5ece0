"""How a Python function spells its arguments and its result."""

import math
import numbers
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from typing import Any, Literal, NamedTuple

from exactrank.errors import InvalidInputError
from exactrank.formats.numbers import spell_number
from exactrank.oracle.cases import Case
from exactrank.oracle.json_values import abridged
from exactrank.oracle.operations import rows_of
from exactrank.oracle.samples import inverse
from exactrank.oracle.verdict import Answer
from exactrank.ranking import Ranking

SETTINGS = ("k", "weights", "costs", "loss")
"""The arguments that a whole batch shares."""


class Argument(NamedTuple):
    """A value made of lists, and the dtype that it has as an array."""

    value: Any
    dtype: str
    shared: bool = False


@dataclass(frozen=True)
class Spelling:
    """The options of `check` that describe the function."""

    rankings: Literal["order", "positions"]
    base: int
    arrays: bool | Literal["int32"]
    batched: bool
    arithmetic: str
    returns: Literal["ranking", "scores"]
    takes_loss: bool

    def arguments(self, batch: Sequence[Case]) -> list[Argument]:
        """The arguments of the call that answers the batch."""
        if not self.batched:
            return self._arguments(batch[0])
        return [
            column[0] if column[0].shared else Argument([a.value for a in column], column[0].dtype)
            for column in zip(*map(self._arguments, batch), strict=True)
        ]

    def _arguments(self, case: Case) -> list[Argument]:
        whole = "int32" if self.arrays == "int32" else "int64"
        real = "object" if self.arithmetic == "exact" else self.arithmetic
        first_label = self.base if self.rankings == "order" else 0
        arguments = []
        for field in case.operation.fields:
            value = case.input[field]
            if field in ("predicted", "true"):
                arguments.append(Argument(self.ranking(value), whole))
            elif field == "target":
                arguments.append(Argument(value + first_label, whole))
            elif field == "targets":
                arguments.append(Argument([label + first_label for label in value], whole))
            elif field == "relation":
                arguments.append(Argument([self._reals(row) for row in value.matrix], real))
            elif field == "distribution":
                arguments.append(Argument([self.ranking(ranking) for ranking, _ in value], whole))
                arguments.append(Argument(self._reals([p for _, p in value]), real))
            elif field in ("weights", "costs"):
                arguments.append(Argument(self._reals(value), real, shared=True))
            elif field == "k" or self.takes_loss:
                arguments.append(Argument(value, whole, shared=True))
        return arguments

    def ranking(self, ranking: Ranking[int]) -> list[int]:
        spelled = ranking.order if self.rankings == "order" else inverse(ranking.order)
        return [x + self.base for x in spelled]

    def _reals(self, values: Sequence[Fraction]) -> list[Any]:
        return list(values if self.arithmetic == "exact" else map(float, values))

    def passed(self, argument: Argument) -> Any:
        """The argument as the function gets it."""
        if not (self.arrays and isinstance(argument.value, list)):
            return argument.value
        import numpy as np

        return np.array(argument.value, dtype=argument.dtype)

    def source(self, argument: Argument) -> str:
        """The same as Python code."""
        text = _source(argument.value)
        as_array = self.arrays and isinstance(argument.value, list)
        return f'np.array({text}, dtype="{argument.dtype}")' if as_array else text

    def answer(self, case: Case, result: Any) -> Answer:
        """Read a result that `plain` has turned into lists."""
        m, kind = case.m, case.operation.result
        if kind == "number":
            return Answer((real_number(result),))
        if kind == "vector" or self.returns == "scores":
            return Answer(tuple(map(real_number, _list_of(m, result, "it"))))
        if kind == "relation":
            rows = [_list_of(m, row, "each row") for row in _list_of(m, result, "it")]
            flat = (0 if i == j else x for i, row in enumerate(rows) for j, x in enumerate(row))
            return Answer(tuple(map(real_number, flat)))
        if isinstance(result, list) and result and isinstance(result[0], list | Ranking):
            return Answer(orders=tuple(self._order(m, one) for one in result), count=len(result))
        return Answer(orders=(self._order(m, result),))

    def _order(self, m: int, result: Any) -> tuple[int, ...]:
        if isinstance(result, Ranking):  # it says its own order, and its labels may count from 0
            labels = plain(result.order)
            if all(isinstance(x, int) for x in labels):
                first = self.base if min(labels) == self.base else 0
                return tuple(x - first for x in labels)
        given = [real_number(x) for x in _list_of(m, result, "a ranking")]
        lowest = int(min(given))
        if sorted(given) != list(range(lowest, lowest + m)):
            raise InvalidInputError(f"it does not hold each of {self.base}..{self.base + m - 1}")
        # Counting from the wrong base is kept, for the verdict to refuse and the diagnosis to see.
        from_zero = [int(x) - lowest for x in given]
        order = from_zero if self.rankings == "order" else inverse(from_zero)
        return tuple(label + lowest - self.base for label in order)

    def right_answer(self, case: Case) -> str:
        """What the function should return, in words."""
        solution, kind = case.solution, case.operation.result
        if solution.optima is not None and self.returns == "ranking":
            return f"{self.ranking(solution.optima.first())} or a ranking that ties with it"
        spelled = list(map(spell_number, solution.numbers))
        shaped = spelled[0] if kind == "number" else spelled
        return str(rows_of(spelled) if kind == "relation" else shaped).replace("'", "")


def plain(result: Any, depth: int = 4) -> Any:
    """Arrays, tensors and tuples as lists, and one of SciPy's results as its statistic."""
    if type(result) in (int, float):
        return result
    result = getattr(result, "statistic", result)
    if hasattr(result, "tolist"):
        result = result.tolist()
    if depth and isinstance(result, list | tuple | range):
        return [plain(entry, depth - 1) for entry in result]
    return result


def real_number(value: Any) -> Fraction:
    """The exact value of a number of any kind; of a float, its binary value."""
    if isinstance(value, numbers.Rational):
        return Fraction(int(value.numerator), int(value.denominator))
    if isinstance(value, numbers.Real | Decimal) and math.isfinite(value):
        return Fraction(value if isinstance(value, Decimal) else float(value))
    raise InvalidInputError(f"{abridged(repr(value))} is not a finite number")


def as_json(result: Any, depth: int = 4) -> Any:
    """A plain result for a report: what JSON cannot hold becomes text."""
    if depth and isinstance(result, list):
        return [as_json(entry, depth - 1) for entry in result]
    if isinstance(result, int | Fraction) and not isinstance(result, bool):
        return result if type(result) is int and abs(result) < 2**64 else spell_number(result)
    finite = isinstance(result, float) and math.isfinite(result)
    return result if finite else abridged(repr(result), 200)


def _list_of(m: int, result: Any, what: str) -> list[Any]:
    if not isinstance(result, list) or len(result) != m:
        raise InvalidInputError(f"{what} must be a list, tuple or array of length {m}")
    return result


def _source(value: Any) -> str:
    if not isinstance(value, list):
        return repr(value)
    for step in (1, -1) if len(value) > 12 and isinstance(value[0], int) else ():
        if value == list(run := range(value[0], value[-1] + step, step)):
            return f"list({run!r})"
    return f"[{', '.join(map(_source, value))}]"
