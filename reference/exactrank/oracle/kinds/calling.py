"""The calling convention of the code under test: the forms of its arguments and its result."""

import math
import numbers
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from fractions import Fraction
from functools import cached_property
from typing import Any, Literal, NamedTuple, TypeAlias

from exactrank import InvalidInputError, Irrational
from exactrank.numerals import format_number
from exactrank.oracle.json_values import abridged, in_full

Arithmetic: TypeAlias = Literal["exact", "float32", "float64"]
Returns: TypeAlias = Literal[
    "ranking", "order", "positions", "tiers", "scores", "any_scores", "log"
]
Arrays: TypeAlias = bool | Literal["int32"] | Callable[..., object]

DIGITS = 40
"""The decimal places to which an irrational number is enclosed."""


class Notation(NamedTuple):
    """How a program is sent a number, and the label that it counts from."""

    number: Callable[[Fraction], object] = format_number
    base: int = 0

    def numbers(self, values: Iterable[Fraction]) -> list[object]:
        return list(map(self.number, values))

    def labels(self, labels: Iterable[int]) -> list[int]:
        return [label + self.base for label in labels]


FRACTIONS, FLOATS = Notation(), Notation(in_full)


class Argument(NamedTuple):
    """A value made of lists, and the dtype that it has as an array: None if it is ragged."""

    value: object
    dtype: str | None


class Parameter(NamedTuple):
    """What a function is passed, and under which keyword if any."""

    name: str
    keyword: str = ""

    def __str__(self) -> str:
        return f"{self.keyword}={self.name}" if self.keyword else self.name


class ByLabel(list[object]):
    """The values of a dict whose keys are the labels."""


class Indexed(list[object]):
    """The values of a pandas Series, sorted by its index. `rows` has them as they stood."""

    rows: list[object]


@dataclass(frozen=True)
class CallingConvention:
    """The options of `check` that describe a Python function. None is an option not given."""

    rankings: Literal["order", "positions"] = "order"
    declared_base: int | None = None
    arrays: Arrays | None = None
    batched: bool | Literal["row"] | None = None
    arithmetic: Arithmetic = "float64"
    returns: Returns = "ranking"
    parameters: tuple[Parameter, ...] = ()
    lower_is_better: bool = False
    min_labels: int | None = None
    max_grade: int | None = None
    max_voters: int | None = None
    untied: bool = False

    @cached_property
    def base(self) -> int:
        """The least number in a ranking."""
        usual = int(self.rankings == "positions")
        return usual if self.declared_base is None else self.declared_base

    @property
    def arguments(self) -> str:
        return ", ".join(map(str, self.parameters))

    @property
    def of_answer(self) -> "CallingConvention":
        """The convention for a ranking that is returned."""
        if self.returns == "order" or self.returns == "positions":
            return replace(self, rankings=self.returns)
        return self

    def takes(self, *names: str) -> bool:
        """Whether the function is passed any of these."""
        return any(parameter.name in names for parameter in self.parameters)

    def ranking(self, order: Sequence[int]) -> list[int]:
        return [x + self.base for x in (order if self.rankings == "order" else inverse(order))]

    def label(self, label: int) -> int:
        """Beside positions, a label is an index into them."""
        return label + self.base if self.rankings == "order" else label

    def labels(self, labels: Iterable[int]) -> list[int]:
        return list(map(self.label, labels))

    def numbers(self, values: Iterable[Fraction]) -> list[Fraction | float]:
        return list(values if self.arithmetic == "exact" else map(float, values))

    def whole(self, value: object) -> Argument:
        return Argument(value, "int32" if self.arrays == "int32" else "int64")

    def ragged(self, labels: Iterable[int]) -> Argument:
        """Some labels. The rows of a batch have different numbers of them, and so are lists."""
        listed = self.labels(labels)
        return Argument(listed, None) if self.batched is True else self.whole(listed)

    def real(self, value: object) -> Argument:
        return Argument(value, "object" if self.arithmetic == "exact" else self.arithmetic)


