"""What counts as a number in the exact layer: `int` and `Fraction`, or SymPy symbols in proofs."""

import math
import numbers
import operator
from collections.abc import Iterable, Sequence
from fractions import Fraction
from functools import reduce
from types import GenericAlias
from typing import TYPE_CHECKING, Any, Protocol, TypeAlias, TypeGuard, TypeVar, cast

from exactrank.errors import InexactError, shown

Exact: TypeAlias = int | Fraction

HALF = Fraction(1, 2)


class Scalar(Protocol):
    """The arithmetic that risk, votes and coupling need. A float lacks the last of it."""

    def __add__(self, other: Any, /) -> Any: ...
    def __sub__(self, other: Any, /) -> Any: ...
    def __rsub__(self, other: int, /) -> Any: ...
    def __mul__(self, other: Any, /) -> Any: ...
    def __truediv__(self, other: Any, /) -> Any: ...
    def __rmul__(self, other: Fraction, /) -> object: ...


class Symbolic(Scalar, Protocol):
    """A SymPy expression, or an element of one of SymPy's polynomial rings or fields."""

    def as_expr(self) -> object: ...


Sym = TypeVar("Sym", bound=Symbolic)

if TYPE_CHECKING:
    import typing_extensions

    S = typing_extensions.TypeVar("S", bound=Scalar, default=Fraction)

    class FractionByDefault:
        """Lets `Relation[str]` stand for `Relation[str, Fraction]`."""

else:
    S = TypeVar("S", bound=Scalar)

    class FractionByDefault:
        """Before Python 3.13, `Generic` refuses a subscript that leaves a parameter out."""

        __slots__ = ()
        __class_getitem__ = classmethod(GenericAlias)


def is_plain_fraction(value: object) -> TypeGuard[Fraction]:
    """Whether this is a `Fraction` of Python's ints. One of numpy's keeps them, and overflows."""
    return type(value) is Fraction and type(value.numerator) is type(value.denominator) is int


def exact(value: object, what: str) -> Fraction:
    """Return `value` as a `Fraction`, or refuse it; `what` names it in the message."""
    if is_plain_fraction(value):
        return value
    if isinstance(value, numbers.Rational) and not isinstance(value, bool):
        return Fraction(int(value.numerator), int(value.denominator))
    if isinstance(value, numbers.Real) and not isinstance(value, bool) and math.isfinite(value):
        number = float(value)
        raise InexactError(
            f"{what} is the float {number!r}, and the exact layer takes int and Fraction. Write "
            f"Fraction('{number!r}') for the decimal as written ({Fraction(repr(number))}), or "
            f"Fraction({number!r}) for the float's binary value ({Fraction(number)})"
        )
    raise InexactError(f"{what} must be an int or a Fraction, not {shown(value, repr)}")


def scalar(value: object, what: str) -> Any:
    """Like `exact`, but let through a symbolic value that holds no float."""
    return value if _is_symbolic(value) else exact(value, what)


def _is_symbolic(value: Any) -> bool:
    if not hasattr(value, "as_expr"):
        return False
    if hasattr(value, "parent"):
        return bool(value.parent().domain.is_Exact)
    return bool(value.free_symbols) and not any(atom.is_Float for atom in value.atoms())


def whole(value: object, what: str) -> int:
    """Return `value` as an `int`, or refuse it."""
    if isinstance(value, numbers.Integral) and not isinstance(value, bool):
        return int(value)
    raise InexactError(f"{what} must be an int, not {shown(value, repr)}")


def total(terms: Iterable[S]) -> S:
    """The sum of the terms; `Fraction(0)` if there are none."""
    rest = iter(terms)
    return reduce(operator.add, rest, next(rest, cast(S, Fraction(0))))


def scale_to_integers(values: Sequence[Fraction]) -> list[int]:
    """Multiply the values by their least common denominator."""
    scale = math.lcm(*{value.denominator for value in values})
    return [value.numerator * (scale // value.denominator) for value in values]
