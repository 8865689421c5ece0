"""DCG over very many positions: proved bounds first, and the exact terms only if they are needed.

Logarithms are Python's whole numbers in fixed point, in numpy arrays of objects.
"""

from bisect import bisect_left
from collections.abc import Sequence
from fractions import Fraction
from functools import cached_property
from itertools import count, repeat, takewhile
from types import ModuleType
from typing import Any, NamedTuple, cast

import numpy as np
from numpy.typing import NDArray

from exactrank.checks import Gain, Ties, require_gain
from exactrank.irrational import FIRST_DIGITS, Irrational, Real, discounted
from exactrank.scalar import Exact


def long_dcg(
    grades: Sequence[int], starts: Sequence[int], k: int, gain: Gain, ties: Ties, *, norm: bool
) -> Real:
    """DCG, or with `norm` NDCG, of grades in their order, whose ties begin at `starts`."""
    points = np.asarray(grades)
    require_gain(gain, [greatest := int(points.max())])
    if (greatest if gain == "linear" else 2**greatest) * len(points) >= 2**63:
        points = points.astype(object)
    if gain == "exponential":
        points = (1 << points) - 1
    ends = np.asarray(starts[: bisect_left(starts, k) + 1])
    totals = np.add.reduceat(points[: ends[-1]], ends[:-1])
    if ties in ("group", "mean_rank"):
        twice = ends[1:] + (ends[1:] if ties == "group" else ends[:-1] + 1)
        gains = Gains(twice, totals * (twice <= 2 * k), np.ones_like(twice)).nonzero()
    else:
        taken = np.diff(np.minimum(ends, k))
        gains = Gains.in_order(np.repeat(totals, taken), np.repeat(np.diff(ends), taken))
    best = np.sort(points)[::-1][:k] if norm else np.ones(1, np.int64)
    return _discounted(gains, Gains.in_order(best, np.ones(len(best), np.int64)))


class Gains(NamedTuple):
    """The gain at the position `twice / 2` is `points / sizes`."""

    twice: NDArray[np.int64]
    points: NDArray[Any]
    sizes: NDArray[np.int64]

    @staticmethod
    def in_order(points: NDArray[Any], sizes: NDArray[np.int64]) -> "Gains":
        return Gains(np.arange(2, 2 * len(points) + 1, 2), points, sizes).nonzero()

    def nonzero(self) -> "Gains":
        at = np.flatnonzero(self.points)
        return Gains(*(column[at] for column in self))

    def fractions(self) -> dict[Exact, Exact]:
        rows = zip(*(column.tolist() for column in self), strict=True)
        return {Fraction(twice, 2): Fraction(points, size) for twice, points, size in rows}

    def rational_part(self) -> Fraction:
        """What the positions 1, 3, 7, ... add to the sum."""
        at = np.bitwise_count(self.twice + 2) == 1
        gains = Gains(*(column[at] for column in self)).fractions()
        return sum((Fraction(gain, int(p).bit_length()) for p, gain in gains.items()), Fraction(0))


def _discounted(gains: Gains, ideal: Gains) -> Real:
    """The same as `discounted`. A rational result is the ratio of the two rational parts."""
    ratio = gains.rational_part() / ideal.rational_part()
    if not len(gains.points):
        return ratio
    if np.array_equal(gains.twice, ideal.twice):
        top, bottom = gains.points.astype(object), ideal.points.astype(object) * gains.sizes
        if (top * ratio.denominator == bottom * ratio.numerator).all():
            return ratio
    lower, upper = (number := _LongSum(gains, ideal))._enclosure(FIRST_DIGITS)
    return cast(Real, number.exact) if lower <= ratio <= upper else number


