"""Exact solution of a square linear system, by Bareiss's fraction-free elimination."""

import operator
from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import Any, TypeVar

from exactrank.errors import InvalidInputError
from exactrank.scalar import Scalar, scale_to_integers

N = TypeVar("N", int, Scalar)


def solve(equations: Sequence[Sequence[Any]]) -> list[Any]:
    """The solution of n equations, each given as n coefficients and then its right-hand side."""
    symbols = [x for row in equations for x in row if not isinstance(x, int | Fraction)]
    if symbols:
        zero = symbols[0] * 0  # adding it lifts a plain number into the symbols' field
        rows = [[_quotient(zero + x, 1) for x in row] for row in equations]
        numerators, determinant = _bareiss(rows, _quotient)
        return [_quotient(x, determinant) for x in numerators]
    rows = [scale_to_integers(row) for row in equations]
    numerators, determinant = _bareiss(rows, operator.floordiv)
    return [Fraction(x, determinant) for x in numerators]


def _quotient(a: Any, b: Any) -> Any:
    """In lowest terms, so that a SymPy expression that is 0 is never taken for a pivot."""
    quotient = a / b
    return quotient.cancel() if hasattr(quotient, "free_symbols") else quotient


def _bareiss(rows: list[list[N]], divide: Callable[[N, N], N]) -> tuple[list[N], N]:
    """The numerators of the solution and their common denominator. No division has a remainder."""
    triangle: list[list[N]] = []
    previous: Any = 1
    while rows:
        found = next((i for i, row in enumerate(rows) if row[0] != 0), None)
        if found is None:
            raise InvalidInputError("the linear system has no unique solution")
        triangle.append(rows.pop(found))
        pivot, *top = triangle[-1]
        rows = [
            [divide(pivot * x - lead * y, previous) for x, y in zip(rest, top, strict=True)]
            for lead, *rest in rows
        ]
        previous = pivot
    numerators: list[N] = []
    for pivot, *coefficients, right in reversed(triangle):
        known = sum(map(operator.mul, coefficients, numerators))
        numerators.insert(0, divide(previous * right - known, pivot))
    return numerators, previous