def inverse(order: Sequence[int]) -> list[int]:
    """The inverse permutation: the positions, from 0, of an order, and the other way round."""
    return sorted(range(len(order)), key=order.__getitem__)


def to_builtins(result: object, depth: int = 4) -> object:
    """Arrays, tensors and tuples as lists, and a SciPy result's statistic.

    A dict, Series or DataFrame whose keys are 0, 1, ... or 1, 2, ... is listed in their order.
    """
    if type(result) in (int, float):
        return result
    result = getattr(result, "statistic", result)
    if hasattr(result, "iloc") and hasattr(result, "index"):  # pandas
        return _from_pandas(result, depth)
    if hasattr(result, "tolist"):
        result = result.tolist()
    elif hasattr(result, "to_list"):  # polars
        result = result.to_list()
    if depth and isinstance(result, list | tuple | range):
        return [to_builtins(entry, depth - 1) for entry in result]
    if depth and isinstance(result, Mapping):
        for labels in (range(len(result)), range(1, len(result) + 1)):
            if result.keys() == set(labels):
                return ByLabel(to_builtins(result[label], depth - 1) for label in labels)
    return result


def _from_pandas(table: Any, depth: int) -> object:
    keys = table.index.tolist()
    if table.ndim == 2:
        rows = [to_builtins(row, max(0, depth - 1)) for _, row in table.iterrows()]
    else:
        rows = [to_builtins(entry, depth - 1) if depth else entry for entry in table.tolist()]
    if set(keys) not in (set(range(len(keys))), set(range(1, len(keys) + 1))):
        return rows
    indexed = Indexed(rows[i] for i in inverse(keys))
    indexed.rows = rows
    return indexed


def in_sequence(result: object) -> object:
    """A result that is an order: the index of a Series then only says where a row was."""
    return result.rows if isinstance(result, Indexed) else result


def real_number(value: object) -> Fraction:
    """The exact value of a number of any kind; of a float, its binary value.

    An irrational number, ours or SymPy's, is taken to `DIGITS` decimal places.
    """
    if isinstance(value, numbers.Rational):
        return Fraction(int(value.numerator), int(value.denominator))
    if isinstance(value, Irrational):
        return value.bounds(DIGITS)[0]
    is_finite_real = getattr(value, "is_comparable", False) and getattr(value, "is_finite", False)
    if is_finite_real and hasattr(value, "evalf"):
        return Fraction(str(value.evalf(10 * DIGITS)))
    if isinstance(value, numbers.Real | Decimal) and math.isfinite(value):
        return Fraction(value if isinstance(value, Decimal) else float(value))
    raise InvalidInputError(f"{abridged(repr(value))} is not a finite number")


def nearest_float(number: Fraction, arithmetic: Arithmetic) -> Fraction:
    """The number rounded to the nearest float, a tie going to the even one. Nothing overflows."""
    bits, least_exponent = (24, -126) if arithmetic == "float32" else (53, -1022)
    exponent = number.numerator.bit_length() - number.denominator.bit_length()
    exponent -= abs(number) < Fraction(2) ** exponent
    step = Fraction(2) ** (max(exponent, least_exponent) - bits + 1)
    return round(number / step) * step


def list_of(m: int, result: object, what: str) -> list[object]:
    """A result that must have m entries."""
    if not isinstance(result, list) or len(result) != m:
        raise InvalidInputError(f"{what} must be a list, tuple or array of length {m}")
    return result


def as_json(result: object, depth: int = 4) -> object:
    """A result for a report: what JSON cannot hold becomes text."""
    if depth and isinstance(result, list):
        return [as_json(entry, depth - 1) for entry in result]
    if isinstance(result, int | Fraction) and not isinstance(result, bool):
        return result if type(result) is int and abs(result) < 2**64 else format_number(result)
    finite = isinstance(result, float) and math.isfinite(result)
    return result if finite else abridged(repr(result), 200)


def require_one_of(value: object, option: str, *allowed: object) -> None:
    """Refuse a value that an option does not have."""
    if value not in allowed:
        listed = " or ".join(map(repr, allowed))
        raise InvalidInputError(f"{option} must be {listed}, not {value!r}")
