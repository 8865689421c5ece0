"""Symbols to feed to the library: polynomials, rational functions, and an unknown distribution."""

from collections.abc import Iterable, Sequence
from fractions import Fraction
from itertools import combinations
from typing import Any

import sympy
from sympy.polys.fields import field
from sympy.polys.matrices import DomainMatrix
from sympy.polys.rings import ring

from exactrank import Distribution, Ranking, Relation


def polynomials(**counts: int) -> list[list[Any]]:
    """Generators of one ring: `polynomials(p=2, w=1)` is `[[p0, p1], [w0]]`."""
    return _grouped(ring(_names(counts), sympy.QQ)[1:], counts)


def rational_functions(**counts: int) -> list[list[Any]]:
    """Like `polynomials`, but they can be divided."""
    return _grouped(field(_names(counts), sympy.ZZ)[1:], counts)


def expressions(name: str, count: int) -> list[Any]:
    """Symbols whose products and quotients stay factored."""
    return [sympy.Symbol(f"{name}{i}") for i in range(count)]


def _names(counts: dict[str, int]) -> list[str]:
    return [f"{name}{i}" for name, count in counts.items() for i in range(count)]


def _grouped(generators: Iterable[Any], counts: dict[str, int]) -> list[list[Any]]:
    rest = iter(generators)
    return [[next(rest) for _ in range(count)] for count in counts.values()]


def has_no_negative_coefficient(polynomial: Any) -> bool:
    """If so, the polynomial is non-negative wherever its symbols are."""
    return all(coefficient >= 0 for coefficient in polynomial.coeffs())


def fraction(coefficient: Any) -> Fraction:
    """One of SymPy's rational numbers as a `Fraction`."""
    return Fraction(int(coefficient.numerator), int(coefficient.denominator))


def determinant(matrix: Sequence[Sequence[int | Fraction]]) -> Fraction:
    """By SymPy, so that it owes nothing to the library's own elimination."""
    rows = [[sympy.QQ(x.numerator, x.denominator) for x in row] for row in matrix]
    return fraction(DomainMatrix(rows, (len(rows), len(rows)), sympy.QQ).det())


def any_relation(m: int) -> tuple[Relation[int, Any], list[Any]]:
    """The reciprocal relation with a symbol for each pair a < b, and those symbols."""
    pairs = list(combinations(range(m), 2))
    [r] = polynomials(r=len(pairs))
    return Relation.from_pairs(dict(zip(pairs, r, strict=True))), r


def any_distribution(rankings: Sequence[Ranking[int]]) -> Distribution[Ranking[int], Any]:
    """The distribution whose k-th ranking has the unknown probability p_k."""
    return Distribution({tau: Affine(len(rankings), {k: 1}) for k, tau in enumerate(rankings)})


class Affine:
    """A constant plus Σ c_k p_k, for unknown probabilities p_0, ..., p_(size-1) that sum to 1.

    It can be added, and multiplied by a number, but not multiplied by another or compared in size.
    So code that returns one has computed an affine function of the distribution, and that is fixed
    by its `values`. SymPy's rings would do the same, but not with 7! symbols.
    """

    __slots__ = ("constant", "size", "terms")

    def __init__(self, size: int, terms: dict[int, Any], constant: Any = 0) -> None:
        self.size, self.terms, self.constant = size, terms, constant

    def values(self) -> list[Any]:
        """The value where p_0 = 1, where p_1 = 1, and so on."""
        return [self.constant + self.terms.get(k, 0) for k in range(self.size)]

    def __add__(self, other: "Affine | int | Fraction") -> "Affine":
        if not isinstance(other, Affine):
            return Affine(self.size, self.terms, self.constant + _number(other))
        terms = self.terms.copy()
        for k, c in other.terms.items():
            terms[k] = terms.get(k, 0) + c
        return Affine(self.size, terms, self.constant + other.constant)

    def __mul__(self, other: int | Fraction) -> "Affine":
        factor = _number(other)
        terms = {k: c * factor for k, c in self.terms.items()}
        return Affine(self.size, terms, self.constant * factor)

    __radd__, __rmul__ = __add__, __mul__

    def __neg__(self) -> "Affine":
        return self * -1

    def __sub__(self, other: "Affine | int | Fraction") -> "Affine":
        return self + -other

    def __rsub__(self, other: int | Fraction) -> "Affine":
        return -self + other

    def __truediv__(self, other: int | Fraction) -> "Affine":
        return self * (1 / Fraction(_number(other)))

    def __eq__(self, other: Any) -> bool:
        return not any((self - other).values())

    def __bool__(self) -> bool:
        raise TypeError("an unknown probability is neither true nor false")

    # The exact layer knows a symbolic value by these three.
    def as_expr(self) -> Any:
        """The same as a SymPy expression."""
        p = expressions("p", self.size)
        return sympy.Add(self.constant, *(c * p[k] for k, c in self.terms.items()))

    @property
    def free_symbols(self) -> range:
        """The indices of the unknowns."""
        return range(self.size)

    def atoms(self) -> tuple[()]:
        """The floats in it, of which there are none."""
        return ()


def _number(value: object) -> int | Fraction:
    if not isinstance(value, int | Fraction):
        raise TypeError(f"the result is not affine in the distribution, or not exact: {value!r}")
    return value
