"""Exact results that are not fractions: a square root, or a ratio of sums of 1 / log₂."""

import math
from abc import ABC, abstractmethod
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from decimal import Context, Decimal
from fractions import Fraction
from functools import lru_cache
from importlib import import_module
from itertools import count, repeat
from types import ModuleType
from typing import Any, TypeAlias

from exactrank.errors import InvalidInputError, require_within, shown
from exactrank.scalar import Exact, whole

MAX_BOUND_DIGITS = 2_000
FIRST_DIGITS = 21  # these nearly always settle a float or a comparison


class Irrational(ABC):
    """An exact number that holds a square root or a logarithm.

    `float(x)` is correctly rounded, and `==`, `<` and `>` are exact. It has no arithmetic of its
    own: use the bounds or SymPy.
    """

    def bounds(self, digits: int = 30) -> tuple[Fraction, Fraction]:
        """Two fractions, at most 10^-digits apart, that are proved to enclose the number."""
        if whole(digits, "digits") < 0:
            raise InvalidInputError(f"digits must be 0 or more, not {shown(digits)}")
        require_within(digits, MAX_BOUND_DIGITS, "digits in the bounds of a number")
        grid = 4 * 10 ** int(digits)
        narrow = (pair for pair in self._narrowing(digits + 10) if (pair[1] - pair[0]) * grid <= 2)
        lower, upper = next(narrow)  # moving each end out to the grid adds less than 1 / grid
        return Fraction(math.floor(lower * grid), grid), Fraction(math.ceil(upper * grid), grid)

    def __float__(self) -> float:
        return next(float(low) for low, high in self._narrowing() if float(low) == float(high))

    def __lt__(self, other: "Exact | float | Irrational") -> bool:
        return self._side(other) < 0

    def __le__(self, other: "Exact | float | Irrational") -> bool:
        return self._side(other) <= 0

    def __gt__(self, other: "Exact | float | Irrational") -> bool:
        return self._side(other) > 0

    def __ge__(self, other: "Exact | float | Irrational") -> bool:
        return self._side(other) >= 0

    def _side(self, other: "Exact | float | Irrational") -> float:
        """The sign of the difference, from bounds that are narrowed until they part."""
        if self == other or other != other:
            return 0 if self == other else math.nan
        theirs = other._narrowing() if isinstance(other, Irrational) else repeat((other, other))
        pairs = zip(self._narrowing(), theirs, strict=False)
        signs = ((low > above) - (high < below) for (low, high), (below, above) in pairs)
        return next(filter(None, signs))

    def sympy(self) -> Any:
        """The number as a SymPy expression."""
        return self._expression(import_module("sympy"))

    def __repr__(self) -> str:
        rough = Context(prec=12).divide(*next(self._narrowing())[0].as_integer_ratio())
        return f"<Irrational: about {rough:g}>"

    def _narrowing(self, digits: int = FIRST_DIGITS) -> Iterator[tuple[Fraction, Fraction]]:
        return (self._enclosure(digits << k) for k in count())

    @abstractmethod
    def _enclosure(self, digits: int) -> tuple[Fraction, Fraction]:
        """Bounds that agree in about this many leading digits."""

    @abstractmethod
    def _expression(self, sympy: ModuleType) -> object: ...


Real: TypeAlias = Fraction | Irrational


@dataclass(frozen=True, repr=False)
class _Root(Irrational):
    sign: int
    square: Fraction

    def _enclosure(self, digits: int) -> tuple[Fraction, Fraction]:
        # √(n / d) = √(n d) / d
        n, d = self.square.as_integer_ratio()
        root = math.isqrt(n * d * 100**digits)
        ends = [Fraction(self.sign * r, d * 10**digits) for r in (root, root + 1)]
        return min(ends), max(ends)

    def _expression(self, sympy: ModuleType) -> object:
        return self.sign * sympy.sqrt(sympy.Rational(self.square))


def over_root(numerator: Exact, radicand: Exact) -> Real:
    """numerator / √radicand, for a positive radicand."""
    square, sign = Fraction(numerator) ** 2 / radicand, 1 if numerator > 0 else -1
    root = Fraction(math.isqrt(square.numerator), math.isqrt(square.denominator))
    return sign * root if root**2 == square else _Root(sign, square)


Terms: TypeAlias = tuple[tuple[Exact, Fraction], ...]
"""Σ c / log₂ b, as the pairs (b, c) in rising order. Each c is positive, and no b is a power."""


