"""How the code under test spells its arguments and its result."""

import math
import numbers
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from typing import Literal, NamedTuple, TypeAlias

from exactrank import InvalidInputError, Ranking
from exactrank.numerals import spell_number
from exactrank.oracle.json_values import abridged

Arithmetic: TypeAlias = Literal["exact", "float32", "float64"]


class Notation(NamedTuple):
    """How a program is sent a number, and the label that it counts from."""

    number: Callable[[Fraction], object] = spell_number
    base: int = 0


class Argument(NamedTuple):
    """A value made of lists, and the dtype that it has as an array."""

    value: object
    dtype: str


@dataclass(frozen=True)
class Spelling:
    """The options of `check` that describe a Python function."""

    rankings: Literal["order", "positions"]
    base: int
    arrays: bool | Literal["int32"]
    batched: bool
    arithmetic: Arithmetic
    returns: str

    def ranking(self, ranking: Ranking[int]) -> list[int]:
        spelled = ranking.order if self.rankings == "order" else inverse(ranking.order)
        return [x + self.base for x in spelled]

    def label(self, label: int) -> int:
        """Beside positions, a label is an index into them."""
        return label + self.base if self.rankings == "order" else label

    def numbers(self, values: Iterable[Fraction]) -> list[Fraction | float]:
        return list(values if self.arithmetic == "exact" else map(float, values))

    def whole(self, value: object) -> Argument:
        return Argument(value, "int32" if self.arrays == "int32" else "int64")

    def real(self, value: object) -> Argument:
        return Argument(value, "object" if self.arithmetic == "exact" else self.arithmetic)


def inverse(order: Sequence[int]) -> list[int]:
    """The inverse permutation: the positions, from 0, of an order, and the other way round."""
    return sorted(range(len(order)), key=order.__getitem__)


def plain(result: object, depth: int = 4) -> object:
    """Arrays, tensors and tuples as lists, and one of SciPy's results as its statistic."""
    if type(result) in (int, float):
        return result
    result = getattr(result, "statistic", result)
    if hasattr(result, "tolist"):
        result = result.tolist()
    if depth and isinstance(result, list | tuple | range):
        return [plain(entry, depth - 1) for entry in result]
    return result


def real_number(value: object) -> Fraction:
    """The exact value of a number of any kind; of a float, its binary value."""
    if isinstance(value, numbers.Rational):
        return Fraction(int(value.numerator), int(value.denominator))
    if isinstance(value, numbers.Real | Decimal) and math.isfinite(value):
        return Fraction(value if isinstance(value, Decimal) else float(value))
    raise InvalidInputError(f"{abridged(repr(value))} is not a finite number")


def list_of(m: int, result: object, what: str) -> list[object]:
    """A plain result that must have m entries."""
    if not isinstance(result, list) or len(result) != m:
        raise InvalidInputError(f"{what} must be a list, tuple or array of length {m}")
    return result


def as_json(result: object, depth: int = 4) -> object:
    """A plain result for a report: what JSON cannot hold becomes text."""
    if depth and isinstance(result, list):
        return [as_json(entry, depth - 1) for entry in result]
    if isinstance(result, int | Fraction) and not isinstance(result, bool):
        return result if type(result) is int and abs(result) < 2**64 else spell_number(result)
    finite = isinstance(result, float) and math.isfinite(result)
    return result if finite else abridged(repr(result), 200)
