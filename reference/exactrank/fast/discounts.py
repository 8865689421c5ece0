"""DCG over very many positions: proved bounds first, and the exact terms only if they are needed.

Logarithms are Python's whole numbers in fixed point, in numpy arrays of objects.
"""

from bisect import bisect_left
from collections.abc import Sequence
from fractions import Fraction
from functools import cached_property
from itertools import count, takewhile
from types import ModuleType
from typing import Any, NamedTuple, cast

import numpy as np
from numpy.typing import NDArray

from exactrank.checks import Gain, require_gain
from exactrank.irrational import FIRST_DIGITS, Irrational, Real, discounted


def long_dcg(grades: Sequence[int], starts: Sequence[int], k: int, gain: Gain, norm: bool) -> Real:
    """DCG, or with `norm` NDCG, of grades in their order, whose ties begin at `starts`."""
    points = np.asarray(grades)
    require_gain(gain, [greatest := int(points.max())])
    if (greatest if gain == "linear" else 2**greatest) * len(points) >= 2**63:
        points = points.astype(object)
    if gain == "exponential":
        points = (1 << points) - 1
    ends = np.asarray(starts[: bisect_left(starts, k) + 1])
    sizes, taken = np.diff(ends), np.diff(np.minimum(ends, k))
    totals = np.add.reduceat(points[: ends[-1]], ends[:-1])
    best = np.sort(points)[::-1][:k] if norm else np.ones(1, np.int64)
    gains = Gains(np.repeat(totals, taken), np.repeat(sizes, taken))
    return _discounted(gains, Gains(best, np.ones(len(best), np.int64)))


class Gains(NamedTuple):
    """The gain at each position is `points / sizes`."""

    points: NDArray[Any]
    sizes: NDArray[np.int64]

    def fractions(self) -> list[Fraction | int]:
        pairs = zip(self.points.tolist(), self.sizes.tolist(), strict=True)
        return [Fraction(points, size) if size > 1 else points for points, size in pairs]

    def rational_part(self) -> Fraction:
        """What the positions 1, 3, 7, ... add to the sum."""
        at = {e: 2**e - 2 for e in range(1, (len(self.points) + 1).bit_length())}
        parts = (Fraction(int(self.points[i]), int(self.sizes[i]) * e) for e, i in at.items())
        return sum(parts, Fraction(0))


def _discounted(gains: Gains, ideal: Gains) -> Real:
    """The same as `discounted`. A rational result is the ratio of the two rational parts."""
    if not gains.points.any():
        return Fraction(0)
    if len(ideal.points) > 1 and (gains.points == ideal.points * gains.sizes).all():
        return Fraction(1)
    lower, upper = (number := _LongSum(gains, ideal))._enclosure(FIRST_DIGITS)
    if lower <= gains.rational_part() / ideal.rational_part() <= upper:
        return cast(Real, number.exact)
    return number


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

        A logarithm is at least ln 2 and short by under 32 · bits units, so it is out by under
        47 · bits / 2^bits of itself. Each of the two divisions loses under 1 from a number above
        2^bits / 22, as the second is scaled by more than any size.
        """
        if digits not in self._enclosures:
            bits = digits * 10 // 3 + 19
            error = Fraction(47 * bits + 45, 2**bits)
            logs = logarithms(len(self._gains[0].points) + 1, bits)[2:]
            top, bottom = (_sum(gains, logs, bits) for gains in self._gains)
            least = (1 - error) / (1 + error)
            self._enclosures[digits] = top / bottom * least, top / bottom / least
        return self._enclosures[digits]


def _sum(gains: Gains, logs: NDArray[np.object_], bits: int) -> Fraction:
    """Σ gain · 2^(2 bits) / log, taken over the runs of equal gains."""
    points, sizes = gains
    at = np.flatnonzero(points)
    points, sizes = points[at], sizes[at]
    changes = (points[1:] != points[:-1]) | (sizes[1:] != sizes[:-1])
    starts = np.flatnonzero(np.append(True, changes))
    runs = np.add.reduceat(np.array(4**bits, object) // logs[at], starts)
    scale = int(sizes.max())
    if scale == 1:
        return Fraction(runs @ points[starts].astype(object))
    return Fraction((runs * points[starts].astype(object) * scale // sizes[starts]).sum(), scale)


def logarithms(greatest: int, bits: int) -> NDArray[np.object_]:
    """[n] is 2^bits · ln n, short by under 32 · bits, for 1 ≤ n ≤ `greatest` < 2³² and bits ≥ 12.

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