@dataclass(frozen=True, repr=False)
class _Logs(Irrational):
    top: Terms
    bottom: Terms

    def __eq__(self, other: object) -> bool:
        """Different terms can give one number, as log 6 = log 2 + log 3.

        Multiplied out, the difference is Σ c / (log a · log b): a function of the primes'
        logarithms that is 0 if it has no pole. By Schanuel's conjecture it is 0 only then.
        """
        if not isinstance(other, _Logs):
            return NotImplemented
        if self.bottom == other.bottom:
            return self.top == other.top
        minus = tuple((b, -c) for b, c in other.top)
        factors = [(dict(self.top), other.bottom), (dict(other.bottom), self.top)]
        factors += [(dict(minus), self.bottom), (dict(self.bottom), minus)]
        return not any(
            _has_pole(a, ((b, one[a] * c) for one, terms in factors if a in one for b, c in terms))
            for a in {a for one, _ in factors for a in one}
        )

    def __hash__(self) -> int:
        """Equal numbers stay equal if each prime stands in for its logarithm."""
        top, bottom = (
            sum(c / sum(p * e for p, e in _primes(b).items()) for b, c in terms)
            for terms in (self.top, self.bottom)
        )
        return hash(top / bottom)

    def _enclosure(self, digits: int) -> tuple[Fraction, Fraction]:
        top, bottom = _sum_bounds(self.top, digits), _sum_bounds(self.bottom, digits)
        return top[0] / bottom[1], top[1] / bottom[0]

    def _expression(self, sympy: ModuleType) -> object:
        top, bottom = (
            sympy.Add(*(sympy.Rational(c) / sympy.log(sympy.Rational(b), 2) for b, c in terms))
            for terms in (self.top, self.bottom)
        )
        return top / bottom


Gains: TypeAlias = Iterable[Exact] | Mapping[Exact, Exact]
"""The gains at the positions 1, 2, ...; or by position, which may then end in a half."""


def discounted(gains: Gains, ideal: Gains = (1,)) -> Real:
    """Σ gain / log₂(1 + position), over the same sum of `ideal`. No gain is negative."""
    top, bottom = _terms(gains), _terms(ideal)
    unit = bottom[0][1]
    top, bottom = (tuple((b, c / unit) for b, c in terms) for terms in (top, bottom))
    if not top:
        return Fraction(0)
    ratio = top[0][1]
    return ratio if top == tuple((b, ratio * c) for b, c in bottom) else _Logs(top, bottom)


def _terms(gains: Gains) -> Terms:
    """Since log₂(b^e) = e log₂ b, the gain at a power b^e counts towards b."""
    placed = gains.items() if isinstance(gains, Mapping) else enumerate(gains, start=1)
    totals: dict[Exact, Fraction] = defaultdict(Fraction)
    for position, gain in placed:
        if gain:
            number = 1 + position
            base, exponent = _as_power(number.numerator) if number.denominator == 1 else (number, 1)
            totals[base] += Fraction(gain, exponent)
    return tuple(sorted(totals.items()))


def _as_power(n: int) -> tuple[int, int]:
    """The least b, and the e, with b^e = n."""
    primes = _primes(n)
    e = math.gcd(*primes.values())
    return math.prod(p ** (times // e) for p, times in primes.items()), e


def _has_pole(a: Exact, terms: Iterable[tuple[Exact, Fraction]]) -> bool:
    """Whether Σ c / (log a · log b) has a pole at log a = 0, where some log b are in proportion."""
    residue: dict[tuple[tuple[int, Fraction], ...], Fraction] = defaultdict(Fraction)
    in_a = _primes(a)
    p = min(in_a)
    for b, c in terms:
        in_b = _primes(b)
        log_b = {q: in_b[q] - Fraction(in_b[p] * in_a[q], in_a[p]) for q in sorted({*in_a, *in_b})}
        unit = next(filter(None, log_b.values()), Fraction(1))
        residue[tuple((q, e / unit) for q, e in log_b.items() if e)] += c / unit
    return any(residue.values())


def _primes(number: Exact) -> Counter[int]:
    """The prime factors, with their exponents, of a whole number or half of an odd one."""
    n = number.numerator
    if number.denominator == 2:
        return Counter({2: -1, **_primes(n)})
    least = next((p for p in range(2, math.isqrt(n) + 1) if n % p == 0), n)
    return Counter([least]) + _primes(n // least) if n > 1 else Counter()


def _sum_bounds(terms: Terms, digits: int) -> tuple[Fraction, Fraction]:
    """In fixed point, with the unit far below the largest term. Rounding is always outward."""
    largest = max(c for _, c in terms)
    lower = upper = 0
    for base, c in terms:
        n, d = c.numerator * largest.denominator, c.denominator * largest.numerator
        nearly = _discount(base, digits)
        lower += n * (nearly - 2) // d
        upper += n * (nearly + 2) // d + 1
    return largest * Fraction(lower, 10**digits), largest * Fraction(upper, 10**digits)


@lru_cache(maxsize=2**17)
def _discount(base: Exact, digits: int) -> int:
    """10^digits / log₂ base, to within 2.

    `decimal` rounds ln and division correctly, so with 3 spare digits the quotient, which is at
    most 1, is out by under 10^-digits. Cutting it to a whole number loses less than another 1.
    """
    context = Context(prec=digits + 3)
    ln = context.ln(Decimal(f"{int(10 * base)}e-1"))
    return int(context.scaleb(context.divide(_ln_2(digits), ln), digits))


@lru_cache(maxsize=16)
def _ln_2(digits: int) -> Decimal:
    return Context(prec=digits + 3).ln(2)
