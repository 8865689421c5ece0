"""Unknowns to feed to the code under check.

Code that branches on an unknown would show one branch only, and its result would prove nothing.
So a comparison raises, unless it comes out the same for every value that the unknown can have.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from fractions import Fraction
from itertools import combinations
from operator import eq, ge, gt, le, lt
from typing import Any, Self, TypeVar

import sympy
from sympy.polys.fields import field
from sympy.polys.rings import ring

from exactrank import Distribution, Ranking, Relation
from exactrank.scalar import Exact


def _comparison(test: Callable[[int, int], bool]) -> Callable[["Unknown", object], bool]:
    def compare(unknown: "Unknown", other: object) -> bool:
        if (sign := (unknown - other).sign()) is None:
            raise TypeError(f"the code compares an unknown with {other}, so a branch goes unseen")
        return test(sign, 0)

    return compare


class Unknown(ABC):
    """An exact number whose value is not known."""

    @abstractmethod
    def __add__(self, other: object) -> Self: ...
    @abstractmethod
    def __mul__(self, other: object) -> Self: ...
    @abstractmethod
    def __neg__(self) -> Self: ...
    @abstractmethod
    def sign(self) -> int | None:
        """-1, 0 or 1, if it is the same for every value."""

    def __radd__(self, other: object) -> Self:
        return self + other

    def __rmul__(self, other: object) -> Self:
        return self * other

    def __sub__(self, other: object) -> Self:
        return self + -(other if isinstance(other, Unknown) else _number(other))

    def __rsub__(self, other: object) -> Self:
        return -self + other

    def __truediv__(self, other: object) -> Self:
        return self * (1 / Fraction(_number(other)))

    __eq__, __lt__, __le__, __gt__, __ge__ = map(_comparison, (eq, lt, le, gt, ge))

    def __bool__(self) -> bool:
        return self != 0

    # The exact layer knows a symbolic value by these three. There is no float among the atoms.
    free_symbols = ("unknown",)

    @abstractmethod
    def as_expr(self) -> sympy.Expr: ...

    def atoms(self) -> tuple[()]:
        return ()

    def __repr__(self) -> str:
        return str(self.as_expr())


U = TypeVar("U", bound=Unknown)


def _number(value: object) -> Exact:
    if not isinstance(value, int | Fraction):
        raise TypeError(f"the result is not affine in the distribution, or not exact: {value!r}")
    return value


def same(left: Unknown | Exact, right: Unknown | Exact) -> bool:
    """Whether the two are equal for every value of the unknowns."""
    if isinstance(left, Formula) and isinstance(right, Formula) and left.value == right.value:
        return True  # much quicker than subtracting
    difference = left - right
    return (difference.sign() if isinstance(difference, Unknown) else difference) == 0


class Affine(Unknown):
    """A constant plus Σ c_k p_k, for unknown probabilities p_0, ..., p_(size-1) that sum to 1.

    It cannot be multiplied by another. So code that returns one has computed an affine function of
    the distribution, which its `values` fix. SymPy's rings would do, but not with 7! symbols.
    """

    def __init__(self, size: int, terms: dict[int, Exact], constant: Exact = 0) -> None:
        self.size, self.terms, self.constant = size, terms, constant

    def values(self) -> list[Exact]:
        """The value where p_0 = 1, where p_1 = 1, and so on."""
        return [self.constant + self.terms.get(k, 0) for k in range(self.size)]

    def __add__(self, other: object) -> Self:
        if not isinstance(other, Affine):
            return type(self)(self.size, self.terms, self.constant + _number(other))
        terms = self.terms.copy()
        for k, c in other.terms.items():
            terms[k] = terms.get(k, 0) + c
        return type(self)(self.size, terms, self.constant + other.constant)

    def __mul__(self, other: object) -> Self:
        factor = _number(other)
        terms = {k: c * factor for k, c in self.terms.items()}
        return type(self)(self.size, terms, self.constant * factor)

    def __neg__(self) -> Self:
        return self * -1

    def sign(self) -> int | None:
        sign, *others = {(x > 0) - (x < 0) for x in self.values()}
        return None if others else sign

    def as_expr(self) -> sympy.Expr:
        terms = (c * sympy.Symbol(f"p{k}") for k, c in self.terms.items())
        return sympy.Add(sympy.Rational(self.constant), *terms)


class Formula(Unknown):
    """One of SymPy's polynomials, rational functions or expressions."""

    def __init__(self, value: Any) -> None:
        self.value = value

    def __add__(self, other: object) -> Self:
        return type(self)(self.value + _operand(other))

    def __mul__(self, other: object) -> Self:
        return type(self)(self.value * _operand(other))

    def __neg__(self) -> Self:
        return type(self)(-self.value)

    def __truediv__(self, other: object) -> Self:
        return type(self)(self.value / _operand(other))

    def __rtruediv__(self, other: object) -> Self:
        return type(self)(_operand(other) / self.value)

    def cancel(self) -> Self:
        """The same value in lowest terms, which the elements of a field always are."""
        return type(self)(self.value.cancel()) if isinstance(self.value, sympy.Expr) else self

    def __pow__(self, exponent: int) -> Self:
        return type(self)(self.value**exponent)

    def sign(self) -> int | None:
        sign = sympy.sign(self.as_expr()) if self.value else sympy.S.Zero
        return int(sign) if sign.is_number else None

    def as_expr(self) -> sympy.Expr:
        expression: sympy.Expr = self.value.as_expr()
        return expression

    def coefficient(self, symbol: "Formula | int") -> Fraction:
        """A polynomial's coefficient of one symbol, or of 1."""
        return Fraction(str(self.value.coeff(_operand(symbol))))

    def slope(self, symbol: "Formula") -> Self:
        """A polynomial's derivative."""
        return type(self)(self.value.diff(symbol.value))

    def has_no_negative_coefficient(self) -> bool:
        """If so, a polynomial is non-negative wherever its symbols are."""
        return all(coefficient >= 0 for coefficient in self.value.coeffs())


def _operand(other: object) -> object:
    return other.value if isinstance(other, Formula) else _number(other)


def polynomials(*names: str, count: int) -> list[list[Formula]]:
    """For each name, `count` unknowns of any sign. They can be multiplied."""
    _, *symbols = ring([f"{name}{i}" for name in names for i in range(count)], sympy.QQ)
    return [list(map(Formula, symbols[i : i + count])) for i in range(0, len(symbols), count)]


def positives(*names: str, count: int, factored: bool = False) -> list[list[Formula]]:
    """Positive unknowns, which can be divided too. If `factored`, nothing is multiplied out."""
    symbols = [sympy.Symbol(f"{name}{i}", positive=True) for name in names for i in range(count)]
    symbols = symbols if factored else field(symbols, sympy.ZZ)[1:]
    return [list(map(Formula, symbols[i : i + count])) for i in range(0, len(symbols), count)]


def any_relation(m: int) -> tuple[Relation[int, Formula], list[Formula]]:
    """The reciprocal relation with a symbol for each pair a < b, and those symbols."""
    pairs = list(combinations(range(m), 2))
    [r] = polynomials("r", count=len(pairs))
    return Relation.from_pairs(dict(zip(pairs, r, strict=True))), r


def any_distribution(rankings: Sequence[Ranking[int]]) -> Distribution[Ranking[int], Affine]:
    """The distribution whose k-th ranking has the unknown probability p_k."""
    return Distribution({tau: Affine(len(rankings), {k: 1}) for k, tau in enumerate(rankings)})