class _LongSum(Irrational):
    def __init__(self, gains: Gains, ideal: Gains) -> None:
        self._gains = gains, ideal
        self._enclosures: dict[int, tuple[Fraction, Fraction]] = {}

    @cached_property
    def exact(self) -> Any:
        return discounted(*(gains.fractions() for gains in self._gains))

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Irrational):
            return NotImplemented
        (low, high), (below, above) = (x._enclosure(FIRST_DIGITS) for x in (self, other))
        return low <= above and below <= high and bool(self.exact == other)

    def __hash__(self) -> int:
        return hash(self.exact)

    def __reduce__(self) -> tuple[object, ...]:
        return type(self.exact), (self.exact.top, self.exact.bottom)

    def _expression(self, sympy: ModuleType) -> object:
        return self.exact.sympy()

    def _enclosure(self, digits: int) -> tuple[Fraction, Fraction]:
        """The base of the logarithms cancels. Each sum is out by a factor of under 1 ± `error`.

        A logarithm is at least ln 2 and out by under 32 · bits units, which is under
        47 · bits / 2^bits of itself. Each of the two divisions loses under 1 from a number above
        2^bits / 22, as the second is scaled by more than any size.
        """
        if digits not in self._enclosures:
            bits = digits * 10 // 3 + 19
            error = Fraction(47 * bits + 45, 2**bits)
            top, bottom = _sums(*self._gains, bits=bits)
            least = (1 - error) / (1 + error)
            self._enclosures[digits] = top / bottom * least, top / bottom / least
        return self._enclosures[digits]


def _sums(*both: Gains, bits: int) -> list[Fraction]:
    """Where a position p ends in a half, ln (1 + p) is taken as ln (2 + 2p) - ln 2."""
    halves = any((gains.twice & 1).any() for gains in both)
    numbers = [gains.twice + 2 if halves else gains.twice // 2 + 1 for gains in both]
    table = logarithms(max(int(n[-1]) for n in numbers), bits)
    logs = (table[n] - table[2] if halves else table[n] for n in numbers)
    return list(map(_sum, both, logs, repeat(bits)))


def _sum(gains: Gains, logs: NDArray[np.object_], bits: int) -> Fraction:
    """Σ gain · 2^(2 bits) / log, taken over the runs of equal gains."""
    _, points, sizes = gains
    changes = (points[1:] != points[:-1]) | (sizes[1:] != sizes[:-1])
    starts = np.flatnonzero(np.append(True, changes))
    runs = np.add.reduceat(np.array(4**bits, object) // logs, starts)
    scale = int(sizes.max())
    if scale == 1:
        return Fraction(runs @ points[starts].astype(object))
    return Fraction((runs * points[starts].astype(object) * scale // sizes[starts]).sum(), scale)


def logarithms(greatest: int, bits: int) -> NDArray[np.object_]:
    """[n] is 2^bits · ln n, short by under 32 · bits, for 1 ≤ n ≤ `greatest` ≤ 2³¹ and bits ≥ 15.

    Each round doubles the table, by ln 2n = ln n + ln 2 and, for odd n, by
    ln n = (ln (n - 1) + ln (n + 1)) / 2 + atanh 1/(2n² - 1). It adds an error of under `bits`.
    """
    logs = np.zeros(greatest + 2 | 1, object)
    logs[2] = ln_2 = _inverse_atanh(np.array([3], object), bits + 1)[0]
    for low in takewhile(len(logs).__gt__, (2**k for k in count(1))):
        if (high := min(2 * low, len(logs) - 1)) > low:
            logs[low : high + 1 : 2] = even = logs[low // 2 : high // 2 + 1] + ln_2
            odd = np.arange(low + 1, high, 2, dtype=np.uint64)
            rest = _inverse_atanh((2 * odd**2 - 1).astype(object), bits)
            logs[low + 1 : high : 2] = ((even[:-1] + even[1:]) >> 1) + rest
    return logs[: greatest + 1]


def _inverse_atanh(q: NDArray[np.object_], bits: int) -> NDArray[np.object_]:
    """2^bits · (1/q + 1/3q³ + 1/5q⁵ + ...) for rising q ≥ 3, short by under 2 + bits / 3."""
    one = np.array(2**bits, object)
    total: NDArray[np.object_] = one // q
    for n in takewhile(lambda n: n * q[0] ** n <= 2**bits, count(3, 2)):
        total += one // (n * q**n)
    return total
